// SPDX-License-Identifier: GPL-2.0
/*
 * Python's functions come from frames in scripts, which the driver read. Also, under -X perf,
 * CPython enters each function through a trampoline of its own,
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

static bool is_trampoline(const struct op_profile *profile, uint32_t number)
{
	const struct op_function *function = &profile->functions[number];

	return profile->images.objects[function->object].kind == OP_IMAGE_ANON &&
	       function->symbol && !strncmp(function->symbol->name, PREFIX, strlen(PREFIX)) &&
	       strchr(function->symbol->name + strlen(PREFIX), ':');
}

bool op_is_python(const struct op_profile *profile, uint32_t function)
{
	return op_function_object(profile, function)->kind == OP_IMAGE_SCRIPT ||
	       is_trampoline(profile, function);
}

bool op_has_python(const struct op_profile *profile)
{
	for (size_t i = 0; i < profile->nr_locations; i++) {
		if (op_is_python(profile, profile->locations[i].function))
			return true;
	}
	return false;
}

bool op_has_scripts(const struct op_session *session)
{
	for (size_t i = 0; i < session->nr_images; i++) {
		if (session->images[i].facts.kind == OP_IMAGE_SCRIPT)
			return true;
	}
	return false;
}

bool op_has_interpreter(const struct op_session *session)
{
	for (size_t i = 0; i < session->nr_images; i++) {
		if (session->images[i].facts.flags & OP_IMAGE_PYTHON)
			return true;
	}
	return false;
}

bool op_is_for_python(const struct op_session *session)
{
	return session->run.python == OP_PYTHON_FOREMOST &&
	       (op_has_scripts(session) || op_has_interpreter(session));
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
	/* Trampolines' symbols, and the function that stands for each. */
	struct op_strings symbols;
	uint32_t *firsts;
	size_t nr_firsts;
};

static uint32_t add_file(struct naming *naming, const char *path)
{
	struct op_profile *profile = naming->profile;
	uint32_t file = op_strings_add(&naming->files, path);
	const char *suffix = strrchr(path, '.');
	struct op_error error;
	char *name;

	if (naming->first_object + file < profile->images.nr_objects)
		return file;
	name = op_strdup(path);
	op_add_object(&profile->images, name, op_base_name(name), OP_IMAGE_ANON);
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
	function->line =
		(struct op_line){ naming->profile->images.objects[function->object].name, 0 };
	if (naming->sources[file].bytes)
		function->line.number = find_definition(&naming->sources[file], function->name);
}

/* Each process has its own trampoline for a function. Its frame in a script, or else the first, stands for all. */
static uint32_t stand_in_for(struct naming *naming, char *symbol, uint32_t function)
{
	uint32_t number = op_strings_take(&naming->symbols, symbol);

	if (number == naming->nr_firsts)
		*op_append(naming->firsts, naming->nr_firsts) = function;
	return naming->firsts[number];
}

static void name_script_function(struct naming *naming, uint32_t number)
{
	struct op_function *function = &naming->profile->functions[number];
	const struct op_object *object = &naming->profile->images.objects[function->object];

	if (object->kind != OP_IMAGE_SCRIPT || !function->symbol)
		return;
	function->name = op_strdup(function->symbol->name);
	stand_in_for(naming, op_format(PREFIX "%s:%s", function->name, object->name), number);
}

/* A script's frame makes its trampoline a duplicate. A leaf trampoline has no such frame yet. */
static void drop_trampolines(const struct op_profile *profile, struct op_trace *trace)
{
	size_t kept = 1;
	bool has_script = false;

	for (size_t i = 0; i < trace->nr_frames; i++)
		has_script |=
			op_location_image(profile, trace->frames[i])->facts.kind == OP_IMAGE_SCRIPT;
	if (!has_script)
		return;
	for (size_t i = 1; i < trace->nr_frames; i++) {
		if (!is_trampoline(profile, op_trace_function(profile, trace, i)))
			trace->frames[kept++] = trace->frames[i];
	}
	trace->nr_frames = kept;
}

void op_name_python(struct op_profile *profile)
{
	struct naming naming = { profile, .first_object = profile->images.nr_objects };
	uint32_t *stand_in = op_calloc(profile->nr_functions, sizeof(*stand_in));
	bool has_trampolines = false;

	for (size_t i = 0; i < profile->nr_functions; i++) {
		name_script_function(&naming, i);
		has_trampolines |= is_trampoline(profile, i);
	}
	for (size_t i = 0; has_trampolines && i < profile->nr_traces; i++)
		drop_trampolines(profile, &profile->traces[i]);
	for (size_t i = 0; i < profile->nr_functions; i++) {
		stand_in[i] = i;
		if (!is_trampoline(profile, i))
			continue;
		stand_in[i] =
			stand_in_for(&naming, op_strdup(profile->functions[i].symbol->name), i);
		if (stand_in[i] == i)
			name_function(&naming, &profile->functions[i]);
	}
	for (size_t i = 0; has_trampolines && i < profile->nr_locations; i++)
		profile->locations[i].function = stand_in[profile->locations[i].function];

	for (size_t i = 0; i < naming.files.count; i++)
		op_source_file_free(&naming.sources[i]);
	free(naming.sources);
	op_strings_free(&naming.files);
	op_strings_free(&naming.symbols);
	free(naming.firsts);
	free(stand_in);
}
