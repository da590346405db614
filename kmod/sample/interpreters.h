/* SPDX-License-Identifier: GPL-2.0 */
/* The interpreters that the reader has described, and which of them a process runs. */
#ifndef OPROFILE_SAMPLE_INTERPRETERS_H
#define OPROFILE_SAMPLE_INTERPRETERS_H

#include "oprofilefs/script.h"
#include "sample/user_address.h"

/* What one CPU has learnt of one thread. */
struct op_script_thread {
	unsigned long key;
	/* NULL unless its process runs one. It lasts until the buffer is closed. */
	const struct op_interpreter *interpreter;
	u64 image;
	unsigned long base;
	/* Until there is one: what the search holds for, and where it goes on, or ULONG_MAX. */
	unsigned long searched_for;
	unsigned long search_from;
	/* The interpreter's own record of the thread, or 0; and the ID that was in it. */
	unsigned long state;
	unsigned long id;
	/* Samples to let pass before the interpreter's list of threads is read again. */
	unsigned int rest;
};

/* In process context, under the session's lock. */
int op_interpreters_add(u64 cookie, const struct op_interpreter *interpreter);
void op_interpreters_clear(void);

/* Sets thread->interpreter if it can. A long search is spread over several samples. */
void op_find_interpreter(struct op_script_thread *thread, struct op_address_space *space);

static inline bool op_may_be_interpreted(const struct op_script_thread *thread)
{
	return thread->interpreter || thread->search_from != ULONG_MAX;
}

#endif
