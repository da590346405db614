// SPDX-License-Identifier: GPL-2.0
#include "report/layout.h"

#include <stdlib.h>
#include <string.h>

#include "base/strings.h"
#include "profile/python.h"

static uint64_t address_of(const struct op_profile *profile, uint32_t function)
{
	return function == OP_NOT_FOUND ? 0 : op_function_address(profile, function);
}

/* As in the flat reports, a column appears only if it tells rows apart. */
static void choose_cells(struct op_layout *layout)
{
	const struct op_profile *profile = layout->profile;
	uint32_t first_owner = OP_NOT_FOUND;
	bool has_python = false;

	op_for_each_trace(trace, profile) {
		for (size_t frame = 0; frame < trace->nr_frames; frame++) {
			uint32_t function = op_trace_function(profile, trace, frame);
			uint32_t object = profile->functions[function].object;
			uint32_t owner = op_owner(profile, trace, object);

			if (first_owner == OP_NOT_FOUND)
				first_owner = owner;
			layout->shows_image |= owner != object;
			layout->shows_application |= owner != first_owner;
			layout->wide_addresses |= address_of(profile, function) > UINT32_MAX;
			has_python |= op_is_python(profile, function);
		}
	}
	/* A Python function's image is its file. */
	layout->shows_image |= has_python && !layout->shows_application;
}

void op_layout_init(struct op_layout *layout, const struct op_profile *profile,
		    const struct op_graph_options *options, FILE *out)
{
	*layout = (struct op_layout){ profile, options, .row.out = out };
	op_columns_by_group(&layout->columns, profile);
	choose_cells(layout);
}

void op_start_titles(struct op_layout *layout)
{
	if (layout->profile->options->show_address)
		op_cell(&layout->row, layout->wide_addresses ? 17 : OP_WIDTH_NUMBER, "vma");
}

void op_finish_titles(struct op_layout *layout)
{
	if (layout->profile->options->debug_info)
		op_cell(&layout->row, OP_WIDTH_LINE, "linenr info");
	if (layout->shows_image)
		op_cell(&layout->row, OP_WIDTH_IMAGE, "image name");
	if (layout->shows_application)
		op_cell(&layout->row, OP_WIDTH_IMAGE, "app name");
	op_cell(&layout->row, 0, "symbol name");
	op_end_row(&layout->row);
}

void op_print_titles(struct op_layout *layout, bool has_self)
{
	if (layout->profile->options->no_header)
		return;
	op_print_header(layout->row.out, layout->profile, "");
	op_start_titles(layout);
	for (size_t i = 0; i < layout->columns.count; i++) {
		op_cell(&layout->row, OP_WIDTH_NUMBER, "samples");
		op_cell(&layout->row, OP_WIDTH_NUMBER, "%");
		if (has_self) {
			op_cell(&layout->row, OP_WIDTH_NUMBER, "self");
			op_cell(&layout->row, OP_WIDTH_NUMBER, "%");
		}
	}
	op_finish_titles(layout);
}

void op_start_row(struct op_layout *layout, uint32_t function)
{
	if (layout->profile->options->show_address)
		op_address_cell(&layout->row, address_of(layout->profile, function),
				layout->wide_addresses);
}

/* Programs that read opreport -c split its rows at spaces, and a location at its colon. */
static char *as_one_word(const struct op_layout *layout, const char *text, const char *separators)
{
	return op_escape(text, layout->options->view == OP_VIEW_BLOCKS ? separators : "");
}

static void line_cell(struct op_layout *layout, struct op_line line)
{
	char *file = line.file ? as_one_word(layout, line.file, " :") : NULL;

	line.file = file;
	op_line_cell(&layout->row, line, layout->profile->options->long_filenames);
	free(file);
}

static void object_cell(struct op_layout *layout, uint32_t object)
{
	const char *name = object == OP_NOT_FOUND ? "" : op_object_name(layout->profile, object);
	char *word = as_one_word(layout, name, strstr(name, " (tgid:") ? "" : " ");

	op_cell(&layout->row, OP_WIDTH_IMAGE, word);
	free(word);
}

void op_finish_row(struct op_layout *layout, const struct op_row_names *names)
{
	const struct op_profile *profile = layout->profile;
	bool is_function = names->function != OP_NOT_FOUND;
	char *text = op_format("%*s%s%s", (int)names->indent, "",
			       names->name ?: op_function_name(profile, names->function),
			       names->suffix ?: "");

	if (profile->options->debug_info)
		line_cell(layout,
			  names->name ? names->line : op_function_line(profile, names->function));
	if (layout->shows_image)
		object_cell(layout, is_function ? profile->functions[names->function].object :
						  OP_NOT_FOUND);
	if (layout->shows_application)
		object_cell(layout, is_function ? names->owner : OP_NOT_FOUND);
	op_cell(&layout->row, 0, text);
	op_end_row(&layout->row);
	free(text);
}

void op_share_cells(struct op_layout *layout, uint64_t count, uint64_t total)
{
	op_count_cell(&layout->row, OP_WIDTH_NUMBER, count);
	op_percent_cell(&layout->row, OP_WIDTH_NUMBER, count, total);
}
