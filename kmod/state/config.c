// SPDX-License-Identifier: GPL-2.0
/* The settings, with their defaults. */
#include <linux/cache.h>

#include "state/config.h"

const char *const op_source_names[] = { "auto", "pmu", "perf", "timer" };

struct op_settings op_settings = {
	.buffer_size = OP_DEFAULT_BUFFER_SIZE,
	.buffer_watershed = OP_DEFAULT_WATERSHED,
	.cpu_buffer_size = OP_DEFAULT_CPU_BUFFER_SIZE,
	.stack_copy_size = 16384,
	.timer_rate = 1000,
	.jitter = 1,
	.own_waits = 1,
	.cpu_limit = 25,
};

struct op_active op_active __read_mostly;
