// SPDX-License-Identifier: GPL-2.0
/* --fold-python: stacks as cProfile would have them, with the interpreter's work charged to Python. */
#include <stdlib.h>
#include <string.h>

#include "base/strings.h"
#include "profile/internal.h"
#include "profile/python.h"

enum role {
	/* Extension modules, and the libraries that they use. */
	NATIVE,
	/* The kernel and the C library, which work for whoever called them. */
	RUNTIME,
	INTERPRETER,
};

static bool starts_with(const char *text, const char *prefix)
{
	return !strncmp(text, prefix, strlen(prefix));
}

/*
 * For a recording that did not look for Python, or did not store what it found. The interpreter
 * has a name that says so, or holds the evaluator, or calls a trampoline.
 */
static void guess_interpreters(const struct op_profile *profile, enum role *roles)
{
	for (size_t i = 0; i < profile->images.nr_objects; i++) {
		const char *name = profile->images.objects[i].short_name;

		if (roles[i] == NATIVE &&
		    (starts_with(name, "python3") || starts_with(name, "libpython3")))
			roles[i] = INTERPRETER;
	}
	for (size_t i = 0; i < profile->nr_functions; i++) {
		const struct op_function *function = &profile->functions[i];

		if (function->symbol && !strcmp(function->symbol->name, "_PyEval_EvalFrameDefault"))
			roles[function->object] = INTERPRETER;
	}
	op_for_each_trace(trace, profile) {
		for (size_t frame = 1; frame < trace->nr_frames; frame++) {
			const struct op_location *callee =
				&profile->locations[trace->frames[frame - 1]];

			if (profile->recording.session.images[callee->image].facts.kind ==
				    OP_IMAGE_ANON &&
			    op_is_python(profile, callee->function))
				roles[profile->functions[op_trace_function(profile, trace, frame)]
					      .object] = INTERPRETER;
		}
	}
}

static enum role *find_roles(const struct op_profile *profile)
{
	enum role *roles = op_calloc(profile->images.nr_objects, sizeof(*roles));

	for (size_t i = 0; i < profile->images.nr_objects; i++) {
		const struct op_object *object = &profile->images.objects[i];

		if (object->kind != OP_IMAGE_FILE || op_is_c_library(object))
			roles[i] = RUNTIME;
	}
	for (size_t i = 0; i < profile->images.count; i++) {
		if (profile->recording.session.images[i].facts.flags & OP_IMAGE_PYTHON)
			roles[profile->images.object_of[i]] = INTERPRETER;
	}
	if (!profile->recording.session.run.python)
		guess_interpreters(profile, roles);
	return roles;
}

static void name_built_ins(struct op_profile *profile, const enum role *roles)
{
	size_t first = profile->nr_functions;
	struct op_strings names = { 0 };

	for (struct op_location *location = profile->locations;
	     location < profile->locations + profile->nr_locations; location++) {
		uint32_t object = profile->images.object_of[location->image];
		const char *file = profile->images.objects[object].short_name;
		/* Stripped 32-bit Arm code has no table of functions, but their bounds were found. */
		const struct op_symbol *code =
			op_function_extent(&profile->functions[location->function]);
		const struct op_symbol *method = NULL;

		if (location->in_file && (roles[object] == INTERPRETER ||
					  strstr(file, ".cpython-") || strstr(file, ".abi3.")))
			method = op_binary_python_method(profile->images.binaries[location->image],
							 code ? code->address : location->address);
		if (!method)
			continue;
		location->function =
			first + op_strings_take(&names, op_format("%u %s", object, method->name));
		if (location->function == profile->nr_functions)
			*op_append(profile->functions, profile->nr_functions) =
				(struct op_function){ object, method,
						      profile->images.binaries[location->image],
						      .is_built_in = true, .line_known = true };
	}
	op_strings_free(&names);
}

/* Native frames may be missing where Python's are not. */
static bool has_outermost_python(const struct op_profile *profile, const struct op_trace *trace)
{
	const struct op_stack *stack = op_trace_stack(profile, trace);

	for (size_t i = 0; i < stack->nr_frames; i++) {
		if (stack->frames[i].flags & OP_FRAME_OUTERMOST &&
		    profile->recording.session.images[stack->frames[i].image].facts.kind ==
			    OP_IMAGE_SCRIPT)
			return true;
	}
	return false;
}

/* A worker that multiprocessing forks has its parent's frames too, and never returns to them. */
static bool starts_worker(const struct op_profile *profile, uint32_t caller, uint32_t callee)
{
	const struct op_object *from = op_function_object(profile, caller);
	const struct op_object *to = op_function_object(profile, callee);

	return strstr(from->name, "/multiprocessing/popen_fork.py") &&
	       strstr(to->name, "/multiprocessing/process.py");
}

static void fold_trace(const struct op_profile *profile, const enum role *roles,
		       struct op_trace *trace)
{
	bool in_python = false, in_native = false, in_built_in = false;
	size_t first_kept = trace->nr_frames, nr_kernel = 0;

	for (size_t i = trace->nr_frames; i--;) {
		uint32_t number = op_trace_function(profile, trace, i);
		const struct op_function *function = &profile->functions[number];
		enum role role = roles[function->object];
		bool is_python = op_is_python(profile, number);
		/* One built-in's code may call another's, which is no call of Python's. */
		bool is_called = function->is_built_in && !in_built_in;

		if (is_python && in_python &&
		    starts_worker(profile, op_trace_function(profile, trace, first_kept), number))
			first_kept = trace->nr_frames;
		in_python |= is_python;
		in_native = !is_python && (in_native || role == NATIVE);
		in_built_in = !is_python && (in_built_in || function->is_built_in);
		if (is_python || (in_python && (is_called || (in_native && role != INTERPRETER)))) {
			trace->frames[--first_kept] = trace->frames[i];
			nr_kernel += i < trace->nr_kernel;
		}
	}
	if (!in_python)
		return;
	trace->frames += first_kept;
	trace->nr_frames -= first_kept;
	trace->nr_kernel = nr_kernel;
	if (has_outermost_python(profile, trace))
		trace->end = OP_END_WHOLE;
}

void op_fold_python(struct op_profile *profile, bool names_built_ins)
{
	enum role *roles = find_roles(profile);

	if (names_built_ins && op_has_scripts(&profile->recording.session))
		name_built_ins(profile, roles);
	op_for_each_trace(trace, profile)
		fold_trace(profile, roles, trace);
	free(roles);
}
