// SPDX-License-Identifier: GPL-2.0
/*
 * Each choice that changes how a profile is loaded has a view of its own: with or without
 * Python's interpreter, and from the totals or the timeline. So the page's figures are opreport's.
 */
#include "page/page.h"

#include "page/internal.h"
#include "profile/python.h"

#define MAX_VIEWS 4

struct views {
	const struct op_profile *shown[MAX_VIEWS];
	size_t count;
	/* What each is loaded with. Those that are not needed stay zeroed. */
	struct op_specification specification;
	struct op_options options[MAX_VIEWS];
	struct op_profile loaded[MAX_VIEWS];
};

/* Does nothing if there is no such view, as without a timeline. */
static void add_view(struct views *views, const struct op_profile *like, bool timed, bool folded)
{
	struct op_options *options = &views->options[views->count];
	struct op_profile *profile = &views->loaded[views->count];
	struct op_error error;

	*options = *like->options;
	options->needs_timeline = timed;
	options->folding = folded ? OP_FOLD_ALWAYS : OP_FOLD_IF_NAMED;
	if (!op_profile_load(profile, options, &views->specification, &error))
		views->shown[views->count++] = profile;
}

/* Returns the first that is needed: a timeline that has every sample stands for the totals too. */
static size_t load_views(struct views *views, const struct op_profile *profile)
{
	bool folded = profile->options->folding == OP_FOLD_ALWAYS;
	struct op_words *states = &views->specification.values[OP_TAG_STATE];
	size_t first;

	op_specification_copy(&views->specification, &profile->selection.specification);
	/* Whether sleepers are shown depends on the other states, so the page selects among them all. */
	if (states->count) {
		op_words_add(states, "all");
		add_view(views, profile, false, folded);
	}
	if (!views->count)
		views->shown[views->count++] = profile;
	if (!profile->recording.timeline.nr_moments)
		add_view(views, profile, true, folded);
	first = views->count > 1 &&
		op_count_samples(views->shown[1]) == op_count_samples(views->shown[0]);
	for (size_t i = first, end = views->count; i < end && op_has_python(views->shown[0]); i++)
		add_view(views, profile, views->shown[i]->options->needs_timeline, !folded);
	return first;
}

void op_write_page(const struct op_profile *profile, FILE *out)
{
	const struct op_options *options = profile->options;
	const struct op_words *states = &profile->selection.specification.values[OP_TAG_STATE];
	struct op_excerpts excerpts = { 0 };
	struct op_json json = { .out = out };
	struct views views = { 0 };
	size_t first = load_views(&views, profile);

	op_page_begin(&json);
	op_json_flag(&json, "folds",
		     options->folding == OP_FOLD_ALWAYS ||
			     op_has_scripts(&profile->recording.session));
	op_json_flag(&json, "opreport_folds", op_is_for_python(&profile->recording.session));
	op_write_subject(&json, profile);
	op_write_trust(&json, &profile->quality);
	op_write_periods(&json, profile);
	op_json_open(&json, "states", '[');
	for (size_t i = 0; i < states->count; i++)
		op_json_text(&json, NULL, states->items[i]);
	op_json_close(&json, ']');
	op_json_number(&json, "elapsed_ns", op_elapsed_ns(&profile->recording));
	op_json_open(&json, "views", '[');
	for (size_t i = first; i < views.count; i++) {
		struct op_model model;

		op_model_build(&model, views.shown[i], out);
		op_json_open(&json, NULL, '{');
		op_write_view(&json, &model, &excerpts);
		op_json_close(&json, '}');
		op_model_free(&model);
	}
	op_json_close(&json, ']');
	op_excerpts_finish(&excerpts, &json);
	op_page_end(&json);
	for (size_t i = 0; i < views.count; i++)
		op_profile_free(&views.loaded[i]);
	op_specification_free(&views.specification);
}
