// SPDX-License-Identifier: GPL-2.0
/* The instructions near the samples of the hottest functions, if an objdump is at hand. */
#include <stdlib.h>
#include <string.h>

#include "assembly/assembly.h"
#include "page/internal.h"

#define MAX_ROUTINES 100
#define CONTEXT_LINES 8

struct choice {
	const struct op_profile *profile;
	double least;
	size_t *ties_left;
};

/* Over all columns, so that a rare event counts as much as a frequent one. */
static double share_of(const struct op_profile *profile, const struct op_routine *routine)
{
	double share = 0;

	for (size_t i = 0; i < profile->nr_groups; i++)
		share += op_percent(routine->counts[i], profile->groups[i].total);
	return share;
}

static bool has_code(const void *context, const struct op_routine *routine)
{
	const struct op_profile *profile = context;
	size_t available;

	/* With the interpreter folded away, a leaf may be a call, and no place to start decoding. */
	if (profile->options->folding == OP_FOLD_ALWAYS && !routine->symbol.name)
		return false;
	return op_binary_bytes(profile->images.binaries[routine->image], routine->symbol.address,
			       &available);
}

static bool is_chosen(const void *context, const struct op_routine *routine)
{
	const struct choice *choice = context;
	double share = share_of(choice->profile, routine);

	if (share != choice->least || !*choice->ties_left)
		return share > choice->least;
	--*choice->ties_left;
	return true;
}

static int largest_first(const void *left, const void *right)
{
	const double *a = left, *b = right;

	return (*a < *b) - (*a > *b);
}

static void keep_hottest(struct op_routines *routines, const struct op_profile *profile)
{
	double *shares = op_calloc(routines->count, sizeof(*shares));
	size_t ties = 0;

	for (size_t i = 0; i < routines->count; i++)
		shares[i] = share_of(profile, &routines->items[i]);
	qsort(shares, routines->count, sizeof(*shares), largest_first);
	for (size_t i = 0; i < MAX_ROUTINES; i++)
		ties += shares[i] == shares[MAX_ROUTINES - 1];
	op_keep_routines(routines, is_chosen,
			 &(struct choice){ profile, shares[MAX_ROUTINES - 1], &ties });
	free(shares);
}

/* For each line, and one more: how many of the routine's locations come before it. */
static size_t *place_locations(const struct op_profile *profile, const struct op_routine *routine)
{
	size_t *before = op_calloc(routine->nr_lines + 1, sizeof(*before)), next = 0;

	for (size_t i = 0; i < routine->nr_lines; i++) {
		uint64_t end =
			routine->lines[i].is_instruction ? op_instruction_end(routine, i) : 0;

		while (next < routine->nr_locations &&
		       profile->locations[routine->locations[next]].address < end)
			next++;
		before[i + 1] = next;
	}
	return before;
}

/* Its place in the routine, text, source line and address, and then its locations. */
static void write_instruction(struct op_json *json, const struct op_profile *profile,
			      const struct op_routine *routine, size_t i, const size_t *before)
{
	const struct op_listed_line *line = &routine->lines[i];
	char *text = op_strdup(strchr(line->text, '\t') + 1);
	struct op_line source = { 0 };

	for (char *tab = text; (tab = strchr(tab, '\t'));)
		*tab = ' ';
	op_binary_line(profile->images.binaries[routine->image], line->address, &source);
	op_json_open(json, NULL, '[');
	op_json_number(json, NULL, i);
	op_json_text(json, NULL, text);
	op_json_number(json, NULL, source.number);
	free(text);
	text = op_format("%llx", (unsigned long long)line->address);
	op_json_text(json, NULL, text);
	for (size_t location = before[i]; location < before[i + 1]; location++)
		op_json_number(json, NULL, routine->locations[location]);
	op_json_close(json, ']');
	free(text);
}

static void write_routine(struct op_json *json, const struct op_model *model,
			  const struct op_routine *routine)
{
	size_t *before = place_locations(model->profile, routine), count = routine->nr_lines;

	op_json_open(json, NULL, '{');
	op_json_number(json, "function", model->node_of[routine->function]);
	op_json_open(json, "lines", '[');
	for (size_t i = 0; i < count; i++) {
		size_t first = i > CONTEXT_LINES ? i - CONTEXT_LINES : 0;
		size_t end = count - i > CONTEXT_LINES ? i + CONTEXT_LINES + 1 : count;

		if (routine->lines[i].is_instruction && before[first] < before[end])
			write_instruction(json, model->profile, routine, i, before);
	}
	op_json_close(json, ']');
	op_json_close(json, '}');
	free(before);
}

void op_write_instructions(struct op_json *json, const struct op_model *model)
{
	const struct op_objdump any_objdump = { 0 };
	struct op_words problems = { 0 };
	struct op_routines routines;

	op_collect_routines(&routines, model->profile);
	op_keep_routines(&routines, has_code, model->profile);
	if (routines.count > MAX_ROUTINES)
		keep_hottest(&routines, model->profile);
	op_disassemble(&routines, model->profile, &any_objdump, &problems);
	op_json_open(json, "routines", '[');
	for (size_t i = 0; i < routines.count; i++) {
		if (routines.items[i].nr_lines)
			write_routine(json, model, &routines.items[i]);
	}
	op_json_close(json, ']');
	op_json_text(json, "routine_problem", problems.count ? problems.items[0] : NULL);
	op_words_free(&problems);
	op_routines_free(&routines);
}
