/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The system call that a thread is in. The thread must be off its CPU, and its stack must be kept
 * from being freed. It may begin to run, so the caller must check afterwards that it has not.
 */
#ifndef OPROFILE_ARCH_BLOCKED_CALL_H
#define OPROFILE_ARCH_BLOCKED_CALL_H

#include <linux/sched.h>

enum op_call_kind {
	/* It came in by a fault or an interrupt, or its call is of no kind below. */
	OP_CALL_OTHER,
	/* The first argument of these two is a descriptor. */
	OP_CALL_FILE,
	OP_CALL_SOCKET,
	/* The rest may be believed only of a thread in an interruptible sleep. */
	OP_CALL_SOCKETCALL,
	OP_CALL_FUTEX,
	OP_CALL_POLL,
	OP_CALL_SELECT,
	OP_CALL_EPOLL,
	OP_CALL_WAIT,
	OP_CALL_WAITID,
	OP_CALL_SLEEP,
	OP_CALL_SIGNAL,
	OP_NR_CALL_KINDS
};

struct op_blocked_call {
	enum op_call_kind kind;
	unsigned long arguments[3];
	/* The program's pointers have 32 bits. */
	bool is_narrow;
	/* The part of the kernel stack that is in use starts here. */
	unsigned long kernel_sp;
};

void op_read_blocked_call(struct task_struct *task, struct op_blocked_call *call);

#endif
