// SPDX-License-Identifier: GPL-2.0
/*
 * Whether the frame pointer points at a frame's own record, on 32-bit and 64-bit Arm. Their
 * tables say only that it was saved, so the prologue has to be looked at as well.
 */
#include "arch/arm/arm.h"

#define MAX_SPILLS 64
#define MAX_PROLOGUE_INSTRUCTIONS 32

/* Offsets are from the stack pointer before the store. */
struct prologue {
	uint64_t stored_at;
	uint64_t pointed_at;
	int32_t fp_slot;
	int32_t lr_slot;
	int32_t fp;
	bool apcs;
};

static unsigned int frame_pointer(const struct op_point *point)
{
	return point->compact;
}

/* Looks past the store for the instruction that points the frame pointer at it. */
static bool find_pointing(const struct op_point *point, const struct op_instruction *store,
			  struct prologue *prologue)
{
	const struct op_isa *isa = point->isa;
	uint8_t fp = isa->kept[frame_pointer(point)];
	uint64_t address = prologue->stored_at + store->size;
	struct op_instruction next;
	int64_t sp = store->step;

	for (int i = 0; i < MAX_PROLOGUE_INSTRUCTIONS; i++, address += next.size) {
		if (!op_decode(point, address, point->compact, &next) || next.action > OP_STORES)
			return false;
		if (next.action == OP_ADDS && next.registers[0] == fp) {
			prologue->pointed_at = address;
			prologue->fp = prologue->apcs ? next.offset : sp + next.offset;
			return next.base == (prologue->apcs ? OP_ARM_IP : isa->sp);
		}
		sp += op_stack_step(&next, isa->sp);
	}
	return false;
}

static bool makes_record(const struct op_point *point, const struct op_instruction *store,
			 struct prologue *prologue)
{
	const struct op_isa *isa = point->isa;
	int fp = op_position_of(store, isa->kept[frame_pointer(point)]);
	int lr = op_position_of(store, isa->lr);

	prologue->apcs = isa->abi == OP_ABI_ARM && op_position_of(store, OP_ARM_PC) >= 0;
	prologue->fp_slot = store->offset + fp * isa->word;
	prologue->lr_slot = store->offset + lr * isa->word;
	if (fp < 0 || lr != fp + 1 + prologue->apcs || !find_pointing(point, store, prologue))
		return false;
	if (prologue->apcs)
		return prologue->fp == prologue->lr_slot + 4;
	/* gcc's A32 frame pointer points at lr. */
	return prologue->fp == prologue->fp_slot ||
	       (isa->abi == OP_ABI_ARM && !point->compact && prologue->fp == prologue->lr_slot);
}

static bool find_prologue_between(const struct op_point *point, uint64_t from, uint64_t to,
				  struct prologue *prologue)
{
	struct op_instruction store;

	while ((from = op_previous_link_store(point, from, &store)) && from >= to) {
		prologue->stored_at = from;
		if (makes_record(point, &store, prologue))
			return true;
	}
	return false;
}

/* With nothing to show where the function starts, the nearest saving of lr has to do. */
static bool find_nearest_prologue(const struct op_point *point, bool has_rule,
				  struct prologue *prologue)
{
	bool is_arm64 = point->isa->abi == OP_ABI_ARM64;
	struct op_instruction store;
	uint64_t at = point->resume;

	for (int i = 0; i < MAX_SPILLS && (at = op_previous_link_store(point, at, &store)); i++) {
		bool is_pair = op_position_of(&store, point->isa->kept[0]) >= 0;

		prologue->stored_at = at;
		if (makes_record(point, &store, prologue))
			return true;
		/* A large function also uses lr for its own values, and spills those. */
		if (store.step || (is_arm64 && (is_pair || !has_rule)))
			return false;
	}
	return false;
}

static bool find_own_prologue(const struct op_point *point, bool has_rule,
			      struct prologue *prologue)
{
	const struct op_symbol *symbol;

	/* Nearly all arm64 code is settled here, without the cost of reading its symbols. */
	if (has_rule && point->isa->abi == OP_ABI_ARM64 &&
	    find_nearest_prologue(point, has_rule, prologue))
		return true;
	symbol = op_binary_symbol(point->binary, op_point_address(point));
	if (!symbol)
		return find_nearest_prologue(point, has_rule, prologue);
	if (find_prologue_between(point, point->resume, symbol->address, prologue))
		return true;
	/* A compiler may put part of the body ahead of the prologue. */
	return has_rule && find_prologue_between(point, symbol->address + symbol->size,
						 point->resume, prologue);
}

/* In a record the return address follows the frame pointer; in APCS's, after one more word. */
static bool has_room_for_record(const struct op_rule *rule, unsigned int fp)
{
	struct op_place saved = rule->kept[fp], link = rule->return_address;

	return saved.where == OP_IN_MEMORY && link.where == OP_IN_MEMORY &&
	       saved.base == link.base && link.offset > saved.offset &&
	       link.offset - (int64_t)saved.offset <= 8;
}

static enum op_fp_use find_leaf_use(const struct op_point *point, const struct op_rule *rule)
{
	unsigned int fp = frame_pointer(point);
	uint8_t reg = point->isa->kept[fp];
	struct op_place saved = rule->kept[fp];

	if (op_is_unchanged(saved, reg))
		return OP_FP_CALLERS;
	if (saved.base == OP_BASE_CFA)
		saved = (struct op_place){ saved.where, rule->cfa.base,
					   (int64_t)saved.offset + rule->cfa.offset };
	return point->isa->abi == OP_ABI_ARM && !point->compact &&
			       op_same_place(saved, (struct op_place){ OP_IN_MEMORY, reg, 0 }) ?
		       OP_FP_LEAF_RECORD :
		       OP_FP_BORROWED;
}

enum op_fp_use op_find_arm_fp_use(const struct op_point *point, struct op_rule *rule)
{
	const struct op_isa *isa = point->isa;
	unsigned int fp = frame_pointer(point);
	bool has_rule = rule->cfa.where != OP_LOST;
	struct prologue prologue;

	if (has_rule && op_is_unchanged(rule->return_address, isa->lr))
		return find_leaf_use(point, rule);
	/* An interrupted function with no rule may be a leaf that follows one with a record. */
	if (has_rule ? !has_room_for_record(rule, fp) : !point->in_call)
		return OP_FP_LACKING;
	if (!find_own_prologue(point, has_rule, &prologue))
		return OP_FP_LACKING;
	if (point->resume > prologue.stored_at && point->resume <= prologue.pointed_at)
		return OP_FP_CALLERS;

	if (!has_rule) {
		int32_t top = prologue.lr_slot + (1 + prologue.apcs) * isa->word;

		*rule = op_record_rule(isa, fp);
		rule->cfa.offset = top - prologue.fp;
		rule->return_address.offset = prologue.lr_slot - top;
		rule->kept[fp].offset = prologue.fp_slot - top;
	}
	return OP_FP_OWN_RECORD;
}
