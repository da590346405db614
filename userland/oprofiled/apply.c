// SPDX-License-Identifier: GPL-2.0
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>

#include "apply.h"
#include "cpu_budget.h"
#include "directory.h"
#include "driver/oprofilefs.h"
#include "events/for_metrics.h"
#include "events/software.h"
#include "unwinder_process.h"

#define DEFAULT_WALL_RATE 100
/* A wait says little without the calls that led to it, and nor does last week's spike. */
#define DEFAULT_DEPTH 128

/* The name of each file that was written, and then what it held before. */
static struct op_words written;

static int set_file(const char *name, const char *text, struct op_error *error)
{
	char before[32];

	op_driver_read(name, before, sizeof(before));
	if (op_driver_write(name, text))
		return op_fail(error, "The driver refused %s for %s/%s.", text,
			       op_driver_directory(), name);
	op_words_add(&written, name);
	op_words_add(&written, before);
	return 0;
}

static int set_number(const char *name, uint32_t number, struct op_error *error)
{
	return set_file(name, op_format("%u", number), error);
}

static void restore_files(const char *part_of_name)
{
	for (size_t i = written.count; i; i -= 2) {
		if (strstr(written.items[i - 2], part_of_name))
			op_driver_write(written.items[i - 2], written.items[i - 1]);
	}
}

void restore_driver(void)
{
	restore_files("");
}

void restore_buffer_sizes(void)
{
	restore_files("buffer_");
}

/* Beside a classic driver that is built in, ours has another name. */
static void read_parameter(const char *name, char *text, size_t size)
{
	if (read_text(AT_FDCWD, op_format("/sys/module/oprofile2/parameters/%s", name), text,
		      size) <= 0)
		read_text(AT_FDCWD, op_format("/sys/module/oprofile/parameters/%s", name), text,
			  size);
}

uint32_t wanted_source(const struct options *options)
{
	struct options loaded = *options;
	struct op_error ignored;
	char text[16];

	read_parameter("timer", text, sizeof(text));
	if (*text == '1' || *text == 'Y')
		return SOURCE_TIMER;
	read_parameter("source", text, sizeof(text));
	if (options->source != SOURCE_AUTO ||
	    set_setting(&loaded, SETTING_source, trim(text), DAEMON, &ignored))
		return options->source;
	return loaded.source;
}

static const struct op_machine *this_machine(void)
{
	static struct op_machine machine;

	if (!machine.cpu)
		op_machine_identify(&machine, NULL);
	return &machine;
}

int resolve_events(const struct op_words *events, struct op_event_spec specs[OP_MAX_EVENTS],
		   struct op_error *error)
{
	return events->count ?
		       op_parse_events(this_machine(), events->items, events->count, specs, error) :
		       0;
}

int add_metric_events(const struct options *options, struct op_event_spec specs[OP_MAX_EVENTS],
		      int count, struct op_error *error)
{
	if (!options->metrics || count < 0)
		return count;
	return op_add_metric_events(this_machine(), specs, count, first_cycles_count(options),
				    error);
}

/* Returns how many there are, or -1. With none, the driver takes its own default. */
static int choose_events(const struct options *options, struct op_event_spec *specs,
			 struct op_error *error)
{
	const struct op_words cycles = { .items = (char *[]){ "default" }, .count = 1 };
	int count = options->events.count;

	if (resolve_events(&options->events, specs, error))
		return -1;
	if (!counts_follow_budget(options))
		return count;
	count = count ?: !resolve_events(&cycles, specs, error);
	for (int i = 0; i < count; i++) {
		if (specs[i].row && specs[i].row->kind == OP_ROW_CYCLES)
			specs[i].event.count = first_cycles_count(options);
	}
	return count;
}

static int set_counter(const char *directory, const struct op_stream_event *event,
		       struct op_error *error)
{
	const uint32_t values[] = { event->number, event->count, event->unit_mask,
				    event->kernel, event->user,	 event->extra };

