// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>
#include <string.h>

#include "unwind/cfi.h"
#include "unwind/code.h"
#include "unwind/follow.h"
#include "unwind/go.h"
#include "unwind/landmarks.h"
#include "unwind/prologue.h"

#define NR_PROBES 64
/* Start-up code and assembly lack records in any image. */
#define PROBES_PER_LACK 8

void op_code_init(struct op_code *code, struct op_binary *binary)
{
	*code = (struct op_code){ .binary = binary, .kind = op_binary_image(binary)->facts.kind };
}

static bool open_code(struct op_code *code)
{
	if (!code->opened && (code->kind == OP_IMAGE_FILE || code->kind == OP_IMAGE_VDSO)) {
		Elf *elf = op_binary_elf(code->binary);

		code->opened = true;
		code->isa = op_isa_of_elf(elf);
		code->eh_frame = code->isa ? op_open_eh_frame(elf) : NULL;
	}
	return code->isa;
}

void op_code_close(struct op_code *code)
{
	if (code->eh_frame)
		dwarf_cfi_end(code->eh_frame);
	code->eh_frame = NULL;
	code->text = (struct op_text){ 0 };
	code->isa = NULL;
	code->opened = false;
}

void op_code_forget_sites(struct op_code *code)
{
	free(code->sites);
	code->sites = NULL;
	code->nr_sites = 0;
	op_index_free(&code->index);
}

void op_code_free(struct op_code *code)
{
	op_code_close(code);
	op_code_forget_sites(code);
}

/* Away from calls, tables other than those of x86 may be a few instructions out. */
static bool may_be_inexact(const struct op_point *point, const struct op_rule *rule)
{
	return !point->in_call && point->isa->decode &&
	       (rule->return_address.where != OP_IN_MEMORY || !op_is_in_body(point));
}

/* Sets @is_exact unless the instructions should be asked too. */
static enum op_finding read_tables(struct op_code *code, const struct op_point *point,
				   struct op_rule *rule, bool *is_exact)
{
	const struct op_isa *isa = point->isa;
	enum op_finding finding = op_rule_from_cfi(point, code->eh_frame, rule);
	Dwarf *dwarf;

	/* At a call, .ARM.exidx says all that .debug_frame does, and is far cheaper to open. */
	if (!finding && isa->rule_from_table && (finding = isa->rule_from_table(point, rule))) {
		*is_exact = point->in_call;
		return finding;
	}
	if (!finding && (dwarf = op_binary_dwarf(code->binary)))
		finding = op_rule_from_cfi(point, dwarf_getcfi(dwarf), rule);
	*is_exact = finding > OP_FOUND_RULE || (finding && !may_be_inexact(point, rule));
	return finding;
}

static enum op_finding find_rule(struct op_code *code, const struct op_point *point,
				 struct op_rule *rule)
{
	const struct op_isa *isa = point->isa;
	bool is_exact;
	enum op_finding in_tables = read_tables(code, point, rule, &is_exact), in_code;
	struct op_rule followed = { 0 };

	if (is_exact)
		return in_tables;
	if (!in_tables && op_is_start_code(point))
		return OP_FOUND_OUTERMOST;
	if (!in_tables && isa->rule_from_stub && isa->rule_from_stub(point, rule))
		return OP_FOUND_RULE;
	if (!isa->decode)
		return in_tables;

	/* What follows a thread's exit is another function, whose return would mislead. */
	in_code =
		op_is_ending_thread(point) ? OP_FOUND_NOTHING : op_rule_from_code(point, &followed);
	if (!in_code || in_code < in_tables)
		return in_tables ?: op_rule_from_prologue(point, rule);
	*rule = followed;
	return OP_FOUND_RULE;
}

static enum op_site_role study(struct op_code *code, const struct op_point *point,
			       struct op_site *site)
{
	enum op_finding finding;

	if (op_is_signal_return(point))
		return OP_SITE_SIGNAL;
	finding = find_rule(code, point, &site->rule);
	if (finding == OP_FOUND_SIGNAL)
		return OP_SITE_SIGNAL;
	if (point->in_call && !point->isa->follows_call(point))
		return op_is_fiber_exit(point) ? OP_SITE_PLANTED : OP_SITE_IMPOSSIBLE;
	if (finding == OP_FOUND_OUTERMOST)
		return OP_SITE_OUTERMOST;
	if (finding && op_is_installing_handler(point, &site->rule))
		return OP_SITE_EXCEPTION;

