// SPDX-License-Identifier: GPL-2.0
/* The member "metrics", of the JSON and of the page. */
#include <stdlib.h>

#include "export/model.h"
#include "report/metrics.h"

static void write_formulas(struct op_json *json, const struct op_core_kind *kind)
{
	op_json_open(json, "formulas", '[');
	op_for_each_metric(metric, kind) {
		op_json_open(json, NULL, '{');
		op_json_text(json, "name", op_metric_names[metric].key);
		op_json_text(json, "title", op_metric_names[metric].title);
		op_json_text(json, "formula", kind->rows[metric]->expression);
		op_json_text(json, "source", kind->rows[metric]->source);
		op_json_close(json, '}');
	}
	op_json_close(json, ']');
}

static void write_function(struct op_json *json, const struct op_core_kind *kind, uint32_t number,
			   const struct op_figures *figures)
{
	char *verdict = op_diagnose(kind, figures);

	op_json_open(json, NULL, '{');
	op_json_number(json, "function", number);
	op_json_number(json, "samples", figures->samples);
	op_for_each_metric(metric, kind) {
		const struct op_measure *measure = &figures->of[metric];

		if (!measure->is_known)
			continue;
		op_json_open(json, op_metric_names[metric].key, '{');
		op_json_real(json, "value", measure->value);
		op_json_real(json, "margin", measure->margin);
		op_json_text(json, "text", op_metric_text(metric, measure).text);
		op_json_close(json, '}');
	}
	op_json_text(json, "verdict", verdict);
	op_json_close(json, '}');
	free(verdict);
}

static void write_kind(struct op_json *json, const struct op_core_kind *kind,
		       const struct op_aggregate *nodes, uint32_t skipped_node)
{
	op_json_open(json, NULL, '{');
	op_json_text(json, "core", kind->title);
	op_json_text(json, "cpu_type", kind->cpu_type);
	op_json_number(json, "samples", kind->total);
	write_formulas(json, kind);
	op_json_open(json, "functions", '[');
	for (size_t i = 0; i < nodes->count; i++) {
		const struct op_figures figures = op_work_out(kind, op_self(nodes, i));
		uint32_t node = nodes->items[i].key.subject;

		if (figures.samples)
			write_function(json, kind, node - (node > skipped_node), &figures);
	}
	op_json_close(json, ']');
	op_json_close(json, '}');
}

void op_write_json_metrics(struct op_json *json, const struct op_model *model,
			   uint32_t skipped_node)
{
	const struct op_profile *profile = model->profile;
	struct op_columns columns;
	struct op_aggregate nodes = { .columns = &columns };
	struct op_metrics metrics;
	struct op_error ignored;

	if (op_find_metrics(&metrics, profile, &ignored))
		return;
	op_columns_by_group(&columns, profile);
	op_for_each_trace(trace, profile) {
		struct op_call_path path;

		op_path_of(profile, trace, &path);
		op_aggregate_add(&nodes,
				 (struct op_key){ .subject = op_node_at(model, *path.locations) },
				 trace, true);
	}
	op_json_open(json, "metrics", '[');
	op_for_each_kind(kind, &metrics)
		write_kind(json, kind, &nodes, skipped_node);
	op_json_close(json, ']');
	op_aggregate_free(&nodes);
	op_columns_free(&columns);
	op_metrics_free(&metrics);
}
