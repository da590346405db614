/* SPDX-License-Identifier: GPL-2.0 */
/*
 * opreport --format: a profile in the formats of other tools. Each format has one
 * file, and works from the view in model.h, so that all of them agree on names and
 * counts.
 */
#ifndef OP_EXPORT_H
#define OP_EXPORT_H

#include "profile/profile.h"

enum op_export_format {
	OP_EXPORT_PSTATS,
	OP_EXPORT_FOLDED,
	OP_EXPORT_CALLGRIND,
	OP_EXPORT_PPROF,
	OP_EXPORT_JSON,
	OP_EXPORT_HTML,
};

/* In that order, for op_parse_choice(). */
extern const char *const op_export_names[];

/*
 * Load @profile with options.callers and options.any_groups set: CPUs and
 * threads are added up here. Dies rather than send a binary format to a terminal.
 */
void op_export(const struct op_profile *profile, enum op_export_format format, FILE *out);

#endif
