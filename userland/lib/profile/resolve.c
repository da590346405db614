// SPDX-License-Identifier: GPL-2.0
/* From stored stacks to traces of named frames. Each distinct address is looked up once. */
#include <fnmatch.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/progress.h"
#include "profile/internal.h"
#include "unwind/check.h"

/* Every wait ends in these, so they say nothing of its cause. */
static const char *const scheduler_functions[] = {
	"__switch_to*", "cpu_switch_to",     "context_switch*",	   "finish_task_switch*",
	"__schedule",	"schedule",	     "schedule_*timeout*", "schedule_preempt_disabled",
	"io_schedule*", "preempt_schedule*", "__cond_resched*",	   "_cond_resched",
};

struct resolver {
	struct op_profile *profile;
	enum op_detail detail;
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
	const struct op_image_facts *facts =
		&profile->recording.session.images[location->image].facts;
	struct op_function function = { .object = profile->images.object_of[location->image] };
	struct op_binary *binary = profile->images.binaries[location->image];

	if (profile->images.hides_kernel && op_is_kernel_kind(facts->kind))
		location->address = facts->base + location->offset;
	else
		location->in_file = op_binary_address(binary, location->offset, &location->address);
	if (location->in_file && resolver->detail >= OP_DETAIL_FUNCTIONS)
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

static bool is_scheduler(const struct op_profile *profile, struct op_frame frame)
{
	struct op_binary *binary = profile->images.binaries[frame.image];
	const struct op_symbol *symbol = NULL;
	uint64_t address;

	if (op_binary_address(binary, frame.offset, &address))
		symbol = op_binary_symbol(binary, address);
	for (size_t i = 0; symbol && i < ARRAY_SIZE(scheduler_functions); i++) {
		if (!fnmatch(scheduler_functions[i], symbol->name, 0))
			return true;
	}
	return false;
}

/* How many of a waiting thread's innermost frames say nothing of why it waits. */
static size_t count_scheduler_frames(const struct resolver *resolver, const struct op_stack *stack)
{
	const struct op_profile *profile = resolver->profile;
	const struct op_context *context = &profile->recording.session.contexts[stack->context];
	uint32_t state = context->state;
	/* A holder that was running may have been looked at as it made way for the sampler. */
	bool is_preempted = state == OP_STATE_WAITING_FOR_CPU ||
			    (state == OP_STATE_RUNNING && context->objects[OP_HELD].text);
	size_t count = 0;

	/* The kernel is not what holds such a thread up: it is shown where its program will go on. */
	if (is_preempted && stack->nr_kernel < stack->nr_frames)
		return stack->nr_kernel;
	if (state == OP_STATE_RUNNING || resolver->detail == OP_DETAIL_IMAGES ||
	    profile->images.hides_kernel)
		return 0;
	while (count + 1 < stack->nr_kernel && !stack->frames[count + 1].flags &&
	       is_scheduler(profile, stack->frames[count]))
		count++;
	return count;
}

static void add_trace(struct resolver *resolver, const struct op_stack *stack, uint32_t stored)
{
	struct op_profile *profile = resolver->profile;
	struct op_trace *trace = &profile->traces[profile->nr_traces++];
	size_t skipped = count_scheduler_frames(resolver, stack);
	bool callers = resolver->detail >= OP_DETAIL_STACKS;

	*trace = (struct op_trace){
		.count = stack->count,
		.application =
			profile->images.object_of
				[profile->recording.session.contexts[stack->context].application],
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
	return ((struct op_profile *)profile)->images.binaries[image];
}

static void make_traces(struct op_profile *profile, enum op_detail detail)
{
	const struct op_stack_table *stacks = &profile->recording.session.stacks;
	const struct op_selection *selection = &profile->selection;
	struct resolver resolver = { .profile = profile, .detail = detail };
	struct op_checker *checker = NULL;
	union op_stack_buffer checked;

	if (detail >= OP_DETAIL_STACKS)
		checker = op_checker_new(&profile->recording.session, binary_of, profile);
	/* A stack's header takes two words, which leaves room should checking add a frame. */
	profile->frame_store =
		op_calloc(checker ? stacks->nr_words : selection->nr_stacks, sizeof(uint32_t));
	profile->traces = op_calloc(selection->nr_stacks, sizeof(*profile->traces));
	for (size_t i = 0; i < selection->nr_stacks; i++) {
		const struct op_stack *stack = op_stack_at(stacks, selection->stacks[i]);

		if (!(i % 256))
			op_progress("Reading symbols", i + 1, selection->nr_stacks);
		if (checker)
			op_check_stack(checker, stack, &checked);
		add_trace(&resolver, checker ? &checked.stack : stack, selection->stacks[i]);
	}
	op_progress_end();
	if (checker)
		op_checker_free(checker);
	op_index_free(&resolver.functions);
	op_index_free(&resolver.locations);
}

/* Gives each trace its time, and each event of cycles the mean period of its traces. */
static void time_traces(struct op_profile *profile)
{
	struct op_session *session = &profile->recording.session;
	struct sum {
		double ns;
		uint64_t periods;
	} *sums = op_calloc(session->nr_events, sizeof(*sums));

	op_for_each_trace(trace, profile) {
		uint32_t context = op_trace_stack(profile, trace)->context;
		struct sum *sum = &sums[session->contexts[context].event];
		double ns = trace->count * op_context_period_ns(session, context);

		trace->ns = fmin(ns + 0.5, OP_MOST_NS);
		sum->ns += ns;
		sum->periods += ns ? trace->count : 0;
	}
	for (size_t i = 0; i < session->nr_events; i++) {
		if (session->events[i].unit == OP_UNIT_CYCLES && sums[i].periods)
			session->events[i].period_ns =
				fmin(sums[i].ns / sums[i].periods + 0.5, OP_MOST_NS);
	}
	free(sums);
}

static bool names_unnamed_function(const struct op_words *names)
{
	for (size_t i = 0; i < names->count; i++) {
		if (strstr(names->items[i], OP_UNNAMED "+"))
			return true;
	}
	return false;
}

static bool splits_unnamed(const struct op_options *options)
{
	if (options->split_unnamed != OP_SPLIT_AS_NEEDED)
		return options->split_unnamed == OP_SPLIT_ALWAYS;
	return options->detail == OP_DETAIL_CALLERS || options->needs_timeline ||
	       names_unnamed_function(&options->include_symbols) ||
	       names_unnamed_function(&options->exclude_symbols);
}

struct op_profile op_resolve(struct op_recording *recording, struct op_images *images,
			     struct op_selection *selection, const struct op_options *options,
			     enum op_detail detail)
{
	struct op_profile profile = { options, *recording, *images, .selection = *selection };

	if (detail >= OP_DETAIL_FUNCTIONS && splits_unnamed(options)) {
		profile.bounds = op_calloc(images->count, sizeof(struct op_bounds *));
		for (size_t i = 0; i < images->count; i++)
			profile.bounds[i] = op_bounds_new(images->binaries[i]);
	}
	make_traces(&profile, detail);
	time_traces(&profile);
	op_make_groups(&profile);
	return profile;
}
