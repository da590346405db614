/* SPDX-License-Identifier: GPL-2.0 */
/* The statistics, as process context sees them. The handler counts in struct op_cpu. */
#ifndef OPROFILE_STATE_STATS_H
#define OPROFILE_STATE_STATS_H

#include "oprofilefs/stream.h"

/* Only while no source is running. */
void op_stats_reset(void);

u64 op_cpu_stat(unsigned int cpu, enum op_stat stat);
u64 op_total_stat(enum op_stat stat);
u64 op_longest_sample_ns(void);

/* Losses in process context, which belong to no CPU. */
void op_count_shared(enum op_stat stat, unsigned long amount);
u64 op_shared_stat(enum op_stat stat);

#endif
