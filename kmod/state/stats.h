/* SPDX-License-Identifier: GPL-2.0 */
/* The statistics, as process context sees them. The handler counts in struct op_sampler. */
#ifndef OPROFILE_STATE_STATS_H
#define OPROFILE_STATE_STATS_H

#include "state/sampler.h"

static inline unsigned int op_fast_record_size(bool timed)
{
	return sizeof(struct op_sample_record) + sizeof(struct op_stream_frame) +
	       timed * sizeof(struct op_time_attachment);
}

/* Adds to @stats the samples that the fast path has put in @sampler's ring, up to @head. */
static inline void op_count_fast_samples(const struct op_sampler *sampler, u64 *stats,
					 unsigned long head)
{
	unsigned long bytes = head - sampler->counted, count;

	if (!bytes)
		return;
	count = bytes / sampler->fast_record_size;
	stats[OP_STAT_INTERRUPTS] += count;
	stats[OP_STAT_RECEIVED] += (u64)count * sampler->fast_weight;
	stats[OP_STAT_STORED] += (u64)count * sampler->fast_weight;
}

/* Around any change to @sampler's statistics or its ring's head, with preemption off. */
static __always_inline void op_begin_update(struct op_sampler *sampler)
{
	raw_write_seqcount_begin(&sampler->sequence);
	op_count_fast_samples(sampler, sampler->stats, sampler->ring.head);
}

static __always_inline void op_end_update(struct op_sampler *sampler)
{
	sampler->counted = sampler->ring.head;
	raw_write_seqcount_end(&sampler->sequence);
}

/* Only while no source is running, and before the rings are made. */
void op_stats_reset(void);

/* Gives @sampler's statistics, and returns the head of its ring as of the same moment. */
unsigned long op_read_stats(struct op_sampler *sampler, u64 stats[OP_NR_STATS]);
u64 op_cpu_stat(unsigned int cpu, enum op_stat stat);
u64 op_total_stat(enum op_stat stat);
u64 op_longest_sample_ns(void);

/* Losses in process context, which belong to no CPU. */
void op_count_shared(enum op_stat stat, unsigned long amount);
u64 op_shared_stat(enum op_stat stat);

#endif
