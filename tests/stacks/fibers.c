// SPDX-License-Identifier: GPL-2.0
/* Spends its time in a fiber, whose stack does not lead to main. */
#include <ucontext.h>

#include "../symbols/spin.h"

static APART void in_fiber(void)
{
	SPIN(10000000);
}

static APART void fiber(void)
{
	for (int i = 0; i < 4; i++)
		in_fiber();
	__asm__ volatile("");
}

int main(void)
{
	static char stack[1 << 16] __attribute__((aligned(16)));
	static ucontext_t outer, inner;

	getcontext(&inner);
	inner.uc_stack = (stack_t){ .ss_sp = stack, .ss_size = sizeof(stack) };
	inner.uc_link = &outer;
	makecontext(&inner, fiber, 0);
	return swapcontext(&outer, &inner);
}
