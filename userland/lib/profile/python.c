// SPDX-License-Identifier: GPL-2.0
/*
 * Under -X perf, CPython enters each function through a trampoline of its own,
 * which it lists in its JIT map as "py::QUALIFIED_NAME:FILE".
 */
#include "profile/python.h"

#include <stdlib.h>
#include <string.h>

#include "base/paths.h"
#include "base/strings.h"
#include "profile/internal.h"
#include "profile/source_file.h"

#define PREFIX "py::"

bool op_is_python(const struct op_profile *profile, uint32_t number)
{
	const struct op_function *function = &profile->functions[number];

	return profile->objects[function->object].kind == OP_IMAGE_ANON && function->symbol &&
	       !strncmp(function->symbol->name, PREFIX, strlen(PREFIX)) &&
	       strchr(function->symbol->name + strlen(PREFIX), ':');
}

static bool skip_word(const char **at, const char *end, const char *word)
{
	size_t length = strlen(word);

	while (*at < end && (**at == ' ' || **at == '\t'))
		++*at;
	if ((size_t)(end - *at) < length || memcmp(*at, word, length))
		return false;
	*at += length;
	return true;
}

static bool defines(const struct op_source_line *line, const char *name)
{
	const char *at = line->text, *end = at + line->length;

	skip_word(&at, end, "async ");
	return skip_word(&at, end, "def ") && skip_word(&at, end, name) && skip_word(&at, end, "(");
}

/* The map gives no lines. 0 unless the source has exactly one "def" of that name. */
static unsigned int find_definition(const struct op_source_file *source, const char *qualified_name)
{
	const char *dot = strrchr(qualified_name, '.');
	struct op_source_line line = { 0 };
	unsigned int found = 0;

	if (!strcmp(qualified_name, "<module>"))
		return 1;
	for (unsigned int number = 1; op_source_file_next_line(source, &line); number++) {
		if (!defines(&line, dot ? dot + 1 : qualified_name))
			continue;
		if (found)
			return 0;
		found = number;
	}
	return found;
}

struct naming {
	struct op_profile *profile;
	/* Each file is an object, numbered from first_object, and has a source. */
	struct op_strings files;
	uint32_t first_object;
	struct op_source_file *sources;
};

static uint32_t add_file(struct naming *naming, const char *path)
{
	struct op_profile *profile = naming->profile;
	uint32_t file = op_strings_add(&naming->files, path);
	const char *suffix = strrchr(path, '.');
	struct op_error error;
	char *name;

	if (naming->first_object + file < profile->nr_objects)
		return file;
	name = op_strdup(path);
	*op_append(profile->objects, profile->nr_objects) =
		(struct op_object){ name, op_base_name(name), OP_IMAGE_ANON };
	naming->sources = op_grow(naming->sources, file, sizeof(*naming->sources));
	/* Any process can write a map, so it must not get other kinds of file into a report. */
	if (suffix && !strcmp(suffix, ".py"))
		op_source_file_read(&naming->sources[file], profile, path, &error);
	return file;
}

static void name_function(struct naming *naming, struct op_function *function)
{
	const char *name = function->symbol->name + strlen(PREFIX), *colon = strchr(name, ':');
	uint32_t file = add_file(naming, colon + 1);

	free(function->name);
	function->name = op_format("%.*s", (int)(colon - name), name);
	function->object = naming->first_object + file;
	function->line_known = true;
	function->line = (struct op_line){ naming->profile->objects[function->object].name, 0 };
	if (naming->sources[file].bytes)
		function->line.number = find_definition(&naming->sources[file], function->name);
}

