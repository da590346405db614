/* SPDX-License-Identifier: GPL-2.0 */
/* Makes one stack of a sample's native and interpreted frames. */
#ifndef OPROFILED_SCRIPT_STACK_H
#define OPROFILED_SCRIPT_STACK_H

#include "tally.h"

/* @stack holds the native frames of @sample, and has room for OP_MAX_FRAMES. */
void merge_script_frames(struct tally *tally, const struct op_sample_record *sample,
			 const struct op_script_attachment *script, struct op_stack *stack);

#endif
