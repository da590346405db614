// SPDX-License-Identifier: GPL-2.0
/* Allocates the CPUs' samplers, which are too large for a module's static per-CPU area. */
#include "state/sampler.h"

struct op_sampler __percpu *op_cpu_samplers __read_mostly;
struct op_sampler op_wall_sampler;
struct op_sampler *op_first_sampler;

int op_samplers_init(void)
{
	struct op_sampler **last = &op_first_sampler, *sampler;
	unsigned int cpu;

	op_cpu_samplers = alloc_percpu(struct op_sampler);
	if (!op_cpu_samplers)
		return -ENOMEM;
	for_each_possible_cpu(cpu) {
		*last = op_cpu_sampler(cpu);
		last = &(*last)->next;
	}
	*last = &op_wall_sampler;
	op_for_each_sampler(sampler)
		seqcount_init(&sampler->sequence);
	return 0;
}

void op_samplers_exit(void)
{
	free_percpu(op_cpu_samplers);
}
