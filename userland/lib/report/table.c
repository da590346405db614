// SPDX-License-Identifier: GPL-2.0
#include "report/table.h"

#include <errno.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/paths.h"

static struct op_figure percent_text(double percent, bool with_sign)
{
	struct op_figure figure = { "      0" };
	const size_t size = sizeof(figure.text);

	if (fabs(percent) > 0.001)
		snprintf(figure.text, size, with_sign ? "%+7.4f" : "%7.4f", percent);
	else if (fabs(percent) > 0)
		snprintf(figure.text, size, with_sign ? "%+7.1e" : "%7.1e", percent);
	if (!strncmp(figure.text + with_sign, "100.", 4))
		figure.text[strlen(figure.text) - 1] = '\0';
	return figure;
}

struct op_figure op_percent_text(double percent)
{
	return percent_text(percent, false);
}

struct op_figure op_change_text(double percent)
{
	return percent_text(percent, true);
}

static bool is_plain(const char *text)
{
	while (*text >= ' ' && *text <= '~')
		text++;
	return !*text;
}

void op_cell(struct op_row *row, size_t width, const char *text)
{
	char *escaped = is_plain(text) ? NULL : op_printable(text);
	size_t length = 0;

	if (escaped)
		text = escaped;
	for (; row->padding; row->padding--)
		putc_unlocked(' ', row->out);
	for (; *text; text++) {
		putc_unlocked(*text, row->out);
		/* The later bytes of a UTF-8 character take no column. */
		length += (*text & 0xc0) != 0x80;
	}
	row->padding = length < width ? width - length : 1;
	free(escaped);
}

void op_count_cell(struct op_row *row, size_t width, uint64_t count)
{
	struct op_figure figure;

	snprintf(figure.text, sizeof(figure.text), "%" PRIu64, count);
	op_cell(row, width, figure.text);
}

void op_percent_cell(struct op_row *row, size_t width, uint64_t count, uint64_t total)
{
	op_cell(row, width, op_percent_text(op_percent(count, total)).text);
}

void op_address_cell(struct op_row *row, uint64_t address, bool wide)
{
	struct op_figure figure;

	snprintf(figure.text, sizeof(figure.text), "%0*" PRIx64, wide ? 16 : 8, address);
	op_cell(row, OP_WIDTH_NUMBER, figure.text);
}

void op_line_cell(struct op_row *row, struct op_line line, bool long_filenames)
{
	char *text;

	if (!line.file) {
		op_cell(row, OP_WIDTH_LINE, "(no location information)");
		return;
	}
	text = op_format("%s:%u", long_filenames ? line.file : op_base_name(line.file),
			 line.number);
	op_cell(row, OP_WIDTH_LINE, text);
	free(text);
}

void op_end_row(struct op_row *row)
{
	putc('\n', row->out);
	row->padding = 0;
}

void op_print_line(FILE *out, const char *prefix, char *line)
{
	char *printable = op_printable(line);

	fprintf(out, "%s%s\n", prefix, printable);
	free(printable);
	free(line);
}

static char *describe_event(const struct op_event *event, unsigned int merge)
{
	if (event->unit == OP_UNIT_WALL_TIME)
		return op_format(
			"Sampled WALL time (running or waiting) of each thread every %g ms",
			event->period_ns / 1e6);
	if (event->unit == OP_UNIT_TASK_TIME)
		return op_format(
			"Sampled WALL_TASKS time (running or suspended) of each asyncio task every %g ms",
			event->period_ns / 1e6);
	if (event->unit == OP_UNIT_HOLD_TIME)
		return op_format(
			"Sampled WALL_HOLDERS time (holding a lock that others wait for) of each thread every %g ms",
			event->period_ns / 1e6);
	if (!event->count)
		return op_strdup("Profiling through timer interrupt");
	if (merge & OP_MERGE_UNIT_MASK && event->unit_mask)
		return op_format("Counted %s events (%s) count %" PRIu32, event->name,
				 event->description, event->count);
	return op_format(
		"Counted %s events (%s) with a unit mask of 0x%02" PRIx32 " (%s) count %" PRIu32,
		event->name, event->description, event->unit_mask,
		*event->mask_description ? event->mask_description : "No unit mask", event->count);
}

/* Takes @text, and gives a new string. */
static char *with_turns(char *text, const struct op_event *event)
{
	char *longer = event->turns ?
			       op_format("%s, taking turns: counted 1/%u of the time, and scaled",
					 text, event->turns) :
			       op_strdup(text);

	free(text);
	return longer;
}

static char *describe_group(const struct op_group *group, enum op_axis axis)
{
	const char *what = axis == OP_AXIS_CPU ? "Samples on CPU" :
			   axis == OP_AXIS_TID ? "Processes with a thread ID of" :
						 "Processes with a thread group ID of";
	uint32_t number = op_group_number(group, axis);

	return number == OP_ALL ? op_format("%s all", what) :
				  op_format("%s %" PRIu32, what, number);
}

static void print_cpu(FILE *out, const struct op_profile *profile, const char *prefix)
{
	const struct op_run *run = &profile->recording.session.run;

	if (run->cpu_khz)
		op_print_line(out, prefix,
			      op_format("CPU: %s, speed %g MHz (estimated)", run->cpu_name,
					run->cpu_khz / 1000.0));
	else
		op_print_line(out, prefix, op_format("CPU: %s", run->cpu_name));
}

void op_print_event_header(FILE *out, const struct op_profile *profile,
			   const struct op_event *event, bool is_first)
{
	if (is_first)
		print_cpu(out, profile, "");
	op_print_line(out, "", with_turns(describe_event(event, profile->options->merge), event));
}

void op_print_header(FILE *out, const struct op_profile *profile, const char *prefix)
{
	print_cpu(out, profile, prefix);
	for (size_t i = 0; i < profile->nr_groups; i++) {
		if (!i || (profile->axis == OP_AXIS_EVENT &&
			   profile->groups[i].event != profile->groups[i - 1].event))
			op_print_line(out, prefix,
				      with_turns(describe_event(profile->groups[i].event,
								profile->options->merge),
						 profile->groups[i].event));
	}
	for (size_t i = 0; profile->axis > OP_AXIS_EVENT && i < profile->nr_groups; i++)
		op_print_line(out, prefix, describe_group(&profile->groups[i], profile->axis));
}

FILE *op_open_output(const char *path)
{
	FILE *out = path ? fopen(path, "we") : stdout;

	if (!out)
		op_die("cannot write %s: %s", path, strerror(errno));
	return out;
}

void op_close_output(FILE *out, const char *path)
{
	if (fflush(out) || ferror(out) || (path && fclose(out)))
		op_die("cannot write %s: %s", path ?: "the report", strerror(errno));
}
