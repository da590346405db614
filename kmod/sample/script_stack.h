/* SPDX-License-Identifier: GPL-2.0 */
/* The frames of interpreted code, for a sample. */
#ifndef OPROFILE_SAMPLE_SCRIPT_STACK_H
#define OPROFILE_SAMPLE_SCRIPT_STACK_H

#include "oprofilefs/script.h"
#include "sample/user_address.h"

/* In process context, under the session's lock. The first interpreter allocates every CPU's state. */
int op_scripts_add_interpreter(u64 cookie, const struct op_interpreter *interpreter);
/* Has every code object explained again. */
void op_scripts_forget(void);
/* The same for one CPU, in any context. */
void op_script_forget_code(struct op_script_cpu *scripts);
/* Once sampling has stopped. */
void op_scripts_close(void);

enum op_script_answer {
	/* The process runs no interpreter, so the fast path may take its samples. */
	OP_SCRIPT_NEVER,
	OP_SCRIPT_NOT_NOW,
	OP_SCRIPT_FOUND,
};

/*
 * Reads the task's frames, and writes a record to the ring for any code that is new. So it comes
 * before the sample is begun. @key is op_task_key(). Room for the sample is left.
 */
enum op_script_answer op_read_script(struct op_script_cpu *scripts, struct op_address_space *space,
				     unsigned long key);
/* After OP_SCRIPT_FOUND: for op_trace.records. */
unsigned long *op_script_records(struct op_script_cpu *scripts);
/* And after the native frames are in @sample. */
void op_attach_script(struct op_script_cpu *scripts, struct op_sample_record *sample);

#endif
