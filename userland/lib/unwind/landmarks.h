/* SPDX-License-Identifier: GPL-2.0 */
/* Code at which a stack stops: the return from a signal, a thread's start, and the like. */
#ifndef OP_LANDMARKS_H
#define OP_LANDMARKS_H

#include "arch/isa.h"

/* The code that a signal handler returns to, or the system call that it makes. */
bool op_is_signal_return(const struct op_point *point);
/* The system call that ends a thread, and the loading of its number. */
bool op_is_ending_thread(const struct op_point *point);
/* Whether such a system call ends at @point, and its function with it. */
bool op_is_past_signal_return(const struct op_point *point);
bool op_is_past_thread_exit(const struct op_point *point);
/* The code that a process or thread starts in, where it has no table to say so. */
bool op_is_start_code(const struct op_point *point);
/* For a return address that follows no call: whether a library of fibers planted it. */
bool op_is_fiber_exit(const struct op_point *point);
bool op_is_installing_handler(const struct op_point *point, const struct op_rule *rule);

#endif
