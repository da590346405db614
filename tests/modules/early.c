// SPDX-License-Identifier: GPL-2.0
/* Spends 60% of "loops" in its init code, 30% in ordinary code and 10% in its exit code. */
#include <linux/module.h>

static unsigned long loops;
module_param(loops, ulong, 0400);

static __always_inline void spin(unsigned long left)
{
	do
		asm volatile("" : "+r"(left));
	while (--left);
}

static noinline void early_thirty(void)
{
	spin(loops / 10 * 3 + 1);
}

static noinline void __init early_sixty(void)
{
	spin(loops / 10 * 6 + 1);
}

static int __init early_init(void)
{
	early_sixty();
	early_thirty();
	return 0;
}

static noinline void __exit early_ten(void)
{
	spin(loops / 10 + 1);
}

static void __exit early_exit(void)
{
	early_ten();
}

module_init(early_init);
module_exit(early_exit);
MODULE_DESCRIPTION("A known split between init, ordinary and exit code");
MODULE_LICENSE("GPL");
