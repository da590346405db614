// SPDX-License-Identifier: GPL-2.0
#include <string.h>

#include "driver/stream.h"
#include "unwind/copy.h"

/* An address this far past the copy is garbage, and no sign that the copy was short. */
#define MAX_STACK_SIZE (64 << 20)

static bool fail(struct op_cursor *cursor, enum op_stack_end end)
{
	cursor->end = end;
	return false;
}

static void set_register(struct op_cursor *cursor, uint8_t reg, uint64_t value)
{
	cursor->registers[reg] = value;
	cursor->known |= 1U << reg;
}

static inline bool is_known(const struct op_cursor *cursor, uint8_t reg)
{
	return reg < OP_NR_REGISTERS ? cursor->known >> reg & 1 : reg == OP_BASE_CFA;
}

bool op_cursor_start(struct op_cursor *cursor, const struct op_setup_record *setup,
		     const struct op_stack_copy *copy)
{
	cursor->setup = setup;
	cursor->copy = copy;
	cursor->isa = op_isa_of_abi(copy->abi);
	memcpy(cursor->registers, copy->regs, sizeof(copy->regs));
	cursor->known = UINT32_MAX;
	cursor->sp_is_lower_bound = false;
	cursor->innermost = true;
	cursor->in_python = false;
	cursor->mapping = NULL;
	cursor->flags = OP_SITE_MODE_KNOWN;
	cursor->own_size = 0;
	if (cursor->isa && cursor->isa->word == sizeof(long) &&
	    !!setup->big_endian == (__BYTE_ORDER__ == __ORDER_BIG_ENDIAN__))
		cursor->own_size = copy->size;
	if (cursor->isa && copy->flags & cursor->isa->compact_flag)
		cursor->flags |= OP_SITE_COMPACT;
	return cursor->isa;
}

static inline bool read_word(struct op_cursor *cursor, uint64_t address, uint64_t *value)
{
	const struct op_stack_copy *copy = cursor->copy;
	uint64_t at = address - copy->address;

	if (at >= MAX_STACK_SIZE)
		return fail(cursor, OP_END_BAD_FRAME);
	if (at + cursor->isa->word > copy->size)
		return fail(cursor, copy->size ? OP_END_COPY_TOO_SHORT : OP_END_UNREADABLE);
	*value = op_word_at(op_copy_bytes(copy) + at, cursor->isa->word, cursor->setup->big_endian);
	return true;
}

static inline bool evaluate(struct op_cursor *cursor, struct op_place place, uint64_t *value)
{
	if (place.where == OP_LOST || !is_known(cursor, place.base))
		return fail(cursor, OP_END_NO_TABLES);
	*value = cursor->registers[place.base] + place.offset;
	return place.where == OP_COMPUTED || read_word(cursor, *value, value);
}

static inline bool evaluate_cfa(struct op_cursor *cursor, const struct op_rule *rule, uint64_t *cfa)
{
	const struct op_cfa_terms *terms = &rule->cfa_terms;
	struct op_place place = rule->cfa;

	if (place.base == OP_BASE_CFA || terms->index == OP_BASE_CFA)
		return fail(cursor, OP_END_NO_TABLES);
	if (terms->scale) {
		if (!is_known(cursor, terms->index))
			return fail(cursor, OP_END_NO_TABLES);
		place.offset += cursor->registers[terms->index] * terms->scale;
	}
	if (!evaluate(cursor, place, cfa))
		return false;
	*cfa += terms->addend;
	return true;
}

/* x86 tables go on naming a register's slot after it has been popped. */
static bool was_popped(const struct op_cursor *cursor, struct op_place place)
{
	return cursor->innermost && place.where == OP_IN_MEMORY && place.base == OP_BASE_CFA &&
	       cursor->registers[OP_BASE_CFA] + place.offset < cursor->registers[cursor->isa->sp];
}

static const struct op_copy_mapping *find_mapping(const struct op_cursor *cursor, uint64_t address)
{
	const struct op_copy_mapping *mapping = cursor->mapping;

	if (mapping && address >= mapping->start && address < mapping->end)
		return mapping;
	mapping = op_copy_mappings(cursor->copy);
	for (size_t i = 0; i < cursor->copy->nr_mappings; i++, mapping++) {
		if (address >= mapping->start && address < mapping->end)
			return mapping;
	}
	return NULL;
}

