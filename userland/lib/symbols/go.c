// SPDX-License-Identifier: GPL-2.0
/*
 * Names, lines and frame sizes from the table that Go's runtime keeps for itself, and that
 * stripping leaves. It is that of Go 1.18 and later: see pcHeader and _func in the runtime.
 */
#include <stdlib.h>
#include <string.h>

#include "symbols/internal.h"

#define MAGIC_1_18 0xfffffff0
#define MAGIC_1_20 0xfffffff1
#define FLAG_TOP_FRAME 1
#define FLAG_WRITES_SP 2
/* Words of the runtime's moduledata: the table's address, and the start of Go's code. */
#define MODULE_TABLE 0
#define MODULE_TEXT 22

/* The header's words, after its first eight bytes. Those from NAMES on are offsets of parts. */
enum header_word {
	NR_FUNCTIONS,
	NR_FILES,
	TEXT_START,
	NAMES,
	UNITS,
	FILES,
	PC_TABLES,
	FUNCTIONS,
	NR_HEADER_WORDS
};

/* The 32-bit fields of a function's record. */
enum field {
	FIELD_NAME = 1,
	FIELD_FRAME_SIZES = 4,
	FIELD_FILES,
	FIELD_LINES,
	FIELD_UNIT = 8,
	FIELD_AFTER_UNIT,
};

struct op_go_table {
	const uint8_t *bytes;
	size_t size;
	bool big_endian;
	/* The size of the shortest instruction. */
	uint8_t quantum;
	/* From 1.20, a record has the function's first line before its flags. */
	bool has_first_lines;
	uint64_t header[NR_HEADER_WORDS];
};

struct function {
	uint64_t start;
	uint64_t end;
	uint64_t record;
};

/* 0 outside the table. */
static uint32_t word(const struct op_go_table *table, uint64_t at)
{
	return at <= table->size - 4 ? op_u32_at(table->bytes + at, table->big_endian) : 0;
}

static uint32_t field(const struct op_go_table *table, const struct function *function,
		      enum field which)
{
	return word(table, function->record + 4 * which);
}

static const char *string(const struct op_go_table *table, enum header_word part, uint32_t offset)
{
	uint64_t at = table->header[part] + offset;

	return at < table->size && memchr(table->bytes + at, 0, table->size - at) ?
		       (const char *)table->bytes + at :
		       NULL;
}

static bool read_header(struct op_go_table *table, const uint8_t *bytes, size_t size)
{
	size_t width = size > 8 + 8 * NR_HEADER_WORDS ? bytes[7] : 0;
	uint32_t magic = width ? op_u32_at(bytes, table->big_endian) : 0;

	if ((magic != MAGIC_1_18 && magic != MAGIC_1_20) || bytes[4] || bytes[5] || !bytes[6] ||
	    bytes[6] > 4 || (width != 4 && width != 8))
		return false;
	*table = (struct op_go_table){ bytes, size, table->big_endian, bytes[6],
				       .has_first_lines = magic == MAGIC_1_20 };
	for (size_t i = 0; i < NR_HEADER_WORDS; i++) {
		table->header[i] = op_word_at(bytes + 8 + i * width, width, table->big_endian);
		if (i >= NAMES && (!table->header[i] || table->header[i] >= size))
			return false;
	}
	return table->header[NR_FUNCTIONS] < (size - table->header[FUNCTIONS]) / 8;
}

/* A linker other than Go's may put the table in the midst of other constants. */
static bool find_header(struct op_go_table *table, const struct op_file *file)
{
	static const char *const names[] = { ".gopclntab", ".data.rel.ro.gopclntab",
					     ".data.rel.ro" };
	GElf_Shdr header;

	if (!op_find_section(file, ".go.buildinfo", &header))
		return false;
	for (size_t i = 0; i < ARRAY_SIZE(names); i++) {
		if (!op_find_section(file, names[i], &header) || header.sh_type != SHT_PROGBITS)
			continue;
		for (size_t at = 0; at < header.sh_size; at += 4) {
			if (read_header(table, file->bytes + header.sh_offset + at,
					header.sh_size - at))
				return true;
		}
	}
	return false;
}

/* The address that is stored at @place. A position-independent file may leave it to a relocation. */
static uint64_t address_at(const struct op_go_table *table, const struct op_file *file,
			   const uint8_t *place)
{
	uint64_t stored = op_word_at(place, table->bytes[7], table->big_endian);
	GElf_Shdr header;
	Elf_Scn *section = op_find_section(file, ".rela.dyn", &header) ?:
				   op_find_section(file, ".rela", &header);
	Elf_Data *data = section ? elf_getdata(section, NULL) : NULL;
	GElf_Rela entry;
	size_t available;

	for (int i = 0; !stored && data && gelf_getrela(data, i, &entry); i++) {
		if (op_file_bytes_at(file, entry.r_offset, &available) == place)
			return entry.r_addend;
	}
	return stored;
}

/* From Go 1.26, only the module's data has it. That begins with the table's address. */
static uint64_t text_start_in_module(const struct op_go_table *table, const struct op_file *file)
{
	size_t width = table->bytes[7], available;
	const uint8_t *module;
	GElf_Shdr header;

	if (!op_find_section(file, ".go.module", &header) || header.sh_type != SHT_PROGBITS ||
	    header.sh_size < (MODULE_TEXT + 1) * width)
		return 0;
	module = file->bytes + header.sh_offset;
	if (op_file_bytes_at(file, address_at(table, file, module + MODULE_TABLE * width),
			     &available) != table->bytes)
		return 0;
	return address_at(table, file, module + MODULE_TEXT * width);
}

