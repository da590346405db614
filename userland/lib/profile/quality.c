// SPDX-License-Identifier: GPL-2.0
#include "profile/quality.h"

#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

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

static bool has_text(const void *warnings, uint32_t item, const void *text)
{
	return !strcmp(((const struct op_warning *)warnings)[item].text, text);
}

static uint64_t hash_warning(const void *warnings, uint32_t item)
{
	return ((const struct op_warning *)warnings)[item].hash;
}

void op_add_warning(struct op_quality *quality, enum op_topic topic, double share,
		    const char *format, ...)
{
	va_list arguments;
	uint64_t hash;
	char *text;

	va_start(arguments, format);
	if (vasprintf(&text, format, arguments) < 0)
		op_die("out of memory");
	va_end(arguments);
	hash = op_hash_text(0, text);
	if (op_index_find(&quality->by_text, hash, has_text, quality->warnings, text) !=
	    OP_NOT_FOUND) {
		free(text);
		return;
	}
	*op_append(quality->warnings, quality->nr_warnings) =
		(struct op_warning){ text, hash, topic, share };
	op_index_add(&quality->by_text, quality->nr_warnings - 1, hash_warning, quality->warnings);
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
	op_index_free(&quality->by_text);
	free(quality->stakes);
}