static uint64_t without_signature(const struct op_cursor *cursor, uint64_t address)
{
	return cursor->isa->signs_returns ? address & cursor->setup->user_address_mask : address;
}

/* What the module puts in place of a page that is swapped out. */
static bool is_filler(const struct op_cursor *cursor, uint64_t word)
{
	return word == (UINT64_MAX / 0xff * OP_COPY_FILLER) >> (64 - 8 * cursor->isa->word);
}

static bool land(struct op_cursor *cursor, uint64_t return_address)
{
	bool compact = op_has_compact_set(cursor->isa) && (return_address & 1);
	uint64_t address = without_signature(cursor, return_address) - compact - 1;

	if (!return_address)
		return fail(cursor, OP_END_WHOLE);
	cursor->mapping = find_mapping(cursor, address);
	if (!cursor->mapping)
		return fail(cursor, is_filler(cursor, return_address) ? OP_END_UNREADABLE :
									OP_END_BAD_FRAME);
	cursor->offset =
		(address - cursor->mapping->start + cursor->mapping->offset) & OP_OFFSET_MASK;
	cursor->flags = OP_SITE_IN_CALL | OP_SITE_MODE_KNOWN | (compact ? OP_SITE_COMPACT : 0);
	cursor->innermost = false;
	return true;
}

static bool apply(struct op_cursor *cursor, const struct op_rule *rule)
{
	const struct op_isa *isa = cursor->isa;
	uint64_t cfa, return_address, kept[OP_NR_KEPT];
	uint32_t known = 0;

	if (!evaluate_cfa(cursor, rule, &cfa))
		return false;
	/* Only the innermost frame can be empty, so every stack comes to an end. */
	if (cfa < cursor->registers[isa->sp] + !cursor->innermost)
		return fail(cursor, OP_END_BAD_FRAME);
	cursor->registers[OP_BASE_CFA] = cfa;
	if (!evaluate(cursor, rule->return_address, &return_address))
		return false;

	for (size_t i = 0; i < OP_NR_KEPT; i++) {
		struct op_place place = rule->kept[i];

		if (was_popped(cursor, place))
			place = op_unchanged(isa->kept[i]);
		kept[i] = 0;
		if (evaluate(cursor, place, &kept[i]))
			known |= 1U << isa->kept[i];
	}
	for (size_t i = 0; i < OP_NR_KEPT; i++)
		cursor->registers[isa->kept[i]] = kept[i];
	cursor->known = known;
	set_register(cursor, isa->sp, cfa);
	return land(cursor, return_address);
}

static inline unsigned long own_word_at(const uint8_t *bytes)
{
	unsigned long word;

	memcpy(&word, bytes, sizeof(word));
	return word;
}

/* As apply(), for a caller whose frame lies within the copy. False, with nothing changed, for others. */
static inline bool apply_fixed(struct op_cursor *cursor, const struct op_fixed_frame *frame,
			       unsigned long *return_address)
{
	const struct op_isa *isa = cursor->isa;
	uint64_t *sp = &cursor->registers[isa->sp], depth = *sp - cursor->copy->address;
	uint32_t known = 1U << isa->sp;
	const uint8_t *bottom;

	if (!frame->size || cursor->innermost || depth >= cursor->own_size ||
	    frame->size > cursor->own_size - (uint32_t)depth)
		return false;
	bottom = op_copy_bytes(cursor->copy) + depth;
	for (size_t i = 0; i < OP_NR_KEPT; i++) {
		uint8_t reg = isa->kept[i];

		if (frame->kept[i] == OP_NOT_SAVED) {
			known |= cursor->known & 1U << reg;
		} else {
			known |= 1U << reg;
			cursor->registers[reg] = own_word_at(bottom + frame->kept[i]);
		}
	}
	*sp += frame->size;
	cursor->known = known;
	*return_address = own_word_at(bottom + frame->return_address);
	return true;
}

/* The same rule, counted from the frame pointer. Only arm64's and RISC-V's need this done. */
static struct op_rule from_frame_pointer(const struct op_isa *isa, const struct op_rule *rule)
{
	struct op_rule result = *rule;
	struct op_place record = rule->kept[0];

