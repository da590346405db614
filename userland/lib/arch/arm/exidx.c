// SPDX-License-Identifier: GPL-2.0
/*
 * Rules from .ARM.exidx, after "Exception Handling ABI for the Arm Architecture".
 * libdw does not read it, and libunwind does only when built for Arm, which a
 * cross host's is not. The table describes calls, not prologues and epilogues.
 */
#include "arch/arm/arm.h"

#define ENTRY_SIZE 8
#define CANNOT_UNWIND 1
#define COMPACT_MODEL 0x80000000U
#define FINISH 0xb0
#define MAX_OPCODES (3 + 4 * 255)

struct table {
	const struct op_point *point;
	bool big_endian;
	uint32_t address;
	uint32_t nr_entries;
};

struct program {
	uint8_t opcodes[MAX_OPCODES];
	size_t size;
	size_t next;
	/* The virtual stack pointer, and where each register was popped from. */
	struct op_place vsp;
	struct op_place registers[16];
};

static bool read_word(const struct table *table, uint32_t address, uint32_t *word)
{
	size_t available;
	const uint8_t *bytes = op_text_at(table->point, address, &available);

	if (!bytes || available < 4)
		return false;
	*word = op_u32_at(bytes, table->big_endian);
	return true;
}

static uint32_t prel31(uint32_t address, uint32_t word)
{
	return address + op_signed_bits(word, 0, 31);
}

static bool find_table(const struct op_point *point, struct table *table)
{
	Elf *elf = op_binary_elf(point->binary);
	GElf_Phdr segment;
	GElf_Ehdr header;

	if (!gelf_getehdr(elf, &header))
		return false;
	for (int i = 0; gelf_getphdr(elf, i, &segment); i++) {
		if (segment.p_type == PT_ARM_EXIDX) {
			*table = (struct table){ point, header.e_ident[EI_DATA] == ELFDATA2MSB,
						 segment.p_vaddr, segment.p_filesz / ENTRY_SIZE };
			return true;
		}
	}
	return false;
}

/* Each entry covers the code up to the next one's. Gives the address of its second word. */
static bool find_entry(const struct table *table, uint32_t address, uint32_t *found)
{
	uint32_t low = 0, high = table->nr_entries, word;

	while (low < high) {
		uint32_t middle = low + (high - low) / 2;
		uint32_t entry = table->address + middle * ENTRY_SIZE;

		if (!read_word(table, entry, &word))
			return false;
		if ((prel31(entry, word) & ~1U) <= address)
			low = middle + 1;
		else
			high = middle;
	}
	*found = table->address + low * ENTRY_SIZE - 4;
	return low > 0;
}

static void add_opcodes(struct program *program, uint32_t word, int count)
{
	while (count--)
		program->opcodes[program->size++] = word >> 8 * count;
}

static bool load_program(const struct table *table, uint32_t at, struct program *program)
{
	uint32_t word, more = 0;

	if (!read_word(table, at, &word) || word == CANNOT_UNWIND)
		return false;
	if (!(word & COMPACT_MODEL)) {
		at = prel31(at, word);
		if (!read_word(table, at, &word))
			return false;
	}
	if (!(word & COMPACT_MODEL)) {
		/* After the personality routine's address, in the GNU and LLVM layout. */
		at += 4;
		if (!read_word(table, at, &word))
			return false;
		more = word >> 24;
		add_opcodes(program, word, 3);
	} else if (word >> 24 == 0x80) {
		add_opcodes(program, word, 3);
	} else if (word >> 24 <= 0x82) {
		more = word >> 16 & 0xff;
		add_opcodes(program, word, 2);
	} else {
		return false;
	}
	while (more--) {
		at += 4;
		if (!read_word(table, at, &word))
			return false;
		add_opcodes(program, word, 4);
	}
	return true;
}

static uint8_t next_opcode(struct program *program)
{
	return program->next < program->size ? program->opcodes[program->next++] : FINISH;
}

