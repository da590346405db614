/* SPDX-License-Identifier: GPL-2.0 */
/* How to get from one frame to its caller's, whichever source said so. */
#ifndef OP_RULE_H
#define OP_RULE_H

#include "symbols/binary.h"

/* Registers go by their DWARF numbers. */
#define OP_NR_REGISTERS 32
#define OP_BASE_CFA 32
#define OP_NO_REGISTER 33

#define OP_ARM_THUMB_FP 7
#define OP_ARM_IP 12
#define OP_ARM_SP 13
#define OP_ARM_LR 14
#define OP_ARM_PC 15

/* A frame is found from sp or one of two callee-saved registers, so only those are restored. */
#define OP_NR_KEPT 2

struct op_machine {
	enum op_abi abi;
	uint8_t word;
	uint8_t sp;
	/* OP_NO_REGISTER where a call pushes its return address. */
	uint8_t lr;
	/* The frame pointer comes first; Thumb's is the second. */
	uint8_t kept[OP_NR_KEPT];
};

/* NULL for OP_ABI_NONE. */
const struct op_machine *op_machine(enum op_abi abi);

enum op_where {
	OP_LOST,
	/* The value is base + offset. */
	OP_COMPUTED,
	/* The value is stored at base + offset. */
	OP_IN_MEMORY,
};

struct op_place {
	uint8_t where;
	uint8_t base;
	int32_t offset;
};

struct op_rule {
	/* The canonical frame address: the caller's stack pointer. OP_LOST if there is no rule. */
	struct op_place cfa;
	struct op_place return_address;
	struct op_place kept[OP_NR_KEPT];
};

static inline struct op_place op_unchanged(uint8_t reg)
{
	return (struct op_place){ OP_COMPUTED, reg, 0 };
}

static inline bool op_same_place(struct op_place a, struct op_place b)
{
	return a.where == b.where && a.base == b.base && a.offset == b.offset;
}

static inline bool op_is_unchanged(struct op_place place, uint8_t reg)
{
	return op_same_place(place, op_unchanged(reg));
}

/* The rule on a function's first instruction. */
struct op_rule op_entry_rule(const struct op_machine *machine);
/* The rule while kept[@fp] points at its own saved value, with the return address above. */
struct op_rule op_record_rule(const struct op_machine *machine, unsigned int fp);

/* No instruction stores lr between the one at @store and @end. */
struct op_stretch {
	uint64_t store;
	uint64_t end;
	bool thumb;
};

/* What is remembered of an open binary's instructions. Starts zeroed. */
struct op_text {
	/* The segment that was read last. */
	const uint8_t *bytes;
	uint64_t start;
	size_t size;
	struct op_stretch stretches[8];
	unsigned int nr_searches;
};

/* An instruction that a frame stands on. */
struct op_point {
	struct op_binary *binary;
	struct op_text *text;
	const struct op_machine *machine;
	/* The next instruction to run: the interrupted one, or the one after a call. */
	uint64_t resume;
	bool in_call;
	bool thumb;
};

/* An address inside the frame's own function, even after a call that never returns. */
static inline uint64_t op_point_address(const struct op_point *point)
{
	return point->resume - point->in_call;
}

enum op_finding {
	OP_FOUND_NOTHING,
	/* Good only if no other source knows better. */
	OP_FOUND_LIKELY,
	OP_FOUND_RULE,
	OP_FOUND_OUTERMOST,
	OP_FOUND_SIGNAL,
};

/* The sources. Each leaves @rule unspecified unless it finds one. */
enum op_finding op_rule_from_cfi(const struct op_point *point, Dwarf_CFI *cfi,
				 struct op_rule *rule);
enum op_finding op_rule_from_exidx(const struct op_point *point, struct op_rule *rule);
/* For Arm: follows the instructions as far as a return. */
enum op_finding op_rule_from_code(const struct op_point *point, struct op_rule *rule);
/* For Arm code that never returns: follows them from the prologue to @point. */
enum op_finding op_rule_from_prologue(const struct op_point *point, struct op_rule *rule);

/* What a frame-pointer walk meets in a frame. */
enum op_fp_use {
	/* The frame pointer cannot be followed, and the return address is out of reach. */
	OP_FP_LACKING,
	/* The frame pointer points at this frame's own record. */
	OP_FP_OWN_RECORD,
	/* It is still the caller's. The return address is in lr, or on top of an x86 stack. */
	OP_FP_CALLERS,
	/* The same, with the return address in the second word. */
	OP_FP_CALLERS_PUSHED,
	/* The return address is in lr, but the frame pointer is in other use. */
	OP_FP_BORROWED,
	/* The return address is in lr, and the frame pointer points at the caller's: gcc's A32. */
	OP_FP_LEAF_RECORD,
};

/* Where there is no @rule yet, fills in the one that a frame record gives. */
enum op_fp_use op_find_fp_use(const struct op_point *point, struct op_rule *rule);

/* Landmarks in the instructions. */
bool op_follows_call(const struct op_point *point);
/* On Arm: neither a prologue nor an epilogue is under way. May say no when it is unsure. */
bool op_is_in_body(const struct op_point *point);
bool op_is_literal_pool(const struct op_point *point);
bool op_is_signal_return(const struct op_point *point);
/* Past its first instruction, or in the system call that it makes. */
bool op_is_inside_signal_return(const struct op_point *point);
/* arm64's has no table, and leaves what it pushes for the lazy binder to pop. */
bool op_rule_from_plt_header(const struct op_point *point, struct op_rule *rule);
/* The code that a process or thread starts in, where it has no table to say so. */
bool op_is_start_code(const struct op_point *point);
bool op_looks_like_thumb(const struct op_point *point);

#endif
