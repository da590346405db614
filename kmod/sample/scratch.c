// SPDX-License-Identifier: GPL-2.0
/* Allocates the samplers' working space. */
#include <linux/slab.h>

#include "sample/scratch.h"

int op_scratch_init(void)
{
	struct op_sampler *sampler;

	op_for_each_sampler(sampler) {
		sampler->scratch = kzalloc(sizeof(*sampler->scratch), GFP_KERNEL);
		if (!sampler->scratch) {
			op_scratch_exit();
			return -ENOMEM;
		}
	}
	return 0;
}

void op_scratch_exit(void)
{
	struct op_sampler *sampler;

	op_for_each_sampler(sampler)
		kfree(sampler->scratch);
}
