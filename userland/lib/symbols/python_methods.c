// SPDX-License-Identifier: GPL-2.0
/*
 * Names CPython's built-in functions as cProfile does, from the tables by which Python finds
 * them. Those survive stripping. Every word of the file's data is tried as a pointer to one.
 */
#include <stdlib.h>
#include <string.h>

#include "symbols/internal.h"

#define MAX_DATA_BYTES (64 << 20)
#define MAX_METHODS 65536
#define MAX_NAME 128
#define MAX_SLOTS 128

/* In words: PyMethodDef; then where the methods are, after the name, in a module and a type. */
enum {
	METHOD_NAME,
	METHOD_CODE,
	METHOD_FLAGS,
	METHOD_WORDS = 4
};
#define MODULE_METHODS 3
#define TYPE_METHODS 26
/* Py_tp_methods, and METH_CLASS | METH_STATIC. */
#define SLOT_OF_METHODS 64
#define UNBOUND_FLAGS 0x30
#define COEXIST_FLAG 0x40

struct scan {
	struct op_binary *binary;
	uint64_t word_size;
	/* The writable segments, relocated, from the address @start. */
	uint8_t *data;
	uint64_t start;
	uint64_t size;
};

/* 0 outside the data. */
static uint64_t word(const struct scan *scan, uint64_t address, int index)
{
	uint64_t at = address + index * (int64_t)scan->word_size - scan->start;

	if (at > scan->size - scan->word_size)
		return 0;
	return op_word_at(scan->data + at, scan->word_size, false);
}

/* NULL unless there is a dotted name at @address. */
static const char *name_at(const struct scan *scan, uint64_t address)
{
	static const char letters[] =
		"abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_.";
	size_t size = 0;
	const char *name = (const char *)op_file_bytes_at(&scan->binary->file, address, &size);

	if (address < 4096 || !name || !memchr(name, 0, size < MAX_NAME ? size : MAX_NAME))
		return NULL;
	return *name && !name[strspn(name, letters)] ? name : NULL;
}

/* Each is one of the ways in which a method can take its arguments. */
static bool are_method_flags(uint64_t flags)
{
	flags &= ~(uint64_t)(UNBOUND_FLAGS | COEXIST_FLAG);
	return flags == 0x1 || flags == 0x3 || flags == 0x4 || flags == 0x8 || flags == 0x80 ||
	       flags == 0x82 || flags == 0x282;
}

static void add_methods(struct scan *scan, uint64_t method, const char *owner, bool is_type)
{
	struct op_symbol_table *table = &scan->binary->methods;
	uint64_t mode_bit = op_target_of(&scan->binary->file.header)->has_mode_bit;

	for (; table->count < MAX_METHODS; method += METHOD_WORDS * scan->word_size) {
		uint64_t flags = word(scan, method, METHOD_FLAGS);
		const char *name = name_at(scan, word(scan, method, METHOD_NAME));

		if (!name || !are_method_flags(flags))
			return;
		if (!is_type)
			name = op_format("<built-in method %s.%s>", owner, name);
		else if (flags & UNBOUND_FLAGS)
			name = op_format("<built-in method %s>", name);
		else
			name = op_format("<method '%s' of '%s' objects>", name, owner);
		*op_append(table->items, table->count) = (struct op_table_symbol){
			.symbol = { word(scan, method, METHOD_CODE) & ~mode_bit, 1, name },
			.owns_name = true,
		};
	}
}

/* A module's definition begins with a header that is zero until it is loaded. */
static bool is_module(const struct scan *scan, uint64_t name)
{
	return !word(scan, name, -1) && !word(scan, name, -2) && !word(scan, name, -3) &&
	       !word(scan, name, -4) && word(scan, name, 2) + 1 <= UINT32_MAX + 1ULL;
}

/* A type's name lies between a length of 0 and the sizes of its objects. */
static bool is_type(const struct scan *scan, uint64_t name)
{
	return !word(scan, name, -1) && word(scan, name, 1) < UINT16_MAX &&
	       word(scan, name, 2) < UINT8_MAX;
}

