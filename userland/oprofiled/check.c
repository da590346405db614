// SPDX-License-Identifier: GPL-2.0
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#include "apply.h"
#include "check.h"
#include "cpu_budget.h"
#include "driver/oprofilefs.h"
#include "events/software.h"

void check_vmlinux(const char *path)
{
	static const struct {
		uint16_t offset;
		char magic[5], kind[27];
	} images[] = { { 0, "\x27\x05\x19\x56", "a uImage" },
		       { 36, "\x18\x28\x6f\x01", "a zImage" },
		       { 56, "ARMd", "a raw arm64 Image" },
		       { 514, "HdrS", "a bzImage" },
		       { 0, "\xd0\x0d\xfe\xed", "a FIT image or device tree" } };
	const char *kind = "not an ELF file";
	struct op_error ignored;
	char head[520] = "";
	int fd;

	if (!*path || !strcmp(path, "none"))
		return;
	fd = op_open_regular(path, 0, &ignored);
	if (fd < 0)
		op_refuse("The specified vmlinux file \"%s\" doesn't exist.", path);
	if (op_close_and_return(fd, read(fd, head, sizeof(head))) > 0 &&
	    !memcmp(head, "\177ELF", 4))
		return;
	for (size_t i = 0; i < ARRAY_SIZE(images); i++) {
		if (!memcmp(head + images[i].offset, images[i].magic, 4))
			kind = images[i].kind;
	}
	op_refuse(
		"\"%s\" is %s. Give the ELF file \"vmlinux\" from the top of the kernel's build tree, or use --kallsyms.",
		path, kind);
}

void run_self_test(const struct options *options)
{
	struct options trial = *options;
	struct op_error error;

	/* The sizes of the buffers have no bearing on it, and must not stay in the driver. */
	memset(trial.given, true, sizeof(trial.given));
	trial.given[SETTING_buffer_size] = trial.given[SETTING_buffer_watershed] = false;
	trial.given[SETTING_cpu_buffer_size] = false;
	trial.buffer_size = 0;
	if (apply_settings(&trial, &error))
		op_refuse("%s", error.text);
	close(op_driver_open("buffer", O_RDONLY));
}

static struct op_event_spec resolve_one(char *text)
{
	struct op_event_spec specs[OP_MAX_EVENTS];
	struct op_error error;

	if (resolve_events(&(struct op_words){ .items = &text, .count = 1 }, specs, &error))
		op_refuse("%s", error.text);
	return specs[0];
}

const char *default_event(const struct options *options)
{
	char source[16], *event = "default";

	op_driver_read("active_source", source, sizeof(source));
	if (counts_follow_budget(options))
		event = op_format("CYCLES:%u", first_cycles_count(options));
	return word_index("pmu|perf", trim(source)) < 0 ? NULL : op_strdup(resolve_one(event).text);
}

/* Sets the count of cycles from the speed that the self-test measures. Other events keep theirs. */
static void apply_frequency(struct options *options)
{
	struct op_words *events = &options->events;
	struct options plain = *options;
	const struct op_event_row *cycles;
	bool found = false;
	int64_t count;

	plain.events.count = 0;
	if (!op_driver_number("reader_pid"))
		run_self_test(&plain);
	if (!default_event(&plain))
		return;
	count = op_driver_number("cpu_khz") * 1000 / options->frequency;
	if (count <= 0)
		op_refuse(
			"--frequency: the CPU's speed is unknown, so give the event a count instead.");
	if (count > OP_MAX_COUNT)
		op_refuse("--frequency: %u Hz is too low for this CPU's counters.",
			  options->frequency);
	cycles = resolve_one("default").row;
	if (!events->count)
		op_words_add(events, cycles->name);
	for (char **event = events->items; event < events->items + events->count; event++) {
		struct op_event_spec spec = resolve_one(*event);

		if (spec.row != cycles)
			continue;
		if (options->given[SETTING_events] && has_count(*event))
			op_refuse("%s has a count, so it does not go with --frequency.", *event);
		*event = op_format("%s:%d%s", cycles->name, (int)count,
				   strchr(strchr(spec.text, ':') + 1, ':'));
		found = true;
	}
	if (!found)
		op_refuse("--frequency is for %s. Give other events a count, as in %.*s:100000.",
			  cycles->name, (int)strcspn(*events->items, ":"), *events->items);
}

static void check_events(struct options *options)
{
	struct op_event_spec specs[OP_MAX_EVENTS];
	const struct op_event_spec *spec = specs;
	struct op_error error;

	if (options->given[SETTING_events] && wanted_source(options) == SOURCE_TIMER)
		op_refuse(
			"You cannot specify any performance counter events because OProfile is in timer mode.");
	if (resolve_events(&options->events, specs, &error))
		op_refuse("%s", error.text);
	/* Spelt in full, an event would have a count. */
	for (size_t i = 0; !counts_follow_budget(options) && i < options->events.count; i++)
		options->events.items[i] = op_strdup(specs[i].text);
	while (spec < specs + options->events.count && op_software_row(spec->event.number))
		spec++;
	if (op_driver_number("0/enabled") >= 0 || spec == specs + options->events.count)
		return;
	if (!spec->event.kernel || !spec->event.user)
		op_refuse("Only the timer works here, and it samples kernel and user mode alike.");
	fprintf(stderr,
		"note: there are no counters here, so the timer stands in for %s, at %u Hz.\n",
		options->events.items[spec - specs], first_timer_rate(options));
}

static void check_metrics(const struct options *options)
{
	struct op_event_spec specs[OP_MAX_EVENTS];
	struct op_error error;

	if (wanted_source(options) == SOURCE_TIMER)
		op_refuse("--metrics needs the counters, and OProfile is in timer mode.");
	if (resolve_events(&options->events, specs, &error) ||
	    add_metric_events(options, specs, options->events.count, &error) < 0)
		op_refuse("%s", error.text);
}

void check_settings(struct options *options)
{
	uint32_t buffer_size = options->buffer_size ?: op_driver_number("buffer_size");

	if (options->given[SETTING_vmlinux])
		check_vmlinux(options->vmlinux);
	if (options->buffer_watershed >= buffer_size)
		op_refuse("The buffer watershed (%u) must be less than the buffer size (%u).",
			  options->buffer_watershed, buffer_size);
	if (options->source != SOURCE_AUTO && options->source != wanted_source(options))
		op_refuse("The driver was loaded with timer=1, so --source=%s cannot work.",
			  setting_text(options, SETTING_source));
	if (options->rotate && options->timeline == VALUE_ON)
		op_refuse(
			"--rotate keeps no whole timeline. Give --timeline=SECONDS, for snapshots.");
	if (options->frequency)
		apply_frequency(options);
	if (options->events.count)
		check_events(options);
	if (options->metrics)
		check_metrics(options);
}
