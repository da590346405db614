/* SPDX-License-Identifier: GPL-2.0 */
/* Makes one stack of a sample's native and interpreted frames. */
#ifndef OPROFILED_PYTHON_STACK_H
#define OPROFILED_PYTHON_STACK_H

#include "tally.h"

/*
 * @stack holds the native frames of @sample, and has room for OP_MAX_FRAMES. Gives the reason if
 * it gains none of Python's.
 */
enum op_python_gap merge_python_frames(struct tally *tally, const struct op_sample_record *sample,
				       const struct op_python_attachment *python,
				       struct op_stack *stack);

/*
 * The driver samples asyncio's tasks while they are suspended. The rest of their time is on their
 * thread's stack, and this makes a sample of that part. It lasts until the next call.
 */
const struct op_sample_record *sample_of_running_task(const struct op_sample_record *sample,
						      const struct op_python_attachment *python,
						      const struct op_time_attachment *time);

#endif
