// SPDX-License-Identifier: GPL-2.0
/* A comparison for other programs. Documentation/comparing.md describes both formats. */
#include <stdlib.h>
#include <string.h>

#include "export/export.h"
#include "export/model.h"

#define FORMAT_VERSION 1

static void write_costs(struct op_json *json, const struct op_change *change)
{
	op_json_rounded(json, "old", change->costs[OP_OLD].amount);
	op_json_rounded(json, "new", change->costs[OP_NEW].amount);
	op_json_rounded(json, "change", op_growth(change));
	op_json_rounded(json, "noise", change->noise);
	op_json_text(json, "verdict", op_verdict(change));
	op_json_number(json, "old_samples", change->costs[OP_OLD].samples);
	op_json_number(json, "new_samples", change->costs[OP_NEW].samples);
}

void op_export_changes_json(const struct op_comparison *comparison,
			    const struct op_changes *changes, FILE *out)
{
	uint32_t *position = op_calloc(changes->count, sizeof(*position));
	struct op_json json = { .out = out };

	op_json_open(&json, NULL, '{');
	op_json_text(&json, "format", "oprofile-diff");
	op_json_number(&json, "version", FORMAT_VERSION);
	op_json_text(
		&json, "view",
		op_diff_view_names[changes->view < OP_DIFF_TREE ? changes->view : OP_DIFF_TREE]);
	op_json_text(&json, "unit",
		     comparison->in_time ? "nanoseconds" : comparison->events[OP_NEW]->name);
	op_json_text(&json, "per", op_per_names[comparison->per]);
	for (enum op_side side = OP_OLD; side < OP_NR_SIDES; side++) {
		op_json_open(&json, side == OP_OLD ? "old" : "new", '{');
		op_json_rounded(&json, "runs", comparison->runs[side].count);
		op_json_real(&json, "seconds", comparison->runs[side].seconds);
		op_write_json_subject(&json, comparison->pairing.profiles[side]);
		op_json_close(&json, '}');
	}
	op_json_open(&json, "total", '{');
	write_costs(&json, &comparison->total);
	op_json_close(&json, '}');
	op_json_open(&json, "rows", '[');
	for (size_t i = 0; i < changes->count; i++) {
		const struct op_change *change = &changes->items[changes->order[i]];

		position[changes->order[i]] = i;
		op_json_open(&json, NULL, '{');
		op_json_text(&json, "image", op_change_image(comparison, change));
		op_json_text(&json, "function", op_change_function(comparison, change));
		if (change->parent != OP_NOT_FOUND)
			op_json_number(&json, "parent", position[change->parent]);
		write_costs(&json, change);
		op_json_close(&json, '}');
	}
	op_json_close(&json, ']');
	op_json_close(&json, '}');
	free(position);
}

static void write_stack(const struct op_comparison *comparison, const struct op_changes *changes,
			const struct op_change *change, FILE *out)
{
	const char *function = op_change_function(comparison, change),
		   *image = op_change_image(comparison, change);
	/* Such as "(no symbols)", which only its image tells from the others. */
	bool needs_image =
		function && image && *function == '(' &&
		(function[strlen(function) - 1] == ')' || strstr(function, OP_UNNAMED)) &&
		!strstr(function, "::");
	char *frame =
		needs_image ? op_format("%s [%s]", function, image) : op_strdup(function ?: image);
	char *escaped = op_escape(frame, ";");

	if (change->parent != OP_NOT_FOUND) {
		write_stack(comparison, changes, &changes->items[change->parent], out);
		putc(';', out);
	}
	fputs(escaped, out);
	free(escaped);
	free(frame);
}

void op_export_changes_folded(const struct op_comparison *comparison,
			      const struct op_changes *changes, FILE *out)
{
	for (size_t i = 0; i < changes->count; i++) {
		const struct op_change *change = &changes->items[changes->order[i]];

		if (!change->costs[OP_OLD].samples && !change->costs[OP_NEW].samples)
			continue;
		write_stack(comparison, changes, change, out);
		fprintf(out, " %.0f %.0f\n", change->costs[OP_OLD].amount,
			change->costs[OP_NEW].amount);
	}
}