/* A PyType_Spec has a name, three ints, and then pairs of a slot's number and its value. */
static uint64_t methods_in_slots(const struct scan *scan, uint64_t name)
{
	uint64_t slots = word(scan, name, scan->word_size == 8 ? 3 : 4);

	for (int i = 0; i < MAX_SLOTS && word(scan, slots, 2 * i) - 1 < MAX_SLOTS; i++) {
		if (word(scan, slots, 2 * i) == SLOT_OF_METHODS)
			return word(scan, slots, 2 * i + 1);
	}
	return 0;
}

static void try_owner(struct scan *scan, uint64_t at)
{
	uint64_t pointer = word(scan, at, 0);
	const char *name = pointer - scan->start < scan->size ? NULL : name_at(scan, pointer);

	if (!name)
		return;
	if (is_module(scan, at))
		add_methods(scan, word(scan, at, MODULE_METHODS), name, false);
	if (is_type(scan, at))
		add_methods(scan, word(scan, at, TYPE_METHODS), name, true);
	add_methods(scan, methods_in_slots(scan, at), name, true);
}

/* 32-bit machines keep the addend in place. Some 64-bit linkers leave that 0. */
static void relocate(struct scan *scan)
{
	GElf_Shdr header;
	Elf_Scn *section = op_find_section(&scan->binary->file, ".rela.dyn", &header);
	Elf_Data *table = section && scan->word_size == 8 ? elf_getdata(section, NULL) : NULL;
	GElf_Rela entry;

	for (int i = 0; table && gelf_getrela(table, i, &entry); i++) {
		uint64_t at = entry.r_offset - scan->start, value = htole64(entry.r_addend);

		if (!GELF_R_SYM(entry.r_info) && at <= scan->size - sizeof(value))
			memcpy(scan->data + at, &value, sizeof(value));
	}
}

static bool copy_data(struct scan *scan)
{
	const struct op_file *file = &scan->binary->file;
	GElf_Phdr segment;

	for (size_t i = 0; op_next_segment(file, &i, PT_LOAD, &segment);) {
		size_t size = 0;
		const uint8_t *bytes = op_file_bytes_at(file, segment.p_vaddr, &size);
		uint64_t at;

		if (!(segment.p_flags & PF_W) || !bytes)
			continue;
		if (!scan->data)
			scan->start = segment.p_vaddr & -scan->word_size;
		at = segment.p_vaddr - scan->start;
		if (at < scan->size || at > MAX_DATA_BYTES || size > MAX_DATA_BYTES - at)
			break;
		scan->data = op_realloc(scan->data, at + size + 1, 1);
		memset(scan->data + scan->size, 0, at - scan->size);
		memcpy(scan->data + at, bytes, size);
		scan->size = at + size;
	}
	return scan->size >= scan->word_size;
}

/* Code that serves several methods could be any of them, and so covers no address. */
static void drop_shared(struct op_symbol_table *table)
{
	for (size_t first = 0, end; first < table->count; first = end) {
		const struct op_symbol *symbol = &table->items[first].symbol;
		bool is_shared = false;

		for (end = first;
		     end < table->count && table->items[end].symbol.address == symbol->address;
		     end++)
			is_shared |= !!strcmp(table->items[end].symbol.name, symbol->name);
		for (size_t i = first; is_shared && i < end; i++)
			table->items[i].symbol.size = 0;
	}
}

static void load_methods(struct op_binary *binary)
{
	struct scan scan = { binary,
			     .word_size = gelf_getclass(binary->file.elf) == ELFCLASS64 ? 8 : 4 };

	if (binary->file.has_code && !op_file_is_big_endian(&binary->file) && copy_data(&scan)) {
		relocate(&scan);
		for (uint64_t at = 0; at < scan.size; at += scan.word_size)
			try_owner(&scan, scan.start + at);
	}
	free(scan.data);
	op_table_finish(&binary->methods);
	drop_shared(&binary->methods);
}

const struct op_symbol *op_binary_python_method(struct op_binary *binary, uint64_t address)
{
	const struct op_symbol *symbol = op_binary_symbol(binary, address);
	const struct op_table_symbol *entry;

	if (!op_binary_elf(binary))
		return NULL;
	if (!binary->methods_loaded)
		load_methods(binary);
	binary->methods_loaded = true;
	entry = op_table_find(&binary->methods, symbol ? symbol->address : address);
	if (!entry && !symbol)
		entry = op_table_find(&binary->methods, op_frame_start(&binary->file, address));
	return entry ? &entry->symbol : NULL;
}
