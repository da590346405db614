/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What the profiler can do on each architecture, beyond flat profiles. The module's warnings and
 * the recorder's notes come from this table, and a test holds Documentation/boards.md to it.
 */
#ifndef OPROFILE_ARCHITECTURES_H
#define OPROFILE_ARCHITECTURES_H

#ifdef __KERNEL__
#include <linux/elf-em.h>
#else
#include <elf.h>
#endif

/* These three are about a kernel of the architecture, and hold for its 32-bit programs too. */
#define OP_CAN_WALK_KERNEL 1
#define OP_CAN_WALK_USER 2
/* User code is found through page tables, and so without the lock that PREEMPT_RT forbids. */
#define OP_CAN_READ_TABLES 4
/* This is about an interpreter: its structures and its thread pointer are known. */
#define OP_CAN_FOLLOW_PYTHON 8
#define OP_CAN_DO_ALL 15

struct op_architecture {
	const char *name;
	unsigned short elf_machine;
	/* In bytes, or 0 for any. */
	unsigned char word_size;
	unsigned char abilities;
};

/* The last row stands for all others. */
static inline const struct op_architecture *op_architectures(void)
{
	static const struct op_architecture rows[] = {
		{ "arm64", EM_AARCH64, 8, OP_CAN_DO_ALL },
		{ "ARM", EM_ARM, 4, OP_CAN_DO_ALL },
		{ "x86-64", EM_X86_64, 8, OP_CAN_DO_ALL },
		{ "i386", EM_386, 4, OP_CAN_WALK_KERNEL },
		{ "MIPS", EM_MIPS, 4, OP_CAN_DO_ALL },
		{ "64-bit MIPS", EM_MIPS, 8, 0 },
		{ "PowerPC", EM_PPC, 4, 0 },
		{ "64-bit PowerPC", EM_PPC64, 8, 0 },
		{ "RISC-V", EM_RISCV, 8, OP_CAN_DO_ALL },
		{ "32-bit RISC-V", EM_RISCV, 4, 0 },
		{ "an unlisted architecture", EM_NONE, 0, 0 },
	};

	return rows;
}

static inline const struct op_architecture *op_find_architecture(unsigned int elf_machine,
								 unsigned int word_size)
{
	const struct op_architecture *row = op_architectures();

	while (row->elf_machine != EM_NONE &&
	       (row->elf_machine != elf_machine || (row->word_size && row->word_size != word_size)))
		row++;
	return row;
}

#endif