static bool pop(struct program *program, uint32_t mask)
{
	for (int reg = 0; reg < 16; reg++) {
		if (mask & 1U << reg) {
			program->registers[reg] = program->vsp;
			program->registers[reg].where = OP_IN_MEMORY;
			program->vsp.offset += 4;
		}
	}
	/* An empty mask means "refuse to unwind". Only signal frames pop sp. */
	return mask && !(mask & 1U << OP_ARM_SP);
}

static bool skip(struct program *program, int32_t bytes)
{
	program->vsp.offset += bytes;
	return program->vsp.offset < 1 << 30;
}

static bool skip_far(struct program *program)
{
	uint32_t words = 0;

	for (int shift = 0; shift < 28; shift += 7) {
		uint8_t piece = next_opcode(program);

		words |= (uint32_t)(piece & 0x7f) << shift;
		if (!(piece & 0x80))
			return skip(program, 0x204 + 4 * words);
	}
	return false;
}

static bool run_opcode(struct program *program, uint8_t opcode)
{
	switch (opcode) {
	case 0x00 ... 0x3f:
		return skip(program, 4 * opcode + 4);
	case 0x40 ... 0x7f:
		return skip(program, -4 * (opcode & 0x3f) - 4);
	case 0x80 ... 0x8f:
		return pop(program, ((opcode & 0xf) << 8 | next_opcode(program)) << 4);
	case 0x90 ... 0x9c:
		program->vsp = program->registers[opcode & 0xf];
		return program->vsp.where == OP_COMPUTED;
	case 0xa0 ... 0xaf:
		return pop(program, ((2U << (opcode & 7)) - 1) << 4 | (opcode & 8) << 11);
	case 0xb1:
		return pop(program, next_opcode(program) & 0xf);
	case 0xb2:
		return skip_far(program);
	case 0xb3:
		return skip(program, 8 * (next_opcode(program) & 0xf) + 12);
	case 0xb8 ... 0xbf:
		return skip(program, 8 * (opcode & 7) + 12);
	case 0xc8 ... 0xc9:
		return skip(program, 8 * (next_opcode(program) & 0xf) + 8);
	case 0xd0 ... 0xd7:
		return skip(program, 8 * (opcode & 7) + 8);
	default:
		return false;
	}
}

enum op_finding op_rule_from_exidx(const struct op_point *point, struct op_rule *rule)
{
	struct program program = { .vsp = op_unchanged(OP_ARM_SP) };
	struct table table;
	uint32_t entry;
	uint8_t opcode;

	if (!find_table(point, &table) || !find_entry(&table, op_point_address(point), &entry) ||
	    !load_program(&table, entry, &program))
		return OP_FOUND_NOTHING;

	for (int reg = 0; reg < 16; reg++)
		program.registers[reg] = op_unchanged(reg);
	while ((opcode = next_opcode(&program)) != FINISH) {
		if (!run_opcode(&program, opcode))
			return OP_FOUND_NOTHING;
	}

	rule->cfa = program.vsp;
	rule->return_address = program.registers[OP_ARM_PC];
	if (rule->return_address.where != OP_IN_MEMORY)
		rule->return_address = program.registers[OP_ARM_LR];
	for (size_t i = 0; i < OP_NR_KEPT; i++)
		rule->kept[i] = program.registers[point->isa->kept[i]];
	/* A function that calls has saved lr, so such an entry is a neighbour's. */
	if (point->in_call && rule->return_address.where != OP_IN_MEMORY)
		return OP_FOUND_NOTHING;
	return OP_FOUND_RULE;
}

/* The linker merges equal neighbours, so an entry gives a start but no end. */
void op_mark_exidx_starts(const struct op_section *section)
{
	struct op_text text = { 0 };
	const struct op_point point = { section->binary, .text = &text };
	struct table table;
	uint32_t word;

	if (!find_table(&point, &table))
		return;
	for (uint32_t at = table.address; table.nr_entries-- && read_word(&table, at, &word);
	     at += ENTRY_SIZE)
		op_mark(section, prel31(at, word) & ~1U, OP_MARK_START);
}
