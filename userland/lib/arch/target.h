/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Each architecture has a folder here, and a row in list.def. Its target.c says what naming and
 * disassembling its ELF files needs. Unwinding needs an instruction set too: see isa.h.
 */
#ifndef OP_TARGET_H
#define OP_TARGET_H

#include <elf.h>

#include "base/bits.h"

/* The rest of a PLT section, from where a stub may start. */
struct op_stub {
	const uint8_t *bytes;
	size_t size;
	uint64_t address;
	bool big_endian;
	/* The address of the GOT, which position-independent stubs may count from. */
	uint64_t got;
};

/* 0 past the end. */
static inline uint32_t op_stub_word(const struct op_stub *stub, size_t at)
{
	return at + 4 <= stub->size ? op_u32_at(stub->bytes + at, stub->big_endian) : 0;
}

struct op_target {
	uint16_t elf_machine;
	/* An odd address of code selects a compact instruction set, such as Thumb or MIPS16. */
	bool has_mode_bit;
	/* A symbol whose st_other has all of these is of compact code, even at an even address. */
	uint8_t compact_symbol_bits;
	/* With any of these in e_flags, only an objdump that sees the header can read the code. */
	uint32_t other_encoding_flags;
	/* A big-endian file's instructions are big-endian too, unless e_flags has this flag. */
	bool has_big_endian_code;
	uint32_t little_endian_code_flag;
	/* Much of its code has no frame pointer that can be followed, however it was built. */
	bool has_poor_frame_pointers;
	/* The section in which symbols name descriptors of functions, and not their code. */
	const char *descriptor_section;

	/* Gives the length of @stub and the GOT slot that it jumps through; or 0 if it is none. */
	size_t (*decode_stub)(const struct op_stub *stub, uint64_t *slot);
	uint8_t stub_alignment;
	/* The type of relocation that fills an indirect function's slot. */
	uint32_t irelative;
	/* On some CPUs the kernel aligns a module's section to this, for a relocation's sake. */
	uint64_t (*erratum_alignment)(uint32_t type, uint64_t offset);

	/* A glob for the first word of a toolchain's name. On most, "uname -m" matches it too. */
	const char *name_glob;
	const char *usual_toolchain;
	/* As objdump's --architecture spells it. */
	const char *objdump_name;
	/* Whether objdump needs no help from an ELF header, and its option then for compact code. */
	bool objdump_reads_raw;
	const char *objdump_compact_option;
};

#define TARGET(name) extern const struct op_target op_target_##name;
#define ISA(name)
#include "arch/list.def"

/* For an architecture that is not listed, each gives a target of zeros. */
const struct op_target *op_target_of(const Elf64_Ehdr *header);
const struct op_target *op_target_named(const char *uname_machine);

bool op_code_is_big_endian(const Elf64_Ehdr *header);

#endif
