// SPDX-License-Identifier: GPL-2.0
#include "export/lines.h"

#include <stdlib.h>
#include <string.h>

#include "base/progress.h"
#include "profile/source_file.h"
#include "report/table.h"

#define CONTEXT_LINES 12
#define MAX_LINE_BYTES 1000
#define MAX_EXCERPT_BYTES (32 << 20)
#define TAB_WIDTH 4
#define BYTE_ORDER_MARK "\xef\xbb\xbf"

static void add_line(struct op_lines *lines, uint32_t node, struct op_line line,
		     const struct op_trace *trace, bool is_leaf)
{
	if (line.file && line.number)
		op_aggregate_add(&lines->aggregate,
				 (struct op_key){ node, op_strings_add(&lines->files, line.file),
						  line.number },
				 trace, is_leaf);
}

static void add_frame(struct op_lines *lines, struct op_model *model, const struct op_trace *trace,
		      size_t frame)
{
	const struct op_profile *profile = model->profile;
	const struct op_chain *chain = op_chain_at(&model->inlines, trace->frames[frame]);
	uint32_t function = op_trace_function(profile, trace, frame);

	for (size_t i = 0; i < chain->length; i++) {
		struct op_line line = chain->links[i].line;

		/* All that is known of a Python trampoline is its function. */
		if (!line.file && !chain->links[i].name)
			line = op_function_line(profile, function);
		add_line(lines, model->node_of[function], line, trace, !frame && !i);
	}
}

void op_aggregate_lines(struct op_lines *lines, struct op_model *model)
{
	const struct op_profile *profile = model->profile;

	*lines = (struct op_lines){ .aggregate.columns = &model->columns };
	for (size_t i = 0; i < profile->nr_traces; i++) {
		if (!(i % 256))
			op_progress("Adding up source lines", i, profile->nr_traces);
		for (size_t frame = 0; frame < profile->traces[i].nr_frames; frame++)
			add_frame(lines, model, &profile->traces[i], frame);
	}
	op_progress_end();
	op_list_families(&lines->by_node, &lines->aggregate, model->graph.nodes.count, false);
}

void op_lines_free(struct op_lines *lines)
{
	op_aggregate_free(&lines->aggregate);
	op_families_free(&lines->by_node);
	op_strings_free(&lines->files);
}

/* Enough to tell Latin-1, in which an accented letter is seldom followed by a symbol. */
static bool is_latin1(const uint8_t *text, size_t length)
{
	for (size_t i = 0; i < length; i++) {
		bool continued = i + 1 < length && (text[i + 1] & 0xc0) == 0x80;

		if (text[i] >= 0x80)
			return text[i] < 0xc2 || !continued;
	}
	return false;
}

/* In UTF-8, without tabs. Returns the length. */
static size_t write_source_line(struct op_json *json, const struct op_source_line *line)
{
	const uint8_t *text = (const uint8_t *)line->text;
	size_t length = line->length, column = 0;
	bool latin1 = is_latin1(text, length);
	char shown[MAX_LINE_BYTES + TAB_WIDTH + sizeof("...")], *to = shown;
	size_t i = length >= 3 && !memcmp(text, BYTE_ORDER_MARK, 3) ? 3 : 0;

	for (; i < length && to < shown + MAX_LINE_BYTES; i++) {
		if (text[i] == '\t') {
			do
				*to++ = ' ';
			while (++column % TAB_WIDTH);
			continue;
		}
		if (latin1 && text[i] >= 0x80)
			*to++ = 0xc0 | text[i] >> 6;
		*to++ = latin1 && text[i] >= 0x80 ? text[i] & 0xbf : text[i] ?: ' ';
		column += latin1 || (text[i] & 0xc0) != 0x80;
	}
	strcpy(to, i < length ? "..." : "");
	op_json_text(json, NULL, shown);
	return to - shown;
}

static int by_line(const void *aggregate, uint32_t a, uint32_t b)
{
	const struct op_aggregate_item *items = ((const struct op_aggregate *)aggregate)->items;

	return op_compare(items[a].key.detail, items[b].key.detail);
}

/* @items are the file's lines that have a cost, in order. Returns the bytes written. */
static size_t write_near(struct op_json *json, const struct op_source_file *source,
			 const struct op_aggregate *aggregate, const uint32_t *items, size_t count)
{
	struct op_source_line line = { 0 };
	size_t next = 0, size = 0;

	op_json_open(json, "lines", '[');
	for (uint64_t number = 1; op_source_file_next_line(source, &line); number++) {
		while (next < count &&
		       number > (uint64_t)aggregate->items[items[next]].key.detail + CONTEXT_LINES)
			next++;
		if (next == count)
			break;
		if (number + CONTEXT_LINES < aggregate->items[items[next]].key.detail)
			continue;
		op_json_open(json, NULL, '[');
		op_json_number(json, NULL, number);
		size += write_source_line(json, &line);
		op_json_close(json, ']');
	}
	op_json_close(json, ']');
	return size;
}

static bool is_newer_than_binary(const struct op_model *model, const struct op_source_file *source,
				 uint32_t node)
{
	uint32_t function = op_node_function(&model->graph, node);
	struct op_binary *binary = model->profile->functions[function].binary;
	uint64_t built = binary ? op_binary_image(binary)->facts.time : 0;

	return built && source->modified > 0 && (uint64_t)source->modified > built;
}

void op_write_excerpts(struct op_json *json, const struct op_model *model,
		       const struct op_lines *lines)
{
	struct op_families by_file;
	size_t size = 0, count;

	op_list_families(&by_file, &lines->aggregate, lines->files.count, true);
	op_json_open(json, "sources", '[');
	for (size_t i = 0; i < lines->files.count; i++) {
		const uint32_t *items = op_family(&by_file, i, &count);
		struct op_source_file source = { 0 };
		struct op_error error;

		op_sort_numbers(by_file.members + by_file.starts[i], count, by_line,
				&lines->aggregate);
		op_json_open(json, NULL, '{');
		if (size > MAX_EXCERPT_BYTES) {
			op_json_text(json, "problem",
				     "the report has reached its limit of source text");
		} else if (op_source_file_read(&source, model->profile, lines->files.items[i],
					       &error)) {
			op_json_text(json, "problem", error.text);
		} else {
			op_json_flag(
				json, "newer",
				is_newer_than_binary(model, &source,
						     lines->aggregate.items[items[0]].key.parent));
			size += write_near(json, &source, &lines->aggregate, items, count);
		}
		op_json_close(json, '}');
		op_source_file_free(&source);
	}
	op_json_close(json, ']');
	op_families_free(&by_file);
}
