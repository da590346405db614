// SPDX-License-Identifier: GPL-2.0
#include "export/xml_tree.h"

#include <stdlib.h>
#include <string.h>

#include "profile/graph.h"

static void make_classes(struct op_xml_tree *tree)
{
	const struct op_profile *profile = tree->profile;
	struct op_columns *classes = &tree->classes;
	struct op_strings keys = { 0 };

	op_columns_by_event(&tree->events, profile);
	op_columns_by_group(classes, profile);
	tree->class_groups = op_calloc(profile->nr_groups, sizeof(uint32_t));
	for (size_t i = 0; i < profile->nr_groups; i++) {
		classes->of_group[i] =
			op_strings_take(&keys, op_format("%u %u", tree->events.of_group[i],
							 profile->groups[i].cpu));
		tree->class_groups[classes->of_group[i]] = i;
		tree->by_thread |= profile->groups[i].tgid != OP_ALL;
	}
	classes->count = keys.count;
	op_strings_free(&keys);
}

static uint32_t add(struct op_xml_tree *tree, uint32_t parent, enum op_xml_kind kind,
		    uint32_t subject, const struct op_trace *trace, bool counts)
{
	size_t count = tree->items.count;
	uint32_t item = op_aggregate_add(&tree->items, (struct op_key){ parent, subject, kind },
					 trace, counts);

	if (item == count)
		*op_append(tree->programs, count) = trace->application;
	return item;
}

static uint32_t add_symbol(struct op_xml_tree *tree, const struct op_trace *trace,
			   uint32_t function, bool is_leaf)
{
	const struct op_profile *profile = tree->profile;
	const struct op_group *group = &profile->groups[trace->group];
	uint32_t object = profile->functions[function].object,
		 owner = op_owner(profile, trace, object), item;

	if (tree->by_thread) {
		item = add(tree, OP_NOT_FOUND, OP_XML_PROCESS, group->tgid, trace, is_leaf);
		item = add(tree, item, OP_XML_THREAD, group->tid, trace, is_leaf);
	} else {
		item = add(tree, OP_NOT_FOUND, OP_XML_BINARY, owner, trace, is_leaf);
	}
	if (tree->by_thread || object != owner)
		item = add(tree, item, OP_XML_MODULE, object, trace, is_leaf);
	return add(tree, item, OP_XML_SYMBOL, function, trace, is_leaf);
}

static void add_trace(struct op_xml_tree *tree, const struct op_trace *trace)
{
	const struct op_profile *profile = tree->profile;
	uint32_t callee = OP_NOT_FOUND, callee_item = 0;
	struct op_call_path path;

	op_path_of(profile, trace, &path);
	for (size_t i = 0; i < (tree->calls ? path.length : 1); i++) {
		uint32_t function = profile->locations[path.locations[i]].function;
		uint32_t item = add_symbol(tree, trace, function, !i);

		if (!i && tree->details)
			add(tree, item, OP_XML_DETAIL, path.locations[0], trace, true);
		if (i) {
			add(tree, item, OP_XML_CALLEE, callee, trace, false);
			add(tree, callee_item, OP_XML_CALLER, function, trace, false);
		}
		callee = function;
		callee_item = item;
	}
}

static uint64_t sum(const struct op_xml_tree *tree, const uint64_t *counts)
{
	uint64_t total = 0;

	for (size_t i = 0; i < tree->classes.count; i++)
		total += counts[i];
	return total;
}

/* False if there are none. */
static bool choose_items(struct op_xml_tree *tree)
{
	const struct op_profile *profile = tree->profile;
	uint64_t total = op_count_samples(profile);

	tree->shown = op_calloc(tree->items.count, sizeof(bool));
	/* An item comes after its parent. */
	for (size_t i = tree->items.count; i--;) {
		const struct op_key *key = &tree->items.items[i].key;

		if (key->detail == OP_XML_SYMBOL)
			tree->shown[i] = op_function_is_listed(profile, key->subject) &&
					 op_percent(sum(tree, op_inclusive(&tree->items, i)),
						    total) >= profile->options->threshold;
		if (tree->shown[i] && key->parent != OP_NOT_FOUND)
			tree->shown[key->parent] = true;
	}
	return memchr(tree->shown, 1, tree->items.count);
}

bool op_xml_tree_build(struct op_xml_tree *tree, const struct op_profile *profile, bool details,
		       bool calls)
{
	*tree = (struct op_xml_tree){ profile, details, calls, .items.columns = &tree->classes };
	make_classes(tree);
	op_for_each_trace(trace, profile)
		add_trace(tree, trace);
	op_list_families(&tree->children, &tree->items, tree->items.count, false);
	return choose_items(tree);
}

void op_xml_tree_free(struct op_xml_tree *tree)
{
	free(tree->shown);
	free(tree->programs);
	free(tree->class_groups);
	op_families_free(&tree->children);
	op_aggregate_free(&tree->items);
	op_columns_free(&tree->classes);
	op_columns_free(&tree->events);
}
