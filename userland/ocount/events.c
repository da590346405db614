// SPDX-License-Identifier: GPL-2.0
#include "events.h"

#include <string.h>

#include "events/for_metrics.h"

/* By perf's names where there are some, since those stand for each CPU's own. */
static const struct {
	const char *dividend;
	const char *divisor;
	const char *name;
} known_ratios[] = {
	{ "instructions", "cycles", "instructions per cycle" },
	{ "branch-misses", "branches", "branch miss rate" },
	{ "BR_MIS_PRED_RETIRED", "BR_RETIRED", "branch miss rate" },
	{ "BR_MIS_PRED", "BR_PRED", "branch miss rate" },
	{ "L1-dcache-load-misses", "L1-dcache-loads", "L1 data cache miss rate" },
	{ "L1-icache-load-misses", "L1-icache-loads", "L1 instruction cache miss rate" },
	{ "L2D_CACHE_REFILL", "L2D_CACHE", "L2 cache miss rate" },
	{ "L2_CACHE_MISS", "L2_ACCESS", "L2 cache miss rate" },
	{ "L3D_CACHE_REFILL", "L3D_CACHE", "L3 cache miss rate" },
	{ "LLC-load-misses", "LLC-loads", "last-level cache miss rate" },
	{ "cache-misses", "cache-references", "cache miss rate" },
	{ "L1D_TLB_REFILL", "L1D_TLB", "data TLB miss rate" },
	{ "L1I_TLB_REFILL", "L1I_TLB", "instruction TLB miss rate" },
	{ "STALL_FRONTEND", "cycles", "front-end stall rate" },
	{ "STALL_BACKEND", "cycles", "back-end stall rate" },
};

static bool is_event(const struct event_list *events, size_t index, const char *name)
{
	const struct op_event_spec *spec = &events->specs[index];
	struct op_error error;

	return spec->row && spec->row == op_event_by_name(&events->machine, name, &error) &&
	       spec->event.unit_mask == spec->row->unit_mask && !spec->event.extra;
}

static void add_ratio(struct event_list *events, size_t dividend, size_t divisor, const char *name,
		      unsigned int scale)
{
	const struct op_stream_event *event = &events->specs[dividend].event;

	*op_append(events->ratios, events->nr_ratios) = (struct ratio){
		.name = op_format("%s%s", name,
				  !event->kernel ? " in user mode" :
				  !event->user	 ? " in the kernel" :
						   ""),
		.scale = scale,
		.dividend = dividend,
		.divisor = divisor,
	};
}

static void find_ratio(struct event_list *events, size_t dividend, size_t divisor, bool metrics)
{
	const struct op_stream_event *a = &events->specs[dividend].event;
	const struct op_stream_event *b = &events->specs[divisor].event;
	const char *label = events->labels[dividend];

	if (dividend == divisor || a->kernel != b->kernel || a->user != b->user)
		return;
	for (size_t i = 0; i < ARRAY_SIZE(known_ratios); i++) {
		const char *name = known_ratios[i].name;

		if (!is_event(events, dividend, known_ratios[i].dividend) ||
		    !is_event(events, divisor, known_ratios[i].divisor))
			continue;
		add_ratio(events, dividend, divisor, name, strstr(name, " rate") ? 100 : 1);
		return;
	}
	if (!metrics || is_event(events, dividend, "cycles"))
		return;
	/* Cycles in which nothing was done; but the Neoverse cores count several slots in each. */
	if (strstr(label, "SLOT") || !(strstr(label, "STALL") || strstr(label, "ISS_") == label)) {
		if (is_event(events, divisor, "instructions"))
			add_ratio(events, dividend, divisor,
				  op_format("%s in 1,000 instructions", label), 1000);
	} else if (is_event(events, divisor, "cycles")) {
		add_ratio(events, dividend, divisor, op_format("of cycles in %s", label), 100);
	}
}

static int add_event(struct event_list *events, const char *text, struct op_error *error)
{
	struct op_event_spec *spec = &events->specs[events->count];

	if (op_parse_event_spec(&events->machine, text, OP_SPEC_COUNTED, spec, error))
		return -1;
	events->labels[events->count++] = op_format("%.*s%s", (int)strcspn(spec->text, ":"),
						    spec->text, strchrnul(text, ':'));
	return 0;
}

static void add_metric_events(struct event_list *events)
{
	struct op_error error;
	int count = op_add_metric_events(&events->machine, events->specs, events->count,
					 OP_DEFAULT_COUNT, &error);

	if (count < 0)
		op_die("%s", error.text);
	for (; (int)events->count < count; events->count++)
		events->labels[events->count] = op_strdup(events->specs[events->count].row->name);
	events->has_ratios_by_cpu_only = events->machine.nr_cores > 1;
}

void choose_events(struct event_list *events, const struct op_words *texts, bool metrics)
{
	struct op_error error;

	*events = (struct event_list){};
	op_machine_identify(&events->machine, NULL);
	if (events->machine.cpu->family == OP_CPU_TIMER)
		op_die("there are no counters here, or the driver was loaded with timer=1; see opcontrol --diagnose");
	if (texts->count > OP_MAX_EVENTS)
		op_die("at most %d events can be counted at once", OP_MAX_EVENTS);
	for (size_t i = 0; i < texts->count; i++)
		if (add_event(events, texts->items[i], &error))
			op_die("%s", error.text);
	if (!texts->count && add_event(events, "cycles", &error))
		op_die("%s", error.text);
	/* A CPU that cannot count these still gives its cycles. */
	if (!texts->count)
		add_event(events, "instructions", &error);
	if (metrics)
		add_metric_events(events);

	for (size_t dividend = 0; dividend < events->count; dividend++)
		for (size_t divisor = 0; divisor < events->count; divisor++)
			find_ratio(events, dividend, divisor, metrics);
}
