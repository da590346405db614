/* SPDX-License-Identifier: GPL-2.0 */
#ifndef OPROFILED_OPTIONS_H
#define OPROFILED_OPTIONS_H

#include "base/base.h"

enum python_frames {
	/* Without call graphs, the daemon makes this PYTHON_OFF as it starts. */
	PYTHON_AUTO,
	PYTHON_OFF,
	PYTHON_ALSO,
	PYTHON_ONLY,
};

/* As --python and the driver's script_frames spell them. */
extern const char *const python_frames_names[];

struct options {
	enum python_frames python;
	const char *session_dir;
	/* As in struct op_run. */
	const char *vmlinux;
	const char *image_filter;
	const char *command;
	uint32_t separate;
	uint64_t save_interval;
	size_t memory_limit;
	bool memory_limit_given;
	/* 0 for none. */
	size_t unwinder_memory_limit;
	size_t disk_limit;
	bool timeline;
	/* If not 0, only so many of the latest seconds are kept, in memory. */
	uint32_t timeline_seconds;
	size_t timeline_limit;
	/* Samples a second of each thread; 0 for none. */
	uint32_t wall_rate;
	bool verbose;
	bool foreground;
	/* A capture to read in place of the driver, and where its files are. */
	const char *replay;
	const char *root;
	const char *image_path;
};

void parse_options(int argc, char **argv, struct options *options);

#endif
