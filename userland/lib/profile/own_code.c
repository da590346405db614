// SPDX-License-Identifier: GPL-2.0
#include "profile/own_code.h"

#include <string.h>

#include "python/python.h"

static bool is_own_script(const struct op_object *object)
{
	return object->kind == OP_IMAGE_SCRIPT && !op_is_python_library(object->name);
}

/* OP_NOT_FOUND if there is none. */
static uint32_t own_python_function(const struct op_profile *profile, const struct op_trace *trace)
{
	for (size_t frame = 0; profile->recording.session.run.python && frame < trace->nr_frames;
	     frame++) {
		uint32_t function = op_trace_function(profile, trace, frame);

		if (is_own_script(op_function_object(profile, function)))
			return function;
	}
	return OP_NOT_FOUND;
}

uint32_t op_own_function(const struct op_profile *profile, const struct op_trace *trace)
{
	uint32_t program = profile->images.object_of[op_trace_context(profile, trace)->application];
	uint32_t python = own_python_function(profile, trace);

	if (python != OP_NOT_FOUND)
		return python;
	for (size_t frame = trace->nr_kernel; frame < trace->nr_frames; frame++) {
		const struct op_function *function =
			&profile->functions[op_trace_function(profile, trace, frame)];

		if (function->object == program && function->symbol)
			return op_trace_function(profile, trace, frame);
	}
	return op_trace_function(profile, trace,
				 trace->nr_kernel < trace->nr_frames ? trace->nr_kernel : 0);
}

static bool is_own_line(struct op_line line)
{
	return line.file && !strstr(line.file, "/usr/include/") &&
	       !strstr(line.file, "/include/c++/");
}

bool op_next_own_line(struct op_inlines *inlines, const struct op_trace *trace,
		      struct op_own_line *own)
{
	const struct op_profile *profile = inlines->profile;
	bool is_python = own_python_function(profile, trace) != OP_NOT_FOUND;

	if (!own->link)
		own->frame = trace->nr_kernel;
	for (; own->frame < trace->nr_frames; own->frame++, own->link = NULL) {
		const struct op_object *object;
		const struct op_chain *chain;

		own->function = op_trace_function(profile, trace, own->frame);
		object = op_function_object(profile, own->function);
		if (is_python ? !is_own_script(object) : op_is_c_library(object))
			continue;
		chain = op_chain_at(inlines, trace->frames[own->frame]);
		for (own->link = own->link ? own->link + 1 : chain->links;
		     own->link < chain->links + chain->length; own->link++) {
			if (is_own_line(own->link->line))
				return true;
		}
	}
	return false;
}

struct op_line op_call_line(struct op_inlines *inlines, uint32_t location)
{
	const struct op_chain *chain = op_chain_at(inlines, location);
	size_t link = 0;

	while (link + 1 < chain->length && !is_own_line(chain->links[link].line))
		link++;
	return chain->links[link].line;
}
