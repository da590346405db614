/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What the user asked for, and what is in force.
 *
 * The state folder holds the data that every other layer reads. op_settings changes under
 * the session's lock, and only while sampling is off. op_active and the session's events
 * are copied from it as the buffer is opened, so the sample path reads them with no lock.
 */
#ifndef OPROFILE_STATE_CONFIG_H
#define OPROFILE_STATE_CONFIG_H

#include <linux/types.h>

#include "state/events.h"

/* The longest distance to an overflow, which every counter can be loaded with. */
#define OP_MAX_PERIOD 0x7fffffffU

#define OP_DEFAULT_BUFFER_SIZE 131072
#define OP_DEFAULT_WATERSHED 32768
#define OP_DEFAULT_CPU_BUFFER_SIZE 8192

enum op_source_choice {
	OP_SOURCE_AUTO,
	OP_SOURCE_PMU,
	OP_SOURCE_PERF,
	OP_SOURCE_TIMER,
	OP_NR_SOURCE_CHOICES
};

extern const char *const op_source_names[OP_NR_SOURCE_CHOICES];

enum op_timeline {
	OP_TIMELINE_OFF,
	OP_TIMELINE_WHOLE,
	/* The reader keeps only the latest seconds, and saves them when a snapshot is asked for. */
	OP_TIMELINE_LATEST,
};

/* Whether Python's frames are recorded. The setting's file is script_frames. */
enum op_python_frames {
	OP_PYTHON_FRAMES_OFF,
	OP_PYTHON_FRAMES_ALSO,
	/* In place of the native address, when there is no call graph. */
	OP_PYTHON_FRAMES_ONLY,
};

struct op_counter_settings {
	u32 enabled;
	u32 event;
	u32 count;
	u32 unit_mask;
	u32 kernel;
	u32 user;
	u32 extra;
};

/* Taken up when the buffer is opened, but for the filters, which each start takes up. */
struct op_settings {
	u32 buffer_size;
	u32 buffer_watershed;
	u32 cpu_buffer_size;
	u32 backtrace_depth;
	u32 stack_copy_size;
	u32 unwind;
	u32 source;
	u32 timer_rate;
	u32 jitter;
	u32 cpu_limit;
	u32 pid_filter;
	u32 parent_filter;
	u32 timeline;
	u32 wall_rate;
	u32 own_waits;
	u32 script_frames;
	struct op_counter_settings counters[OP_MAX_EVENTS];
	struct op_counter_settings software[OP_NR_SOFTWARE_EVENTS];
	/* The module's parameter. */
	bool time_every_sample;
};

extern struct op_settings op_settings;

/* The settings in force. */
struct op_active {
	u32 depth;
	u32 unwind;
	u32 copy_size;
	u32 jitter;
	u32 cpu_limit;
	u32 timeline;
	u32 python_frames;
	/* Unless it is 0, only this process's family is sampled, with or without the process. */
	pid_t root_tgid;
	bool samples_root;
	/* Unless it is 0, wall time leaves out waits for a CPU that this process's family has. */
	pid_t discounted_tgid;
	bool times_every_sample;
	/* What an interrupt costs outside op_overflow(), as the self-test timed it. */
	u32 interrupt_ns;
	/* What the reader says that a sample costs it. */
	u32 reader_ns;
	/* What it last asked for: see OP_COMMAND_THIN. */
	u32 thinning;
	u32 wall_thinning;
	u32 cpu_khz;
};

extern struct op_active op_active;

#endif
