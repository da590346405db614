// SPDX-License-Identifier: GPL-2.0
/* Writing N to the "run" parameter does N rounds of work, 30% of it with interrupts masked. */
#include <linux/module.h>
#include <linux/sched.h>

#define TURNS 100000

static __always_inline void spin(unsigned long turns)
{
	for (; turns; turns--)
		barrier();
}

static noinline void with_interrupts_masked(void)
{
	spin(3 * TURNS);
}

static noinline void with_interrupts_open(void)
{
	spin(7 * TURNS);
}

static int run(const char *text, const struct kernel_param *parameter)
{
	unsigned int rounds;
	int error = kstrtouint(text, 0, &rounds);

	for (; !error && rounds; rounds--) {
		local_irq_disable();
		with_interrupts_masked();
		local_irq_enable();
		with_interrupts_open();
		cond_resched();
	}
	return error;
}

module_param_call(run, run, NULL, NULL, 0200);
MODULE_DESCRIPTION("Known work with interrupts masked");
MODULE_LICENSE("GPL");
