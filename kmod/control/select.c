// SPDX-License-Identifier: GPL-2.0
/* Picks the best source that can honour the events: the PMU, then perf, then the timer. */
#define pr_fmt(format) "oprofile: " format

#include <linux/cpu.h>
#include <linux/cpufreq.h>
#include <linux/perf_event.h>

#include "control/hotplug.h"
#include "control/select.h"
#include "control/selftest.h"

#define DEFAULT_COUNT 100000
/* Perf does not say how many there are, and refuses those that do not fit. */
#define GENERIC_COUNTERS 4

static const struct op_source *const sources[OP_NR_SOURCE_CHOICES] = {
#ifdef OP_HAVE_PMU
	[OP_SOURCE_PMU] = &op_pmu_source,
#endif
#ifdef CONFIG_PERF_EVENTS
	[OP_SOURCE_PERF] = &op_perf_source,
#endif
	[OP_SOURCE_TIMER] = &op_timer_source,
};

static const char *cpu_type = "timer";
static unsigned int nr_counters;
static const struct op_source *identified_pmu;
static enum op_source_choice active;
static bool by_nmi;

const char *op_cpu_type(void)
{
	return cpu_type;
}

const char *op_stream_cpu_type(void)
{
	return active == OP_SOURCE_TIMER ? "timer" : cpu_type;
}

unsigned int op_nr_counters(void)
{
	return nr_counters;
}

const struct op_source *op_identified_pmu(void)
{
	return identified_pmu;
}

const char *op_active_source(void)
{
	enum op_source_choice choice = READ_ONCE(active);

	return choice == OP_SOURCE_AUTO ? "none" : op_source_names[choice];
}

const char *op_interrupt_kind(void)
{
	enum op_source_choice choice = READ_ONCE(active);

	if (choice == OP_SOURCE_PMU || choice == OP_SOURCE_PERF)
		return by_nmi ? "nmi" : "irq";
	return op_active_source();
}

static int gather_event(struct op_event_table *events, enum op_event_kind kind,
			const struct op_counter_settings *settings, unsigned int place)
{
	/* Scripts for the classic ARM driver, which ignored the modes, set neither. */
	struct op_stream_event spec = {
		.number = OP_EVENT_SOFTWARE + place,
		.count = settings->count,
		.kernel = settings->kernel || !settings->user,
		.user = settings->user || !settings->kernel,
	};

	if (!settings->enabled)
		return 0;
	if (kind == OP_KIND_SAMPLED) {
		spec.number = settings->event;
		spec.unit_mask = settings->unit_mask;
		spec.extra = settings->extra;
	}
	if (!settings->count)
		op_verdict(OP_VERDICT_ERROR, "%s %u is enabled with a count of 0",
			   kind == OP_KIND_SAMPLED ? "counter" : "software event", place);
	else if (!op_events_add(events, kind, spec))
		op_verdict(OP_VERDICT_ERROR, "there may be only %d events", OP_MAX_EVENTS);
	else
		return 0;
	return -EINVAL;
}

static int gather_counters(struct op_event_table *events)
{
	bool has_software = false;
	unsigned int i;
	int error = 0;

	for (i = 0; i < OP_MAX_EVENTS; i++)
		error = error ?: gather_event(events, OP_KIND_SAMPLED, &op_settings.counters[i], i);
	for (i = 0; i < OP_NR_SOFTWARE_EVENTS; i++)
		has_software |= op_settings.software[i].enabled;
	/* With no counters, there is no other way to ask for the timer. */
	if (!events->nr_rows && !(has_software && nr_counters))
		op_events_add(events, OP_KIND_SAMPLED, op_cycles_spec(DEFAULT_COUNT));
	for (i = 0; i < OP_NR_SOFTWARE_EVENTS; i++)
		error = error ?:
				gather_event(events, OP_KIND_SOFTWARE, &op_settings.software[i], i);
	return error;
}

int op_gather_events(struct op_event_table *events)
{
	struct op_stream_event wall = { .number = OP_EVENT_WALL, .kernel = 1, .user = 1 };
	int error;

	op_events_clear(events);
	error = gather_counters(events);
	if (error || !op_settings.wall_rate)
		return error;
	wall.count = NSEC_PER_SEC / op_settings.wall_rate;
	if (op_events_add(events, OP_KIND_WALL, wall))
		return 0;
	op_verdict(OP_VERDICT_ERROR, "wall_rate adds an event, and there may be only %d",
		   OP_MAX_EVENTS);
	return -EINVAL;
}

static bool timer_can_stand_in(const struct op_event_table *events)
{
	return events->nr_counters == 1 && op_counts_cycles(&events->rows[0].spec);
}

