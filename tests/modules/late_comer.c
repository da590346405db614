// SPDX-License-Identifier: GPL-2.0
/* Of a size to be loaded where early.c was. Writing to its parameter runs that many loops. */
#include <linux/module.h>

static noinline void late_work(unsigned long left)
{
	do
		asm volatile("" : "+r"(left));
	while (--left);
}

static int set_loops(const char *text, const struct kernel_param *parameter)
{
	unsigned long loops;
	int error = kstrtoul(text, 0, &loops);

	if (!error && loops)
		late_work(loops);
	return error;
}

static const struct kernel_param_ops loops_operations = { .set = set_loops };
module_param_cb(loops, &loops_operations, NULL, 0200);
MODULE_DESCRIPTION("Work on demand, in a module loaded where another was");
MODULE_LICENSE("GPL");
