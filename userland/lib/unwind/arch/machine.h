/* SPDX-License-Identifier: GPL-2.0 */
/*
 * All that the unwinder knows of an architecture: its registers, and one table of
 * operations on its instructions. The folders arm, arm64 and x86 each fill these in;
 * arm-common holds what the first two share.
 */
#ifndef OP_MACHINE_H
#define OP_MACHINE_H

#include "unwind/arch/text.h"

struct op_instruction;

enum op_callee {
	OP_CALLEE_NONE,
	OP_CALLEE_EMPTY,
	OP_CALLEE_OTHER,
};

/* An operation that finds a rule leaves @rule unspecified if it finds none. */
struct op_machine_ops {
	/* Whether the instruction before @point is a call. */
	bool (*follows_call)(const struct op_point *point);
	/* Where there is no @rule yet, fills in the one that a frame record gives. */
	enum op_fp_use (*find_fp_use)(const struct op_point *point, struct op_rule *rule);

	/* The rest may be NULL. A table of the architecture's own, exact only at calls: */
	enum op_finding (*rule_from_table)(const struct op_point *point, struct op_rule *rule);
	/* For code that the linker writes, and gives no table. */
	bool (*rule_from_stub)(const struct op_point *point, struct op_rule *rule);
	/* For a frame whose instruction set was not recorded. */
	bool (*looks_like_thumb)(const struct op_point *point);
	/* Whether constants, and not code, follow @point. */
	bool (*is_literal_pool)(const struct op_point *point);

	/* For where a task entered the kernel: whether sp may not yet match the pc. */
	bool (*may_be_unfinished)(const struct op_point *point);

	/* For Go code that was interrupted while it had a frame. */
	enum op_fp_use (*find_go_fp_use)(const struct op_point *point);
	/* What the bytes at @address call, if they are a direct call. */
	enum op_callee (*find_callee)(const struct op_point *point, uint64_t address);

	/* These five go together. This one follows the instructions as far as a return. */
	enum op_finding (*rule_from_code)(const struct op_point *point, struct op_rule *rule);
	/* For code that never returns: follows them from the prologue to @point. */
	enum op_finding (*rule_from_prologue)(const struct op_point *point, struct op_rule *rule);
	/* Neither a prologue nor an epilogue is under way. May say no when it is unsure. */
	bool (*is_in_body)(const struct op_point *point);
	/* False if the instruction is longer than @available. */
	bool (*decode)(const uint8_t *bytes, size_t available, uint64_t address, bool thumb,
		       struct op_instruction *instruction);
	/* The nearest store of lr on the stack, below @from and not below @floor; or 0. */
	uint64_t (*find_link_store)(const struct op_point *point, uint64_t from, uint64_t floor,
				    struct op_instruction *store);
};

struct op_machine {
	enum op_abi abi;
	uint16_t elf_machine;
	uint8_t word;
	uint8_t sp;
	/* OP_NO_REGISTER where a call pushes its return address. */
	uint8_t lr;
	/* OP_NO_REGISTER unless unwind tables compute with it. */
	uint8_t pc;
	/* The frame pointer comes first; Thumb's is the second. */
	uint8_t kept[OP_NR_KEPT];
	/* The lowest bit of a code address selects the Thumb instruction set. */
	bool has_thumb;
	/* The top bits of a return address may hold a signature. */
	bool signs_returns;
	/* A frame record may lie anywhere in its frame, and not only at the top. */
	bool record_floats;
	/* CPython's trampolines make no frame record. */
	bool has_bare_trampolines;
	/* Code that calls sigreturn or rt_sigreturn, and code that ends a thread. */
	const struct op_sequence *signal_returns;
	const struct op_sequence *thread_exits;
	/* Where the function that was given to makecontext() returns to. */
	const struct op_sequence *fiber_exits;
	const struct op_machine_ops *ops;
};

#endif
