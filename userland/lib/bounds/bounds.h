/* SPDX-License-Identifier: GPL-2.0 */
/*
 * This folder finds where functions start and end in code that has no symbols. Unwind tables
 * say so exactly; where there are none, it is worked out from the instructions.
 */
#ifndef OP_BOUNDS_H
#define OP_BOUNDS_H

#include "symbols/binary.h"

#define OP_UNNAMED "(no symbols)"

struct op_bounds;

/* Reads nothing yet. @binary must outlive the result. */
struct op_bounds *op_bounds_new(struct op_binary *binary);
void op_bounds_free(struct op_bounds *bounds);

/*
 * For an address that no symbol holds: its function, as a symbol called "(no symbols)+0xSTART"
 * that lives as long as @bounds. NULL if there is no telling.
 */
const struct op_symbol *op_bounds_find(struct op_bounds *bounds, uint64_t address);

#endif
