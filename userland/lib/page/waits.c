// SPDX-License-Identifier: GPL-2.0
/* What was waited for, and where. The page adds these up for each selection. */
#include "page/internal.h"
#include "profile/waits.h"

static void write_wait(struct op_json *json, const struct op_model *model,
		       const struct op_waits *waits, const struct op_wait *wait)
{
	op_json_open(json, NULL, '{');
	op_json_text(json, "object", waits->texts.items[wait->object]);
	op_json_text(json, "place", waits->texts.items[wait->place]);
	op_json_number(json, "function", model->node_of[wait->function]);
	op_json_flag(json, "is_holder", wait->is_holder);
	op_json_close(json, '}');
}

void op_write_waits(struct op_json *json, const struct op_model *model, const uint32_t *order)
{
	const struct op_profile *profile = model->profile;
	struct op_aggregate distinct = { .columns = &model->columns };
	struct op_message numbers = { 0 };
	struct op_waits waits;

	op_describe_waits(&waits, profile);
	op_json_open(json, "waits", '[');
	for (size_t i = 0; i < profile->nr_traces; i++) {
		const struct op_wait *wait = &waits.by_trace[order[i]];
		const struct op_key key = { wait->object, wait->place, wait->is_holder };
		size_t known = distinct.count;
		uint32_t number = 0;

		if (wait->object != OP_NOT_FOUND)
			number =
				op_aggregate_add(&distinct, key, &profile->traces[order[i]], true) +
				1;
		if (number > known)
			write_wait(json, model, &waits, wait);
		op_put_varint(&numbers, number);
	}
	op_json_close(json, ']');
	op_write_packed(json, "wait_of", &numbers);
	op_aggregate_free(&distinct);
	op_waits_free(&waits);
}
