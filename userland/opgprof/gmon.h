/* SPDX-License-Identifier: GPL-2.0 */
/* The file that GNU gprof reads, in the word size and byte order of the profiled program. */
#ifndef OPGPROF_GMON_H
#define OPGPROF_GMON_H

#include "base/base.h"

/* gprof counts addresses in bins of this many bytes. */
#define GMON_BIN_SIZE 2
/* gprof adds samples up in an int. */
#define GMON_MAX_SAMPLES INT32_MAX

struct gmon {
	FILE *out;
	size_t address_size;
	bool big_endian;
};

struct gmon_bin {
	/* A multiple of GMON_BIN_SIZE. */
	uint64_t address;
	uint64_t samples;
};

void gmon_write_header(const struct gmon *gmon);
/* @bins may come in any order, and more than once. This uses them up. */
void gmon_write_histogram(const struct gmon *gmon, struct gmon_bin *bins, size_t count);
void gmon_write_arc(const struct gmon *gmon, uint64_t caller, uint64_t callee, uint32_t count);

#endif