void op_name_python(struct op_profile *profile)
{
	struct naming naming = { profile, .first_object = profile->nr_objects };
	/* Each process has its own trampoline for a function. The first stands for them all. */
	uint32_t *stand_in = op_calloc(profile->nr_functions, sizeof(*stand_in)), *firsts = NULL;
	struct op_strings symbols = { 0 };
	size_t nr_firsts = 0;

	for (size_t i = 0; i < profile->nr_functions; i++) {
		uint32_t symbol;

		stand_in[i] = i;
		if (!op_is_python(profile, i))
			continue;
		symbol = op_strings_add(&symbols, profile->functions[i].symbol->name);
		if (symbol == nr_firsts) {
			*op_append(firsts, nr_firsts) = i;
			name_function(&naming, &profile->functions[i]);
		}
		stand_in[i] = firsts[symbol];
	}
	for (size_t i = 0; nr_firsts && i < profile->nr_locations; i++)
		profile->locations[i].function = stand_in[profile->locations[i].function];

	for (size_t i = 0; i < naming.files.count; i++)
		op_source_file_free(&naming.sources[i]);
	free(naming.sources);
	op_strings_free(&naming.files);
	op_strings_free(&symbols);
	free(firsts);
	free(stand_in);
}

enum role {
	/* Extension modules, and the libraries that they use. */
	NATIVE,
	/* The kernel and the C library, which work for whoever called them. */
	RUNTIME,
	INTERPRETER,
};

static bool is_runtime(const struct op_object *object)
{
	static const char *const names[] = { "libc.so", "libc-",      "libm.so",
					     "libm-",	"libpthread", "ld-" };

	for (size_t i = 0; i < ARRAY_SIZE(names); i++) {
		if (!strncmp(object->short_name, names[i], strlen(names[i])))
			return true;
	}
	return object->kind != OP_IMAGE_FILE;
}

static uint32_t object_at(const struct op_profile *profile, const struct op_trace *trace,
			  size_t frame)
{
	return profile->functions[op_trace_function(profile, trace, frame)].object;
}

/* The interpreter is whatever calls a trampoline, under any file name. */
static enum role *find_roles(const struct op_profile *profile)
{
	enum role *roles = op_calloc(profile->nr_objects, sizeof(*roles));

	for (size_t i = 0; i < profile->nr_objects; i++)
		roles[i] = is_runtime(&profile->objects[i]) ? RUNTIME : NATIVE;
	for (size_t i = 0; i < profile->nr_traces; i++) {
		const struct op_trace *trace = &profile->traces[i];

		for (size_t frame = 1; frame < trace->nr_frames; frame++) {
			if (op_is_python(profile, op_trace_function(profile, trace, frame - 1)))
				roles[object_at(profile, trace, frame)] = INTERPRETER;
		}
	}
	return roles;
}

static bool hide_in_trace(const struct op_profile *profile, const enum role *roles,
			  struct op_trace *trace)
{
	bool in_python = false, in_native = false;
	size_t first_kept = trace->nr_frames, nr_kernel = 0;

	for (size_t i = trace->nr_frames; i--;) {
		bool is_python = op_is_python(profile, op_trace_function(profile, trace, i));
		enum role role = roles[object_at(profile, trace, i)];

		in_python |= is_python;
		in_native = !is_python && (in_native || role == NATIVE);
		if (is_python || (in_python && in_native && role != INTERPRETER)) {
			trace->frames[--first_kept] = trace->frames[i];
			nr_kernel += i < trace->nr_kernel;
		}
	}
	if (!in_python)
		return false;
	trace->frames += first_kept;
	trace->nr_frames -= first_kept;
	trace->nr_kernel = nr_kernel;
	return true;
}

void op_hide_interpreter(struct op_profile *profile)
{
	enum role *roles = find_roles(profile);
	bool has_python = false;

	for (size_t i = 0; i < profile->nr_traces; i++)
		has_python |= hide_in_trace(profile, roles, &profile->traces[i]);
	if (!has_python)
		op_add_warning(
			profile, OP_WHOLE_PROFILE,
			"no stack has a Python function. Run CPython 3.12 or later with -X perf, and record call graphs.");
	free(roles);
}
