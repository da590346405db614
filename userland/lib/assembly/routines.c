// SPDX-License-Identifier: GPL-2.0
/* Which code to disassemble: sampled functions, and stretches around samples that have none. */
#include <stdlib.h>

#include "arch/target.h"
#include "assembly/assembly.h"

/* Unnamed samples that are further apart than this start another stretch. */
#define MAX_STRETCH_GAP 128
/* With this many samples, compact code would have one at an address that is not a word's. */
#define CONVINCING_COUNT 8

/* musl gained qsort_r() only in 2022. */
static const struct op_profile *sorting;

static const struct op_symbol *symbol_at(const struct op_profile *profile,
					 const struct op_location *location)
{
	return op_function_extent(&profile->functions[location->function]);
}

static uint64_t start_of(const struct op_location *location)
{
	const struct op_symbol *symbol = symbol_at(sorting, location);

	return symbol ? symbol->address : location->address;
}

static int compare_locations(const void *left, const void *right)
{
	const struct op_location *a = &sorting->locations[*(const uint32_t *)left];
	const struct op_location *b = &sorting->locations[*(const uint32_t *)right];

	return op_compare(a->image, b->image)		    ?:
		       op_compare(start_of(a), start_of(b)) ?:
		       op_compare(a->function, b->function) ?:
							      op_compare(a->address, b->address);
}

static bool is_wanted(const struct op_profile *profile, const struct op_location *location)
{
	size_t available;

	return op_function_is_listed(profile, location->function) &&
	       (symbol_at(profile, location) ||
		(location->in_file && op_binary_bytes(profile->images.binaries[location->image],
						      location->address, &available)));
}

static bool follows(const struct op_profile *profile, uint32_t earlier, uint32_t later)
{
	const struct op_location *a = &profile->locations[earlier], *b = &profile->locations[later];

	return a->image == b->image && a->function == b->function &&
	       (symbol_at(profile, a) || b->address - a->address <= MAX_STRETCH_GAP);
}

static struct op_symbol stretch_of(const struct op_profile *profile, const uint32_t *locations,
				   size_t count)
{
	const struct op_location *first = &profile->locations[locations[0]];
	uint64_t last = profile->locations[locations[count - 1]].address, bits = 0;
	struct op_symbol stretch = { .address = first->address, .size = last - first->address + 1 };
	GElf_Ehdr header;

	for (size_t i = 0; i < count; i++)
		bits |= profile->locations[locations[i]].address;
	gelf_getehdr(op_binary_elf(profile->images.binaries[first->image]), &header);
	stretch.compact = op_target_of(&header)->has_mode_bit &&
			  (bits & 2 || (count < CONVINCING_COUNT && header.e_entry & 1));
	return stretch;
}

static struct op_routine routine_of(const struct op_profile *profile, const uint64_t *counts,
				    const uint32_t *locations, size_t count)
{
	const struct op_location *first = &profile->locations[locations[0]];
	/* Not the function's symbol: two builds of one program can share that, but not its code. */
	const struct op_symbol *symbol =
		profile->functions[first->function].unnamed ?
			op_bounds_find(profile->bounds[first->image], first->address) :
			op_binary_symbol(profile->images.binaries[first->image], first->address);
	struct op_routine routine = {
		.image = first->image,
		.function = first->function,
		.symbol = symbol ? *symbol : stretch_of(profile, locations, count),
		.locations = locations,
		.nr_locations = count,
		.counts = op_calloc(profile->nr_groups, sizeof(*counts)),
	};

	for (size_t i = 0; i < count; i++) {
		for (size_t group = 0; group < profile->nr_groups; group++)
			routine.counts[group] += counts[locations[i] * profile->nr_groups + group];
	}
	return routine;
}

void op_collect_routines(struct op_routines *routines, const struct op_profile *profile)
{
	uint64_t *counts = op_calloc(profile->nr_locations * profile->nr_groups, sizeof(*counts));
	uint32_t *locations = op_calloc(profile->nr_locations, sizeof(*locations));
	bool *is_leaf = op_calloc(profile->nr_locations, sizeof(*is_leaf));
	size_t nr_wanted = 0;

	*routines = (struct op_routines){ .locations = locations };
	op_for_each_trace(trace, profile) {
		counts[trace->frames[0] * profile->nr_groups + trace->group] += trace->count;
		is_leaf[trace->frames[0]] = true;
	}
	for (size_t i = 0; i < profile->nr_locations; i++) {
		if (is_leaf[i] && is_wanted(profile, &profile->locations[i]))
			locations[nr_wanted++] = i;
	}
	sorting = profile;
	qsort(locations, nr_wanted, sizeof(*locations), compare_locations);
	for (size_t first = 0, end = 1; first < nr_wanted; end++) {
		if (end < nr_wanted && follows(profile, locations[end - 1], locations[end]))
			continue;
		*op_append(routines->items, routines->count) =
			routine_of(profile, counts, locations + first, end - first);
		first = end;
	}
	free(is_leaf);
	free(counts);
}

static void free_routine(struct op_routine *routine)
{
	for (size_t i = 0; i < routine->nr_lines; i++)
		free(routine->lines[i].text);
	free(routine->lines);
	free(routine->counts);
}

void op_keep_routines(struct op_routines *routines,
		      bool (*is_kept)(const void *context, const struct op_routine *routine),
		      const void *context)
{
	size_t kept = 0;

	for (size_t i = 0; i < routines->count; i++) {
		if (is_kept(context, &routines->items[i]))
			routines->items[kept++] = routines->items[i];
		else
			free_routine(&routines->items[i]);
	}
	routines->count = kept;
}

void op_routines_free(struct op_routines *routines)
{
	for (size_t i = 0; i < routines->count; i++)
		free_routine(&routines->items[i]);
	free(routines->items);
	free(routines->locations);
}

uint64_t op_instruction_end(const struct op_routine *routine, size_t line)
{
	while (++line < routine->nr_lines) {
		if (routine->lines[line].is_instruction)
			return routine->lines[line].address;
	}
	return UINT64_MAX;
}
