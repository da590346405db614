// SPDX-License-Identifier: GPL-2.0
/*
 * Rules from .eh_frame and .debug_frame. libdw reads the tables and answers with
 * DWARF operations, which are reduced here, once, to a base and an offset.
 */
#include <dwarf.h>
#include <stdlib.h>
#include <string.h>

#include "unwind/cfi.h"

#define MAX_OPERANDS 8

/*
 * base + index * scale + value; or, if loaded, the word at that address plus addend.
 * The base may be OP_NO_REGISTER, and the scale 0.
 */
struct term {
	uint8_t base;
	uint8_t index;
	uint8_t scale;
	bool loaded;
	uint64_t value;
	uint64_t addend;
};

struct reduction {
	const struct op_point *point;
	struct term terms[MAX_OPERANDS];
	size_t depth;
	bool is_value;
};

static bool push(struct reduction *r, uint8_t base, int64_t value)
{
	if (r->depth == MAX_OPERANDS)
		return false;
	r->terms[r->depth++] = (struct term){ .base = base, .value = value };
	return true;
}

/* The pc is a constant, since a rule is for one address. The x86 PLT's rule depends on it. */
static bool push_register(struct reduction *r, uint64_t reg, uint64_t offset)
{
	if (reg && reg == r->point->isa->dwarf_pc)
		return push(r, OP_NO_REGISTER, r->point->resume + offset);
	return reg < OP_NR_REGISTERS && push(r, reg, offset);
}

static bool is_constant(const struct term *term)
{
	return term->base == OP_NO_REGISTER && !term->scale && !term->loaded;
}

static bool add(struct term *left, struct term right)
{
	if (is_constant(left)) {
		struct term constant = *left;

		*left = right;
		right = constant;
	}
	if (is_constant(&right)) {
		*(left->loaded ? &left->addend : &left->value) += right.value;
		return true;
	}
	if (left->loaded || right.loaded || (left->scale && right.scale) ||
	    (left->base != OP_NO_REGISTER && right.base != OP_NO_REGISTER))
		return false;
	if (left->base == OP_NO_REGISTER)
		left->base = right.base;
	if (right.scale) {
		left->index = right.index;
		left->scale = right.scale;
	}
	left->value += right.value;
	return true;
}

static bool multiply(struct term *left, uint64_t factor)
{
	if (!is_constant(left)) {
		if (left->loaded || left->scale || left->base >= OP_NR_REGISTERS ||
		    factor > UINT8_MAX)
			return false;
		left->index = left->base;
		left->scale = factor;
		left->base = OP_NO_REGISTER;
	}
	left->value *= factor;
	return true;
}

static bool combine(struct reduction *r, uint8_t operation)
{
	struct term *left, right;

	if (r->depth < 2)
		return false;
	right = r->terms[--r->depth];
	left = &r->terms[r->depth - 1];
	if (operation == DW_OP_plus)
		return add(left, right);
	if (!is_constant(&right))
		return false;

	switch (operation) {
	case DW_OP_minus:
		right.value = -right.value;
		return add(left, right);
	case DW_OP_mul:
		return multiply(left, right.value);
	case DW_OP_shl:
		return multiply(left, 1ULL << (right.value & 63));
	case DW_OP_and:
		left->value &= right.value;
		return is_constant(left);
	default:
		left->value = (int64_t)left->value >= (int64_t)right.value;
		return is_constant(left);
	}
}

