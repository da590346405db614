// SPDX-License-Identifier: GPL-2.0
#include "export/export.h"

#include <unistd.h>

#include "export/model.h"
#include "export/toolchain.h"

const char *const op_export_names[] = { "pstats", "folded",	  "callgrind", "pprof",
					"json",	  "html",	  "trace",     "llvm-sample",
					"bolt",	  "symbol-order", NULL };

static void export_for_toolchain(const struct op_profile *profile, enum op_export_format format,
				 FILE *out)
{
	struct op_hot_code code;

	op_find_hot_code(&code, profile);
	if (format == OP_EXPORT_LLVM_SAMPLE)
		op_write_llvm_sample(&code, out);
	else if (format == OP_EXPORT_BOLT)
		op_write_bolt(&code, out);
	else
		op_write_symbol_order(&code, out);
	op_hot_code_free(&code);
}

void op_export(const struct op_profile *profile, enum op_export_format format, FILE *out)
{
	struct op_model model;

	if ((format == OP_EXPORT_PSTATS || format == OP_EXPORT_PPROF) && isatty(fileno(out)))
		op_die("--format=%s is not text: give -o FILE", op_export_names[format]);
	if (op_is_for_toolchain(format)) {
		export_for_toolchain(profile, format, out);
		return;
	}
	op_model_build(&model, profile, out);
	if ((format == OP_EXPORT_PSTATS || format == OP_EXPORT_FOLDED ||
	     format == OP_EXPORT_TRACE) &&
	    model.columns.count > 1)
		op_warn("--format=%s holds one event, and %s was taken. Choose another with event:NAME.",
			op_export_names[format], model.columns.events[0]->name);

	switch (format) {
	case OP_EXPORT_PSTATS:
		op_write_pstats(&model);
		break;
	case OP_EXPORT_FOLDED:
		op_write_folded(&model);
		break;
	case OP_EXPORT_CALLGRIND:
		op_write_callgrind(&model);
		break;
	case OP_EXPORT_PPROF:
		op_write_pprof(&model);
		break;
	case OP_EXPORT_JSON:
		op_write_json(&model);
		break;
	case OP_EXPORT_TRACE:
		op_write_trace(&model);
		break;
	default:
		/* HTML is op_write_page()'s. */
		break;
	}
	op_model_free(&model);
}
