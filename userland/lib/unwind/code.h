/* SPDX-License-Identifier: GPL-2.0 */
/*
 * This folder finds a frame's caller. opunwind uses it to unwind copied stacks (copy.h),
 * and the reports to check what a frame-pointer walk found (check.h, walk.h). Both rest
 * on this header: an image's code, in which each address is studied once and remembered.
 * Whatever depends on the architecture is behind arch/isa.h.
 */
#ifndef OP_CODE_H
#define OP_CODE_H

#include <time.h>

#include "unwind/isas.h"

/* How a frame's offset is meant. */
#define OP_SITE_IN_CALL 1
#define OP_SITE_MODE_KNOWN 2
#define OP_SITE_COMPACT 4
#define OP_SITE_FLAG_BITS 3

enum op_site_role {
	OP_SITE_ORDINARY,
	/* Generated code, whose frame pointer has to be believed. */
	OP_SITE_ANONYMOUS,
	OP_SITE_NO_FILE,
	/* The file is there, and is for an architecture that has no unwinder. */
	OP_SITE_FOREIGN,
	OP_SITE_OUTERMOST,
	OP_SITE_SIGNAL,
	/* No call returns here, so this is not a frame. */
	OP_SITE_IMPOSSIBLE,
	/* Nor is this: a fiber's first function was given it to return to. */
	OP_SITE_PLANTED,
	/* The frame is true, but what it saved of its caller is being overwritten. */
	OP_SITE_EXCEPTION,
};

#define OP_NOT_SAVED UINT16_MAX

/* A rule that only adds to sp and loads from within the frame, as nearly all do. In bytes from sp. */
struct op_fixed_frame {
	/* 0 for any other rule. */
	uint16_t size;
	uint16_t return_address;
	uint16_t kept[OP_NR_KEPT];
};

struct op_site {
	uint64_t key;
	/* An op_site_role, and for an ordinary site an op_fp_use. */
	uint8_t role;
	uint8_t fp_use;
	bool compact;
	/* The rule is a frame record's, which on arm64 may lie below the top of the frame. */
	bool cfa_is_lower_bound;
	struct op_fixed_frame fixed;
	struct op_rule rule;
};

/* A return address may name no call, and would then name a neighbour. */
static inline bool op_site_is_frame(const struct op_site *site)
{
	return site->role != OP_SITE_SIGNAL && site->role != OP_SITE_IMPOSSIBLE &&
	       site->role != OP_SITE_PLANTED;
}

/* Why no stack goes past @site, which is neither ordinary nor anonymous. */
enum op_stack_end op_end_at(const struct op_site *site);

struct op_code {
	struct op_binary *binary;
	enum op_image_kind kind;
	/* The rest is private. */
	bool opened;
	/* The tick of a coarse clock in which the file was last seen to be the same. */
	struct timespec unchanged_at;
	const struct op_isa *isa;
	Dwarf_CFI *eh_frame;
	struct op_text text;
	struct op_site *sites;
	size_t nr_sites;
	struct op_index index;
};

void op_code_init(struct op_code *code, struct op_binary *binary);
/* Lets go of the binary's files. code->binary may then be replaced by an equal one. */
void op_code_close(struct op_code *code);
void op_code_forget_sites(struct op_code *code);
void op_code_free(struct op_code *code);

/* The result is good until the next call for the same code. */
const struct op_site *op_code_site(struct op_code *code, uint64_t offset, unsigned int flags);

enum op_entry {
	OP_ENTRY_SOUND,
	/* A system call that never returns ended its function, and left the pc in the next. */
	OP_ENTRY_IN_NEIGHBOUR,
	/* The function is right, but the pc may be past a change to sp that has yet to be made. */
	OP_ENTRY_UNFINISHED,
};

/* For where a task entered the kernel. Unless that is sound, sets @end to why it has no callers. */
enum op_entry op_judge_kernel_entry(struct op_code *code, uint64_t offset, enum op_stack_end *end);

/* Looks at places all over the code, sampled or not, for functions without frame records. */
bool op_code_keeps_records(struct op_code *code);

#endif
