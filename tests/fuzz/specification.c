// SPDX-License-Identifier: GPL-2.0
/* Profile specifications, a word to a line: each is refused with a reason, or can be applied. */
#include <stdlib.h>
#include <string.h>

#include "profile/specification.h"

/* Well above a real word. fnmatch() takes time that grows steeply with a pattern's length. */
#define MAX_MATCHED 256

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static void apply(const struct op_specification *specification, bool matches)
{
	for (enum op_tag tag = 0; tag < OP_NR_TAGS; tag++) {
		const struct op_words *values = &specification->values[tag];

		if (!op_specification_allows(specification, tag, 7) && !values->count)
			abort();
		for (size_t i = 0; i < values->count; i++) {
			const struct op_words one = { &values->items[i], 1 };

			if (!*values->items[i])
				abort();
			if (matches)
				op_words_match_path(&one, "/usr/lib/libc.so.6");
		}
	}
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	char *text = op_calloc(size + 1, 1), *rest = text;
	struct op_request request;
	struct op_error error = { "" };
	struct op_words words = { 0 };

	memcpy(text, data, size);
	while (rest)
		op_words_add(&words, strsep(&rest, "\n"));
	if (!op_request_parse(&request, words.items, words.count, &error)) {
		apply(&request.new, size <= MAX_MATCHED);
		apply(&request.old, size <= MAX_MATCHED);
	} else if (!error.text[0]) {
		abort();
	}
	op_request_free(&request);
	op_words_free(&words);
	free(text);
	return 0;
}
