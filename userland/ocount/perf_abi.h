/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The little of <linux/perf_event.h> that counting needs, so that the recorder builds with a
 * toolchain that has no kernel headers, such as musl-gcc.
 */
#ifndef OCOUNT_PERF_ABI_H
#define OCOUNT_PERF_ABI_H

#include <stdint.h>

#define PERF_TYPE_HARDWARE 0
/* Where a generic event's config names the PMU, on a machine that has several. */
#define PERF_PMU_TYPE_SHIFT 32
#define PERF_FORMAT_TOTAL_TIME_ENABLED 1
#define PERF_FORMAT_TOTAL_TIME_RUNNING 2
#define PERF_FLAG_FD_CLOEXEC 8UL

/* Its first version, which every kernel takes. */
struct perf_event_attr {
	uint32_t type;
	uint32_t size;
	uint64_t config;
	uint64_t sample_period;
	uint64_t sample_type;
	uint64_t read_format;
	uint64_t disabled : 1;
	uint64_t inherit : 1;
	uint64_t unused_2_to_3 : 2;
	uint64_t exclude_user : 1;
	uint64_t exclude_kernel : 1;
	uint64_t unused_6_to_11 : 6;
	uint64_t enable_on_exec : 1;
	uint64_t unused_13_to_19 : 7;
	uint64_t exclude_guest : 1;
	uint64_t unused_21_to_63 : 43;
	uint64_t unused[2];
};

_Static_assert(sizeof(struct perf_event_attr) == 64, "PERF_ATTR_SIZE_VER0");

#endif
