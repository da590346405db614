/* SPDX-License-Identifier: GPL-2.0 */
/* The profile as every format sees it: one column for each event, and printable names. */
#ifndef OP_EXPORT_MODEL_H
#define OP_EXPORT_MODEL_H

#include "base/json_writer.h"
#include "base/strings.h"
#include "profile/cuts.h"
#include "profile/graph.h"
#include "profile/inlines.h"

struct op_model_function {
	/* Other tools know a function by its file and name, so no two share both. */
	char *name;
	/* Its source, or else its image. */
	char *file;
	unsigned int line;
	bool has_source;
};

struct op_model {
	const struct op_profile *profile;
	FILE *out;
	struct op_columns columns;
	struct op_graph graph;
	/* By node. */
	struct op_model_function *functions;
	/* By the profile's function number; and that of OP_CUT_FUNCTION. Or OP_NOT_FOUND. */
	uint32_t *node_of;
	uint32_t cut_node;
	struct op_inlines inlines;
};

void op_model_build(struct op_model *model, const struct op_profile *profile, FILE *out);
void op_model_free(struct op_model *model);

static inline uint32_t op_node_at(const struct op_model *model, uint32_t location)
{
	return model->node_of[model->profile->locations[location].function];
}

/*
 * Fills @stacks with a tree. A root's subject is an application, and its detail an
 * op_stack_end; the other subjects are nodes. An item with self samples ends a stack.
 */
void op_aggregate_stacks(struct op_aggregate *stacks, const struct op_model *model);
/* Gives the root's key, and the nodes from the leaf outwards. NULL if @item ends no stack. */
const struct op_key *op_read_stack(const struct op_aggregate *stacks, uint32_t item,
				   uint32_t nodes[OP_MAX_FRAMES], size_t *length);

/*
 * For formats with room for free text: adds "Recorded ..." and "Selection: ...", each if there
 * is something to say.
 */
void op_list_subject(struct op_words *lines, const struct op_profile *profile);

void op_write_pstats(struct op_model *model);
void op_write_folded(struct op_model *model);
void op_write_callgrind(struct op_model *model);
void op_write_pprof(struct op_model *model);
void op_write_json(struct op_model *model);
void op_write_trace(struct op_model *model);

/* Members of the JSON that the HTML report has too: machine, depth and events; and images. */
void op_write_json_setup(struct op_json *json, const struct op_model *model);
void op_write_json_images(struct op_json *json, const struct op_profile *profile);
/* The member "metrics", if there are any. Functions go by their nodes, leaving out @skipped_node. */
void op_write_json_metrics(struct op_json *json, const struct op_model *model,
			   uint32_t skipped_node);
/* The members "run", "selection", "window" and "trust", which every kind of JSON has. */
void op_write_json_subject(struct op_json *json, const struct op_profile *profile);
/* The members "cut" and "cuts". Returns the samples that they are a part of. */
uint64_t op_write_json_cuts(struct op_json *json, const struct op_profile *profile);

#endif
