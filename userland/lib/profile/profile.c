// SPDX-License-Identifier: GPL-2.0
/* From stored stacks to traces of named frames. Each distinct address is looked up once. */
#include <stdlib.h>
#include <string.h>

#include "base/progress.h"
#include "profile/internal.h"
#include "profile/python.h"
#include "unwind/check.h"

struct resolver {
	struct op_profile *profile;
	struct op_index locations;
	struct op_index functions;
	size_t nr_stored_frames;
};

static uint64_t hash_function(const struct op_function *function)
{
	uint64_t hash = op_hash_word(0, function->object);
	const struct op_symbol *extent = op_function_extent(function);

	return extent ? op_hash_word(hash, extent->address) : hash;
}

static uint64_t hash_function_item(const void *profile, uint32_t item)
{
	return hash_function(&((const struct op_profile *)profile)->functions[item]);
}

/* By value, because a module that was loaded twice may be two images. */
static bool is_function(const void *profile, uint32_t item, const void *key)
{
	const struct op_function *a = &((const struct op_profile *)profile)->functions[item],
				 *b = key;
	const struct op_symbol *x = op_function_extent(a), *y = op_function_extent(b);

	return a->object == b->object &&
	       (x == y || (x && y && x->address == y->address && !strcmp(x->name, y->name)));
}

static uint32_t intern_function(struct resolver *resolver, const struct op_function *function)
{
	struct op_profile *profile = resolver->profile;
	uint32_t item = op_index_find(&resolver->functions, hash_function(function), is_function,
				      profile, function);

	if (item == OP_NOT_FOUND) {
		item = profile->nr_functions;
		*op_append(profile->functions, profile->nr_functions) = *function;
		op_index_add(&resolver->functions, item, hash_function_item, profile);
	}
	return item;
}

static void resolve(struct resolver *resolver, struct op_location *location)
{
	const struct op_profile *profile = resolver->profile;
	const struct op_image_facts *facts = &profile->session.images[location->image].facts;
	struct op_function function = { .object = profile->object_of[location->image] };
	struct op_binary *binary = profile->binaries[location->image];

	if (profile->hides_kernel && op_is_kernel_kind(facts->kind))
		location->address = facts->base + location->offset;
	else
		location->in_file = op_binary_address(binary, location->offset, &location->address);
	if (location->in_file && profile->has_symbols)
		function.symbol = op_binary_symbol(binary, location->address);
	if (location->in_file && profile->bounds && !function.symbol)
		function.unnamed =
			op_bounds_find(profile->bounds[location->image], location->address);
	if (op_function_extent(&function))
		function.binary = binary;
	location->function = intern_function(resolver, &function);
}

static uint64_t hash_location(const struct op_location *location)
{
	return op_hash_word(0, (uint64_t)location->image << OP_OFFSET_BITS | location->offset);
}

static uint64_t hash_location_item(const void *profile, uint32_t item)
{
	return hash_location(&((const struct op_profile *)profile)->locations[item]);
}

static bool is_location(const void *profile, uint32_t item, const void *key)
{
	const struct op_location *a = &((const struct op_profile *)profile)->locations[item],
				 *b = key;

	return a->offset == b->offset && a->image == b->image;
}

static uint32_t intern_location(struct resolver *resolver, const struct op_frame *frame)
{
	struct op_profile *profile = resolver->profile;
	struct op_location location = { .image = frame->image, .offset = frame->offset };
	uint32_t item = op_index_find(&resolver->locations, hash_location(&location), is_location,
				      profile, &location);

	if (item == OP_NOT_FOUND) {
		resolve(resolver, &location);
		item = profile->nr_locations;
		*op_append(profile->locations, profile->nr_locations) = location;
		op_index_add(&resolver->locations, item, hash_location_item, profile);
	}
	return item;
}

static void add_trace(struct resolver *resolver, const struct op_stack *stack, uint32_t stored)
{
	struct op_profile *profile = resolver->profile;
	struct op_trace *trace = &profile->traces[profile->nr_traces++];
	size_t skipped = op_count_scheduler_frames(profile, stack);
	bool callers = profile->has_callers;

	*trace = (struct op_trace){
		.count = stack->count,
		.group = stack->context,
		.application =
			profile->object_of[profile->session.contexts[stack->context].application],
		.stored = stored,
		.frames = profile->frame_store + resolver->nr_stored_frames,
		.nr_frames = callers ? stack->nr_frames - skipped : 1,
		.nr_kernel = callers ? stack->nr_kernel - skipped : !!stack->nr_kernel,
		.end = callers ? stack->end : OP_END_NOT_WALKED,
	};
	resolver->nr_stored_frames += trace->nr_frames;
	for (size_t i = 0; i < trace->nr_frames; i++)
		trace->frames[i] = intern_location(resolver, &stack->frames[skipped + i]);
}

static struct op_binary *binary_of(void *profile, uint32_t image)
{
	return ((struct op_profile *)profile)->binaries[image];
}

static void make_traces(struct op_profile *profile, struct op_selector *selector)
{
	const struct op_stack_table *stacks = &profile->session.stacks;
	struct resolver resolver = { .profile = profile };
	struct op_checker *checker = NULL;
	union op_stack_buffer checked;
	size_t done = 0;

	if (profile->has_callers)
		checker = op_checker_new(&profile->session, binary_of, profile);
	/* A stack's header takes two words, which leaves room should checking add a frame. */
	profile->frame_store =
		op_calloc(checker ? stacks->nr_words : stacks->nr_stacks, sizeof(uint32_t));
	profile->traces = op_calloc(stacks->nr_stacks, sizeof(*profile->traces));
	op_for_each_stack(stack, stacks) {
		if (!(done++ % 256))
			op_progress("Reading symbols", done, stacks->nr_stacks);
		if (!stack->count || !op_selects(selector, stack))
			continue;
		if (checker)
			op_check_stack(checker, stack, &checked);
		add_trace(&resolver, checker ? &checked.stack : stack,
			  (uint64_t *)stack - stacks->words);
	}
	op_progress_end();
	if (checker)
		op_checker_free(checker);
	op_index_free(&resolver.functions);
	op_index_free(&resolver.locations);
}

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

static bool folds_python(const struct op_profile *profile,
			 const struct op_specification *specification)
{
	return profile->options->hides_interpreter || profile->names_scripts ||
	       (profile->options->prefers_scripts && op_has_scripts(&profile->session) &&
		!specification->values[OP_TAG_PATH].count &&
		!specification->values[OP_TAG_IMAGE].count);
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
	folds = folds_python(profile, specification);
	needs_all = folds || (options->explains_waits && op_has_wall_time(&profile->session));
	profile->has_callers = options->callers || needs_all;
	profile->has_symbols = !options->images_only || needs_all;
	make_bounds(profile);
	make_traces(profile, selector);
	op_selector_finish(selector);
	if (!profile->nr_traces)
		return op_explain_no_match(profile, specification, error);
	op_time_traces(profile);
	if (op_profile_check_files(profile, error) || op_make_groups(profile, error))
		return -1;
	op_group_by_task(profile);
	op_name_python(profile);
	if (folds)
		op_fold_python(profile);
	op_choose_listed(profile);
	op_assess_quality(profile);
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
