// SPDX-License-Identifier: GPL-2.0
#include "profile/pairing.h"

#include <stdlib.h>
#include <string.h>

#include "base/paths.h"
#include "profile/aggregate.h"

/* A new array, by object. Only within one build does an address identify a function. */
static bool *find_unchanged_objects(const struct op_pairing *pairing, enum op_side side)
{
	const struct op_profile *profile = pairing->profiles[side],
				*other = pairing->profiles[!side];
	bool *unchanged = op_calloc(profile->images.nr_objects, sizeof(*unchanged));

	for (size_t i = 0; i < profile->images.count; i++) {
		const struct op_image_facts *ours = &profile->recording.session.images[i].facts;

		for (size_t j = 0; ours->build_id_size && j < other->images.count; j++)
			unchanged[profile->images.object_of[i]] |= !memcmp(
				ours->build_id, other->recording.session.images[j].facts.build_id,
				ours->build_id_size);
	}
	return unchanged;
}

static void pair_functions(struct op_pairing *pairing, enum op_side side)
{
	const struct op_profile *profile = pairing->profiles[side];
	bool *unchanged = find_unchanged_objects(pairing, side);

	pairing->name_of[side] = op_calloc(profile->nr_functions, sizeof(uint32_t));
	for (size_t i = 0; i < profile->nr_functions; i++) {
		const struct op_function *function = &profile->functions[i];
		char *name;

		if (pairing->images[pairing->image_of[side][function->object]].is_whole)
			name = op_strdup(OP_WHOLE_IMAGE);
		else if (function->unnamed && !unchanged[function->object])
			name = op_strdup(OP_UNNAMED);
		else
			name = op_function_stem(profile, i, profile->options->demangling);
		pairing->name_of[side][i] = op_strings_take(&pairing->names, name);
	}
	free(unchanged);
}

static uint32_t image_of_function(const struct op_pairing *pairing, enum op_side side,
				  uint32_t function)
{
	return pairing->image_of[side][pairing->profiles[side]->functions[function].object];
}

/* A new array, by name: an image has two functions of exactly that name, as static ones may. */
static bool *find_shared_names(const struct op_pairing *pairing)
{
	bool *is_shared = op_calloc(pairing->names.count, sizeof(*is_shared));
	struct op_strings seen = { 0 };

	for (enum op_side side = OP_OLD; side < OP_NR_SIDES; side++) {
		const struct op_profile *profile = pairing->profiles[side];

		for (size_t i = 0; i < profile->nr_functions; i++) {
			const struct op_function *function = &profile->functions[i];
			size_t known = seen.count;

			if (function->symbol && function->symbol->local &&
			    op_strings_take(&seen, op_format("%d %u %s", side, function->object,
							     function->symbol->name)) < known)
				is_shared[pairing->name_of[side][i]] = true;
		}
	}
	op_strings_free(&seen);
	return is_shared;
}

/* Adds its source file to the name of each such function, where debug information gives one. */
static void tell_namesakes_apart(struct op_pairing *pairing)
{
	bool *is_shared = find_shared_names(pairing);
	struct op_path_pairs sources = { 0 };
	struct namesake {
		uint32_t *name;
		uint32_t source;
	} *namesakes = NULL;
	size_t count = 0;

	for (enum op_side side = OP_OLD; side < OP_NR_SIDES; side++) {
		for (size_t i = 0; i < pairing->profiles[side]->nr_functions; i++) {
			uint32_t *name = &pairing->name_of[side][i];
			struct op_paired_path path = { .side = side };

			if (is_shared[*name] &&
			    !pairing->images[image_of_function(pairing, side, i)].is_whole)
				path.path = op_function_line(pairing->profiles[side], i).file;
			if (!path.path)
				continue;
			path.name = op_base_name(path.path);
			*op_append(namesakes, count) =
				(struct namesake){ name, op_add_path(&sources, path, path.name) };
		}
	}
	op_pair_paths(&sources);
	for (struct namesake *each = namesakes; each < namesakes + count; each++)
		*each->name = op_strings_take(
			&pairing->names,
			op_format("%s (%s)", pairing->names.items[*each->name],
				  sources.items[op_path_pair(&sources, each->source)].name));
	op_path_pairs_free(&sources);
	free(namesakes);
	free(is_shared);
}

void op_pair(struct op_pairing *pairing, const struct op_profile *old, const struct op_profile *new)
{
	*pairing = (struct op_pairing){ .profiles = { old, new } };
	op_pair_images(pairing);
	pair_functions(pairing, OP_OLD);
	pair_functions(pairing, OP_NEW);
	tell_namesakes_apart(pairing);
}

