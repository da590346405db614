// SPDX-License-Identifier: GPL-2.0
/* Traces that pass through the same functions, at whatever addresses, are one stack. */
#include "export/model.h"

void op_aggregate_stacks(struct op_aggregate *stacks, const struct op_model *model)
{
	const struct op_profile *profile = model->profile;

	*stacks = (struct op_aggregate){ .columns = &model->columns };
	op_for_each_trace(trace, profile) {
		struct op_key key = { OP_NOT_FOUND, trace->application,
				      op_is_cut(profile, trace) ? trace->end : OP_END_WHOLE };
		uint32_t item = op_aggregate_add(stacks, key, trace, false);
		struct op_call_path path;

		op_path_of(profile, trace, &path);
		for (size_t frame = path.length; frame--;) {
			key = (struct op_key){ item, op_node_at(model, path.locations[frame]), 0 };
			item = op_aggregate_add(stacks, key, trace, !frame);
		}
	}
}

const struct op_key *op_read_stack(const struct op_aggregate *stacks, uint32_t item,
				   uint32_t nodes[OP_MAX_FRAMES], size_t *length)
{
	const struct op_key *key = &stacks->items[item].key;
	uint64_t any_samples = 0;

	for (size_t i = 0; i < stacks->columns->count; i++)
		any_samples |= op_self(stacks, item)[i];
	if (!any_samples)
		return NULL;
	for (*length = 0; key->parent != OP_NOT_FOUND; key = &stacks->items[key->parent].key)
		nodes[(*length)++] = key->subject;
	return key;
}
