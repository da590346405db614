/* SPDX-License-Identifier: GPL-2.0 */
/*
 * All that the unwinder and the finder of functions know of an instruction set, in one byte order.
 * Some have a second, compact set that odd addresses select, such as Thumb. Arrays of two are
 * indexed by that.
 */
#ifndef OP_ISA_H
#define OP_ISA_H

#include "arch/target.h"
#include "arch/text.h"

struct op_instruction;
struct op_section;

enum op_callee {
	OP_CALLEE_NONE,
	OP_CALLEE_EMPTY,
	OP_CALLEE_OTHER,
};

/* What does not apply is left zero, unless its comment says otherwise. */
struct op_isa {
	const struct op_target *target;
	enum op_abi abi;
	/* Needed where one ELF machine has two word sizes. */
	uint8_t elf_class;
	/* Of its instructions. Data goes by the file's order, and a stack by the recording's. */
	bool big_endian;
	uint8_t word;
	uint8_t sp;
	/* OP_NO_REGISTER where a call pushes its return address. */
	uint8_t lr;
	/* The pc's number, if unwind tables compute with it. */
	uint8_t dwarf_pc;
	/* The frame pointer, and a second saved register: compact code's frame pointer, if any. */
	uint8_t kept[OP_NR_KEPT];
	/* The register in which a handler gets its exception. */
	uint8_t exception_register;
	/* The flag of an op_stack_copy that was taken in compact code. */
	uint8_t compact_flag;
	/* The top bits of a return address may hold a signature. */
	bool signs_returns;
	/* There is no such thing as a frame record. */
	bool has_no_records;
	/* How many bytes below the frame pointer a frame record starts. */
	uint8_t record_below_fp;
	/*
	 * libdw refuses the tables of a machine whose default rules it lacks, so it is told that they
	 * are this one's. It then calls lr undefined where a table only says nothing of it.
	 */
	uint16_t stand_in_machine;
	/* A frame record may lie anywhere in its frame, and not only at the top. */
	bool record_floats;
	/* CPython's trampolines make no frame record. */
	bool has_bare_trampolines;
	/* Older releases of Go move a growing stack, and leave its frame pointers behind. */
	bool go_has_stale_records;
	/* Code that calls sigreturn or rt_sigreturn, and code that ends a thread. */
	const struct op_sequence *signal_returns;
	const struct op_sequence *thread_exits;
	/* Where the function that was given to makecontext() returns to. */
	const struct op_sequence *fiber_exits;

	/* Required. Whether the instruction before @point is a call. */
	bool (*follows_call)(const struct op_point *point);
	/* Required. Where there is no @rule yet, fills in the one that a frame record gives. */
	enum op_fp_use (*find_fp_use)(const struct op_point *point, struct op_rule *rule);

	/* From a table of its own, which is exact only at calls. On failure, @rule is unspecified. */
	enum op_finding (*rule_from_table)(const struct op_point *point, struct op_rule *rule);
	/* For code that the linker writes, and gives no table. */
	bool (*rule_from_stub)(const struct op_point *point, struct op_rule *rule);
	/* For an offset in an OP_IMAGE_HELPERS. */
	bool (*rule_in_helper)(uint64_t offset, struct op_rule *rule);
	/* For a frame whose instruction set was not recorded. Required with compact_flag. */
	bool (*looks_compact)(const struct op_point *point);
	/* For where a task entered the kernel: whether sp may not yet match the pc. */
	bool (*may_be_unfinished)(const struct op_point *point);
	/* For Go code that was interrupted while it had a frame. */
	enum op_fp_use (*find_go_fp_use)(const struct op_point *point);
	/* What the bytes at @address call, if they are a direct call. */
	enum op_callee (*find_callee)(const struct op_point *point, uint64_t address);
	/* Marks the starts of functions that can be found with no decoder. */
	void (*mark_starts)(const struct op_section *section);

	/*
	 * The rest lets unwind/follow.c and bounds/sweep.c read instructions, and the first four are
	 * required for that. This one is false if the instruction is longer than @available.
	 */
	bool (*decode)(const uint8_t *bytes, size_t available, uint64_t address, bool compact,
		       struct op_instruction *instruction);
	/* The nearest store of lr on the stack, below @from and not below @floor; or 0. */
	uint64_t (*find_link_store)(const struct op_point *point, uint64_t from, uint64_t floor,
				    struct op_instruction *store);
	/* In bytes: the shortest instruction, and the longest call with any delay slot. */
	uint8_t alignment[2];
	uint8_t longest_call;
	/* Whether the halfword at @bytes, if an instruction starts there, is the first of two. */
	bool (*may_begin_pair[2])(const uint8_t *bytes);
	/* Register 0 reads as zero, so a constant is that register plus an offset. */
	bool has_zero_register;
	/* A prologue moves sp first, and may store lr well after that. */
	bool makes_room_first;
	/* The pc's number, if loads and stores can name it. */
	uint8_t pc;
	/* A prologue that pushes the pc has first copied sp to this register. */
	uint8_t sp_copy;
	/* A prologue's store of lr always moves sp too. */
	bool pushes_link;
	/* A bit for each register that the linker's stubs jump through. */
	uint32_t stub_registers;
	/* What fills the gaps between functions. */
	const struct op_sequence *paddings[2];
	/* Whether constants, and not code, follow @point. */
	bool (*is_literal_pool)(const struct op_point *point);
	/* Whether the code at offset @at, which control does not fall through to, is compact. */
	bool (*guess_compact)(const struct op_section *section, size_t at, bool was_compact);
	/* Marks the data that the instruction at @at uses. Gives a switch's furthest case, or 0. */
	size_t (*mark_data)(const struct op_section *section, size_t at, bool compact);
};

#define TARGET(name)
#define ISA(name) extern const struct op_isa op_isa_##name;
#include "arch/list.def"

static inline bool op_has_compact_set(const struct op_isa *isa)
{
	return isa->compact_flag;
}

#endif
