// SPDX-License-Identifier: GPL-2.0
/* A comparison, as one view. Its stacks are of functions, and have a cost on each side. */
#include <math.h>
#include <stdlib.h>

#include "page/internal.h"
#include "page/page.h"

static void write_sides(struct op_json *json, const struct op_comparison *comparison)
{
	op_json_open(json, "comparison", '{');
	op_json_text(json, "unit",
		     comparison->in_time ? "nanoseconds" : comparison->events[OP_NEW]->name);
	op_json_flag(json, "is_folded",
		     comparison->pairing.profiles[OP_NEW]->options->folding == OP_FOLD_ALWAYS);
	op_json_number(json, "deviations", OP_NOISE_DEVIATIONS);
	op_json_text(json, "per", op_per_names[comparison->per]);
	op_json_real(json, "student", comparison->student);
	op_json_real(json, "period_variance", OP_PERIOD_VARIANCE);
	op_json_open(json, "sides", '[');
	for (enum op_side side = OP_OLD; side < OP_NR_SIDES; side++) {
		const struct op_profile *profile = comparison->pairing.profiles[side];
		const struct op_runs *runs = &comparison->runs[side];

		op_json_open(json, NULL, '{');
		op_json_real(json, "taken", comparison->nr_taken[side]);
		op_json_real(json, "grain", comparison->grains[side] * runs->divisor);
		op_json_real(json, "divisor", runs->divisor);
		op_json_real(json, "weight", op_thinned_weight(&comparison->total.costs[side]));
		op_json_number(json, "depth", profile->recording.session.run.depth);
		op_write_subject(json, profile);
		op_json_number(json, "stacks", op_write_json_cuts(json, profile));
		op_write_remarks(json, "warnings", &profile->quality, OP_ON_SAMPLES);
		op_write_remarks(json, "file_problems", &profile->quality, OP_ON_FILES);
		op_json_close(json, '}');
	}
	op_json_close(json, ']');
	op_json_close(json, '}');
}

/* Writes each function as it is first met. A program has no name, and a cut no image. */
static uint32_t function_number(struct op_json *json, struct op_strings *seen,
				const struct op_comparison *comparison,
				const struct op_change *change)
{
	size_t known = seen->count;
	uint32_t number = op_strings_take(seen, op_format("%u %u", change->image, change->name));

	if (number == known) {
		op_json_open(json, NULL, '{');
		op_json_text(json, "name", op_change_function(comparison, change));
		op_json_text(json, "image", op_change_image(comparison, change));
		op_json_close(json, '}');
	}
	return number;
}

static bool has_cost(const struct op_change *change)
{
	return change->costs[OP_OLD].samples || change->costs[OP_NEW].samples;
}

/* For each side: samples, and their total amount. Then each side's squares. */
static void put_costs(struct op_message *numbers, const struct op_comparison *comparison,
		      const struct op_change *change)
{
	for (enum op_side side = OP_OLD; side < OP_NR_SIDES; side++) {
		op_put_varint(numbers, change->costs[side].samples);
		op_put_varint(numbers,
			      llround(change->costs[side].amount * comparison->runs[side].divisor));
	}
	for (enum op_side side = OP_OLD; side < OP_NR_SIDES; side++)
		op_put_varint(numbers, change->costs[side].squares);
}

/* The amount of every stack in each batch of runs, so that the page can find any sum's spread. */
static void write_batches(struct op_json *json, const struct op_comparison *comparison,
			  const struct op_changes *changes)
{
	op_json_open(json, "batches", '[');
	for (enum op_side side = OP_OLD; op_has_spread(comparison) && side < OP_NR_SIDES; side++) {
		const struct op_runs *runs = &comparison->runs[side];

		for (size_t batch = 0; batch < runs->nr_batches; batch++) {
			double *costs = op_batch_costs(comparison, changes, side, batch);
			struct op_message numbers = { 0 };

			for (size_t i = 0; i < changes->count; i++) {
				if (has_cost(&changes->items[changes->order[i]]))
					op_put_varint(&numbers, llround(costs[changes->order[i]] *
									runs->divisor));
			}
			op_json_open(json, NULL, '{');
			op_json_number(json, "side", side);
			op_json_real(json, "millionths", 1e6 * runs->batches[batch].fraction);
			op_write_packed(json, "amounts", &numbers);
			op_json_close(json, '}');
			free(costs);
		}
	}
	op_json_close(json, ']');
}

void op_write_changes_page(const struct op_comparison *comparison, const struct op_changes *changes,
			   FILE *out)
{
	uint32_t items[OP_MAX_FRAMES + 2], functions[OP_MAX_FRAMES + 2];
	struct op_stack_packer packer = { 0 };
	struct op_json json = { .out = out };
	struct op_message costs = { 0 };
	struct op_strings seen = { 0 };
	size_t length = 0;

	op_page_begin(&json);
	write_sides(&json, comparison);
	op_json_open(&json, "functions", '[');
	for (size_t i = 0; i < changes->count; i++) {
		const struct op_change *change = &changes->items[changes->order[i]];

		while (length && items[length - 1] != change->parent)
			length--;
		items[length] = changes->order[i];
		functions[length++] = function_number(&json, &seen, comparison, change);
		if (!has_cost(change))
			continue;
		op_pack_stack(&packer, functions, length);
		put_costs(&costs, comparison, change);
	}
	op_json_close(&json, ']');
	op_write_packed(&json, "stacks", &packer.numbers);
	op_write_packed(&json, "costs", &costs);
	write_batches(&json, comparison, changes);
	op_page_end(&json);
	op_strings_free(&seen);
}
