// SPDX-License-Identifier: GPL-2.0
/* A specification is refused with a reason, or its full form reads back as the same event. */
#include <stdlib.h>
#include <string.h>

#include "base/index.h"
#include "base/ranges.h"
#include "events/spec.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static void check(const struct op_cpu *cpu, enum op_spec_form form, const char *text)
{
	const struct op_machine machine = { .cpu = cpu };
	struct op_event_spec spec, again;
	struct op_error error = {};

	if (op_parse_event_spec(&machine, text, form, &spec, &error)) {
		if (!error.text[0])
			abort();
		return;
	}
	if (op_parse_event_spec(&machine, spec.text, OP_SPEC_SAMPLED, &again, &error) ||
	    strcmp(spec.text, again.text) || memcmp(&spec.event, &again.event, sizeof(spec.event)))
		abort();
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	char *text = op_calloc(size + 1, 1);
	const struct op_cpu *cpu;
	size_t nr_cpus = 1;
	int highest;

	memcpy(text, data, size);
	while (op_cpus[nr_cpus].type)
		nr_cpus++;
	/* One CPU for each input, as suggesting a name is slow under the sanitizers. */
	cpu = &op_cpus[op_hash_text(0, text) % nr_cpus];
	check(cpu, OP_SPEC_SAMPLED, text);
	check(cpu, OP_SPEC_COUNTED, text);
	/* The same text as a list of CPUs. */
	highest = op_ranges_highest(text);
	if (highest >= 0 && !op_ranges_have(text, highest))
		abort();
	free(text);
	return 0;
}
