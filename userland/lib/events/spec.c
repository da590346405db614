// SPDX-License-Identifier: GPL-2.0
#include <ctype.h>
#include <string.h>
#include <strings.h>

#include "base/ranges.h"
#include "events/software.h"
#include "events/spec.h"

enum field {
	NAME,
	COUNT,
	UNIT_MASK,
	KERNEL,
	USER,
	EXTRA,
	NR_FIELDS
};

/* Edge, invert and counter mask, where x86 event-select registers have them. */
#define X86_EXTRA_BITS 0xff840000

/* Pairs of strings, one after another. */
#define ALIAS(other, name) #other "\0" #name "\0"
#define for_each_alias(alias) \
	for (const char *alias = aliases; *alias; alias = next_string(next_string(alias)))

static const char aliases[] =
#include "tables/aliases.def"
	;

static const struct {
	uint32_t number;
	uint32_t unit_mask;
	uint32_t extra;
} field_bits[] = {
	[OP_CPU_TIMER] = { 0, 0, 0 },
	[OP_CPU_ARMV7] = { 0xff, 0, 0 },
	[OP_CPU_ARMV8] = { 0xffff, 0, 0 },
	[OP_CPU_INTEL] = { 0xff, 0xff, X86_EXTRA_BITS },
	[OP_CPU_AMD] = { 0xfff, 0xff, X86_EXTRA_BITS },
	[OP_CPU_MIPS] = { 0xff, 0, 0 },
	[OP_CPU_RISCV] = { UINT32_MAX, 0x81, 0 },
	[OP_CPU_PERF] = { 0xf, 0, 0 },
};

static const char *next_string(const char *text)
{
	return text + strlen(text) + 1;
}

/* A letter of a name as the tables spell it. */
static int spelt(char typed)
{
	return typed == '-' ? '_' : toupper((unsigned char)typed);
}

static bool is_name(const char *typed, const char *known)
{
	while (*known && spelt(*typed) == *known) {
		typed++;
		known++;
	}
	return !*typed && !*known;
}

const struct op_event_row *op_software_event_named(const char *text)
{
	char name[OP_MAX_SPEC + 1];

	snprintf(name, sizeof(name), "%.*s", (int)strcspn(text, ":"), text);
	for (size_t i = 0; i < OP_NR_SOFTWARE_EVENTS; i++)
		if (is_name(name, op_software_events[i].name))
			return &op_software_events[i];
	return NULL;
}

static const struct op_event_row *find_event(const struct op_cpu *cpu, const char *name)
{
	const struct op_event_row *row;

	for (size_t i = 0; (row = op_event_row(cpu, i)); i++)
		if (row->kind != OP_ROW_MASK && is_name(name, row->name))
			return row;
	return op_software_event_named(name);
}

static size_t smaller(size_t a, size_t b)
{
	return a < b ? a : b;
}

/* How many letters must be added, dropped or changed. @typed is within OP_MAX_SPEC. */
static size_t edit_distance(const char *typed, const char *known)
{
	size_t cost[OP_MAX_SPEC + 1], length = strlen(typed);

	for (size_t i = 0; i <= length; i++)
		cost[i] = i;
	for (; *known; known++) {
		size_t diagonal = cost[0]++;

		for (size_t i = 1; i <= length; i++) {
			size_t change = diagonal + (spelt(typed[i - 1]) != *known);

			diagonal = cost[i];
			cost[i] = smaller(change, smaller(cost[i], cost[i - 1]) + 1);
		}
	}
	return cost[length];
}

/* A name that is a few slips away; failing that, the first that contains @typed. */
static const char *nearest_name(const struct op_cpu *cpu, const char *typed)
{
	const char *nearest = NULL, *containing = NULL;
	size_t length = strlen(typed), best = length / 4 + 2;
	const struct op_event_row *row;

	if (length < 3 || length > OP_MAX_SPEC)
		return NULL;
	for (size_t i = 0; (row = op_event_row(cpu, i)); i++) {
		if (row->kind == OP_ROW_MASK)
			continue;
		if (edit_distance(typed, row->name) < best) {
			best = edit_distance(typed, row->name);
			nearest = row->name;
		}
		if (!containing && strcasestr(row->name, typed))
			containing = row->name;
	}
	for_each_alias(alias) {
		if (edit_distance(typed, alias) < best && find_event(cpu, next_string(alias))) {
			best = edit_distance(typed, alias);
			nearest = next_string(alias);
		}
	}
	return nearest ? nearest : containing;
}

