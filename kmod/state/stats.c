// SPDX-License-Identifier: GPL-2.0
/* Reads and resets the statistics. */
#include <linux/atomic.h>
#include <linux/minmax.h>
#include <linux/string.h>

#include "state/percpu.h"
#include "state/stats.h"

static atomic_long_t lost_metadata;

void op_stats_reset(void)
{
	unsigned int number;

	atomic_long_set(&lost_metadata, 0);
	for_each_possible_cpu(number) {
		struct op_cpu *cpu = op_cpu(number);

		memset(cpu->stats, 0, sizeof(cpu->stats));
		cpu->longest_sample_ns = 0;
	}
}

void op_count_lost_metadata(void)
{
	atomic_long_inc(&lost_metadata);
}

u64 op_lost_metadata(void)
{
	return (unsigned long)atomic_long_read(&lost_metadata);
}

u64 op_cpu_stat(unsigned int number, enum op_stat stat)
{
	struct op_cpu *cpu = op_cpu(number);
	unsigned int sequence;
	u64 value;

	do {
		sequence = raw_read_seqcount_begin(&cpu->sequence);
		value = cpu->stats[stat];
	} while (read_seqcount_retry(&cpu->sequence, sequence));
	return value;
}

u64 op_total_stat(enum op_stat stat)
{
	u64 total = stat == OP_STAT_NAMES_LOST ? op_lost_metadata() : 0;
	unsigned int cpu;

	for_each_possible_cpu(cpu)
		total += op_cpu_stat(cpu, stat);
	return total;
}

u64 op_longest_sample_ns(void)
{
	unsigned int cpu;
	u32 longest = 0;

	for_each_possible_cpu(cpu)
		longest = max(longest, READ_ONCE(op_cpu(cpu)->longest_sample_ns));
	return longest;
}