/* What two functions must have in common to be one, from the strictest rule on. */
enum twin_rule {
	SAME_ADDRESS,
	SAME_SYMBOL,
	SAME_STEM,
	NR_TWIN_RULES
};

static char *twin_key(const struct op_pairing *pairing, enum op_side side, uint32_t function,
		      enum twin_rule rule)
{
	const struct op_profile *profile = pairing->profiles[side];
	const struct op_object *object = op_function_object(profile, function);
	uint32_t image = image_of_function(pairing, side, function);
	bool by_stem = rule == SAME_STEM && profile->functions[function].symbol &&
		       !pairing->images[image].is_whole;

	return op_format("%u %u %llx %s\n%s", image, pairing->name_of[side][function],
			 rule == SAME_ADDRESS ? op_function_address(profile, function) + 0ULL : 0,
			 op_is_generated(object) ? object->name : "",
			 by_stem ? "" : op_function_name(profile, function));
}

static int highest_address_first(const void *profile, uint32_t a, uint32_t b)
{
	return op_compare(op_function_address(profile, b), op_function_address(profile, a));
}

/* One profile's functions, on their way to finding twins. */
struct candidates {
	uint32_t *order;
	size_t count;
	bool *is_unchanged;
	uint32_t *twin_of;
};

static void list_candidates(struct candidates *list, const struct op_pairing *pairing,
			    enum op_side side)
{
	const struct op_profile *profile = pairing->profiles[side];

	*list = (struct candidates){ op_calloc(profile->nr_functions, sizeof(uint32_t)),
				     profile->nr_functions, find_unchanged_objects(pairing, side),
				     op_calloc(profile->nr_functions, sizeof(uint32_t)) };
	for (size_t i = 0; i < list->count; i++) {
		list->order[i] = i;
		list->twin_of[i] = OP_NOT_FOUND;
	}
	op_sort_numbers(list->order, list->count, highest_address_first, profile);
}

static bool is_candidate(const struct candidates *list, const struct op_profile *profile,
			 uint32_t function, enum twin_rule rule)
{
	return list->twin_of[function] == OP_NOT_FOUND &&
	       (rule == SAME_ADDRESS || !list->is_unchanged[profile->functions[function].object]);
}

/* Several that the rule cannot tell apart pair up in the order of their addresses. */
static void find_twins(struct candidates *lists, const struct op_pairing *pairing,
		       enum twin_rule rule)
{
	struct candidates *old = &lists[OP_OLD], *new = &lists[OP_NEW];
	/* By key, a list of the old functions that wait for a twin. Numbers are plus one. */
	uint32_t *first = op_calloc(old->count, sizeof(*first));
	uint32_t *next = op_calloc(old->count, sizeof(*next));
	struct op_strings keys = { 0 };

	for (size_t i = 0; i < old->count; i++) {
		uint32_t function = old->order[i], key;

		if (!is_candidate(old, pairing->profiles[OP_OLD], function, rule))
			continue;
		key = op_strings_take(&keys, twin_key(pairing, OP_OLD, function, rule));
		next[function] = first[key];
		first[key] = function + 1;
	}
	for (size_t i = new->count; i--;) {
		uint32_t function = new->order[i], key;
		char *text;

		if (!is_candidate(new, pairing->profiles[OP_NEW], function, rule))
			continue;
		text = twin_key(pairing, OP_NEW, function, rule);
		key = op_strings_find(&keys, text);
		free(text);
		if (key == OP_NOT_FOUND || !first[key])
			continue;
		new->twin_of[function] = first[key] - 1;
		old->twin_of[first[key] - 1] = function;
		first[key] = next[first[key] - 1];
	}
	op_strings_free(&keys);
	free(next);
	free(first);
}

uint32_t *op_find_old_functions(const struct op_pairing *pairing)
{
	struct candidates lists[OP_NR_SIDES];

	for (enum op_side side = OP_OLD; side < OP_NR_SIDES; side++)
		list_candidates(&lists[side], pairing, side);
	for (enum twin_rule rule = SAME_ADDRESS; rule < NR_TWIN_RULES; rule++)
		find_twins(lists, pairing, rule);
	for (enum op_side side = OP_OLD; side < OP_NR_SIDES; side++) {
		free(lists[side].order);
		free(lists[side].is_unchanged);
	}
	free(lists[OP_OLD].twin_of);
	return lists[OP_NEW].twin_of;
}

void op_pairing_free(struct op_pairing *pairing)
{
	for (enum op_side side = OP_OLD; side < OP_NR_SIDES; side++) {
		free(pairing->image_of[side]);
		free(pairing->name_of[side]);
	}
	free(pairing->images);
	op_strings_free(&pairing->names);
}
