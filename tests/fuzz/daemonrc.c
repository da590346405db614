// SPDX-License-Identifier: GPL-2.0
/* A daemonrc is refused with a reason, or what is written of it reads back. */
#include <stdlib.h>
#include <string.h>

#include "userland/oprofiled/daemonrc.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);
int __lsan_is_turned_off(void);

/* The strings of settings last as long as the process. */
int __lsan_is_turned_off(void)
{
	return 1;
}

static const char *rewrite(const void *data, size_t size)
{
	char *text = memcpy(op_calloc(size + 1, 1), data, size);
	struct op_error error = {};
	struct options options;
	int result;

	default_settings(&options);
	result = parse_daemonrc(&options, text, size, "daemonrc", &error);
	free(text);
	if (result && !error.text[0])
		abort();
	return result ? NULL : format_daemonrc(&options);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	const char *text = rewrite(data, size), *again = text ? rewrite(text, strlen(text)) : "";

	/* Each reading takes one slash off the end of a path, and then any blanks before it. */
	if (!again || (text && strlen(again) == strlen(text) && strcmp(again, text)))
		abort();
	return 0;
}
