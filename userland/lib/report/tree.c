// SPDX-License-Identifier: GPL-2.0
/* opreport --tree: every path, indented, from the outermost caller in or from the leaf out. */
#include <stdlib.h>

#include "base/progress.h"
#include "base/strings.h"
#include "profile/cuts.h"
#include "profile/inlines.h"
#include "report/layout.h"

#define INDENT 2

struct tree {
	struct op_layout *layout;
	bool callees_first;
	/* The subject is a label, and the detail the function's owner. */
	struct op_aggregate nodes;
	struct op_families children;
	/* What rows are called. The first are the profile's functions, by number. */
	struct op_row_names *labels;
	size_t nr_labels;
	/* One for each label after those. */
	struct op_strings label_keys;
	struct op_inlines inlines;
	/* By location, for each link of its chain; NULL until it is met. */
	uint32_t **labels_at;
};

/* Takes over @name. */
static uint32_t add_label(struct tree *tree, uint32_t function, char *name, struct op_line line)
{
	uint32_t label = tree->layout->profile->nr_functions +
			 op_strings_take(&tree->label_keys, op_format("%u %s", function, name));

	if (label < tree->nr_labels)
		free(name);
	else
		*op_append(tree->labels, tree->nr_labels) =
			(struct op_row_names){ function, .name = name, .line = line,
					       .suffix = function == OP_NOT_FOUND ? NULL :
										    " [inlined]" };
	return label;
}

static const uint32_t *labels_of(struct tree *tree, uint32_t location, const struct op_chain *chain)
{
	const struct op_profile *profile = tree->layout->profile;
	uint32_t function = profile->locations[location].function, *labels;

	if (tree->labels_at[location])
		return tree->labels_at[location];
	labels = tree->labels_at[location] = op_calloc(chain->length, sizeof(*labels));
	for (size_t i = 0; i + 1 < chain->length; i++)
		labels[i] =
			add_label(tree, function,
				  op_demangle(chain->links[i].name, profile->options->demangling),
				  chain->links[i].declared);
	labels[chain->length - 1] = function;
	return labels;
}

static uint32_t add_cut(struct tree *tree, const struct op_trace *trace, uint32_t parent)
{
	char *name = op_format("[stack cut: %s]", op_cut_cause(trace->end)->name);
	uint32_t label = add_label(tree, OP_NOT_FOUND, name, (struct op_line){ 0 });

	return op_aggregate_add(&tree->nodes, (struct op_key){ parent, label, 0 }, trace, false);
}

static uint32_t add_frame(struct tree *tree, const struct op_trace *trace, uint32_t location,
			  bool is_leaf, uint32_t parent)
{
	const struct op_profile *profile = tree->layout->profile;
	const struct op_function *function =
		&profile->functions[profile->locations[location].function];
	const struct op_chain *chain;
	const uint32_t *labels;

	/* What -i or -e leaves out gives its place to the rows below it. */
	if (!function->listed)
		return parent;
	chain = op_chain_at(&tree->inlines, location);
	labels = labels_of(tree, location, chain);
	for (size_t i = 0; i < chain->length; i++) {
		size_t link = tree->callees_first ? i : chain->length - 1 - i;
		struct op_key key = { parent, labels[link],
				      op_owner(profile, trace, function->object) };

		parent = op_aggregate_add(&tree->nodes, key, trace, is_leaf && !link);
	}
	return parent;
}

static void add_trace(struct tree *tree, const struct op_trace *trace)
{
	bool is_cut = op_is_cut(tree->layout->profile, trace);
	uint32_t node = OP_NOT_FOUND;
	struct op_call_path path;

	op_path_of(tree->layout->profile, trace, &path);
	if (is_cut && !tree->callees_first)
		node = add_cut(tree, trace, node);
	for (size_t i = 0; i < path.length; i++) {
		size_t frame = tree->callees_first ? i : path.length - 1 - i;

		node = add_frame(tree, trace, path.locations[frame], !frame, node);
	}
	if (is_cut && tree->callees_first)
		add_cut(tree, trace, node);
}

static void print_node(struct tree *tree, uint32_t node, size_t depth)
{
	const struct op_key *key = &tree->nodes.items[node].key;
	struct op_row_names names = tree->labels[key->subject];
	struct op_layout *layout = tree->layout;

	names.owner = key->detail;
	names.indent = depth * INDENT;
	op_start_row(layout, names.function);
	for (size_t i = 0; i < layout->columns.count; i++) {
		uint64_t total = layout->columns.totals[i];

		op_share_cells(layout, op_inclusive(&tree->nodes, node)[i], total);
		if (!tree->callees_first)
			op_share_cells(layout, op_self(&tree->nodes, node)[i], total);
	}
	op_finish_row(layout, &names);
}

static void print_children(struct tree *tree, uint32_t parent, size_t depth)
{
	const struct op_layout *layout = tree->layout;
	size_t count;
	const uint32_t *children = op_family(&tree->children, parent, &count);

	for (size_t i = 0; i < count; i++) {
		uint32_t node = children[layout->options->reverse ? count - 1 - i : i];

		if (!op_is_hot(layout->profile, op_inclusive(&tree->nodes, node), NULL))
			continue;
		print_node(tree, node, depth);
		print_children(tree, node, depth + 1);
	}
}

static void free_tree(struct tree *tree)
{
	for (size_t i = 0; i < tree->layout->profile->nr_locations; i++)
		free(tree->labels_at[i]);
	for (size_t i = 0; i < tree->nr_labels; i++)
		free((char *)tree->labels[i].name);
	free(tree->labels_at);
	free(tree->labels);
	op_strings_free(&tree->label_keys);
	op_inlines_free(&tree->inlines);
	op_families_free(&tree->children);
	op_aggregate_free(&tree->nodes);
}

void op_print_tree(struct op_layout *layout)
{
	const struct op_profile *profile = layout->profile;
	struct tree tree = {
		.layout = layout,
		.callees_first = layout->options->view == OP_VIEW_TREE_CALLEES_FIRST,
		.nodes.columns = &layout->columns,
		.labels_at = op_calloc(profile->nr_locations, sizeof(uint32_t *)),
	};

	op_inlines_init(&tree.inlines, profile);
	for (size_t i = 0; i < profile->nr_functions; i++)
		op_append(tree.labels, tree.nr_labels)->function = i;
	for (size_t i = 0; i < profile->nr_traces; i++) {
		if (!(i % 256))
			op_progress("Reading inlined functions", i, profile->nr_traces);
		add_trace(&tree, &profile->traces[i]);
	}
	op_progress_end();
	op_list_families(&tree.children, &tree.nodes, tree.nodes.count, false);

	op_print_titles(layout, !tree.callees_first);
	print_children(&tree, tree.nodes.count, 0);
	free_tree(&tree);
}
