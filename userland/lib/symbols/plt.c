// SPDX-License-Identifier: GPL-2.0
/*
 * Names for PLT stubs. Linkers differ in the stubs' size and order, so each one
 * is decoded to the GOT slot that it jumps through, whose relocation names it.
 */
#include <stdlib.h>
#include <string.h>

#include "symbols/internal.h"

struct code {
	const uint8_t *bytes;
	size_t size;
	uint64_t address;
	bool big_endian;
	/* i386: what %ebx holds. */
	uint64_t got;
};

struct slot {
	uint64_t address;
	const char *name;
};

struct slots {
	struct slot *items;
	size_t count;
};

/* The length of the stub that starts @code, or 0 if none does. */
typedef size_t decoder_fn(const struct code *code, uint64_t *slot);

static uint32_t word(const struct code *code, size_t at)
{
	return at + 4 <= code->size ? op_word_at(code->bytes + at, code->big_endian) : 0;
}

static size_t decode_arm64(const struct code *code, uint64_t *slot)
{
	const uint32_t bti_c = 0xd503245f, br_x17 = 0xd61f0220;
	size_t at = word(code, 0) == bti_c ? 4 : 0;
	uint32_t adrp = word(code, at), ldr = word(code, at + 4);
	int32_t pages;

	/* adrp x16, PAGE; ldr x17, [x16, OFFSET] */
	if ((adrp & 0x9f00001f) != 0x90000010 || (ldr & 0xffc003ff) != 0xf9400211)
		return 0;
	pages = (int32_t)((adrp >> 5 & 0x7ffff) << 13 | (adrp >> 29 & 3) << 11) / 2048;
	*slot = ((code->address + at) & ~0xfffULL) + pages * 4096LL + (ldr >> 10 & 0xfff) * 8;
	for (size_t end = at + 8; end <= at + 16; end += 4) {
		if (word(code, end) == br_x17)
			return end + 4;
	}
	return 0;
}

static uint32_t arm_immediate(uint32_t instruction)
{
	uint32_t value = instruction & 0xff, rotation = (instruction >> 8 & 15) * 2;

	return rotation ? value >> rotation | value << (32 - rotation) : value;
}

static size_t decode_arm(const struct code *code, uint64_t *slot)
{
	/* Thumb callers enter four bytes early, at "bx pc". */
	size_t at = (word(code, 0) >> (code->big_endian ? 16 : 0) & 0xffff) == 0x4778 ? 4 : 0;
	uint32_t pc = code->address + at + 8, target;

	/* ldr ip, [pc, #4]; add ip, ip, pc; ldr pc, [ip]; .word */
	if (word(code, at) == 0xe59fc004 && word(code, at + 4) == 0xe08cc00f) {
		*slot = (uint32_t)(pc + 4 + word(code, at + 12));
		return at + 16;
	}
	/* add ip, pc, #A; add ip, ip, #B ...; ldr pc, [ip, #C]! */
	if (word(code, at) >> 12 != 0xe28fc)
		return 0;
	target = pc + arm_immediate(word(code, at));
	for (at += 4; word(code, at) >> 12 == 0xe28cc; at += 4)
		target += arm_immediate(word(code, at));
	*slot = (uint32_t)(target + (word(code, at) & 0xfff));
	return word(code, at) >> 12 == 0xe5bcf ? at + 4 : 0;
}

/* The position of the indirect jump, past endbr, the move of an index and a bnd prefix. */
static size_t x86_jump(const struct code *code)
{
	size_t at = (word(code, 0) | 1U << 24) == 0xfb1e0ff3 ? 4 : 0;

	if ((word(code, at) & 0xffff) == 0xbb41)
		at += 6;
	else if ((word(code, at) & 0xff) == 0xb9)
		at += 5;
	return at + ((word(code, at) & 0xff) == 0xf2);
}

/* A lazily bound stub goes on with a push and a jump. */
static size_t x86_length(const struct code *code, size_t end)
{
	return (word(code, end) & 0xff) == 0x68 ? end + 10 : end;
}

static size_t decode_x86_64(const struct code *code, uint64_t *slot)
{
	size_t at = x86_jump(code);

	*slot = code->address + at + 6 + (int32_t)word(code, at + 2);
	return (word(code, at) & 0xffff) == 0x25ff ? x86_length(code, at + 6) : 0;
}

static size_t decode_i386(const struct code *code, uint64_t *slot)
{
	size_t at = x86_jump(code);
	uint32_t opcode = word(code, at) & 0xffff;

	*slot = (uint32_t)(word(code, at + 2) + (opcode == 0xa3ff ? code->got : 0));
	return opcode == 0x25ff || opcode == 0xa3ff ? x86_length(code, at + 6) : 0;
}

static const struct architecture {
	unsigned int machine;
	decoder_fn *decode;
	size_t alignment;
	unsigned int irelative;
} architectures[] = {
	{ EM_AARCH64, decode_arm64, 4, R_AARCH64_IRELATIVE },
	{ EM_ARM, decode_arm, 4, R_ARM_IRELATIVE },
	{ EM_X86_64, decode_x86_64, 8, R_X86_64_IRELATIVE },
	{ EM_386, decode_i386, 8, R_386_IRELATIVE },
};

