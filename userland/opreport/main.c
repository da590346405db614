// SPDX-License-Identifier: GPL-2.0
/* opreport: where the samples fell, by image, function, line or stack. */
#include "opreport.h"

#include "profile/cuts.h"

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
		op_profile_load_or_exit(&old, &settings.options, &selection->old);
	op_profile_load_or_exit(&profile, &settings.options, &selection->new);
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
	op_profile_finish(&old);
	op_profile_finish(&profile);
	return 0;
}
