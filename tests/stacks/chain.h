/* SPDX-License-Identifier: GPL-2.0 */
#ifndef CHAIN_H
#define CHAIN_H

/* Neither inlined nor cloned. Each function uses its callee's result, so none is a tail call. */
#ifdef __clang__
#define FRAME __attribute__((noinline, disable_tail_calls))
#else
#define FRAME __attribute__((noipa))
#endif

/* A build may put these functions in another instruction set than their callers and callees. */
#ifndef OTHER_SET
#define OTHER_SET
#endif

typedef unsigned int step_fn(unsigned int value);

unsigned int library_enter(step_fn *step, unsigned int value);

#endif
