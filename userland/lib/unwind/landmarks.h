/* SPDX-License-Identifier: GPL-2.0 */
/* Code at which a stack stops: the return from a signal, and the start of a thread. */
#ifndef OP_LANDMARKS_H
#define OP_LANDMARKS_H

#include "unwind/arch/machine.h"

bool op_is_signal_return(const struct op_point *point);
/* Past its first instruction, or in the system call that it makes. */
bool op_is_inside_signal_return(const struct op_point *point);
/* The code that a process or thread starts in, where it has no table to say so. */
bool op_is_start_code(const struct op_point *point);

#endif