/* Failing one that is implemented, any event that goes by @name, for the refusal to name. */
static const struct op_event_row *find_by_alias(const struct op_machine *machine, const char *name)
{
	const struct op_event_row *first = NULL;

	for_each_alias(alias) {
		const struct op_event_row *row;

		row = is_name(name, alias) ? find_event(machine->cpu, next_string(alias)) : NULL;
		if (row && op_machine_has(machine, row))
			return row;
		first = first ?: row;
	}
	return first;
}

const struct op_event_row *op_event_by_name(const struct op_machine *machine, const char *name,
					    struct op_error *error)
{
	const struct op_cpu *cpu = machine->cpu;
	const struct op_event_row *row = find_event(cpu, name) ?: find_by_alias(machine, name);
	const char *nearest;

	if (row)
		return row;

	nearest = nearest_name(cpu, name);
	if (nearest)
		op_fail(error, "No such event \"%s\". Did you mean %s?", name, nearest);
	else
		op_fail(error, "No such event \"%s\". ophelp lists those of the %s.", name,
			cpu->name);
	return NULL;
}

/* A number made of @allowed bits alone. A field that was left out leaves @value as it is. */
static bool parse_bits(const char *field, uint32_t allowed, uint32_t *value)
{
	uint64_t number;

	if (!field || !*field)
		return true;
	if (!op_parse_number(field, &number) || number & ~(uint64_t)allowed)
		return false;
	*value = number;
	return true;
}

static int parse_name(const struct op_machine *machine, const char *name,
		      struct op_event_spec *spec, struct op_error *error)
{
	uint32_t highest = field_bits[machine->cpu->family].number;

	if (isdigit((unsigned char)*name)) {
		if (!highest || !parse_bits(name, highest, &spec->event.number))
			return op_fail(error, "No such event \"%s\". Numbers run from 0 to %#x.",
				       name, highest);
		return 0;
	}
	spec->row = op_event_by_name(machine, name, error);
	if (!spec->row)
		return -1;
	spec->event.number = spec->row->number;
	spec->event.unit_mask = spec->row->unit_mask;
	if (spec->row->kind == OP_ROW_SOFTWARE) {
		spec->event.number += OP_EVENT_SOFTWARE;
		spec->event.count = 1;
	}
	return 0;
}

static bool parse_unit_mask(const struct op_cpu *cpu, const char *field, struct op_event_spec *spec)
{
	const struct op_event_row *row;

	for (size_t i = 0; field && (row = op_event_row(cpu, i)); i++) {
		if (row->kind == OP_ROW_MASK && row->number == spec->event.number &&
		    !strcasecmp(row->name, field)) {
			spec->event.unit_mask = row->unit_mask;
			return true;
		}
	}
	if (!parse_bits(field, field_bits[cpu->family].unit_mask, &spec->event.unit_mask))
		return false;
	return !spec->row || spec->row->kind == OP_ROW_MASKED ||
	       spec->row->unit_mask == spec->event.unit_mask;
}

static int parse_fields(const struct op_machine *machine, const char *text, char *const field[],
			struct op_event_spec *spec, struct op_error *error)
{
	const struct op_cpu *cpu = machine->cpu;
	struct op_stream_event *event = &spec->event;

	if (parse_name(machine, field[NAME], spec, error))
		return -1;
	if (!parse_bits(field[COUNT], OP_MAX_COUNT, &event->count) || !event->count)
		return op_fail(error, "Invalid count for event %s: give 1 to %d, as in %s:%d", text,
			       OP_MAX_COUNT, field[NAME], OP_DEFAULT_COUNT);
	if (!parse_unit_mask(cpu, field[UNIT_MASK], spec))
		return op_fail(error, "Invalid unit mask %s for event %s", field[UNIT_MASK],
			       field[NAME]);
	if (!parse_bits(field[KERNEL], 1, &event->kernel) ||
	    !parse_bits(field[USER], 1, &event->user))
		return op_fail(error, "Invalid event %s: KERNEL and USER are each 0 or 1", text);
	if (!event->kernel && !event->user)
		return op_fail(error, "Event %s counts in neither kernel nor user mode", text);
	if (!parse_bits(field[EXTRA], field_bits[cpu->family].extra, &event->extra))
		return op_fail(error, "Invalid extra bits %s for event %s", field[EXTRA],
			       field[NAME]);
	return 0;
}

