// SPDX-License-Identifier: GPL-2.0
#include "unwind/walk.h"

static bool is_candidate(const struct op_walk *walk, size_t at)
{
	return at < walk->nr_frames && (walk->frames[at].flags & OP_FRAME_CANDIDATE);
}

static const struct op_symbol *symbol_of(const struct op_walk_frame *frame)
{
	uint64_t address;

	op_binary_address(frame->code->binary, frame->offset, &address);
	return op_binary_symbol(frame->code->binary, address);
}

/*
 * For code with no tables. A function that has made its record has the same return
 * address in it, or has made a call, which left the link register pointing at itself.
 */
static bool candidate_is_caller(const struct op_walk *walk, size_t at)
{
	const struct op_walk_frame *candidate = &walk->frames[at];
	const struct op_walk_frame *leaf = candidate - 1, *next = candidate + 1;

	if (at + 1 < walk->nr_frames && next->code == candidate->code &&
	    next->offset == candidate->offset)
		return false;
	/* The register may hold data, which in the kernel belongs to no known image. */
	if (leaf->code != candidate->code)
		return candidate->code->kind != OP_IMAGE_UNKNOWN;
	return symbol_of(leaf) && symbol_of(candidate) && symbol_of(leaf) != symbol_of(candidate);
}

void op_check_kernel_walk(struct op_walk *walk)
{
	size_t kept = 0;

	for (size_t i = 0; i < walk->nr_frames; i++) {
		bool skips_next = is_candidate(walk, i + 1) && !candidate_is_caller(walk, i + 1);

		walk->frames[kept++] = walk->frames[i];
		i += skips_next;
	}
	walk->nr_frames = kept;
}

static const struct op_site *site_at(const struct op_walk *walk, size_t at)
{
	const struct op_walk_frame *frame = &walk->frames[at];

	return op_code_site(frame->code, frame->offset, at ? OP_SITE_IN_CALL : 0);
}

enum step {
	TAKE_NEXT,
	SKIP_NEXT,
	TAKE_ONE_MORE,
	/* The candidate, but not a frame that the module was unsure of. */
	TAKE_CANDIDATE,
	STOP,
};

static enum step stop(struct op_walk *walk, enum op_stack_end end)
{
	walk->end = end;
	return STOP;
}

static enum step after_anonymous(const struct op_walk *walk, size_t at)
{
	if (!is_candidate(walk, at + 1))
		return TAKE_NEXT;
	if (candidate_is_caller(walk, at + 1) && (op_site_is_frame(site_at(walk, at + 1)) ||
						  site_at(walk, at + 1)->role == OP_SITE_SIGNAL))
		return TAKE_NEXT;
	return SKIP_NEXT;
}

static enum step after_ordinary(struct op_walk *walk, size_t at, enum op_fp_use use)
{
	bool has_candidate = is_candidate(walk, at + 1);
	bool second_word = has_candidate && (walk->frames[at + 1].flags & OP_FRAME_SECOND_WORD);

	if (use == OP_FP_OWN_RECORD)
		return has_candidate ? SKIP_NEXT : TAKE_NEXT;
	if (use == OP_FP_LACKING || (use == OP_FP_CALLERS_PUSHED && !second_word))
		return stop(walk, OP_END_NO_FRAME_POINTER);
	if (!has_candidate || (second_word && use != OP_FP_CALLERS_PUSHED))
		return stop(walk, walk->end == OP_END_UNREADABLE ? walk->end : OP_END_BAD_FRAME);
	if (use == OP_FP_LEAF_RECORD)
		return TAKE_CANDIDATE;
	return use == OP_FP_BORROWED ? TAKE_ONE_MORE : TAKE_NEXT;
}

static bool was_stopped_by_limit(const struct op_walk *walk, size_t at)
{
	return at + 1 == walk->nr_frames &&
	       (walk->end == OP_END_DEPTH || walk->end == OP_END_SHRUNK ||
		walk->end == OP_END_NOT_WALKED);
}

static enum step after(struct op_walk *walk, size_t at, const struct op_site *site)
{
	if (site->role == OP_SITE_OUTERMOST)
		return stop(walk, OP_END_WHOLE);
	if (was_stopped_by_limit(walk, at))
		return STOP;

	if (site->role == OP_SITE_ANONYMOUS)
		return after_anonymous(walk, at);
	if (site->role != OP_SITE_ORDINARY)
		return stop(walk, op_end_at(site));
	return after_ordinary(walk, at, site->fp_use);
}

static bool is_unsure(const struct op_walk *walk, size_t at)
{
	return at < walk->nr_frames && walk->frames[at].flags == OP_FRAME_SECOND_WORD;
}

void op_check_user_walk(struct op_walk *walk)
{
	enum step step = TAKE_NEXT;
	bool walked_as_compact = false;
	size_t kept = 0;

	for (size_t i = 0; i < walk->nr_frames && step != STOP; i += 1 + (step == SKIP_NEXT)) {
		const struct op_site *site = site_at(walk, i);
		bool skips_next = step == TAKE_CANDIDATE && is_unsure(walk, i + 1);

		if (i && !op_site_is_frame(site)) {
			walk->end = op_end_at(site);
			break;
		}
		if (!i)
			walked_as_compact = site->compact;
		/* Compact code chains its records through another register than the rest. */
		if (site->role == OP_SITE_ORDINARY &&
		    (step == TAKE_ONE_MORE || site->compact != walked_as_compact))
			step = stop(walk, OP_END_NO_FRAME_POINTER);
		else
			step = after(walk, i, site);
		if (skips_next && step == TAKE_NEXT)
			step = SKIP_NEXT;
		walk->frames[kept++] = walk->frames[i];
	}
	walk->nr_frames = kept;
}