static bool apply(struct reduction *r, const Dwarf_Op *op)
{
	if (op->atom >= DW_OP_lit0 && op->atom <= DW_OP_lit31)
		return push(r, OP_NO_REGISTER, op->atom - DW_OP_lit0);
	if (op->atom >= DW_OP_breg0 && op->atom <= DW_OP_breg31)
		return push_register(r, op->atom - DW_OP_breg0, op->number);
	if (op->atom >= DW_OP_const1u && op->atom <= DW_OP_consts)
		return push(r, OP_NO_REGISTER, op->number);

	switch (op->atom) {
	case DW_OP_call_frame_cfa:
		return push(r, OP_BASE_CFA, 0);
	case DW_OP_bregx:
		return push_register(r, op->number, op->number2);
	case DW_OP_regx:
		r->is_value = true;
		return push_register(r, op->number, 0);
	case DW_OP_stack_value:
		r->is_value = true;
		return true;
	case DW_OP_plus_uconst:
		return push(r, OP_NO_REGISTER, op->number) && combine(r, DW_OP_plus);
	case DW_OP_plus:
	case DW_OP_minus:
	case DW_OP_mul:
	case DW_OP_and:
	case DW_OP_ge:
	case DW_OP_shl:
		return combine(r, op->atom);
	case DW_OP_deref:
		if (!r->depth || r->terms[r->depth - 1].loaded)
			return false;
		r->terms[r->depth - 1].loaded = true;
		return true;
	default:
		return false;
	}
}

/* @terms is NULL for a register, whose place can have none. */
static struct op_place reduce(const struct op_point *point, const Dwarf_Op *ops, size_t nr_ops,
			      bool is_value, struct op_cfa_terms *terms)
{
	struct reduction r = { .point = point, .is_value = is_value };
	const struct op_place lost = { .where = OP_LOST };
	struct term top;

	for (size_t i = 0; i < nr_ops; i++) {
		if (!apply(&r, &ops[i]))
			return lost;
	}
	if (!r.depth)
		return lost;
	top = r.terms[r.depth - 1];
	if (top.base == OP_NO_REGISTER || (int64_t)top.value != (int32_t)top.value ||
	    (int64_t)top.addend != (int16_t)top.addend || (top.loaded && !r.is_value))
		return lost;
	if ((top.scale || top.addend) && !(terms && top.loaded))
		return lost;
	if (terms)
		*terms = (struct op_cfa_terms){ top.index, top.scale, top.addend };
	return (struct op_place){ r.is_value && !top.loaded ? OP_COMPUTED : OP_IN_MEMORY, top.base,
				  top.value };
}

/*
 * A register that the table says nothing of counts as unchanged. libdw calls some
 * of those undefined, such as x86-64's rbx, so that is only passed on.
 */
static struct op_place find_register(const struct op_point *point, Dwarf_Frame *frame, int reg,
				     bool *undefined)
{
	Dwarf_Op room[3], *ops;
	size_t nr_ops;

	*undefined = false;
	if (dwarf_frame_register(frame, reg, room, &ops, &nr_ops))
		return (struct op_place){ .where = OP_LOST };
	if (nr_ops)
		return reduce(point, ops, nr_ops, false, NULL);
	*undefined = ops != NULL;
	return reg < OP_NR_REGISTERS ? op_unchanged(reg) : (struct op_place){ .where = OP_LOST };
}

/*
 * No frame reaches above its caller's stack pointer. glibc's table for its arm64 lazy
 * binder says otherwise, as it leaves out what the PLT pushed.
 */
static bool saves_above_frame(const struct op_isa *isa, const struct op_rule *rule)
{
	struct op_place link = rule->return_address;

	return rule->cfa.base == isa->sp && link.where == OP_IN_MEMORY &&
	       link.base == OP_BASE_CFA && link.offset >= 0;
}

static enum op_finding read_frame(const struct op_point *point, Dwarf_Frame *frame,
				  struct op_rule *rule)
{
	bool is_signal, undefined;
	int return_register = dwarf_frame_info(frame, NULL, NULL, &is_signal);
	struct op_cfa_terms terms = { 0 };
	Dwarf_Op *ops;
	size_t nr_ops;

