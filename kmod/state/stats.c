// SPDX-License-Identifier: GPL-2.0
/* Reads and resets the statistics. */
#include <linux/atomic.h>
#include <linux/minmax.h>
#include <linux/string.h>

#include "state/config.h"
#include "state/stats.h"

static atomic_long_t shared[OP_NR_STATS];

void op_stats_reset(void)
{
	struct op_sampler *sampler;

	memset(shared, 0, sizeof(shared));
	op_for_each_sampler(sampler) {
		/* Their files can be read at any time. */
		preempt_disable();
		raw_write_seqcount_begin(&sampler->sequence);
		memset(sampler->stats, 0, sizeof(sampler->stats));
		sampler->ring.head = 0;
		sampler->counted = 0;
		sampler->fast_record_size = op_fast_record_size(op_active.timeline);
		sampler->fast_weight = 1;
		sampler->fast_flags = 0;
		raw_write_seqcount_end(&sampler->sequence);
		preempt_enable();
		sampler->longest_sample_ns = 0;
		sampler->shares_limit = false;
		sampler->unpaid_ns = 0;
	}
}

void op_count_shared(enum op_stat stat, unsigned long amount)
{
	atomic_long_add(amount, &shared[stat]);
}

u64 op_shared_stat(enum op_stat stat)
{
	return (unsigned long)atomic_long_read(&shared[stat]);
}

unsigned long op_read_stats(struct op_sampler *sampler, u64 stats[OP_NR_STATS])
{
	unsigned int sequence;
	unsigned long head;

	do {
		sequence = raw_read_seqcount_begin(&sampler->sequence);
		memcpy(stats, sampler->stats, sizeof(sampler->stats));
		/* Pairs with op_ring_commit(). */
		head = smp_load_acquire(&sampler->ring.head);
		op_count_fast_samples(sampler, stats, head);
	} while (read_seqcount_retry(&sampler->sequence, sequence));
	return head;
}

u64 op_cpu_stat(unsigned int number, enum op_stat stat)
{
	u64 stats[OP_NR_STATS];

	op_read_stats(op_cpu_sampler(number), stats);
	return stats[stat];
}

u64 op_total_stat(enum op_stat stat)
{
	u64 total = op_shared_stat(stat), stats[OP_NR_STATS];
	struct op_sampler *sampler;

	op_for_each_sampler(sampler) {
		op_read_stats(sampler, stats);
		total += stats[stat];
	}
	return total;
}

u64 op_longest_sample_ns(void)
{
	unsigned int cpu;
	u32 longest = 0;

	for_each_possible_cpu(cpu)
		longest = max(longest, READ_ONCE(op_cpu_sampler(cpu)->longest_sample_ns));
	return longest;
}
