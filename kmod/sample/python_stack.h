/* SPDX-License-Identifier: GPL-2.0 */
/* Python's frames, for a sample. */
#ifndef OPROFILE_SAMPLE_PYTHON_STACK_H
#define OPROFILE_SAMPLE_PYTHON_STACK_H

#include "oprofilefs/python.h"
#include "sample/user_address.h"

struct op_event_loop;

/* In process context, under the session's lock. The first interpreter allocates every CPU's state. */
int op_python_add_interpreter(u64 cookie, const struct op_interpreter *interpreter);
/* Has every code object explained again. */
void op_python_forget(void);
/* The same for one CPU, in any context. */
void op_python_forget_code(struct op_python_sampler *python);
/* Once sampling has stopped. */
void op_python_close(void);

enum op_python_answer {
	/* The process runs no interpreter, so the fast path may take its samples. */
	OP_PYTHON_NEVER,
	OP_PYTHON_NOT_NOW,
	/* It runs one. There are frames, or the reason for none. */
	OP_PYTHON_FOUND,
};

/*
 * Reads the task's frames, and writes a record to the ring for any code that is new. So it comes
 * before the sample is begun. @key is op_task_key(). Room for the sample is left.
 * @who is the task's cookie, and is replaced if Python has a name for the thread.
 */
enum op_python_answer op_read_python(struct op_python_sampler *python,
				     struct op_address_space *space, unsigned long key, u64 *who);
/* After OP_PYTHON_FOUND: for op_trace.records. */
unsigned long *op_python_records(struct op_python_sampler *python);
/* And after the native frames are in @sample. */
void op_attach_python(struct op_python_sampler *python, struct op_sample_record *sample);

/* The rest are for wall time, where one sample may stand for the whole of a long wait. */

/* Before op_build_waiting(), on the same conditions: takes a step, and says if more would help. */
bool op_search_for_python(struct op_sampler *sampler, struct task_struct *task);
/* After a sample has been built: whether it lacks frames for a reason that will pass. */
bool op_python_may_improve(const struct op_sampler *sampler);
/* Likewise: the event loop that its thread is running, or NULL. */
const struct op_event_loop *op_sampled_event_loop(const struct op_sampler *sampler);

#endif
