/* SPDX-License-Identifier: GPL-2.0 */
/* What one way through a function's instructions has done to the registers and the stack. */
#ifndef OP_PATH_H
#define OP_PATH_H

#include <stdlib.h>

#include "arch/instruction.h"

#define OP_PATH_SLOTS 10
#define OP_MAX_FRAME_SIZE (1 << 28)
#define OP_PLACE_LOST ((struct op_place){ .where = OP_LOST })

struct op_passed;

/* Every value is given in terms of the registers at the starting point. */
struct op_code_path {
	uint64_t address;
	bool compact;
	/* How many more instructions an earlier one has made conditional. */
	uint8_t governed;
	uint8_t nr_slots;
	unsigned int nr_calls;
	bool after_call;
	/* Once sp has moved, the starting point's rule is no longer the path's. */
	bool has_left_frame;
	/* It took sp from another register, as a function does whose frame can grow. */
	bool has_restored_sp;
	/* The last place that it passed before that, or NULL. */
	const struct op_passed *passed;
	struct op_place registers[OP_NO_REGISTER + 1];
	/* What the path itself stored of the registers that matter. */
	struct op_place slots[OP_PATH_SLOTS];
	struct op_place slot_values[OP_PATH_SLOTS];
};

static inline struct op_place op_plus(struct op_place value, int32_t amount)
{
	int64_t offset = (int64_t)value.offset + amount;

	if (!amount)
		return value;
	if (value.where != OP_COMPUTED || llabs(offset) > OP_MAX_FRAME_SIZE)
		return OP_PLACE_LOST;
	value.offset = offset;
	return value;
}

/* Where the registers are moved; false if that cannot be followed. */
bool op_path_transfer(const struct op_isa *isa, struct op_code_path *path,
		      const struct op_instruction *instruction);
/* A frame pointer is needed, and can be believed, once sp has moved by an unknown amount. */
bool op_path_frame(const struct op_isa *isa, const struct op_code_path *path, struct op_rule *rule);
/* What @place, which is in terms of the registers where @path stands, is at the starting point. */
struct op_place op_path_carry_back(const struct op_code_path *path, struct op_place place);

#endif