static int try_source(enum op_source_choice choice, struct op_event_table *events)
{
	const struct op_source *source = sources[choice];
	int error;

	if (!source) {
		op_finding(choice == OP_SOURCE_PMU ? "there is no driver for this architecture" :
						     "the kernel lacks CONFIG_PERF_EVENTS");
		return -ENODEV;
	}
	if (choice == OP_SOURCE_TIMER && !timer_can_stand_in(events)) {
		op_finding("the timer can stand in for one cycles event only");
		return -EINVAL;
	}

	error = op_self_test(source, &by_nmi);
	if (error)
		/* The test's own event is never the user's mistake. */
		return error == -EINVAL ? -ENODEV : error;

	/* The timer is tried last, so no other source sees this change. */
	if (choice == OP_SOURCE_TIMER) {
		events->rows[0].spec.number = 0;
		events->rows[0].spec.count =
			max_t(u32, NSEC_PER_SEC / op_settings.timer_rate, hrtimer_resolution);
	}
	return op_cpus_attach(source, events);
}

static const char *const descriptions[OP_NR_SOURCE_CHOICES] = {
	[OP_SOURCE_PMU] = "the PMU",
	[OP_SOURCE_PERF] = "the kernel's perf counters",
	[OP_SOURCE_TIMER] = "the timer",
};

/* The speed of a busy CPU, where the self-test may have caught a slower step or core. */
static u32 highest_cpufreq_khz(void)
{
	unsigned int cpu, khz = 0;

	for_each_online_cpu(cpu)
		khz = max(khz, cpufreq_quick_get_max(cpu));
	return khz;
}

static void announce(enum op_source_choice choice, bool fell_back)
{
	enum op_verdict verdict = fell_back ? OP_VERDICT_WARNING : OP_VERDICT_OK;

	WRITE_ONCE(active, choice);
	op_active.cpu_khz = highest_cpufreq_khz() ?: op_active.cpu_khz;
	if (choice == OP_SOURCE_TIMER)
		op_verdict(
			verdict,
			"sampling by timer at %lu Hz, which cannot see code that masks interrupts",
			NSEC_PER_SEC / op_events->rows[0].spec.count);
	else
		op_verdict(verdict, "sampling with %s, by %s; tested on %u CPUs",
			   descriptions[choice], by_nmi ? "NMI" : "IRQ", num_online_cpus());
}

/* Perf's source then has no counter to serve, and so nothing to test. */
static int select_for_software(struct op_event_table *events)
{
	int error = op_cpus_attach(sources[OP_SOURCE_PERF], events);

	by_nmi = false;
	WRITE_ONCE(active, error ? OP_SOURCE_AUTO : OP_SOURCE_PERF);
	if (!error)
		op_verdict(OP_VERDICT_OK, "sampling software events");
	return error;
}

int op_select_source(struct op_event_table *events)
{
	bool forced = op_settings.source != OP_SOURCE_AUTO;
	enum op_source_choice first = forced ? op_settings.source : OP_SOURCE_PMU;
	enum op_source_choice choice, last = first;
	int error = 0;

	if (IS_ENABLED(CONFIG_PERF_EVENTS) && !events->nr_counters)
		return select_for_software(events);
	if (!forced && timer_can_stand_in(events))
		last = OP_SOURCE_TIMER;
	else if (!forced && sources[OP_SOURCE_PERF])
		last = OP_SOURCE_PERF;

	op_active.cpu_khz = 0;
	WRITE_ONCE(active, OP_SOURCE_AUTO);
	for (choice = first; choice <= last; choice++) {
		error = try_source(choice, events);
		if (!error) {
			announce(choice, choice != first);
			return 0;
		}
		/* Another source would be no better for a bad event, or with no memory. */
		if (choice == last || error == -EINVAL || error == -ENOMEM)
			break;
		op_verdict(OP_VERDICT_WARNING, "cannot use %s", descriptions[choice]);
	}
	if (error == -ENOMEM)
		op_finding("out of memory");
	op_verdict(OP_VERDICT_ERROR, "cannot sample these events with %s", descriptions[choice]);
	return error;
}

static void describe_pmu(void)
{
	unsigned int cpu;

	for_each_possible_cpu(cpu) {
		const struct op_pmu_info *pmu = op_pmu_of(cpu);

		if (pmu->cpu_type && !nr_counters) {
			identified_pmu = sources[OP_SOURCE_PMU];
			cpu_type = pmu->cpu_type;
			op_cycles_event = pmu->cycles_event;
		}
		nr_counters = clamp(pmu->nr_counters, nr_counters, (unsigned int)OP_MAX_EVENTS);
	}
}

void op_identify_machine(bool force_timer)
{
	static struct op_event_table trial;

	if (!force_timer)
		describe_pmu();
	/* A trial run, so that oprofilefs can say what to expect. */
	if (op_gather_events(&trial) || op_select_source(&trial)) {
		pr_warn("the chosen source does not work; see the diagnosis file\n");
		return;
	}
	op_cpus_detach();
	if (active == OP_SOURCE_PERF && !nr_counters) {
		cpu_type = "perf/generic";
		nr_counters = GENERIC_COUNTERS;
	}
	if (active == OP_SOURCE_TIMER)
		pr_info("using timer interrupt.\n");
	else if (by_nmi)
		pr_info("using NMI interrupt.\n");
	else
		pr_info("using %s\n", cpu_type);
}
