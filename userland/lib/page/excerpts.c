// SPDX-License-Identifier: GPL-2.0
/* The source text that the page holds: what lies near a line with a sample. */
#include <stdlib.h>
#include <string.h>

#include "page/internal.h"
#include "profile/access.h"
#include "profile/source_file.h"

#define CONTEXT_LINES 12
#define MAX_LINE_BYTES 1000
#define MAX_EXCERPT_BYTES (32 << 20)
#define TAB_WIDTH 4
#define BYTE_ORDER_MARK "\xef\xbb\xbf"

/* A line with a sample, and the image that says so. Every view numbers its images itself. */
struct wanted_line {
	unsigned int number;
	uint32_t image;
	const struct op_profile *profile;
};

struct op_excerpt {
	/* The first that has the file, and so knows where to find it. */
	const struct op_profile *profile;
	/* When the program was built, or 0. */
	uint64_t built;
	struct wanted_line *lines;
	size_t nr_lines;
};

uint32_t op_excerpts_add(struct op_excerpts *excerpts, const struct op_profile *profile,
			 uint32_t location, struct op_line line)
{
	const struct op_image *image = op_location_image(profile, location);
	uint32_t file = op_strings_add(&excerpts->files, line.file);

	if (file == excerpts->count)
		*op_append(excerpts->items, excerpts->count) = (struct op_excerpt){
			profile, .built = image->facts.kind == OP_IMAGE_FILE ? image->facts.time : 0
		};
	*op_append(excerpts->items[file].lines, excerpts->items[file].nr_lines) =
		(struct wanted_line){ line.number, profile->locations[location].image, profile };
	return file;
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

static int compare_images(const void *left, const void *right)
{
	const struct wanted_line *a = left, *b = right;

	return op_compare((uintptr_t)a->profile, (uintptr_t)b->profile) ?:
		       op_compare(a->image, b->image);
}

/* Drops the lines of images that may not have the file. Fails if that leaves none. */
static int keep_allowed_lines(struct op_excerpt *excerpt, const struct op_source_file *source,
			      struct op_error *error)
{
	struct wanted_line checked = { 0 };
	bool allowed = false;
	size_t kept = 0;

	qsort(excerpt->lines, excerpt->nr_lines, sizeof(*excerpt->lines), compare_images);
	for (size_t i = 0; i < excerpt->nr_lines; i++) {
		if (compare_images(&excerpt->lines[i], &checked)) {
			checked = excerpt->lines[i];
			allowed = !op_check_may_copy(checked.profile, checked.image, source->path,
						     &source->status, error);
		}
		if (allowed)
			excerpt->lines[kept++] = excerpt->lines[i];
	}
	excerpt->nr_lines = kept;
	return kept ? 0 : -1;
}

static int compare_lines(const void *left, const void *right)
{
	const struct wanted_line *a = left, *b = right;

	return op_compare(a->number, b->number);
}

/* Returns the bytes written. */
static size_t write_near(struct op_json *json, const struct op_source_file *source,
			 struct op_excerpt *excerpt)
{
	const struct wanted_line *next = excerpt->lines, *end = next + excerpt->nr_lines;
	struct op_source_line line = { 0 };
	size_t size = 0;

	qsort(excerpt->lines, excerpt->nr_lines, sizeof(*excerpt->lines), compare_lines);
	op_json_open(json, "lines", '[');
	for (uint64_t number = 1; op_source_file_next_line(source, &line); number++) {
		while (next < end && number > (uint64_t)next->number + CONTEXT_LINES)
			next++;
		if (next == end)
			break;
		if (number + CONTEXT_LINES < next->number)
			continue;
		op_json_open(json, NULL, '[');
		op_json_number(json, NULL, number);
		size += write_source_line(json, &line);
		op_json_close(json, ']');
	}
	op_json_close(json, ']');
	return size;
}

void op_excerpts_finish(struct op_excerpts *excerpts, struct op_json *json)
{
	size_t size = 0;

	op_json_open(json, "sources", '[');
	for (size_t i = 0; i < excerpts->count; i++) {
		struct op_excerpt *excerpt = &excerpts->items[i];
		const char *path = excerpts->files.items[i];
		struct op_source_file source = { 0 };
		struct op_error error;

		op_json_open(json, NULL, '{');
		op_json_text(json, "path", path);
		if (size > MAX_EXCERPT_BYTES) {
			op_json_text(json, "problem",
				     "the report has reached its limit of source text");
		} else if (op_source_file_read(&source, excerpt->profile, path, &error) ||
			   keep_allowed_lines(excerpt, &source, &error)) {
			op_json_text(json, "problem", error.text);
		} else {
			op_json_flag(json, "newer",
				     excerpt->built && source.status.st_mtime > 0 &&
					     (uint64_t)source.status.st_mtime > excerpt->built);
			op_json_flag(json, "changed",
				     op_script_has_changed(excerpt->profile, path, &source));
			size += write_near(json, &source, excerpt);
		}
		op_json_close(json, '}');
		op_source_file_free(&source);
		free(excerpt->lines);
	}
	op_json_close(json, ']');
	free(excerpts->items);
	op_strings_free(&excerpts->files);
}
