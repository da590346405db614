// SPDX-License-Identifier: GPL-2.0
/*
 * The steps that make a profile. Each reads what those before it gave.
 *
 *   load       files -> op_recording: stacks of (image, offset), and their audit
 *   find       -> op_images: a file and a name for each image
 *   select     -> op_selection: the stacks that the specification asks for
 *   resolve    -> op_profile: those stacks as traces of functions, in groups
 *   transform  op_profile -> op_profile
 *   assess     -> op_quality: what a reader must be warned of
 */
#include "profile/internal.h"
#include "profile/python.h"

static bool names_images(const struct op_selection *selection)
{
	return selection->specification.values[OP_TAG_PATH].count ||
	       selection->specification.values[OP_TAG_IMAGE].count;
}

enum python_view {
	WITH_INTERPRETER,
	FOLDED,
	/* As cProfile has it. */
	FOLDED_WITH_BUILT_INS,
};

static enum python_view choose_python_view(const struct op_session *session,
					   const struct op_images *images,
					   const struct op_selection *selection,
					   enum op_folding folding)
{
	if (folding == OP_FOLD_ALWAYS)
		return FOLDED_WITH_BUILT_INS;
	if (!images->names_scripts && names_images(selection))
		return WITH_INTERPRETER;
	if (folding == OP_FOLD_IF_FOREMOST && op_is_for_python(session))
		return FOLDED_WITH_BUILT_INS;
	if (images->names_scripts || (folding == OP_FOLD_IF_SCRIPTS && op_has_scripts(session)))
		return FOLDED;
	return WITH_INTERPRETER;
}

static enum op_detail choose_detail(const struct op_session *session,
				    const struct op_options *options, enum python_view view)
{
	enum op_detail least = op_has_wall_time(session) ? options->wall_detail : OP_DETAIL_IMAGES;

	if (view != WITH_INTERPRETER && least < OP_DETAIL_STACKS)
		least = OP_DETAIL_STACKS;
	return options->detail > least ? options->detail : least;
}

static void transform(struct op_profile *profile, enum python_view view)
{
	if (profile->options->joins_builds &&
	    op_session_stat(&profile->recording.session, OP_STAT_NAME_PROFILES) > 1)
		op_join_builds(profile);
	if (profile->options->by && profile->options->by != OP_BY_LABEL)
		op_list_by_task(profile, profile->options->by);
	op_name_python(profile);
	if (view != WITH_INTERPRETER)
		op_fold_python(profile, view == FOLDED_WITH_BUILT_INS);
	op_choose_listed(profile);
	/* Last, as the traces that it makes share their frames. */
	if (profile->options->by == OP_BY_LABEL)
		op_list_by_label(profile, profile->options->label);
}

/* Warnings of equal weight are printed in this order. */
static struct op_quality assess(const struct op_profile *profile)
{
	const struct op_words *damage = &profile->recording.damage;
	struct op_quality quality = { 0 };

	if (profile->options->folding == OP_FOLD_ALWAYS)
		op_assess_folding(&quality, profile);
	for (size_t i = 0; i < damage->count; i++)
		op_add_warning(&quality, OP_ON_SAMPLES, OP_WHOLE_PROFILE, "%s", damage->items[i]);
	if (profile->selection.hidden_seconds)
		op_add_warning(
			&quality, OP_ON_SAMPLES, OP_WHOLE_PROFILE,
			"%.2f s of threads that slept throughout are left out of WALL. state:all includes them.",
			profile->selection.hidden_seconds);
	op_assess_recording(&quality, &profile->recording);
	op_assess_sources(&quality, profile);
	op_assess_names(&quality, profile);
	op_audit_python(&quality, profile);
	if (profile->options->detail == OP_DETAIL_CALLERS)
		op_assess_cuts(&quality, profile);
	op_assess_files(&quality, profile);
	return quality;
}

int op_profile_make(struct op_profile *profile, struct op_recording *recording,
		    const struct op_options *options, const struct op_specification *specification,
		    struct op_error *error)
{
	struct op_selection selection = { 0 };
	struct op_images images;
	enum python_view view;

	*profile = (struct op_profile){ 0 };
	if (op_find_images(&images, recording, options, specification, error) ||
	    op_select(&selection, recording, &images, options, specification, error)) {
		op_selection_free(&selection);
		op_images_free(&images);
		op_recording_free(recording);
		return -1;
	}
	view = choose_python_view(&recording->session, &images, &selection, options->folding);
	*profile = op_resolve(recording, &images, &selection, options,
			      choose_detail(&recording->session, options, view));
	if (op_check_unchanged(&profile->images, error)) {
		op_profile_free(profile);
		return -1;
	}
	transform(profile, view);
	profile->quality = assess(profile);
	return 0;
}

int op_profile_load(struct op_profile *profile, const struct op_options *options,
		    const struct op_specification *specification, struct op_error *error)
{
	struct op_recording recording;

	if (!op_load_recording(&recording, options, specification, error))
		return op_profile_make(profile, &recording, options, specification, error);
	op_recording_free(&recording);
	*profile = (struct op_profile){ 0 };
	return -1;
}
