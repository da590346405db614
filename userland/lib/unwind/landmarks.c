// SPDX-License-Identifier: GPL-2.0
#include "unwind/landmarks.h"

#include <string.h>

#define MAX_START_CODE 96
#define MAX_INSTALLING_CODE 64
/* x86's direct call. Other machines give their own. */
#define CALL_SIZE 5

/* Whether @point is at the start of one of @sequences, inside it or, if @or_past, just past it. */
static bool is_within(const struct op_point *point, const struct op_sequence *sequences,
		      bool or_past)
{
	size_t after, before;
	/* From the byte before, as a sequence may end its segment. */
	const uint8_t *here = op_text_at(point, point->resume - 1, &after);

	if (!here)
		return op_resumes_with(point, sequences);
	here++, after--;
	before = here - point->text->bytes;
	for (const struct op_sequence *s = sequences; s && s->size; s++) {
		size_t reach = point->in_call ? 0 : s->size + or_past - 1;

		for (size_t done = 0; done <= reach && done <= before; done++) {
			if (after + done >= s->size && *(here - done) == (uint8_t)*s->bytes &&
			    !memcmp(here - done, s->bytes, s->size))
				return true;
		}
	}
	return false;
}

/*
 * In the system call, the program counter is just past the sequence, while the kernel replaces the
 * registers one by one. Whatever code lies there, its rule would give a false caller.
 */
bool op_is_signal_return(const struct op_point *point)
{
	return is_within(point, point->isa->signal_returns, true);
}

bool op_is_ending_thread(const struct op_point *point)
{
	return is_within(point, point->isa->thread_exits, false);
}

static bool follows(const struct op_point *point, const struct op_sequence *sequences)
{
	for (const struct op_sequence *s = sequences; s && s->size; s++) {
		const uint8_t *bytes = op_bytes_before(point, s->size);

		if (bytes && !memcmp(bytes, s->bytes, s->size))
			return true;
	}
	return false;
}

static bool starts_symbol(const struct op_point *point)
{
	const struct op_symbol *symbol = op_binary_symbol(point->binary, point->resume);

	return symbol && symbol->address == point->resume;
}

bool op_is_past_signal_return(const struct op_point *point)
{
	return follows(point, point->isa->signal_returns);
}

/* glibc makes the call in a loop, so there its function does go on. */
bool op_is_past_thread_exit(const struct op_point *point)
{
	return follows(point, point->isa->thread_exits) && starts_symbol(point);
}

bool op_is_start_code(const struct op_point *point)
{
	uint64_t address = op_point_address(point), entry;
	const struct op_symbol *symbol;
	GElf_Ehdr header;

	if (point->in_call && op_resumes_with(point, point->isa->thread_exits))
		return true;
	if (!gelf_getehdr(op_binary_elf(point->binary), &header))
		return false;
	entry = header.e_entry & ~(uint64_t)op_has_compact_set(point->isa);
	if (!entry || address - entry >= MAX_START_CODE)
		return false;
	symbol = op_binary_symbol(point->binary, address);
	return !symbol || strstr(symbol->name, "_start");
}

bool op_is_fiber_exit(const struct op_point *point)
{
	return op_resumes_with(point, point->isa->fiber_exits) || starts_symbol(point);
}

/* In its last instructions, such a function's table no longer shows what it is. */
static bool is_exported_installer(const struct op_point *point)
{
	static const char *const names[] = { "_Unwind_RaiseException", "_Unwind_Resume",
					     "_Unwind_Resume_or_Rethrow", "_Unwind_ForcedUnwind" };
	const struct op_symbol *symbol = NULL;

	if (strstr(op_binary_image(point->binary)->name, "libgcc_s"))
		symbol = op_binary_symbol(point->binary, point->resume);
	for (size_t i = 0; symbol && i < ARRAY_SIZE(names); i++) {
		if (!strcmp(symbol->name, names[i]))
			return true;
	}
	return false;
}

/*
 * libgcc copies the handler's registers over those that it saved, calls an empty function for
 * debuggers to stop in, and returns. Its earlier calls, which search the stack, do no harm.
 */
bool op_is_installing_handler(const struct op_point *point, const struct op_rule *rule)
{
	if (!point->isa->find_callee)
		return false;
	if (!point->in_call)
		return rule->installs_handlers || is_exported_installer(point);
	for (int ahead = -(point->isa->longest_call ?: CALL_SIZE);
	     rule->installs_handlers && ahead < MAX_INSTALLING_CODE; ahead++) {
		enum op_callee callee = point->isa->find_callee(point, point->resume + ahead);

		if (callee == OP_CALLEE_EMPTY || (callee && ahead >= 0))
			return callee == OP_CALLEE_EMPTY;
	}
	return false;
}
