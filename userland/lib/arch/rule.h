/* SPDX-License-Identifier: GPL-2.0 */
/* How to get from one frame to its caller's, as tables or instructions tell it. */
#ifndef OP_RULE_H
#define OP_RULE_H

#include "symbols/binary.h"

/* Registers go by their DWARF numbers. */
#define OP_NR_REGISTERS 32
#define OP_BASE_CFA 32
#define OP_NO_REGISTER 33

/* A frame is found from sp or one of two callee-saved registers, so only those are restored. */
#define OP_NR_KEPT 2

struct op_isa;

enum op_where {
	OP_LOST,
	/* The value is base + offset. */
	OP_COMPUTED,
	/* The value is stored at base + offset. */
	OP_IN_MEMORY,
};

/* Where one of the caller's values is. */
struct op_place {
	uint8_t where;
	uint8_t base;
	int32_t offset;
};

struct op_rule {
	/* The canonical frame address: the caller's stack pointer. OP_LOST if there is no rule. */
	struct op_place cfa;
	/* Assembly that realigns its stack keeps the old pointer in memory, perhaps in an array. */
	struct op_cfa_terms {
		/* Register @index, times @scale, is added to cfa's address. */
		uint8_t index;
		uint8_t scale;
		/* This is added to the value that is loaded. */
		int16_t addend;
	} cfa_terms;
	struct op_place return_address;
	struct op_place kept[OP_NR_KEPT];
	/* The function is one that ends by resuming at an exception's handler. */
	bool installs_handlers;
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
struct op_rule op_entry_rule(const struct op_isa *isa);
/* The rule while kept[@fp] leads to its own saved value, with the return address above. */
struct op_rule op_record_rule(const struct op_isa *isa, unsigned int fp);

/* No instruction stores lr between the one at @store and @end. */
struct op_stretch {
	uint64_t store;
	uint64_t end;
	bool compact;
};

/* The frame of the function at @start, once its prologue is over. */
struct op_settled_frame {
	uint64_t start;
	struct op_rule rule;
};

/* What is remembered of an open binary's instructions. Starts zeroed. */
struct op_text {
	/* The segment that was read last. */
	const uint8_t *bytes;
	uint64_t start;
	size_t size;
	struct op_stretch stretches[8];
	unsigned int nr_searches;
	/* Of the last function in which no path could be followed. */
	struct op_settled_frame settled;
	/* Tells its waypoints from those of other files. 0 until it has one. */
	uint32_t number;
};

/* An instruction that a frame stands on. */
struct op_point {
	struct op_binary *binary;
	struct op_text *text;
	const struct op_isa *isa;
	/* The next instruction to run: the interrupted one, or the one after a call. */
	uint64_t resume;
	bool in_call;
	/* It is in the compact instruction set: see isa.h. */
	bool compact;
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

#endif
