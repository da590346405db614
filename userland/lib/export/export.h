/* SPDX-License-Identifier: GPL-2.0 */
/*
 * opreport --format: a profile in the formats of other tools. Each format has one
 * file, and works from the view in model.h, so that all of them agree on names and
 * counts.
 */
#ifndef OP_EXPORT_H
#define OP_EXPORT_H

#include "profile/comparison.h"

enum op_export_format {
	OP_EXPORT_PSTATS,
	OP_EXPORT_FOLDED,
	OP_EXPORT_CALLGRIND,
	OP_EXPORT_PPROF,
	OP_EXPORT_JSON,
	OP_EXPORT_HTML,
	/* Needs options.needs_timeline. */
	OP_EXPORT_TRACE,
	/* The rest are for compilers and linkers, and need only OP_DETAIL_FUNCTIONS. */
	OP_EXPORT_LLVM_SAMPLE,
	OP_EXPORT_BOLT,
	OP_EXPORT_SYMBOL_ORDER,
};

static inline bool op_is_for_toolchain(enum op_export_format format)
{
	return format >= OP_EXPORT_LLVM_SAMPLE;
}

/* In that order, for op_parse_choice(). */
extern const char *const op_export_names[];

/*
 * Load @profile with OP_DETAIL_CALLERS. CPUs and
 * threads are added up here. Dies rather than send a binary format to a terminal.
 */
void op_export(const struct op_profile *profile, enum op_export_format format, FILE *out);

/* opreport --diff. Folded output takes the changes of OP_DIFF_STACKS, and JSON any others. */
void op_export_changes_json(const struct op_comparison *comparison,
			    const struct op_changes *changes, FILE *out);
void op_export_changes_folded(const struct op_comparison *comparison,
			      const struct op_changes *changes, FILE *out);

/* opreport --xml. For @calls, load @profile with OP_DETAIL_CALLERS. */
void op_export_xml(const struct op_profile *profile, bool details, bool calls, FILE *out);

#endif
