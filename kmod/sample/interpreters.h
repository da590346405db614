/* SPDX-License-Identifier: GPL-2.0 */
/* The interpreters that the reader has described, and which of them a process runs. */
#ifndef OPROFILE_SAMPLE_INTERPRETERS_H
#define OPROFILE_SAMPLE_INTERPRETERS_H

#include "oprofilefs/python.h"
#include "sample/user_address.h"

/* What one sampler has learnt of one process. */
struct op_python_process {
	unsigned long key;
	/* NULL unless it runs one. That lasts until the buffer is closed. */
	const struct op_interpreter *interpreter;
	u64 image;
	unsigned long base;
	/* Where its code objects have their type. */
	unsigned long code_type;
	/* Where its shim frames wait for their callees, or 0 until that is known. */
	unsigned long shim_position;
	/* Until there is one: what the search holds for, and where it goes on, or ULONG_MAX. */
	unsigned long searched_for;
	unsigned long search_from;
	/* The search has passed an interpreter's code, whose data may have yet to be loaded. */
	bool has_candidate;
};

/* In process context, under the session's lock. */
int op_interpreters_add(u64 cookie, const struct op_interpreter *interpreter);
void op_interpreters_clear(void);

/* Changes whenever a file is newly known to hold an interpreter. */
unsigned int op_interpreters_generation(void);

/* Sets process->interpreter if it can. A long search is spread over several calls. */
void op_find_interpreter(struct op_python_process *process, struct op_address_space *space);
/* A process may load more than one. This takes up the one that the task is in, if any. */
bool op_find_interpreter_at_pc(struct op_python_process *process, struct op_address_space *space);

static inline bool op_is_searching(const struct op_python_process *process)
{
	return !process->interpreter && process->search_from != ULONG_MAX;
}

#endif