	for (size_t i = 0; i < ARRAY_SIZE(values); i++) {
		const char *name = op_format(
			"%s/%s", directory, nth_word("event|count|unit_mask|kernel|user|extra", i));

		/* Only x86 has "extra", and a software event has no number or mask. */
		if (op_driver_number(name) >= 0 && set_number(name, values[i], error))
			return -1;
	}
	return 0;
}

/* Takes them out of @specs, and returns how many events are left, or -1. */
static int set_software_events(struct op_event_spec *specs, int count, struct op_error *error)
{
	for (uint32_t event = 0; event < OP_NR_SOFTWARE_EVENTS; event++) {
		const char *enabled = op_format("%s/enabled", op_software_directories[event]);
		bool is_offered = op_driver_number(enabled) >= 0;
		int i = 0;

		while (i < count && specs[i].event.number != OP_EVENT_SOFTWARE + event)
			i++;
		if (is_offered && set_number(enabled, i < count, error))
			return -1;
		if (i >= count)
			continue;
		if (!is_offered)
			return op_fail(
				error,
				"Only perf tells of %s, and this kernel lacks CONFIG_PERF_EVENTS.",
				op_software_directories[event]);
		if (set_counter(op_software_directories[event], &specs[i].event, error))
			return -1;
		memmove(specs + i, specs + i + 1, (--count - i) * sizeof(*specs));
	}
	return count;
}

static int set_counters(const struct options *options, struct op_error *error)
{
	struct op_event_spec specs[OP_MAX_EVENTS];
	int count = add_metric_events(options, specs, choose_events(options, specs, error), error),
	    counter;
	const char *enabled;

	if (count < 0)
		return -1;
	count = set_software_events(specs, count, error);
	if (count < 0)
		return -1;
	/* Events beyond the counters take turns. With no counters, the driver refuses this. */
	if (count > op_driver_number("event_slots"))
		op_driver_write("event_slots", op_format("%d", count));
	for (counter = 0; op_driver_number(enabled = op_format("%d/enabled", counter)) >= 0;
	     counter++) {
		if (set_number(enabled, counter < count, error) ||
		    (counter < count &&
		     set_counter(op_format("%d", counter), &specs[counter].event, error)))
			return -1;
	}
	/* With no counters at all, the timer stands in. */
	if (counter && counter < count)
		return op_fail(error, "Not enough hardware counters. There are %d.", counter);
	return 0;
}

int apply_settings(const struct options *options, struct op_error *error)
{
	struct options fitted = *options;

	fitted.source = wanted_source(options);
	if (!find_unwinder())
		fitted.unwind = UNWIND_FP;
	if ((options->wall || options->rotate) && !options->callgraph)
		fitted.callgraph = DEFAULT_DEPTH;
	fitted.timer_rate = first_timer_rate(options);
	fitted.given[SETTING_timer_rate] |= options->given[SETTING_events];
	for_each_setting(setting) {
		const char *file = column(setting, DRIVER_FILE);

		if (*file && fitted.given[setting] &&
		    set_file(file, setting_text(&fitted, setting), error))
			return -1;
	}
	if (options->buffer_size && op_driver_number("buffer_watershed") >= options->buffer_size &&
	    set_number("buffer_watershed", options->buffer_size / 4, error))
		return -1;
	return options->given[SETTING_events] || options->metrics ? set_counters(&fitted, error) :
								    0;
}

int ask_for_stream(struct options *options, struct op_error *error)
{
	const char *timeline = options->timeline_seconds ? "latest" : "whole";

	if (options->python == PYTHON_AUTO && !op_driver_number("backtrace_depth"))
		options->python = PYTHON_OFF;
	return set_file("timeline", options->timeline ? timeline : "off", error) ?:
		       set_number("wall_rate", options->wall == VALUE_ON ? DEFAULT_WALL_RATE : options->wall, error) ?:
		       set_file("script_frames", nth_word("only|also|also|off", options->python),
				error);
}