	if (!finding)
		site->rule = (struct op_rule){ 0 };
	site->fp_use = point->isa->find_fp_use(point, &site->rule);
	site->cfa_is_lower_bound = !finding && point->isa->record_floats;
	return OP_SITE_ORDINARY;
}

/* OP_NOT_SAVED unless @place is a word of the frame that @rule makes. */
static uint16_t slot_of(const struct op_isa *isa, const struct op_rule *rule, struct op_place place)
{
	int64_t slot = (int64_t)place.offset + (place.base == OP_BASE_CFA ? rule->cfa.offset : 0);

	if (place.where != OP_IN_MEMORY || (place.base != OP_BASE_CFA && place.base != isa->sp))
		return OP_NOT_SAVED;
	return slot >= 0 && slot + isa->word <= rule->cfa.offset ? slot : OP_NOT_SAVED;
}

static struct op_fixed_frame fixed_frame_of(const struct op_isa *isa, const struct op_rule *rule)
{
	struct op_fixed_frame frame = { .return_address =
						slot_of(isa, rule, rule->return_address) };
	bool is_fixed = rule->cfa.where == OP_COMPUTED && rule->cfa.base == isa->sp &&
			rule->cfa.offset < OP_NOT_SAVED && !rule->cfa_terms.scale &&
			!rule->cfa_terms.addend && !rule->cfa_terms.index &&
			frame.return_address != OP_NOT_SAVED;

	for (size_t i = 0; i < OP_NR_KEPT; i++) {
		frame.kept[i] = slot_of(isa, rule, rule->kept[i]);
		is_fixed &= frame.kept[i] != OP_NOT_SAVED ||
			    op_is_unchanged(rule->kept[i], isa->kept[i]);
	}
	frame.size = is_fixed ? rule->cfa.offset : 0;
	return frame;
}

static void describe(struct op_code *code, uint64_t offset, unsigned int flags,
		     struct op_site *site)
{
	struct op_point point = { code->binary, &code->text, .in_call = flags & OP_SITE_IN_CALL };
	size_t available;
	uint64_t address;

	if (code->kind == OP_IMAGE_HELPERS) {
		site->role = point.in_call ? OP_SITE_IMPOSSIBLE : OP_SITE_ORDINARY;
		site->fp_use =
			op_rule_in_helper(offset, &site->rule) ? OP_FP_CALLERS : OP_FP_LACKING;
		return;
	}
	site->role = OP_SITE_NO_FILE;
	if (!open_code(code)) {
		if (code->opened && op_binary_elf(code->binary))
			site->role = OP_SITE_FOREIGN;
		return;
	}
	if (!op_binary_address(code->binary, offset, &address)) {
		site->role = point.in_call ? OP_SITE_IMPOSSIBLE : OP_SITE_ORDINARY;
		return;
	}
	/* A debug file has the addresses, but neither the code nor its tables. */
	if (!op_text_at(&point, address, &available))
		return;
	point.isa = code->isa;
	point.resume = address + point.in_call;
	if (op_has_compact_set(point.isa))
		point.compact = flags & OP_SITE_MODE_KNOWN ? flags & OP_SITE_COMPACT :
							     point.isa->looks_compact(&point);
	site->compact = point.compact;
	if (!op_study_go(&point, site))
		site->role = study(code, &point, site);
	if (site->role == OP_SITE_ORDINARY && !site->cfa_is_lower_bound)
		site->fixed = fixed_frame_of(point.isa, &site->rule);
}

enum op_stack_end op_end_at(const struct op_site *site)
{
	switch (site->role) {
	case OP_SITE_OUTERMOST:
	case OP_SITE_PLANTED:
		return OP_END_WHOLE;
	case OP_SITE_SIGNAL:
		return OP_END_SIGNAL;
	case OP_SITE_NO_FILE:
		return OP_END_NO_FILE;
	case OP_SITE_FOREIGN:
		return OP_END_ARCHITECTURE;
	case OP_SITE_EXCEPTION:
		return OP_END_EXCEPTION;
	default:
		return OP_END_BAD_FRAME;
	}
}

static bool site_matches(const void *owner, uint32_t item, const void *key)
{
	return ((const struct op_code *)owner)->sites[item].key == *(const uint64_t *)key;
}

