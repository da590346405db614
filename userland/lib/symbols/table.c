// SPDX-License-Identifier: GPL-2.0
/* An image's functions by address. libdw reads the symbols; here we choose among them. */
#include <dwarf.h>
#include <stdlib.h>
#include <string.h>

#include "symbols/internal.h"

#define SHORT_RUN 6

/* The sorted starts of the functions that have unwind information. */
struct frame_index {
	const uint8_t *entries;
	size_t count;
	uint64_t base;
	bool big_endian;
};

static int compare_aliases(const struct op_table_symbol *a, const struct op_table_symbol *b)
{
	const char *left = a->symbol.name, *right = b->symbol.name;
	int a_binding = GELF_ST_BIND(a->info), b_binding = GELF_ST_BIND(b->info);

	/* Exported names come first, so that stripping a library changes no name. */
	return op_compare(!a->symbol.size, !b->symbol.size) ?:
		       op_compare(GELF_ST_TYPE(a->info) == STT_NOTYPE, GELF_ST_TYPE(b->info) == STT_NOTYPE) ?:
		       op_compare(a_binding == STB_LOCAL, b_binding == STB_LOCAL) ?:
		       op_compare(strspn(left, "_"), strspn(right, "_"))	  ?:
		       op_compare(a_binding == STB_WEAK, b_binding == STB_WEAK)	  ?:
		       op_compare(strcspn(left, "@"), strcspn(right, "@"))	  ?:
		       strcmp(left, right);
}

/* Of two symbols that start together, the longer encloses the shorter. */
static int compare_symbols(const void *left, const void *right)
{
	const struct op_table_symbol *a = left, *b = right;

	return op_compare(a->symbol.address, b->symbol.address)	  ?:
		       op_compare(b->symbol.size, a->symbol.size) ?:
								    compare_aliases(a, b);
}

static bool covers(const struct op_table_symbol *entry, uint64_t address)
{
	return address - entry->symbol.address < entry->symbol.size;
}

static struct frame_index frame_index_of(const struct op_file *file)
{
	static const uint8_t usual_header[] = { 1, DW_EH_PE_pcrel | DW_EH_PE_sdata4,
						DW_EH_PE_udata4,
						DW_EH_PE_datarel | DW_EH_PE_sdata4 };
	struct frame_index index = { .big_endian = op_file_is_big_endian(file) };
	const uint8_t *bytes = NULL;
	GElf_Phdr segment;
	size_t i = 0, size = 0;

	if (file->has_code && op_next_segment(file, &i, PT_GNU_EH_FRAME, &segment))
		bytes = op_file_bytes_at(file, segment.p_vaddr, &size);
	if (bytes && size >= 12 && !memcmp(bytes, usual_header, sizeof(usual_header)) &&
	    op_u32_at(bytes + 8, index.big_endian) <= (size - 12) / 8) {
		index.entries = bytes + 12;
		index.count = op_u32_at(bytes + 8, index.big_endian);
		index.base = segment.p_vaddr;
	}
	return index;
}

static uint64_t frame_start(const struct frame_index *index, size_t at)
{
	if (at >= index->count)
		return UINT64_MAX;
	return index->base + (int32_t)op_u32_at(index->entries + 8 * at, index->big_endian);
}

uint64_t op_frame_start(const struct op_file *file, uint64_t address)
{
	struct frame_index index = frame_index_of(file);
	size_t low = 0, high = index.count;

	while (low < high) {
		size_t middle = low + (high - low) / 2;

		if (frame_start(&index, middle) <= address)
			low = middle + 1;
		else
			high = middle;
	}
	return frame_start(&index, low - 1);
}

/*
 * A symbol with no size, as assembly code often has, reaches to the next symbol.
 * That could take in functions whose symbols were stripped, so it also stops where
 * unwind information starts a function, and in a stripped file it must start one.
 */
static void size_labels(struct op_symbol_table *table, const struct frame_index *frames,
			bool stripped)
{
	uint64_t covered_to = 0;
	size_t frame = 0;

	for (size_t i = 0; i < table->count; i++) {
		struct op_symbol *symbol = &table->items[i].symbol;
		uint64_t end = table->items[i].limit;
		bool starts_frame = false;

		if (!symbol->size && symbol->address >= covered_to) {
			size_t next = i + 1;

			for (; frame_start(frames, frame) <= symbol->address; frame++)
				starts_frame = frame_start(frames, frame) == symbol->address;
			if (frame_start(frames, frame) < end)
				end = frame_start(frames, frame);
			if (next < table->count && table->items[next].symbol.address < end)
				end = table->items[next].symbol.address;
			if (end != UINT64_MAX && end > symbol->address &&
			    (starts_frame || !stripped))
				symbol->size = end - symbol->address;
		}
		if (symbol->address + symbol->size > covered_to)
			covered_to = symbol->address + symbol->size;
	}
}

