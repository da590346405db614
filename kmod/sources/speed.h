/* SPDX-License-Identifier: GPL-2.0 */
/* How fast each CPU runs while its cycles are sampled, for the reader to turn them into time. */
#ifndef OPROFILE_SOURCES_SPEED_H
#define OPROFILE_SOURCES_SPEED_H

#include "sources/source.h"

/* Process context, while @cpu cannot go offline: after its counters start, and before they stop. */
void op_speed_start(unsigned int cpu, const struct op_source *source);
void op_speed_stop(unsigned int cpu);

/* For a source's measure_khz(): times the counter of @event, which @read gives. 0 on failure. */
u32 op_time_counter(u64 (*read)(unsigned int event), unsigned int event);

/* Tells the reader of the speeds that were measured since the last call. */
void op_post_speeds(void);

#endif
