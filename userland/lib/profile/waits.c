// SPDX-License-Identifier: GPL-2.0
#include "profile/waits.h"

#include <fnmatch.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "base/paths.h"
#include "profile/own_code.h"

#define FUTEX "futex"
#define LOCK "lock"
/* Of pthread's types. Within a variable that is no larger, a futex's offset says nothing. */
#define LARGEST_PRIMITIVE 56
/* The C library's frames between a futex and the function that the program called. */
#define LIBRARY_FRAMES 4
/* A lock is often taken some calls further out than the work that it guards. */
#define HOLDERS_CALLERS 3

/* The kernel sees only a futex. The function that waits on it tells what it is a part of. */
static const struct {
	const char *function;
	const char *kind;
} futex_users[] = {
	{ "*cond_*wait*", "condition" }, { "*mutex_*lock*", LOCK },
	{ "*lll_lock_wait*", LOCK },	 { "*rwlock_*lock*", LOCK },
	{ "*sem_*wait*", "semaphore" },	 { "*barrier_wait*", "barrier" },
};

struct futex {
	/* NULL until some stack shows it. */
	const char *kind;
	char *name;
};

struct describer {
	struct op_waits *waits;
	const struct op_profile *profile;
	struct op_inlines inlines;
	/* These two are numbered alike. */
	struct op_strings futex_keys;
	struct futex *futexes;
};

static char *name_variable(const struct op_profile *profile, uint32_t image, uint64_t offset)
{
	struct op_symbol variable;
	uint64_t within;
	char *name, *part;

	if (!op_binary_variable(profile->images.binaries[image], offset, &variable, &within))
		return op_format("%s+%#" PRIx64,
				 op_object_name(profile, profile->images.object_of[image]), offset);
	name = op_demangle(variable.name, profile->options->demangling);
	if (!within || variable.size <= LARGEST_PRIMITIVE)
		return name;
	part = op_format("%s+%" PRIu64, name, within);
	free(name);
	return part;
}

/* NULL if the object is of another kind. The answer holds until the next call. */
static struct futex *find_futex(struct describer *describer, const struct op_context *context,
				enum op_object_role role)
{
	const struct op_wait_object *object = &context->objects[role];
	const char *text =
		op_session_wait_text(&describer->profile->recording.session, object->text);
	size_t count = describer->futex_keys.count;
	uint32_t number;

	if (strncmp(text, FUTEX " ", strlen(FUTEX " ")))
		return NULL;
	text += strlen(FUTEX " ");
	number =
		op_strings_take(&describer->futex_keys, op_format("%u %u %u", context->process_name,
								  object->image, object->text));
	if (number == count)
		op_append(describer->futexes, count)->name =
			object->image ? name_variable(describer->profile, object->image - 1,
						      strtoull(text, NULL, 16)) :
					op_strdup(text);
	return &describer->futexes[number];
}

static const char *kind_by_caller(const struct op_profile *profile, const struct op_trace *trace)
{
	for (size_t frame = trace->nr_kernel;
	     frame < trace->nr_frames && frame - trace->nr_kernel < LIBRARY_FRAMES; frame++) {
		const struct op_symbol *symbol =
			profile->functions[op_trace_function(profile, trace, frame)].symbol;

		for (size_t i = 0; symbol && i < ARRAY_SIZE(futex_users); i++) {
			if (!fnmatch(futex_users[i].function, symbol->name, 0))
				return futex_users[i].kind;
		}
	}
	return NULL;
}

/* One futex must have one name, although some of its stacks may be cut. */
static void find_kinds(struct describer *describer)
{
	op_for_each_trace(trace, describer->profile) {
		const struct op_context *context = op_trace_context(describer->profile, trace);
		struct futex *futex = find_futex(describer, context, OP_AWAITED);

		if (futex && !futex->kind)
			futex->kind = kind_by_caller(describer->profile, trace);
		futex = find_futex(describer, context, OP_HELD);
		if (futex)
			futex->kind = LOCK;
	}
}

/* A new string, which is empty if nothing was recorded. */
static char *name_object(struct describer *describer, const struct op_context *context,
			 enum op_object_role role)
{
	const struct futex *futex = find_futex(describer, context, role);

	if (futex)
		return op_format("%s %s", futex->kind ?: FUTEX, futex->name);
	return op_strdup(op_session_wait_text(&describer->profile->recording.session,
					      context->objects[role].text));
}

