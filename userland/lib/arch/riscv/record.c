// SPDX-License-Identifier: GPL-2.0
/*
 * Whether the frame pointer points past a frame's own record. It is saved in the same place when
 * it is only another register, so the instruction that points it has to be found too.
 */
#include "arch/riscv/riscv.h"

#define MAX_PROLOGUE_INSTRUCTIONS 24
#define MAX_LEAF_BYTES 2048

/* What a straight run of instructions does. Offsets are from the stack pointer before it. */
struct run {
	bool stores_link;
	/* 0 unless it points the frame pointer into the stack. */
	uint64_t pointed_at;
	int64_t fp;
};

static struct run look_ahead(const struct op_point *point, uint64_t address)
{
	struct op_instruction next;
	struct run run = { 0 };
	int64_t sp = 0;

	for (int i = 0; i < MAX_PROLOGUE_INSTRUCTIONS; i++, address += next.size) {
		if (!op_decode(point, address, false, &next) || next.action > OP_STORES)
			break;
		if (next.base != OP_RISCV_SP)
			continue;
		if (next.action == OP_ADDS && next.registers[0] == OP_RISCV_FP && !next.step)
			return (struct run){ run.stores_link, address, sp + next.offset };
		run.stores_link |= next.action == OP_STORES && next.registers[0] == OP_RISCV_RA;
		sp += op_stack_step(&next, OP_RISCV_SP);
	}
	return run;
}

/* Where @place is stored, counted from the register that the rule goes by. */
static bool find_slot(const struct op_rule *rule, struct op_place place, int64_t *slot)
{
	*slot = (int64_t)place.offset + (place.base == OP_BASE_CFA ? rule->cfa.offset : 0);
	return place.where == OP_IN_MEMORY &&
	       (place.base == OP_BASE_CFA || place.base == rule->cfa.base);
}

/* The nearest saving of ra must be this function's, and point the frame pointer just above it. */
static bool has_made_record(const struct op_point *point, const int64_t *fp_slot)
{
	const struct op_symbol *symbol;
	struct op_instruction store;
	uint64_t at = op_previous_link_store(point, point->resume, &store);
	struct run run;

	if (!at || (fp_slot && store.offset != *fp_slot + 8))
		return false;
	run = look_ahead(point, at);
	if (!run.pointed_at || run.pointed_at >= point->resume || run.fp != store.offset + 8)
		return false;
	symbol = op_binary_symbol(point->binary, op_point_address(point));
	return !symbol || symbol->address <= at;
}

/* gcc's leaves have a record of one word, and the module steps over that. */
static bool has_made_leaf_record(const struct op_point *point, int64_t fp_slot)
{
	struct op_instruction store;

	for (uint64_t at = point->resume - 2; point->resume - at <= MAX_LEAF_BYTES; at -= 2) {
		if (op_decode(point, at, false, &store) && store.action == OP_STORES &&
		    store.base == OP_RISCV_SP && store.registers[0] == OP_RISCV_FP &&
		    op_starts_instruction(point, at))
			return store.offset == fp_slot && look_ahead(point, at).fp == fp_slot + 8;
	}
	return false;
}

static enum op_fp_use find_use_in_frame(const struct op_point *point, const struct op_rule *rule,
					int64_t fp_slot)
{
	bool link_is_live = op_is_unchanged(rule->return_address, OP_RISCV_RA);
	bool goes_by_fp = rule->cfa.base == OP_RISCV_FP;
	int64_t link_slot;

	if (link_is_live && (goes_by_fp ? fp_slot == -8 : has_made_leaf_record(point, fp_slot)))
		return OP_FP_CALLERS;
	if (!link_is_live &&
	    !(find_slot(rule, rule->return_address, &link_slot) && link_slot == fp_slot + 8))
		return OP_FP_LACKING;
	if (goes_by_fp ? fp_slot == -OP_RISCV_RECORD_SIZE : has_made_record(point, &fp_slot))
		return OP_FP_OWN_RECORD;
	return link_is_live ? OP_FP_BORROWED : OP_FP_LACKING;
}

enum op_fp_use op_find_riscv_fp_use(const struct op_point *point, struct op_rule *rule)
{
	bool link_is_live = op_is_unchanged(rule->return_address, OP_RISCV_RA);
	struct run ahead = { 0 };
	int64_t fp_slot;

	if (rule->cfa.where == OP_LOST) {
		if (!point->in_call || !has_made_record(point, NULL))
			return OP_FP_LACKING;
		*rule = op_record_rule(point->isa, 0);
		return OP_FP_OWN_RECORD;
	}
	if (link_is_live && op_is_unchanged(rule->kept[0], OP_RISCV_FP))
		return OP_FP_CALLERS;
	if (!point->in_call)
		ahead = look_ahead(point, point->resume);
	/* No local variable lies at the top of the frame, so this is a prologue. */
	if (ahead.pointed_at && rule->cfa.base == OP_RISCV_SP && ahead.fp == rule->cfa.offset)
		return OP_FP_CALLERS;
	if ((link_is_live && ahead.stores_link) || !find_slot(rule, rule->kept[0], &fp_slot))
		return OP_FP_LACKING;
	return find_use_in_frame(point, rule, fp_slot);
}
