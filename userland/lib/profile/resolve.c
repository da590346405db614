// SPDX-License-Identifier: GPL-2.0
/* From stored stacks to traces of named frames. Each distinct address is looked up once. */
#include <stdlib.h>
#include <string.h>

#include "base/progress.h"
#include "profile/internal.h"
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

void op_make_traces(struct op_profile *profile, struct op_selector *selector)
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