	if (return_register < 0)
		return OP_FOUND_NOTHING;
	if (is_signal)
		return OP_FOUND_SIGNAL;
	rule->return_address = find_register(point, frame, return_register, &undefined);
	/* Any other function that has made a call has saved it. */
	if (undefined && (point->in_call || !point->isa->stand_in_machine))
		return OP_FOUND_OUTERMOST;
	if (rule->return_address.where == OP_LOST || dwarf_frame_cfa(frame, &ops, &nr_ops))
		return OP_FOUND_NOTHING;

	rule->cfa = reduce(point, ops, nr_ops, true, &terms);
	for (size_t i = 0; i < OP_NR_KEPT; i++)
		rule->kept[i] = find_register(point, frame, point->isa->kept[i], &undefined);
	if (rule->cfa.where == OP_LOST || rule->cfa.base == OP_BASE_CFA ||
	    saves_above_frame(point->isa, rule))
		return OP_FOUND_NOTHING;
	rule->cfa_terms = terms;
	/* Such a function saves every register, and the one that takes the exception too. */
	rule->installs_handlers =
		rule->kept[1].where == OP_IN_MEMORY &&
		find_register(point, frame, point->isa->exception_register, &undefined).where ==
			OP_IN_MEMORY;
	return OP_FOUND_RULE;
}

/* Changes the machine in @elf's header, unless @machine is 0. Gives what will change it back. */
static uint16_t swap_machine(Elf *elf, uint16_t machine)
{
	GElf_Ehdr header;
	uint16_t former;

	if (!machine || !gelf_getehdr(elf, &header))
		return 0;
	former = header.e_machine;
	header.e_machine = machine;
	gelf_update_ehdr(elf, &header);
	return former;
}

/* The addresses in a table of MIPS16 code may be odd. */
static bool find_frame(const struct op_point *point, Dwarf_CFI *cfi, Dwarf_Frame **frame)
{
	Elf *elf = op_binary_elf(point->binary);
	uint16_t machine = swap_machine(elf, point->isa->stand_in_machine);
	bool found = !dwarf_cfi_addrframe(cfi, op_point_address(point) | point->compact, frame);

	swap_machine(elf, machine);
	return found;
}

enum op_finding op_rule_from_cfi(const struct op_point *point, Dwarf_CFI *cfi, struct op_rule *rule)
{
	enum op_finding finding;
	Dwarf_Frame *frame;

	if (!cfi || !find_frame(point, cfi, &frame))
		return OP_FOUND_NOTHING;
	finding = read_frame(point, frame, rule);
	free(frame);
	return finding;
}

/* .eh_frame, if its index comes after it, as the gold linker has them. */
static Elf_Scn *frames_before_index(Elf *elf)
{
	Elf_Scn *section = NULL, *frames = NULL;
	GElf_Shdr header;
	size_t names;

	if (elf_getshdrstrndx(elf, &names))
		return NULL;
	while ((section = elf_nextscn(elf, section)) && gelf_getshdr(section, &header)) {
		const char *name = elf_strptr(elf, names, header.sh_name);

		if (!name || header.sh_type == SHT_NOBITS)
			continue;
		if (!strcmp(name, ".eh_frame_hdr"))
			return frames;
		if (!strcmp(name, ".eh_frame"))
			frames = section;
	}
	return NULL;
}

/*
 * libdw stops looking for the index once it meets .eh_frame, and then reads and keeps every
 * entry: 15 MB for clang. If no section has that name it goes by the segments, which find both.
 */
Dwarf_CFI *op_open_eh_frame(Elf *elf)
{
	Elf_Scn *frames = frames_before_index(elf);
	GElf_Shdr header, nameless;
	Dwarf_CFI *cfi = NULL;

	if (frames && gelf_getshdr(frames, &header)) {
		nameless = header;
		nameless.sh_name = 0;
		gelf_update_shdr(frames, &nameless);
		cfi = dwarf_getcfi_elf(elf);
		gelf_update_shdr(frames, &header);
	}
	return cfi ?: dwarf_getcfi_elf(elf);
}