static uint64_t hash_site(const void *owner, uint32_t item)
{
	return op_hash_word(0, ((const struct op_code *)owner)->sites[item].key);
}

/* Apart, so that finding a known site does not pay for this one's stack frame. */
static __attribute__((noinline)) const struct op_site *add_site(struct op_code *code, uint64_t key)
{
	static const struct op_site no_file = { .role = OP_SITE_NO_FILE };
	struct op_site site = { .key = key };
	struct timespec now = { 0 };

	/* This is not remembered: the file may be the right one again when it is next opened. */
	clock_gettime(CLOCK_MONOTONIC_COARSE, &now);
	if (memcmp(&now, &code->unchanged_at, sizeof(now)) && op_binary_changed_path(code->binary))
		return &no_file;
	describe(code, key >> OP_SITE_FLAG_BITS, key % (1 << OP_SITE_FLAG_BITS), &site);
	/* The look above only spares us reading a changed file. This one decides. */
	if (op_binary_changed_path(code->binary))
		return &no_file;
	code->unchanged_at = now;
	*op_append(code->sites, code->nr_sites) = site;
	op_index_add(&code->index, code->nr_sites - 1, hash_site, code);
	return &code->sites[code->nr_sites - 1];
}

const struct op_site *op_code_site(struct op_code *code, uint64_t offset, unsigned int flags)
{
	static const struct op_site anonymous = { .role = OP_SITE_ANONYMOUS };
	uint64_t key = offset << OP_SITE_FLAG_BITS | flags;
	uint32_t item;

	if (code->kind == OP_IMAGE_ANON)
		return &anonymous;
	item = op_index_find(&code->index, op_hash_word(0, key), site_matches, code, &key);
	return item == OP_NOT_FOUND ? add_site(code, key) : &code->sites[item];
}

enum op_entry op_judge_kernel_entry(struct op_code *code, uint64_t offset, enum op_stack_end *end)
{
	struct op_point point = { .binary = code->binary, .text = &code->text };

	if (!open_code(code) || !op_binary_address(code->binary, offset, &point.resume))
		return OP_ENTRY_SOUND;
	point.isa = code->isa;
	if (op_is_past_signal_return(&point)) {
		*end = OP_END_SIGNAL;
		return OP_ENTRY_IN_NEIGHBOUR;
	}
	if (op_is_past_thread_exit(&point)) {
		*end = OP_END_UNREADABLE;
		return OP_ENTRY_IN_NEIGHBOUR;
	}
	if (code->isa->may_be_unfinished && code->isa->may_be_unfinished(&point)) {
		*end = OP_END_UNREADABLE;
		return OP_ENTRY_UNFINISHED;
	}
	return OP_ENTRY_SOUND;
}

/* Only .eh_frame is asked: a probe may land in data, where the instructions would mislead. */
static bool segment_keeps_records(struct op_code *code, const GElf_Phdr *segment)
{
	struct op_point point = { code->binary, &code->text, .isa = code->isa };
	unsigned int nr_frames = 0, nr_lacking = 0;
	struct op_rule rule;

	for (unsigned int i = 0; i < NR_PROBES; i++) {
		enum op_fp_use use;

		point.resume = (segment->p_vaddr + segment->p_filesz / NR_PROBES * i) & ~3ULL;
		if (op_rule_from_cfi(&point, code->eh_frame, &rule) != OP_FOUND_RULE)
			continue;
		use = code->isa->find_fp_use(&point, &rule);
		nr_lacking += use == OP_FP_LACKING;
		nr_frames += use == OP_FP_LACKING || use == OP_FP_OWN_RECORD;
	}
	return nr_lacking <= 1 || nr_lacking * PROBES_PER_LACK <= nr_frames;
}

bool op_code_keeps_records(struct op_code *code)
{
	GElf_Phdr segment;

	if (!open_code(code) || op_binary_changed_path(code->binary))
		return true;
	if (code->isa->go_has_stale_records && op_binary_is_go(code->binary))
		return false;
	for (int i = 0; gelf_getphdr(op_binary_elf(code->binary), i, &segment); i++) {
		if (segment.p_type == PT_LOAD && (segment.p_flags & PF_X) &&
		    !segment_keeps_records(code, &segment))
			return false;
	}
	return true;
}
