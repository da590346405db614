// SPDX-License-Identifier: GPL-2.0
/* Source lines and inlined functions, from DWARF. */
#include <dwarf.h>
#include <elfutils/version.h>
#include <stdlib.h>
#include <string.h>

#include "symbols/internal.h"

#define MAX_NESTING 256
#define MAX_PATCH_AREA 32
#define MAX_PROTOTYPE_LINES 16
/* DW_AT_GNU_discriminator, which elfutils does not name. */
#define CALL_DISCRIMINATOR 0x2136
#define READS_PACKAGES _ELFUTILS_PREREQ(0, 191)

struct range {
	uint64_t start;
	uint64_t end;
	/* The furthest end of this range and all before it. */
	uint64_t reach;
	Dwarf_Die die;
	size_t unit;
};

struct ranges {
	struct range *items;
	size_t count;
};

struct unit {
	Dwarf_Die die;
	/* The same, or the part of a split unit that is in a .dwo file. */
	Dwarf_Die contents;
	/* Lines below this address may belong to code that the linker discarded. */
	uint64_t discarded_end;
	struct ranges functions;
	bool functions_listed;
	bool lines_prepared;
	/* It is a skeleton, whose other part was not found. */
	bool lacks_contents;
};

struct file_name {
	/* libdw's string, whose address is the key. */
	const char *spelling;
	char *path;
};

/* libdw's own look-up needs .debug_aranges, which clang does not write. */
struct op_debug_index {
	struct unit *units;
	size_t nr_units;
	struct ranges unit_ranges;
	struct file_name *files;
	size_t nr_files;
	struct op_index file_index;
	bool zero_is_code;
};

/* Linkers move the ranges of discarded code to 0 or 1. Returns how far those reach. */
static uint64_t add_ranges(const struct op_debug_index *index, struct ranges *ranges,
			   Dwarf_Die *die, size_t unit)
{
	Dwarf_Addr base, start, end;
	uint64_t discarded_end = 0;

	for (ptrdiff_t at = 0; (at = dwarf_ranges(die, at, &base, &start, &end)) > 0;) {
		if (start <= 1 && !index->zero_is_code)
			discarded_end = end > discarded_end ? end : discarded_end;
		else if (start < end)
			*op_append(ranges->items, ranges->count) =
				(struct range){ start, end, 0, *die, unit };
	}
	return discarded_end;
}

/* Where several units describe the same code, the first sorts last and is found first. */
static int compare_ranges(const void *left, const void *right)
{
	const struct range *a = left, *b = right;

	return op_compare(a->start, b->start)	    ?:
		       op_compare(b->unit, a->unit) ?:
		       op_compare((uintptr_t)b->die.addr, (uintptr_t)a->die.addr);
}

static void sort_ranges(struct ranges *ranges)
{
	uint64_t reach = 0;

	if (ranges->count)
		qsort(ranges->items, ranges->count, sizeof(*ranges->items), compare_ranges);
	for (size_t i = 0; i < ranges->count; i++) {
		if (ranges->items[i].end > reach)
			reach = ranges->items[i].end;
		ranges->items[i].reach = reach;
	}
}

static struct range *find_range(const struct ranges *ranges, uint64_t address)
{
	size_t low = 0, high = ranges->count;

	while (low < high) {
		size_t middle = low + (high - low) / 2;

		if (ranges->items[middle].start <= address)
			low = middle + 1;
		else
			high = middle;
	}
	for (; low && ranges->items[low - 1].reach > address; low--) {
		if (ranges->items[low - 1].end > address)
			return &ranges->items[low - 1];
	}
	return NULL;
}

static struct op_debug_index *index_units(Dwarf *dwarf, bool zero_is_code)
{
	struct op_debug_index *index = op_calloc(1, sizeof(*index));
	Dwarf_CU *cursor = NULL;
	Dwarf_Die die, split;
	uint8_t type;

