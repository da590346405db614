// SPDX-License-Identifier: GPL-2.0
/* The steps that make a profile, in order: load, select, resolve, transform and assess. */
#include <stdlib.h>
#include <string.h>

#include "profile/internal.h"
#include "profile/python.h"

static void make_binaries(struct op_profile *profile)
{
	const struct op_session *session = &profile->session;
	const char *vmlinux = session->run.vmlinux;
	bool none = !strcmp(vmlinux, "none");

	profile->hides_kernel = none && !profile->search.vmlinux && !profile->options->kallsyms;
	if (*vmlinux && !none)
		profile->search.recorded_vmlinux = vmlinux;
	profile->problem_reported = op_calloc(session->nr_images, sizeof(bool));
	profile->binaries = op_calloc(session->nr_images, sizeof(struct op_binary *));
	for (size_t i = 0; i < session->nr_images; i++)
		profile->binaries[i] = op_binary_new(&session->images[i], &profile->search);
}

static bool names_unnamed_function(const struct op_words *names)
{
	for (size_t i = 0; i < names->count; i++) {
		if (strstr(names->items[i], OP_UNNAMED "+"))
			return true;
	}
	return false;
}

static void make_bounds(struct op_profile *profile)
{
	const struct op_options *options = profile->options;
	bool is_needed = options->warns_of_cuts || options->needs_timeline ||
			 names_unnamed_function(&options->include_symbols) ||
			 names_unnamed_function(&options->exclude_symbols);

	if (!profile->has_symbols || options->split_unnamed == OP_SPLIT_NEVER ||
	    (options->split_unnamed == OP_SPLIT_AS_NEEDED && !is_needed))
		return;
	profile->bounds = op_calloc(profile->session.nr_images, sizeof(struct op_bounds *));
	for (size_t i = 0; i < profile->session.nr_images; i++)
		profile->bounds[i] = op_bounds_new(profile->binaries[i]);
}

static int check_vmlinux(const struct op_profile *profile, struct op_error *error)
{
	const struct op_image *kernel = NULL;

	for (size_t i = 0; profile->search.vmlinux && i < profile->session.nr_images; i++) {
		if (profile->session.images[i].facts.kind != OP_IMAGE_KERNEL)
			continue;
		kernel = &profile->session.images[i];
		if (op_file_is_image(profile->search.vmlinux, kernel))
			return 0;
	}
	if (!kernel)
		return 0;
	return op_fail(error, "%s does not match the kernel that was profiled, %s: its %s differs",
		       profile->search.vmlinux, kernel->name,
		       kernel->facts.build_id_size ? "build ID" : "version banner");
}

int op_profile_check_files(const struct op_profile *profile, struct op_error *error)
{
	for (size_t i = 0; profile->binaries && i < profile->session.nr_images; i++) {
		const char *path = op_binary_changed_path(profile->binaries[i]);

		if (path)
			return op_fail(error, "%s changed while it was being read: run this again",
				       path);
	}
	return 0;
}

static bool names_images(const struct op_specification *specification)
{
	return specification->values[OP_TAG_PATH].count ||
	       specification->values[OP_TAG_IMAGE].count;
}

static bool shows_python_view(const struct op_profile *profile)
{
	return profile->options->hides_interpreter ||
	       (profile->options->follows_recording && op_is_for_python(&profile->session) &&
		(profile->names_scripts || !names_images(&profile->specification)));
}

static bool folds_python(const struct op_profile *profile)
{
	return shows_python_view(profile) || profile->names_scripts ||
	       (profile->options->prefers_scripts && op_has_scripts(&profile->session) &&
		!names_images(&profile->specification));
}

int op_profile_load(struct op_profile *profile, const struct op_options *options,
		    const struct op_specification *specification, struct op_error *error)
{
	const struct op_words *archive = &specification->values[OP_TAG_ARCHIVE];
	struct op_selector *selector;
	bool folds, needs_all;

	*profile = (struct op_profile){ .options = options, .search = options->search };
	op_specification_copy(&profile->specification, specification);
	if (archive->count)
		profile->search.archive = archive->items[0];
	if (op_load_sessions(profile, specification, error) || check_vmlinux(profile, error))
		return -1;
	if (!profile->session.stacks.nr_stacks)
		return op_explain_empty(profile, error);
	if (op_check_task_names(profile, specification, error))
		return -1;
	make_binaries(profile);
	op_make_objects(profile);
	selector = op_selector_new(profile, specification);
	folds = folds_python(profile);
	needs_all = folds || (options->explains_waits && op_has_wall_time(&profile->session));
	profile->has_callers = options->callers || needs_all;
	profile->has_symbols = !options->images_only || needs_all;
	make_bounds(profile);
	op_make_traces(profile, selector);
	op_selector_finish(selector);
	if (!profile->nr_traces)
		return op_explain_no_match(profile, specification, error);
	op_time_traces(profile);
	if (op_profile_check_files(profile, error) || op_make_groups(profile, error))
		return -1;
	op_group_by_task(profile);
	op_name_python(profile);
	if (folds)
		op_fold_python(profile, shows_python_view(profile));
	op_choose_listed(profile);
	op_assess_quality(profile);
	op_audit_python(profile);
	if (options->warns_of_cuts)
		op_assess_cuts(profile);
	op_report_quality(profile);
	return 0;
}

void op_profile_free(struct op_profile *profile)
{
	if (profile->image_shares)
		op_report_file_problems(profile);
	for (size_t i = 0; profile->bounds && i < profile->session.nr_images; i++)
		op_bounds_free(profile->bounds[i]);
	for (size_t i = 0; profile->binaries && i < profile->session.nr_images; i++)
		op_binary_free(profile->binaries[i]);
	for (size_t i = 0; i < profile->nr_objects; i++) {
		free(profile->objects[i].name);
		free(profile->objects[i].named_file);
	}
	for (size_t i = 0; i < profile->nr_functions; i++)
		free(profile->functions[i].name);
	for (size_t i = 0; i < profile->nr_groups; i++)
		free(profile->groups[i].title);
	op_words_free(&profile->quality.warnings);
	op_words_free(&profile->quality.file_problems);
	free(profile->quality.shares);
	op_words_free(&profile->named_files);
	op_specification_free(&profile->specification);
	op_timeline_free(&profile->timeline);
	op_session_free(&profile->session);
	free(profile->bounds);
	free(profile->binaries);
	free(profile->objects);
	free(profile->object_of);
	free(profile->functions);
	free(profile->locations);
	free(profile->traces);
	free(profile->groups);
	free(profile->session_dir);
	free(profile->first_session);
	free(profile->image_shares);
	free(profile->problem_reported);
	free(profile->frame_store);
	*profile = (struct op_profile){ 0 };
}
