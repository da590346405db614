// SPDX-License-Identifier: GPL-2.0
/* Allocates the per-CPU blocks, which are too large for a module's static per-CPU area. */
#include "state/percpu.h"

struct op_cpu __percpu *op_cpus __read_mostly;
struct op_cpu op_wall_block;

int op_percpu_init(void)
{
	unsigned int cpu;

	op_cpus = alloc_percpu(struct op_cpu);
	if (!op_cpus)
		return -ENOMEM;
	for_each_possible_cpu(cpu) {
		seqcount_init(&op_cpu(cpu)->sequence);
		op_cpu(cpu)->next_block = op_wall_block.next_block;
		op_wall_block.next_block = op_cpu(cpu);
	}
	return 0;
}

void op_percpu_exit(void)
{
	free_percpu(op_cpus);
}