/* NULL for a thread that runs. */
static char *name_awaited(struct describer *describer, const struct op_trace *trace)
{
	const struct op_profile *profile = describer->profile;
	const struct op_context *context = op_trace_context(profile, trace);
	uint32_t leaf = op_trace_function(profile, trace, 0);

	switch (context->state) {
	case OP_STATE_RUNNING:
		return NULL;
	case OP_STATE_WAITING_FOR_CPU:
		return op_strdup("a CPU");
	case OP_STATE_WAITING_FOR_GIL:
		return op_strdup("the GIL");
	case OP_STATE_SUSPENDED:
		return op_strdup("await");
	}
	if (context->objects[OP_AWAITED].text)
		return name_object(describer, context, OP_AWAITED);
	if (trace->nr_kernel && profile->functions[leaf].symbol)
		return op_format("unknown, in %s", op_function_name(profile, leaf));
	return op_strdup("unknown");
}

/* Adds to @text, and frees @more. */
static void extend(char **text, const char *between, char *more)
{
	char *longer = op_format("%s%s%s", *text ?: "", between, more);

	free(*text);
	free(more);
	*text = longer;
}

static char *name_function(const struct op_profile *profile, const struct op_own_line *own)
{
	if (own->link && own->link->name)
		return op_demangle(own->link->name, profile->options->demangling);
	if (profile->functions[own->function].symbol)
		return op_strdup(op_function_name(profile, own->function));
	return op_format("[%s]", op_object_name(profile, profile->functions[own->function].object));
}

static char *name_line(const struct op_profile *profile, struct op_line line)
{
	return op_format("%s:%u",
			 profile->options->long_filenames ? line.file : op_base_name(line.file),
			 line.number);
}

/* With no debug information, the program's own calls are those within one image. */
static bool next_caller(struct describer *describer, const struct op_trace *trace,
			struct op_own_line *own)
{
	const struct op_profile *profile = describer->profile;
	uint32_t callee = own->function;

	if (own->link)
		return op_next_own_line(&describer->inlines, trace, own);
	while (op_trace_function(profile, trace, own->frame) != callee)
		own->frame++;
	if (++own->frame == trace->nr_frames)
		return false;
	own->function = op_trace_function(profile, trace, own->frame);
	return profile->functions[own->function].object == profile->functions[callee].object;
}

static struct op_wait describe(struct describer *describer, const struct op_trace *trace)
{
	const struct op_profile *profile = describer->profile;
	const struct op_context *context = op_trace_context(profile, trace);
	bool is_blocked =
		context->state != OP_STATE_RUNNING && context->state != OP_STATE_WAITING_FOR_CPU;
	struct op_wait wait = { OP_NOT_FOUND, .is_holder = context->objects[OP_HELD].text };
	char *object, *place = NULL;
	struct op_own_line own = { 0 };

	if (!op_next_own_line(&describer->inlines, trace, &own))
		own = (struct op_own_line){ .function = op_own_function(profile, trace) };
	wait.function = own.function;
	extend(&place, "in ", name_function(profile, &own));
	/* Running code would be spread over all of its lines. */
	if (own.link && is_blocked)
		extend(&place, ", at ", name_line(profile, own.link->line));
	if (wait.is_holder) {
		for (int i = 0; i < HOLDERS_CALLERS && next_caller(describer, trace, &own); i++)
			extend(&place, ", from ", name_function(profile, &own));
		if (context->objects[OP_AWAITED].text)
			extend(&place, ": ", name_object(describer, context, OP_AWAITED));
		object = name_object(describer, context, OP_HELD);
	} else {
		object = name_awaited(describer, trace);
	}
	wait.place = op_strings_take(&describer->waits->texts, place);
	if (object)
		wait.object = op_strings_take(&describer->waits->texts, object);
	return wait;
}

void op_describe_waits(struct op_waits *waits, const struct op_profile *profile)
{
	struct describer describer = { .waits = waits, .profile = profile };

	*waits = (struct op_waits){ profile, .by_trace = op_calloc(profile->nr_traces,
								   sizeof(struct op_wait)) };
	op_inlines_init(&describer.inlines, profile);
	find_kinds(&describer);
	for (size_t i = 0; i < profile->nr_traces; i++) {
		const struct op_trace *trace = &profile->traces[i];

		waits->by_trace[i] =
			op_is_elapsed_time(profile->groups[trace->group].event) ?
				describe(&describer, trace) :
				(struct op_wait){ OP_NOT_FOUND, .place = OP_NOT_FOUND };
	}
	for (size_t i = 0; i < describer.futex_keys.count; i++)
		free(describer.futexes[i].name);
	free(describer.futexes);
	op_strings_free(&describer.futex_keys);
	op_inlines_free(&describer.inlines);
}

void op_waits_free(struct op_waits *waits)
{
	free(waits->by_trace);
	op_strings_free(&waits->texts);
}