static void swap_symbols(struct op_table_symbol *a, struct op_table_symbol *b)
{
	struct op_table_symbol first = *a;

	*a = *b;
	*b = first;
}

static void sort_run(struct op_table_symbol *items, size_t count)
{
	if (count > SHORT_RUN) {
		qsort(items, count, sizeof(*items), compare_symbols);
		return;
	}
	for (size_t i = 1; i < count; i++) {
		for (size_t at = i; at && compare_symbols(&items[at - 1], &items[at]) > 0; at--)
			swap_symbols(&items[at - 1], &items[at]);
	}
}

/* Deals them into as many buckets of addresses, in place. qsort() alone costs four times as much. */
static void sort_symbols(struct op_table_symbol *items, size_t count)
{
	uint32_t *next = op_calloc(count + 1, sizeof(*next)),
		 *ends = op_calloc(count, sizeof(*ends));
	uint64_t lowest = UINT64_MAX, highest = 0;
	unsigned int shift = 0;

	for (size_t i = 0; i < count; i++) {
		lowest = items[i].symbol.address < lowest ? items[i].symbol.address : lowest;
		highest = items[i].symbol.address > highest ? items[i].symbol.address : highest;
	}
	while (count && (highest - lowest) >> shift >= count)
		shift++;
	for (size_t i = 0; i < count; i++)
		ends[(items[i].symbol.address - lowest) >> shift]++;
	for (size_t bucket = 0; bucket < count; bucket++)
		next[bucket + 1] = ends[bucket] += next[bucket];
	for (size_t bucket = 0, start = 0; bucket < count; start = ends[bucket++]) {
		while (next[bucket] < ends[bucket]) {
			struct op_table_symbol *item = &items[next[bucket]];

			swap_symbols(item,
				     &items[next[(item->symbol.address - lowest) >> shift]++]);
		}
		sort_run(items + start, ends[bucket] - start);
	}
	free(next);
	free(ends);
}

static void sort_and_gather_aliases(struct op_symbol_table *table)
{
	size_t kept = 0;

	sort_symbols(table->items, table->count);
	for (size_t i = 0; i < table->count; i++) {
		const struct op_symbol *last = kept ? &table->items[kept - 1].symbol : NULL;
		const struct op_symbol *symbol = &table->items[i].symbol;

		if (!last || last->address != symbol->address ||
		    (symbol->size && last->size != symbol->size))
			table->items[kept++] = table->items[i];
		else
			op_add_alias(&table->items[kept - 1], &table->items[i]);
	}
	table->count = kept;
}

static void link_enclosing(struct op_symbol_table *table)
{
	for (size_t i = 1; i < table->count; i++) {
		const struct op_table_symbol *outer = &table->items[i - 1];

		while (outer && !covers(outer, table->items[i].symbol.address))
			outer = outer->outer;
		table->items[i].outer = outer;
	}
}

void op_table_finish(struct op_symbol_table *table)
{
	sort_symbols(table->items, table->count);
	link_enclosing(table);
}

struct op_table_symbol *op_table_find(const struct op_symbol_table *table, uint64_t address)
{
	const struct op_table_symbol *entry;
	size_t low = 0, high = table->count;

	while (low < high) {
		size_t middle = low + (high - low) / 2;

		if (table->items[middle].symbol.address <= address)
			low = middle + 1;
		else
			high = middle;
	}
	entry = low ? &table->items[low - 1] : NULL;
	while (entry && !covers(entry, address))
		entry = entry->outer;
	return entry ? &table->items[entry - table->items] : NULL;
}

void op_table_free(struct op_symbol_table *table)
{
	for (size_t i = 0; i < table->count; i++) {
		if (table->items[i].owns_name)
			free((char *)table->items[i].symbol.name);
		op_free_aliases(&table->items[i]);
	}
	free(table->items);
}

static bool may_name_code(const char *name, const GElf_Sym *symbol)
{
	int type = GELF_ST_TYPE(symbol->st_info);

	if (!name || !*name || symbol->st_shndx == SHN_UNDEF || symbol->st_shndx == SHN_ABS)
		return false;
	/* Mapping symbols, such as $t, $x.1 and $xrv64gc, and the assembler's local labels. */
	if (name[0] == '$' && name[1] && (!name[2] || name[2] == '.' || !strncmp(name, "$xrv", 4)))
		return false;
	if (name[0] == '.' && name[1] == 'L')
		return false;
	return type == STT_FUNC || type == STT_GNU_IFUNC || type == STT_NOTYPE;
}

/* What is known of the section that the latest symbol was in. */
struct section_facts {
	const Elf *elf;
	GElf_Word index;
	bool holds_functions;
	bool holds_descriptors;
	const struct op_target *target;
	uint64_t start;
	uint64_t end;
};

