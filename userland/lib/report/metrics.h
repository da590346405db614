/* SPDX-License-Identifier: GPL-2.0 */
/* Metrics as text. */
#ifndef OP_REPORT_METRICS_H
#define OP_REPORT_METRICS_H

#include "profile/metrics.h"
#include "report/table.h"

/* Holds all but the rarest of figures, and a space. */
#define OP_WIDTH_METRIC 11

/* "41.2", or "41+-12" if its margin is over a tenth of it. Empty if it is not known. */
struct op_figure op_metric_text(enum op_metric metric, const struct op_measure *measure);

/* Says whose metrics follow and how to read them, each line after @prefix. */
void op_print_metrics_header(FILE *out, const struct op_core_kind *kind, const char *prefix);

/* As op_find_metrics(), but ends the program on failure. */
void op_find_metrics_or_exit(struct op_metrics *metrics, const struct op_profile *profile);

/* opreport --metrics: a table of functions for each kind of core. */
void op_print_metrics(const struct op_profile *profile, const struct op_metrics *metrics,
		      FILE *out);

#endif
