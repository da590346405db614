// SPDX-License-Identifier: GPL-2.0
/* A specification is refused with a reason, or its full form reads back as the same event. */
#include <stdlib.h>
#include <string.h>

#include "events/spec.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static void check(const struct op_cpu *cpu, const char *text)
{
	struct op_event_spec spec, again;
	struct op_error error = {};

	if (op_parse_event_spec(cpu, text, &spec, &error)) {
		if (!error.text[0])
			abort();
		return;
	}
	if (op_parse_event_spec(cpu, spec.text, &again, &error) || strcmp(spec.text, again.text) ||
	    memcmp(&spec.event, &again.event, sizeof(spec.event)))
		abort();
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	char *text = op_calloc(size + 1, 1);

	memcpy(text, data, size);
	for (const struct op_cpu *cpu = op_cpus; cpu->type; cpu++)
		check(cpu, text);
	free(text);
	return 0;
}
