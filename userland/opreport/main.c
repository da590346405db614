// SPDX-License-Identifier: GPL-2.0
/* opreport: where the samples fell, by image, function, line or stack. */
#include "opreport.h"

#include "callgraph/cuts.h"

void finish_loading(struct op_profile *profile, const struct settings *settings)
{
	op_name_python(profile);
	if (settings->fold_python)
		op_fold_python(profile);
}

static void load(struct op_profile *profile, const struct settings *settings,
		 const struct op_specification *specification)
{
	op_profile_load_or_exit(profile, &settings->options, specification);
	finish_loading(profile, settings);
}

int main(int argc, char **argv)
{
	static struct settings settings;
	static struct op_profile profile, old;
	const struct op_selection *selection = &settings.options.selection;
	FILE *out;

	parse_settings(&settings, argc, argv);
	if (settings.watch_seconds > 0) {
		watch(&settings);
		return 0;
	}
	if (selection->is_diff)
		load(&old, &settings, &selection->old);
	load(&profile, &settings, &selection->new);
	if (selection->is_diff && old.nr_groups != profile.nr_groups)
		op_die("the old profile has %zu sets of columns and the new one %zu: choose with event: or the like, or add up with --merge",
		       old.nr_groups, profile.nr_groups);

	/* The other reports of callers warn for themselves. */
	if (settings.inclusive && !settings.exports && !settings.graphs)
		op_warn_of_cuts(&profile);
	out = op_open_output(settings.output);
	if (settings.exports)
		op_export(&profile, settings.format, out);
	else if (settings.graphs)
		op_print_graph(&profile, &settings.graph, out);
	else if (settings.symbols)
		print_symbols(out, &profile, selection->is_diff ? &old : NULL, &settings);
	else
		print_summary(out, &profile, &settings);
	op_close_output(out, settings.output);
	op_profile_free(&old);
	op_profile_free(&profile);
	return 0;
}
