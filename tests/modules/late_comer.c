// SPDX-License-Identifier: GPL-2.0
/*
 * Of a size to be loaded where early.c was. Writing to "loops" runs that many, and
 * writing to "calls" calls the kernel that often.
 */
#include <linux/kernel.h>
#include <linux/module.h>

static unsigned long root;
module_param(root, ulong, 0400);

static noinline void late_work(unsigned long left)
{
	do
		asm volatile("" : "+r"(left));
	while (--left);
}

/* Cold code has a section of its own, after the others. */
static noinline __cold void late_calls(unsigned long left)
{
	while (left--)
		root += int_sqrt(left & 1);
}

static int set_loops(const char *text, const struct kernel_param *parameter)
{
	unsigned long loops;
	int error = kstrtoul(text, 0, &loops);

	if (!error && parameter->arg)
		late_calls(loops);
	else if (!error && loops)
		late_work(loops);
	return error;
}

static const struct kernel_param_ops loops_operations = { .set = set_loops };
module_param_cb(loops, &loops_operations, NULL, 0200);
module_param_cb(calls, &loops_operations, &root, 0200);
MODULE_DESCRIPTION("Work on demand, in a module loaded where another was");
MODULE_LICENSE("GPL");
