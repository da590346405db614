/* SPDX-License-Identifier: GPL-2.0 */
#ifndef SPIN_H
#define SPIN_H

/* Neither inlined nor merged with a function that has the same code. */
#ifdef __clang__
#define APART __attribute__((noinline))
#else
#define APART __attribute__((noipa))
#endif

/* Two instructions a loop, on every architecture. A macro, so that it has no line of its own. */
#define SPIN(loops)                                        \
	do {                                               \
		unsigned long left = (loops);              \
		do                                         \
			__asm__ volatile("" : "+r"(left)); \
		while (--left);                            \
	} while (0)

#endif