	index->zero_is_code = zero_is_code;
	while (!dwarf_get_units(dwarf, cursor, &cursor, NULL, &type, &die, &split)) {
		struct unit *unit;

		if (type != DW_UT_compile && type != DW_UT_skeleton)
			continue;
		unit = op_append(index->units, index->nr_units);
		unit->die = die;
		unit->contents = type == DW_UT_skeleton && split.addr ? split : die;
		unit->lacks_contents = type == DW_UT_skeleton && !split.addr;
		unit->discarded_end =
			add_ranges(index, &index->unit_ranges, &die, index->nr_units - 1);
	}
	sort_ranges(&index->unit_ranges);
	return index;
}

void op_debug_index_free(struct op_debug_index *index)
{
	if (!index)
		return;
	for (size_t i = 0; i < index->nr_units; i++)
		free(index->units[i].functions.items);
	for (size_t i = 0; i < index->nr_files; i++)
		free(index->files[i].path);
	op_index_free(&index->file_index);
	free(index->files);
	free(index->unit_ranges.items);
	free(index->units);
	free(index);
}

static struct unit *unit_at(struct op_binary *binary, uint64_t address)
{
	const struct range *range;
	struct unit *unit;

	if (!op_binary_dwarf(binary))
		return NULL;
	if (!binary->debug_index)
		binary->debug_index =
			index_units(binary->dwarf, binary->file.header.e_type == ET_REL);
	range = find_range(&binary->debug_index->unit_ranges, address);
	if (!range)
		return NULL;
	unit = &binary->debug_index->units[range->unit];
	if (!unit->lines_prepared && !binary->debug_index->zero_is_code &&
	    op_move_discarded_lines(binary->dwarf, &unit->die))
		unit->discarded_end = 0;
	unit->lines_prepared = true;
	return unit;
}

static bool is_file(const void *owner, uint32_t item, const void *key)
{
	return ((const struct op_debug_index *)owner)->files[item].spelling == key;
}

static uint64_t hash_file(const void *owner, uint32_t item)
{
	return op_hash_word(
		0, (uintptr_t)((const struct op_debug_index *)owner)->files[item].spelling);
}

static const char *full_path(struct op_debug_index *index, struct unit *unit, const char *spelling)
{
	uint32_t item = op_index_find(&index->file_index, op_hash_word(0, (uintptr_t)spelling),
				      is_file, index, spelling);
	Dwarf_Attribute attribute;
	const char *directory;
	char *joined;

	if (!spelling)
		return NULL;
	if (item != OP_NOT_FOUND)
		return index->files[item].path;
	directory = dwarf_formstring(dwarf_attr(&unit->die, DW_AT_comp_dir, &attribute));
	/* libdw has already joined the names that are directly in a relative directory. */
	if (*spelling == '/' || !directory ||
	    (!strncmp(spelling, directory, strlen(directory)) &&
	     spelling[strlen(directory)] == '/'))
		joined = op_strdup(spelling);
	else
		joined = op_format("%s/%s", directory, spelling);
	item = index->nr_files;
	*op_append(index->files, index->nr_files) =
		(struct file_name){ spelling, op_clean_path(joined) };
	op_index_add(&index->file_index, item, hash_file, index);
	free(joined);
	return index->files[item].path;
}

static Dwarf_Line *row_at(struct unit *unit, uint64_t address)
{
	return unit && address >= unit->discarded_end ? dwarf_getsrc_die(&unit->die, address) :
							NULL;
}