static void study_section(struct section_facts *facts, const struct op_binary *binary, Elf *elf,
			  GElf_Word index)
{
	const struct op_target *target = op_target_of(&binary->file.header);
	const char *name = NULL;
	GElf_Shdr header;
	size_t names;

	*facts = (struct section_facts){ elf, index, .target = target };
	if (!gelf_getshdr(elf_getscn(elf, index), &header)) {
		facts->holds_functions = !binary->file.header.e_shnum;
		facts->end = UINT64_MAX;
		return;
	}
	if (!elf_getshdrstrndx(elf, &names))
		name = elf_strptr(elf, names, header.sh_name);
	facts->holds_functions =
		header.sh_flags & SHF_EXECINSTR && !(name && op_is_plt_section(name));
	facts->holds_descriptors =
		name && target->descriptor_section && !strcmp(name, target->descriptor_section);
	facts->start = header.sh_addr;
	facts->end = header.sh_addr + header.sh_size;
}

/*
 * In PowerPC's ELFv1, a function's symbol is that of a descriptor, which starts with the
 * code's address. libdw follows that only within one file, and a debug file has no
 * descriptors. Replaces @address and @section with the code's.
 */
static bool follow_descriptor(const struct op_binary *binary, uint64_t *address,
			      struct section_facts *section)
{
	const struct op_file *file = &binary->file;
	size_t available = 0;
	const uint8_t *bytes = file->has_code ? op_file_bytes_at(file, *address, &available) : NULL;
	Elf_Scn *code = NULL;
	GElf_Shdr header;
	const char *name;

	if (!bytes || available < sizeof(*address))
		return false;
	*address = op_word_at(bytes, sizeof(*address), op_file_is_big_endian(file));
	while ((code = op_next_section(file, code, &header, &name))) {
		if (header.sh_flags & SHF_EXECINSTR && *address - header.sh_addr < header.sh_size) {
			study_section(section, binary, file->elf, elf_ndxscn(code));
			return true;
		}
	}
	return false;
}

static bool is_compact(const struct op_target *target, const GElf_Sym *symbol)
{
	uint8_t bits = target->compact_symbol_bits;

	return target->has_mode_bit &&
	       (symbol->st_value & 1 || (bits && (symbol->st_other & bits) == bits));
}

static void add_symbol(struct op_binary *binary, int index, struct section_facts *section)
{
	struct op_table_symbol *entry;
	GElf_Word section_index;
	GElf_Addr address;
	GElf_Sym symbol;
	const char *name;
	bool compact;
	Elf *elf;

	name = dwfl_module_getsym_info(binary->module, index, &symbol, &address, &section_index,
				       &elf, NULL);
	if (!may_name_code(name, &symbol))
		return;
	if (section->elf != elf || section->index != section_index)
		study_section(section, binary, elf, section_index);
	compact = is_compact(section->target, &symbol);
	address = symbol.st_value & ~(GElf_Addr)compact;
	if (section->holds_descriptors && !follow_descriptor(binary, &address, section))
		return;
	if (binary->file.header.e_type == ET_REL)
		address += section->start;
	if (!section->holds_functions || address < section->start || address >= section->end)
		return;
	entry = op_append(binary->symbols.items, binary->symbols.count);
	entry->symbol = (struct op_symbol){ address, symbol.st_size, name, compact,
					    .local = GELF_ST_BIND(symbol.st_info) == STB_LOCAL };
	if (symbol.st_size > section->end - address)
		entry->symbol.size = section->end - address;
	entry->limit = section->end;
	entry->info = symbol.st_info;
}

/* A full symbol table spells a versioned symbol "name@@VERSION". */
static void drop_versions(struct op_symbol_table *table)
{
	for (size_t i = 0; i < table->count; i++) {
		struct op_table_symbol *entry = &table->items[i];
		const char *name = entry->symbol.name, *at = strchr(name + 1, '@');

		if (at) {
			entry->symbol.name = op_format("%.*s", (int)(at - name), name);
			entry->owns_name = true;
		}
	}
}

void op_load_symbols(struct op_binary *binary)
{
	struct frame_index frames = frame_index_of(&binary->file);
	struct section_facts section = { 0 };
	bool is_stripped;
	int count;

	if (!op_binary_module(binary))
		return;
	is_stripped = !op_file_has_symbols(op_binary_richest_file(binary));
	count = dwfl_module_getsymtab(binary->module);
	for (int i = 1; i < count; i++)
		add_symbol(binary, i, &section);
	if (is_stripped)
		op_add_go_symbols(binary);
	sort_and_gather_aliases(&binary->symbols);
	size_labels(&binary->symbols, &frames, is_stripped);
	link_enclosing(&binary->symbols);
	drop_versions(&binary->symbols);
}