bool op_is_plt_section(const char *name)
{
	return !strcmp(name, ".plt") || !strncmp(name, ".plt.", 5) || !strcmp(name, ".iplt");
}

/* A REL entry's addend is the word that it applies to. */
static bool read_relocation(const struct op_file *file, Elf_Data *data, int index, GElf_Rela *out)
{
	const uint8_t *slot_bytes;
	size_t available;
	GElf_Rel rel;

	if (data->d_type == ELF_T_RELA)
		return gelf_getrela(data, index, out);
	if (!gelf_getrel(data, index, &rel))
		return false;
	*out = (GElf_Rela){ rel.r_offset, rel.r_info, 0 };
	slot_bytes = op_file_bytes_at(file, rel.r_offset, &available);
	if (slot_bytes && available >= 4)
		out->r_addend = op_word_at(slot_bytes, op_file_is_big_endian(file));
	return true;
}

static void add_slots(struct slots *slots, const struct op_binary *binary, Elf_Scn *section,
		      const GElf_Shdr *header, unsigned int irelative)
{
	Elf_Scn *table = elf_getscn(binary->file.elf, header->sh_link);
	Elf_Data *data = elf_getdata(section, NULL), *symbols = elf_getdata(table, NULL);
	GElf_Shdr table_header = { 0 };
	GElf_Rela entry;

	gelf_getshdr(table, &table_header);
	for (int i = 0; data && read_relocation(&binary->file, data, i, &entry); i++) {
		const char *name = NULL;
		GElf_Sym symbol;

		if (GELF_R_TYPE(entry.r_info) == irelative) {
			/* The symbol of an indirect function is at its resolver. */
			const struct op_table_symbol *resolver =
				op_table_find(&binary->symbols, entry.r_addend);

			name = resolver ? resolver->symbol.name : NULL;
		} else if (GELF_R_SYM(entry.r_info) &&
			   gelf_getsym(symbols, GELF_R_SYM(entry.r_info), &symbol)) {
			name = elf_strptr(binary->file.elf, table_header.sh_link, symbol.st_name);
		}
		if (name && *name)
			*op_append(slots->items, slots->count) =
				(struct slot){ entry.r_offset, name };
	}
}

static int compare_slots(const void *left, const void *right)
{
	return op_compare(((const struct slot *)left)->address,
			  ((const struct slot *)right)->address);
}

static void add_stubs(struct op_symbol_table *stubs, const struct architecture *architecture,
		      struct code code, const struct slots *slots)
{
	while (code.size) {
		struct slot key = { 0 };
		size_t length = architecture->decode(&code, &key.address);
		const struct slot *slot = NULL;

		if (length && length <= code.size)
			slot = bsearch(&key, slots->items, slots->count, sizeof(key),
				       compare_slots);
		if (slot)
			*op_append(stubs->items, stubs->count) = (struct op_table_symbol){
				.symbol = { code.address, length, op_format("%s@plt", slot->name),
					    .plt = true },
				.owns_name = true,
			};
		length = ((slot ? length : 1) + architecture->alignment - 1) &
			 -architecture->alignment;
		if (length >= code.size)
			break;
		code.bytes += length;
		code.address += length;
		code.size -= length;
	}
}

static void load_stubs(struct op_binary *binary, const struct architecture *architecture)
{
	const struct op_file *file = &binary->file;
	struct slots slots = { 0 };
	struct code code = { 0 };
	Elf_Scn *section = NULL;
	GElf_Shdr header;
	const char *name;

	while ((section = op_next_section(file, section, &header, &name))) {
		if ((header.sh_type == SHT_RELA || header.sh_type == SHT_REL) &&
		    header.sh_flags & SHF_ALLOC)
			add_slots(&slots, binary, section, &header, architecture->irelative);
	}
	if (!slots.count)
		return;
	qsort(slots.items, slots.count, sizeof(*slots.items), compare_slots);
	if (op_find_section(file, ".got.plt", &header) || op_find_section(file, ".got", &header))
		code.got = header.sh_addr;
	/* Only the old BE32 form of Arm keeps instructions big-endian. */
	code.big_endian = op_file_is_big_endian(file) && file->header.e_machine == EM_ARM &&
			  !(file->header.e_flags & EF_ARM_BE8);
	while ((section = op_next_section(file, section, &header, &name))) {
		if (header.sh_type != SHT_PROGBITS || !op_is_plt_section(name))
			continue;
		code.bytes = file->bytes + header.sh_offset;
		code.size = header.sh_size;
		code.address = header.sh_addr;
		add_stubs(&binary->stubs, architecture, code, &slots);
	}
	free(slots.items);
}

void op_load_stubs(struct op_binary *binary)
{
	for (size_t i = 0; i < ARRAY_SIZE(architectures); i++) {
		if (architectures[i].machine == binary->file.header.e_machine)
			load_stubs(binary, &architectures[i]);
	}
	op_table_finish(&binary->stubs);
}