static void write_text(struct op_event_spec *spec)
{
	const struct op_stream_event *event = &spec->event;
	char number[16], extra[16] = "";

	snprintf(number, sizeof(number), "0x%x", event->number);
	if (event->extra)
		snprintf(extra, sizeof(extra), ":%#x", event->extra);
	snprintf(spec->text, sizeof(spec->text), "%s:%u:%#x:%u:%u%s",
		 spec->row ? spec->row->name : number, event->count, event->unit_mask,
		 event->kernel, event->user, extra);
}

/* Takes perf's ":u", ":k" or ":uk" off the end of @text. */
static void take_modes(char *text, struct op_stream_event *event)
{
	char *colon = strrchr(text, ':');

	if (!colon || !colon[1] || colon[1 + strspn(colon + 1, "uk")])
		return;
	event->kernel = !!strchr(colon, 'k');
	event->user = !!strchr(colon, 'u');
	*colon = '\0';
}

static int check_implemented(const struct op_machine *machine, const char *text,
			     const struct op_event_spec *spec, struct op_error *error)
{
	const struct op_stream_event *event = &spec->event;

	if (op_ranges_have(machine->cpu->lacks, event->number))
		return op_fail(error, "Event %s is not implemented by the %s", text,
			       machine->cpu->name);
	for (size_t i = 0; i < machine->nr_cores; i++) {
		const struct op_core *core = &machine->cores[i];

		if (op_core_lacks(core, spec->row, event->number, event->unit_mask))
			return op_fail(error, "Event %s is not implemented by CPUs %s (%s)", text,
				       core->cpus, core->type);
	}
	return 0;
}

int op_parse_event_spec(const struct op_machine *machine, const char *text, enum op_spec_form form,
			struct op_event_spec *spec, struct op_error *error)
{
	char copy[OP_MAX_SPEC + 1], *rest = copy, *field[NR_FIELDS];

	if (strlen(text) > OP_MAX_SPEC)
		return op_fail(error, "An event specification has at most %d characters",
			       OP_MAX_SPEC);
	snprintf(copy, sizeof(copy), "%s", strcasecmp(text, "default") ? text : "CYCLES");
	*spec = (struct op_event_spec){
		.event = { .count = OP_DEFAULT_COUNT, .kernel = 1, .user = 1 },
	};
	take_modes(copy, &spec->event);
	for (size_t i = 0; i < NR_FIELDS; i++)
		field[i] = i == COUNT && form == OP_SPEC_COUNTED ? NULL : strsep(&rest, ":");
	if (rest)
		return op_fail(error, "Too many fields in event %s", text);

	if (parse_fields(machine, text, field, spec, error))
		return -1;
	if (!op_software_row(spec->event.number))
		spec->row =
			op_event_by_number(machine->cpu, spec->event.number, spec->event.unit_mask);
	write_text(spec);
	if (!op_software_row(spec->event.number))
		return check_implemented(machine, text, spec, error);
	if (form == OP_SPEC_COUNTED)
		return op_fail(error, "%s is not an event of the PMU; operf -e counts it", text);
	return 0;
}

static int check_distinct(const struct op_event_spec *specs, size_t count, struct op_error *error)
{
	for (size_t i = 0; i < count; i++) {
		for (size_t j = 0; j < i; j++)
			if (specs[i].event.number == specs[j].event.number &&
			    specs[i].event.unit_mask == specs[j].event.unit_mask)
				return op_fail(error, "All events must be distinct.");
	}
	return 0;
}

int op_parse_events(const struct op_machine *machine, char *const texts[], size_t count,
		    struct op_event_spec specs[OP_MAX_EVENTS], struct op_error *error)
{
	if (count > OP_MAX_EVENTS)
		return op_fail(error, "Not enough hardware counters. The limit is %d events.",
			       OP_MAX_EVENTS);
	for (size_t i = 0; i < count; i++) {
		if (!op_parse_event_spec(machine, texts[i], OP_SPEC_SAMPLED, &specs[i], error))
			continue;
		if (machine->cpu->family == OP_CPU_TIMER && !strncmp(error->text, "No such", 7))
			op_fail(error,
				"You cannot specify any performance counter events but CPU_CYCLES (%s): only the timer works here; see opcontrol --diagnose",
				texts[i]);
		return -1;
	}
	return check_distinct(specs, count, error);
}
