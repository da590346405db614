/* SPDX-License-Identifier: GPL-2.0 */
/* What the files of this folder share. */
#ifndef OP_BOUNDS_INTERNAL_H
#define OP_BOUNDS_INTERNAL_H

#include "arch/section.h"
#include "unwind/isas.h"

struct op_extents {
	struct op_symbol *items;
	size_t count;
};

/* tables.c. Appends the functions that .eh_frame describes, in no order. */
void op_list_frames(struct op_binary *binary, struct op_extents *frames);

/* sweep.c. Decodes the section, and marks the starts of functions wherever that is not settled. */
void op_sweep(const struct op_section *section);

#endif