	if (!isa->record_floats || rule->cfa.base != isa->sp)
		return result;
	if (record.base == isa->sp)
		record.offset -= rule->cfa.offset;
	result.cfa = (struct op_place){ OP_COMPUTED, isa->kept[0],
					-record.offset - isa->record_below_fp };
	result.kept[0] = (struct op_place){ OP_IN_MEMORY, OP_BASE_CFA, record.offset };
	result.return_address =
		(struct op_place){ OP_IN_MEMORY, OP_BASE_CFA, record.offset + isa->word };
	if (result.kept[1].base == isa->sp)
		result.kept[1].where = OP_LOST;
	return result;
}

/* Generated code that has made no record yet still has its caller in lr, and in another image. */
static bool anonymous_is_frameless(struct op_cursor *cursor, const struct op_rule *record)
{
	const struct op_isa *isa = cursor->isa;
	const struct op_copy_mapping *mapping;
	uint64_t link, saved = 0;

	if (!cursor->innermost || isa->lr == OP_NO_REGISTER)
		return false;
	link = cursor->registers[isa->lr];
	mapping = find_mapping(cursor, without_signature(cursor, link));
	return mapping && mapping != find_mapping(cursor, cursor->copy->pc) &&
	       read_word(cursor,
			 cursor->registers[record->cfa.base] + record->cfa.offset - isa->word,
			 &saved) &&
	       saved != link;
}

/* On x86-64 it makes no frame record, and moves the stack pointer by one word around its call. */
static bool step_trampoline(struct op_cursor *cursor)
{
	struct op_rule rule = op_entry_rule(cursor->isa);

	if (cursor->innermost)
		return fail(cursor, OP_END_NO_TABLES);
	rule.cfa.offset += cursor->isa->word;
	return apply(cursor, &rule);
}

static bool step_anonymous(struct op_cursor *cursor)
{
	struct op_rule rule = op_record_rule(cursor->isa, !!(cursor->flags & OP_SITE_COMPACT));

	if (cursor->isa->has_no_records)
		return fail(cursor, OP_END_NO_TABLES);
	if (cursor->in_python && cursor->isa->has_bare_trampolines && !cursor->sp_is_lower_bound &&
	    cursor->registers[rule.cfa.base] != cursor->registers[cursor->isa->sp])
		return step_trampoline(cursor);
	if (anonymous_is_frameless(cursor, &rule))
		rule = op_entry_rule(cursor->isa);
	cursor->sp_is_lower_bound = cursor->isa->record_floats && rule.cfa.base != cursor->isa->sp;
	return apply(cursor, &rule);
}

static __attribute__((noinline)) bool step_by_rule(struct op_cursor *cursor,
						   const struct op_site *site)
{
	bool needs_fp = cursor->sp_is_lower_bound && site->rule.cfa.base == cursor->isa->sp;
	struct op_rule rule;

	if (site->role == OP_SITE_ANONYMOUS)
		return step_anonymous(cursor);
	if (site->role != OP_SITE_ORDINARY)
		return fail(cursor, op_end_at(site));
	cursor->sp_is_lower_bound = site->cfa_is_lower_bound;
	if (!needs_fp)
		return apply(cursor, &site->rule);
	if (site->fp_use != OP_FP_OWN_RECORD)
		return fail(cursor, OP_END_NO_FRAME_POINTER);
	rule = from_frame_pointer(cursor->isa, &site->rule);
	return apply(cursor, &rule);
}

bool op_cursor_step(struct op_cursor *cursor, const struct op_site *site)
{
	unsigned long return_address;

	if (!cursor->sp_is_lower_bound && apply_fixed(cursor, &site->fixed, &return_address))
		return land(cursor, return_address);
	return step_by_rule(cursor, site);
}

bool op_cursor_resume(struct op_cursor *cursor, const struct op_site *site)
{
	const struct op_isa *isa = cursor->isa;
	uint64_t record = cursor->registers[isa->sp];

	cursor->known = 0;
	cursor->innermost = false;
	cursor->sp_is_lower_bound = true;
	set_register(cursor, isa->sp, record);
	set_register(cursor, isa->kept[!!(cursor->flags & OP_SITE_COMPACT)],
		     record + isa->record_below_fp);
	return op_cursor_step(cursor, site);
}
