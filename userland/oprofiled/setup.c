// SPDX-License-Identifier: GPL-2.0
/* Makes a session's run and events of the stream's first record. */
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "events/events.h"
#include "setup.h"

static uint32_t add_event(struct tally *tally, const struct op_setup_record *setup,
			  const struct op_stream_event *from)
{
	struct op_event_label label;
	char number[16];
	uint32_t index;
	struct op_event event = { .source = (char *)setup->source,
				  .interrupt = (char *)setup->interrupt,
				  .count = from->count,
				  .unit_mask = from->unit_mask,
				  .kernel = !!from->kernel,
				  .user = !!from->user,
				  .number = from->number,
				  .extra = from->extra,
				  .unit = OP_UNIT_EVENTS };

	if (from->number == OP_EVENT_WALL) {
		label = (struct op_event_label){ .name = "WALL",
						 .description = "Elapsed time of each thread",
						 .mask_description = "" };
		event.source = event.interrupt = "timer";
		event.period_ns = event.count;
		event.count = 0;
		event.unit = OP_UNIT_WALL_TIME;
	} else if (!strcmp(setup->source, "timer") && from->number < OP_EVENT_SOFTWARE) {
		label = (struct op_event_label){ "TIMER", "Timer interrupt", "", false };
		event.period_ns = event.count;
		event.count = 0;
		event.unit = OP_UNIT_CPU_TIME;
	} else if (!op_event_label(setup->cpu_type, from->number, from->unit_mask, &label)) {
		snprintf(number, sizeof(number), "0x%" PRIx32, from->number);
		label = (struct op_event_label){ number, "Raw event", "No unit mask", false };
	}
	/* With extra bits, x86 counts edges or thresholds of cycles, which are not time. */
	if (label.counts_cycles && !event.extra)
		event.unit = OP_UNIT_CYCLES;
	if (event.unit == OP_UNIT_CYCLES && setup->cpu_khz)
		event.period_ns = UINT64_C(1000000) * event.count / setup->cpu_khz;
	event.name = (char *)label.name;
	event.description = event.extra ? op_format("%s, extra bits %#" PRIx32, label.description,
						    event.extra) :
					  op_strdup(label.description);
	event.mask_description = (char *)label.mask_description;
	index = op_session_add_event(&tally->session, &event);
	free(event.description);
	return index;
}

void take_setup(struct tally *tally, const struct op_setup_record *setup)
{
	const struct op_run run = {
		.cpu_type = (char *)setup->cpu_type,
		.cpu_name = (char *)op_cpu_name(setup->cpu_type),
		.machine = (char *)setup->machine,
		.vmlinux = (char *)tally->options->vmlinux,
		.image_filter = (char *)tally->options->image_filter,
		.command = (char *)tally->options->command,
		.cpu_khz = setup->cpu_khz,
		.pointer_size = setup->pointer_size,
		.separate = tally->options->separate,
		.depth = setup->depth,
		.unwind = setup->unwind,
	};

	op_run_copy(&tally->session.run, &run);
	for (size_t i = 0; i < setup->nr_events; i++)
		tally->event_of[i] = add_event(tally, setup, &setup->events[i]);
}

void take_counters(struct tally *tally, const struct op_counters_record *record)
{
	size_t nr_cpus = (record->head.size - sizeof(*record)) / sizeof(*record->cpus);
	struct op_words names = { 0 };
	char *list;

	for (size_t i = 0; i < record->nr_counters; i++) {
		struct op_event *event = &tally->session.events[tally->event_of[i]];

		event->turns = record->turns[i] > 1 ? record->turns[i] : 0;
		event->turn_ns = event->turns ? record->turn_ns : 0;
		/* The events that were named come first. */
		event->is_for_metrics = tally->options->metrics && event->unit == OP_UNIT_EVENTS &&
					i >= tally->options->events.count;
		op_words_add(&names, event->name);
	}
	list = op_words_join(&names, ",");
	op_words_free(&tally->counters);
	for (size_t i = 0; list && i < nr_cpus; i++) {
		const struct op_stream_cpu *cpu = &record->cpus[i];
		/* Where the module knows no PMU at all, the kernel's perf drives it. */
		const char *type = *cpu->type	       ? cpu->type :
				   *record->cpus->type ? "unknown" :
							 tally->session.run.cpu_type;

		op_words_take(&tally->counters,
			      op_format("%.*s,%u,%s", (int)sizeof(cpu->type), type,
					(unsigned int)cpu->first_alike, list));
		tally->has_mixed_cores |= cpu->first_alike;
	}
	free(list);
}

uint32_t add_derived_event(struct op_session *session, uint32_t wall_event, enum op_unit unit)
{
	struct op_event event = session->events[wall_event];
	bool is_of_tasks = unit == OP_UNIT_TASK_TIME;

	if (event.unit != OP_UNIT_WALL_TIME)
		return wall_event;
	event.name = is_of_tasks ? "WALL_TASKS" : "WALL_HOLDERS";
	event.description = is_of_tasks ? "Elapsed time of each asyncio task" :
					  "Time for which a contended lock was held";
	event.unit = unit;
	return op_session_add_event(session, &event);
}