/* If nothing records it, Go's code is the whole text section, provided that is just as long. */
static uint64_t find_text_start(const struct op_go_table *table, const struct op_file *file)
{
	uint32_t length = word(table, table->header[FUNCTIONS] + 8 * table->header[NR_FUNCTIONS]);
	uint64_t start = address_at(table, file, table->bytes + 8 + TEXT_START * table->bytes[7]) ?:
				 text_start_in_module(table, file);
	GElf_Shdr text;

	if (!start && op_find_section(file, ".text", &text) && text.sh_size - length < 32)
		return text.sh_addr;
	return start;
}

static const struct op_go_table *table_of(struct op_binary *binary)
{
	struct op_go_table table = { 0 };

	if (binary->go_sought || !op_binary_elf(binary))
		return binary->go;
	binary->go_sought = true;
	table.big_endian = op_file_is_big_endian(&binary->file);
	if (!binary->file.has_code || !find_header(&table, &binary->file))
		return NULL;
	table.header[TEXT_START] = find_text_start(&table, &binary->file);
	if (table.header[TEXT_START])
		binary->go = memcpy(op_calloc(1, sizeof(table)), &table, sizeof(table));
	return binary->go;
}

/* The list has pairs of a start and a record, and then the last function's end. */
static struct function function_number(const struct op_go_table *table, size_t number)
{
	uint64_t pair = table->header[FUNCTIONS] + 8 * number, text = table->header[TEXT_START];

	return (struct function){ text + word(table, pair), text + word(table, pair + 8),
				  table->header[FUNCTIONS] + word(table, pair + 4) };
}

static bool find_function(const struct op_go_table *table, uint64_t address,
			  struct function *function)
{
	size_t low = 0, high = table ? table->header[NR_FUNCTIONS] : 0;

	while (low < high) {
		size_t middle = low + (high - low) / 2;

		*function = function_number(table, middle);
		if (address < function->start)
			high = middle;
		else if (address >= function->end)
			low = middle + 1;
		else
			return true;
	}
	return false;
}

static uint32_t take_varint(const struct op_go_table *table, uint64_t *at)
{
	uint32_t value = 0;

	for (int shift = 0; shift < 32 && *at < table->size; shift += 7) {
		uint8_t byte = table->bytes[(*at)++];

		value |= (uint32_t)(byte & 0x7f) << shift;
		if (!(byte & 0x80))
			break;
	}
	return value;
}

/* A pc table has pairs: a change in the value, and how many instructions it then holds for. */
static int32_t value_at(const struct op_go_table *table, const struct function *function,
			enum field which, uint64_t address)
{
	uint64_t first = table->header[PC_TABLES] + field(table, function, which), at = first;
	uint64_t end = function->start;
	uint32_t value = -1;

	while (field(table, function, which) && end <= address) {
		bool is_first = at == first;
		uint32_t change = take_varint(table, &at);

		if (at >= table->size || (!change && !is_first))
			return -1;
		value += -(change & 1) ^ change >> 1;
		end += (uint64_t)take_varint(table, &at) * table->quantum;
	}
	return value;
}

void op_add_go_symbols(struct op_binary *binary)
{
	const struct op_go_table *table = table_of(binary);

	for (size_t i = 0; table && i < table->header[NR_FUNCTIONS]; i++) {
		struct function function = function_number(table, i);
		const char *name = string(table, NAMES, field(table, &function, FIELD_NAME));

		if (name && *name && function.start < function.end)
			*op_append(binary->symbols.items,
				   binary->symbols.count) = (struct op_table_symbol){
				.symbol = { function.start, function.end - function.start, name },
				.limit = function.end,
				.info = GELF_ST_INFO(STB_GLOBAL, STT_FUNC),
			};
	}
}

bool op_go_line(struct op_binary *binary, uint64_t address, struct op_line *line)
{
	const struct op_go_table *table = table_of(binary);
	struct function function;
	int32_t file, number;
	uint64_t slot;

	if (!find_function(table, address, &function))
		return false;
	file = value_at(table, &function, FIELD_FILES, address);
	number = value_at(table, &function, FIELD_LINES, address);
	if (file < 0 || number < 0)
		return false;
	slot = (uint64_t)field(table, &function, FIELD_UNIT) + file;
	line->file = string(table, FILES, word(table, table->header[UNITS] + 4 * slot));
	line->number = number;
	return line->file;
}

bool op_binary_is_go(struct op_binary *binary)
{
	return table_of(binary);
}

bool op_binary_go_frame(struct op_binary *binary, uint64_t address, struct op_go_frame *frame)
{
	const struct op_go_table *table = table_of(binary);
	struct function function;
	uint64_t flags_at;
	const char *name;
	int32_t size;

	if (!find_function(table, address, &function))
		return false;
	size = value_at(table, &function, FIELD_FRAME_SIZES, address);
	name = string(table, NAMES, field(table, &function, FIELD_NAME));
	flags_at = function.record + 4 * (FIELD_AFTER_UNIT + table->has_first_lines) + 1;
	if (size < 0 || size > INT32_MAX / 2 || !name || flags_at >= table->size)
		return false;
	*frame = (struct op_go_frame){
		.function = function.start,
		.size = size,
		/* The scheduler's stack starts at mcall, and never returns to the goroutine. */
		.is_outermost =
			table->bytes[flags_at] & FLAG_TOP_FRAME || !strcmp(name, "runtime.mcall"),
		.switches_stack = table->bytes[flags_at] & FLAG_WRITES_SP,
	};
	return true;
}
