/* SPDX-License-Identifier: GPL-2.0 */
/* Sets of numbers as the kernel writes lists of CPUs: "0-3,6". Numbers are in C notation. */
#ifndef OP_RANGES_H
#define OP_RANGES_H

#include "base/base.h"

/* The highest number in @ranges, or -1 if it is empty or is not such a list. */
int op_ranges_highest(const char *ranges);
bool op_ranges_have(const char *ranges, int number);

#endif
