// SPDX-License-Identifier: GPL-2.0
#include "profile/quality.h"

#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

/* Repeats are looked for only among so many, to keep the work linear. */
#define MAX_COMPARED 256

const struct op_gap_cause op_gap_causes[OP_NR_GAP_CAUSES] = {
	[OP_GAP_NONE] = { "with_frames", NULL, 0 },
	[OP_GAP_NO_CODE] = { "no_python_code", "the thread was running native code alone", 0 },
	[OP_GAP_NO_THREAD] = { "thread_not_found",
			       "the thread was not among the interpreter's first 1,024, or this build keeps them in another way",
			       1 },
	/* 3.12 is half way through a call for 1.4% of its time. */
	[OP_GAP_CHANGING] = { "frames_changing",
			      "the interpreter was half way through a call, or this build lays out its frames in another way",
			      3 },
	[OP_GAP_UNREADABLE] = { "memory_unreadable",
				"its memory was paged out, or was being mapped or unmapped", 1 },
	[OP_GAP_NO_ROOM] = { "names_lost",
			     "there was no room for their functions' names. Raise --cpu-buffer-size or --memory-limit",
			     1 },
	[OP_GAP_NOT_YET_FOUND] = { "not_yet_found",
				   "they came before it had been found in their process", 1 },
	[OP_GAP_UNSUPPORTED] = { "unsupported", NULL, 0 },
};

void op_add_warning(struct op_quality *quality, enum op_topic topic, double share,
		    const char *format, ...)
{
	va_list arguments;
	char *text;

	va_start(arguments, format);
	if (vasprintf(&text, format, arguments) < 0)
		op_die("out of memory");
	va_end(arguments);
	for (size_t i = 0; i < quality->nr_warnings && i < MAX_COMPARED; i++) {
		if (!strcmp(quality->warnings[i].text, text)) {
			free(text);
			return;
		}
	}
	*op_append(quality->warnings, quality->nr_warnings) =
		(struct op_warning){ text, topic, share };
}

void op_list_warnings(struct op_words *texts, const struct op_quality *quality, enum op_topic topic)
{
	for (size_t i = 0; i < quality->nr_warnings; i++) {
		if (quality->warnings[i].topic == topic)
			op_words_add(texts, quality->warnings[i].text);
	}
}

void op_quality_free(struct op_quality *quality)
{
	for (size_t i = 0; i < quality->nr_warnings; i++)
		free(quality->warnings[i].text);
	free(quality->warnings);
	free(quality->stakes);
}