/* The number of the first row at or after @address. */
static size_t first_row_from(Dwarf_Lines *rows, size_t count, uint64_t address)
{
	size_t low = 0, high = count;
	Dwarf_Addr at;

	while (low < high) {
		size_t middle = low + (high - low) / 2;

		if (!dwarf_lineaddr(dwarf_onesrcline(rows, middle), &at) && at < address)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

uint64_t op_binary_row_end(struct op_binary *binary, uint64_t address)
{
	struct unit *unit = unit_at(binary, address);
	Dwarf_Lines *rows;
	Dwarf_Addr end;
	size_t count;

	if (!row_at(unit, address) || dwarf_getsrclines(&unit->die, &rows, &count) ||
	    dwarf_lineaddr(dwarf_onesrcline(rows, first_row_from(rows, count, address + 1)), &end))
		return 0;
	return end;
}

bool op_binary_line(struct op_binary *binary, uint64_t address, struct op_line *line)
{
	struct unit *unit = unit_at(binary, address);
	Dwarf_Line *row = row_at(unit, address);
	int number;

	*line = (struct op_line){ 0 };
	if (binary->image.facts.kind == OP_IMAGE_SCRIPT) {
		*line = (struct op_line){ binary->image.name, address % OP_SCRIPT_LINES };
		return true;
	}
	if (!row || dwarf_lineno(row, &number))
		return !unit && op_go_line(binary, address, line);
	line->file = full_path(binary->debug_index, unit, dwarf_linesrc(row, NULL, NULL));
	line->number = number;
	return line->file;
}

static void list_functions(const struct op_debug_index *index, struct unit *unit, Dwarf_Die *parent,
			   int depth)
{
	Dwarf_Die die;

	if (depth > MAX_NESTING || dwarf_child(parent, &die))
		return;
	do {
		if (dwarf_tag(&die) == DW_TAG_subprogram)
			add_ranges(index, &unit->functions, &die, 0);
		list_functions(index, unit, &die, depth + 1);
	} while (!dwarf_siblingof(&die, &die));
}

static Dwarf_Die *function_at(struct op_binary *binary, struct unit *unit, uint64_t address)
{
	struct range *range;

	if (!unit)
		return NULL;
	if (unit->lacks_contents)
		op_binary_complain(
			binary,
			"the split debug information of %s was not found, so its inlined functions are not shown. Keep the .dwo files where they were built: libdw %s reads %s.",
			binary->image.name, dwfl_version(NULL),
			READS_PACKAGES ? "those, or a .dwp beside the program" : "no .dwp");
	if (!unit->functions_listed) {
		unit->functions_listed = true;
		list_functions(binary->debug_index, unit, &unit->contents, 0);
		sort_ranges(&unit->functions);
	}
	range = find_range(&unit->functions, address);
	return range ? &range->die : NULL;
}

/* A file's number belongs to the unit that holds the attribute, which may be another. */
static struct op_line line_of(const struct op_binary *binary, struct unit *unit, Dwarf_Die *die,
			      int file_attribute, int line_attribute)
{
	struct op_line line = { 0 };
	Dwarf_Attribute attribute;
	Dwarf_Word file, number;
	Dwarf_Files *files;
	Dwarf_Die holder;

	if (dwarf_formudata(dwarf_attr_integrate(die, line_attribute, &attribute), &number) ||
	    dwarf_formudata(dwarf_attr_integrate(die, file_attribute, &attribute), &file) ||
	    !dwarf_cu_die(attribute.cu, &holder, NULL, NULL, NULL, NULL, NULL, NULL) ||
	    dwarf_getsrcfiles(&holder, &files, NULL))
		return line;
	line.file = full_path(binary->debug_index, unit, dwarf_filesrc(files, file, NULL, NULL));
	line.number = number;
	return line;
}

/* Several rows share a function's first address. One is its opening brace, after its name. */
static void move_to_brace(struct op_binary *binary, struct unit *unit, uint64_t address,
			  struct op_line *line)
{
	Dwarf_Lines *rows;
	size_t count;
	Dwarf_Addr at;

	if (dwarf_getsrclines(&unit->die, &rows, &count))
		return;
	for (size_t i = first_row_from(rows, count, address);
	     !dwarf_lineaddr(dwarf_onesrcline(rows, i), &at) && at == address; i++) {
		Dwarf_Line *row = dwarf_onesrcline(rows, i);
		const char *file =
			full_path(binary->debug_index, unit, dwarf_linesrc(row, NULL, NULL));
		bool ends_sequence = true;
		int number = 0;

		dwarf_lineendsequence(row, &ends_sequence);
		dwarf_lineno(row, &number);
		if (!ends_sequence && file && !strcmp(file, line->file) &&
		    (unsigned int)number - line->number < MAX_PROTOTYPE_LINES) {
			line->number = number;
			return;
		}
	}
}

/* The no-ops that ftrace patches lie inside a function's symbol, but before its debug information. */
static uint64_t skip_patch_area(struct op_binary *binary, uint64_t start)
{
	const struct op_symbol *symbol = op_binary_symbol(binary, start);

	for (uint64_t into = 0; symbol && into < symbol->size && into <= MAX_PATCH_AREA; into++) {
		if (function_at(binary, unit_at(binary, start + into), start + into))
			return start + into;
	}
	return start;
}

bool op_binary_first_line(struct op_binary *binary, uint64_t start, struct op_line *line)
{
	uint64_t address = binary->image.facts.kind == OP_IMAGE_SCRIPT ?
				   start / OP_SCRIPT_LINES :
				   skip_patch_area(binary, start);
	struct unit *unit = unit_at(binary, address);
	Dwarf_Die *function = function_at(binary, unit, address);

	*line = (struct op_line){ 0 };
	if (function)
		*line = line_of(binary, unit, function, DW_AT_decl_file, DW_AT_decl_line);
	if (line->file)
		move_to_brace(binary, unit, address, line);
	return line->file || op_binary_line(binary, address, line);
}

/* Replaces @scope with its child that holds @address, if it has one. */
static bool enter_scope(Dwarf_Die *scope, uint64_t address)
{
	Dwarf_Die child;

	if (dwarf_child(scope, &child))
		return false;
	do {
		int tag = dwarf_tag(&child);

		if ((tag == DW_TAG_inlined_subroutine || tag == DW_TAG_lexical_block ||
		     tag == DW_TAG_try_block || tag == DW_TAG_catch_block) &&
		    dwarf_haspc(&child, address) > 0) {
			*scope = child;
			return true;
		}
	} while (!dwarf_siblingof(&child, &child));
	return false;
}

static const char *name_of(Dwarf_Die *die)
{
	static const int names[] = { DW_AT_linkage_name, DW_AT_MIPS_linkage_name, DW_AT_name };
	Dwarf_Attribute attribute;

	for (size_t i = 0; i < ARRAY_SIZE(names); i++) {
		const char *name =
			dwarf_formstring(dwarf_attr_integrate(die, names[i], &attribute));

		if (name)
			return name;
	}
	return "(unnamed)";
}

static unsigned int call_discriminator(Dwarf_Die *die)
{
	Dwarf_Attribute attribute;
	Dwarf_Word value;

	return dwarf_formudata(dwarf_attr(die, CALL_DISCRIMINATOR, &attribute), &value) ? 0 : value;
}

size_t op_binary_inlined(struct op_binary *binary, uint64_t address, struct op_inlined *chain,
			 size_t capacity)
{
	struct unit *unit = unit_at(binary, address);
	const Dwarf_Die *function = function_at(binary, unit, address);
	Dwarf_Die scopes[MAX_NESTING], scope;
	unsigned int discriminator = 0;
	struct op_line line;
	size_t depth = 1, length;

	if (!function)
		return 0;
	scopes[0] = scope = *function;
	while (depth < MAX_NESTING && enter_scope(&scope, address)) {
		if (dwarf_tag(&scope) == DW_TAG_inlined_subroutine)
			scopes[depth++] = scope;
	}
	length = depth < capacity ? depth : capacity;
	op_binary_line(binary, address, &line);
	dwarf_linediscriminator(row_at(unit, address), &discriminator);
	/* Where they do not all fit, the innermost are left out. */
	while (depth--) {
		Dwarf_Die *die = &scopes[depth];

		if (depth < length)
			chain[length - 1 - depth] =
				(struct op_inlined){ name_of(die), line,
						     line_of(binary, unit, die, DW_AT_decl_file,
							     DW_AT_decl_line),
						     discriminator };
		line = line_of(binary, unit, die, DW_AT_call_file, DW_AT_call_line);
		discriminator = call_discriminator(die);
	}
	return length;
}
