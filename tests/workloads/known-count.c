// SPDX-License-Identifier: GPL-2.0
/* known-count MILLIONS: runs that many million instructions, and those of a program's start. */
#include <stdlib.h>

#define INSTRUCTIONS_PER_TURN 50

/* 48 that do nothing, a subtraction and a branch. */
static void run_a_million(void)
{
	unsigned long turns = 1000000 / INSTRUCTIONS_PER_TURN;

	__asm__ volatile("1: .rept 48\n nop\n .endr\n"
#ifdef __x86_64__
			 "dec %0\n jnz 1b"
#elif defined(__riscv)
			 "addi %0, %0, -1\n bnez %0, 1b"
#else
			 "subs %0, %0, #1\n bne 1b"
#endif
			 : "+r"(turns)
			 :
			 : "cc");
}

int main(int argc, char **argv)
{
	for (long millions = argc > 1 ? atol(argv[1]) : 0; millions > 0; millions--)
		run_a_million();
	return 0;
}
