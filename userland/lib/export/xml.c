// SPDX-License-Identifier: GPL-2.0
/* The elements and attributes of classic OProfile's schema, version 3. */
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "export/export.h"
#include "export/xml_tree.h"
#include "export/xml_writer.h"

struct symbol {
	uint32_t function;
	/* Its OP_XML_DETAIL items, from every element that refers to it. */
	uint32_t *details;
	size_t nr_details;
};

struct document {
	const struct op_profile *profile;
	struct op_xml xml;
	const struct op_xml_tree *tree;
	/* In order of first use; and by function, the number there plus one. */
	struct symbol *symbols;
	size_t nr_symbols;
	uint32_t *symbol_of;
};

static const struct op_key *key_of(const struct document *document, uint32_t item)
{
	return &document->tree->items.items[item].key;
}

static bool has_classes(const struct document *document)
{
	return document->tree->classes.count > 1 || document->profile->groups[0].event->unit_mask;
}

static void write_counts(struct document *document, const uint64_t *counts)
{
	for (size_t i = 0; i < document->tree->classes.count; i++) {
		char number[32];

		if (!counts[i])
			continue;
		op_xml_open(&document->xml, "count");
		if (has_classes(document))
			op_xml_text(&document->xml, "class", "c%zu", i);
		snprintf(number, sizeof(number), "%" PRIu64, counts[i]);
		op_xml_close_with(&document->xml, "count", number);
	}
}

/* Opens a symbol element. The result is good until the next call. */
static struct symbol *refer_to(struct document *document, uint32_t function)
{
	if (!document->symbol_of[function]) {
		op_append(document->symbols, document->nr_symbols)->function = function;
		document->symbol_of[function] = document->nr_symbols;
	}
	op_xml_open(&document->xml, "symbol");
	op_xml_number(&document->xml, "idref", document->symbol_of[function] - 1);
	return &document->symbols[document->symbol_of[function] - 1];
}

static void write_calls(struct document *document, uint32_t item, enum op_xml_kind kind)
{
	const char *element = kind == OP_XML_CALLER ? "callers" : "callees";
	size_t count;
	const uint32_t *children = op_family(&document->tree->children, item, &count);

	op_xml_open(&document->xml, element);
	for (size_t i = 0; i < count; i++) {
		const struct op_key *key = key_of(document, children[i]);

		if (key->detail != kind)
			continue;
		refer_to(document, key->subject);
		write_counts(document, op_inclusive(&document->tree->items, children[i]));
		op_xml_close(&document->xml, "symbol");
	}
	if (kind == OP_XML_CALLEE) {
		refer_to(document, key_of(document, item)->subject);
		op_xml_text(&document->xml, "self", "true");
		write_counts(document, op_self(&document->tree->items, item));
		op_xml_close(&document->xml, "symbol");
	}
	op_xml_close(&document->xml, element);
}

static int by_address(const void *context, uint32_t a, uint32_t b)
{
	const struct document *document = context;
	const struct op_location *locations = document->profile->locations;

	return op_compare(locations[key_of(document, a)->subject].address,
			  locations[key_of(document, b)->subject].address);
}

static void write_symbol(struct document *document, uint32_t item)
{
	struct symbol *symbol = refer_to(document, key_of(document, item)->subject);
	size_t count, first = symbol->nr_details;
	const uint32_t *children = op_family(&document->tree->children, item, &count);

	for (size_t i = 0; i < count; i++) {
		if (key_of(document, children[i])->detail == OP_XML_DETAIL)
			*op_append(symbol->details, symbol->nr_details) = children[i];
	}
	if (symbol->nr_details > first) {
		op_sort_numbers(symbol->details + first, symbol->nr_details - first, by_address,
				document);
		op_xml_number(&document->xml, "detaillo", first);
		op_xml_number(&document->xml, "detailhi", symbol->nr_details - 1);
	}
	if (document->tree->calls) {
		write_calls(document, item, OP_XML_CALLER);
		write_calls(document, item, OP_XML_CALLEE);
	}
	write_counts(document, op_self(&document->tree->items, item));
	op_xml_close(&document->xml, "symbol");
}

static void write_container(struct document *document, uint32_t item)
{
	static const char *const elements[] = { "binary", "module", "process", "thread" };
	const struct op_key *key = key_of(document, item);
	const struct op_object *objects = document->profile->images.objects;
	struct op_xml *xml = &document->xml;
	size_t count;
	const uint32_t *children = op_family(&document->tree->children, item, &count);

	if (!document->tree->shown[item])
		return;
	op_xml_open(xml, elements[key->detail]);
	if (key->detail == OP_XML_PROCESS || key->detail == OP_XML_THREAD)
		op_xml_text(xml, key->detail == OP_XML_PROCESS ? "pid" : "tid", "%d",
			    (int)key->subject);
	if (key->detail != OP_XML_THREAD)
		op_xml_text(xml, "name", "%s",
			    objects[key->detail == OP_XML_PROCESS ? document->tree->programs[item] :
								    key->subject]
				    .name);
	write_counts(document, op_self(&document->tree->items, item));
	for (size_t i = 0; i < count; i++) {
		if (key_of(document, children[i])->detail == OP_XML_SYMBOL &&
		    document->tree->shown[children[i]])
			write_symbol(document, children[i]);
	}
	for (size_t i = 0; i < count; i++) {
		if (key_of(document, children[i])->detail != OP_XML_SYMBOL)
			write_container(document, children[i]);
	}
	op_xml_close(xml, elements[key->detail]);
}

static void write_machine(struct document *document)
{
	const struct op_profile *profile = document->profile;
	const struct op_run *run = &profile->recording.session.run;
	const char *type = *run->cpu_type ? run->cpu_type : "unknown",
		   *slash = strchrnul(type, '/');
	uint32_t nr_cpus = 0;

	/* OP_ALL wraps round to 0. */
	for (size_t i = 0; i < profile->nr_groups; i++)
		nr_cpus =
			profile->groups[i].cpu + 1 > nr_cpus ? profile->groups[i].cpu + 1 : nr_cpus;
	op_xml_text(&document->xml, "cputype", "%.*s", (int)(slash - type), type);
	op_xml_text(&document->xml, "processor", "%s", *slash ? slash + 1 : type);
	if (nr_cpus > 1)
		op_xml_number(&document->xml, "separatedcpus", nr_cpus);
	op_xml_text(&document->xml, "mhz", "%g", run->cpu_khz / 1000.0);
}

static void write_options(struct document *document)
{
	const struct op_options *options = document->profile->options;
	struct op_xml *xml = &document->xml;

	op_xml_open(xml, "options");
	op_xml_text(xml, "debuginfo", options->debug_info ? "true" : "false");
	op_xml_text(xml, "details", document->tree->details ? "true" : "false");
	op_xml_text(xml, "excludedependent", options->exclude_dependent ? "true" : "false");
	if (options->search.image_path)
		op_xml_text(xml, "imagepath", "%s", options->search.image_path);
	op_xml_close(xml, "options");
}

static void write_setup(struct document *document)
{
	const struct op_columns *events = &document->tree->events;
	bool is_timer = events->count == 1 && !events->events[0]->count;
	const char *element = is_timer ? "timersetup" : "eventsetup";
	struct op_xml *xml = &document->xml;

	op_xml_open(xml, "setup");
	for (size_t i = 0; i < events->count; i++) {
		op_xml_open(xml, element);
		if (!is_timer) {
			op_xml_number(xml, "id", i);
			op_xml_text(xml, "eventname", "%s", events->events[i]->name);
			op_xml_number(xml, "unitmask", events->events[i]->unit_mask);
		}
		op_xml_number(xml, is_timer ? "rtcinterrupts" : "setupcount",
			      events->events[i]->count);
		op_xml_close(xml, element);
	}
	op_xml_close(xml, "setup");
}

static void write_classes(struct document *document)
{
	struct op_xml *xml = &document->xml;

	op_xml_open(xml, "classes");
	for (size_t i = 0; i < document->tree->classes.count; i++) {
		const struct op_group *group =
			&document->profile->groups[document->tree->class_groups[i]];

		op_xml_open(xml, "class");
		op_xml_text(xml, "name", "c%zu", i);
		if (group->cpu != OP_ALL)
			op_xml_number(xml, "cpu", group->cpu);
		if (document->tree->events.count > 1)
			op_xml_number(
				xml, "event",
				document->tree->events.of_group[document->tree->class_groups[i]]);
		if (group->event->unit_mask)
			op_xml_number(xml, "mask", group->event->unit_mask);
		op_xml_close(xml, "class");
	}
	op_xml_close(xml, "classes");
}

static struct op_line line_of(const struct document *document, uint32_t function)
{
	return document->profile->options->debug_info ?
		       op_function_line(document->profile, function) :
		       (struct op_line){ 0 };
}

static void write_symbol_table(struct document *document)
{
	const struct op_profile *profile = document->profile;
	struct op_xml *xml = &document->xml;

	op_xml_open(xml, "symboltable");
	for (size_t i = 0; i < document->nr_symbols; i++) {
		uint32_t function = document->symbols[i].function;
		const struct op_symbol *symbol = op_function_extent(&profile->functions[function]);
		struct op_line line = line_of(document, function);

		op_xml_open(xml, "symboldata");
		op_xml_number(xml, "id", i);
		op_xml_text(xml, "name", "%s", op_function_name(profile, function));
		if (line.file) {
			op_xml_text(xml, "file", "%s", line.file);
			op_xml_number(xml, "line", line.number);
		}
		if (profile->options->show_address)
			op_xml_text(xml, "startingaddr", "%08" PRIx64,
				    symbol ? symbol->address : 0);
		if (document->tree->details && symbol)
			op_xml_number(xml, "codelength", symbol->size);
		op_xml_close(xml, "symboldata");
	}
	op_xml_close(xml, "symboltable");
}

static void write_detail(struct document *document, const struct symbol *symbol, size_t number)
{
	const struct op_profile *profile = document->profile;
	uint32_t item = symbol->details[number], location = key_of(document, item)->subject;
	uint64_t offset = profile->locations[location].address -
			  op_function_address(profile, symbol->function);
	struct op_line line = { 0 };
	struct op_xml *xml = &document->xml;

	if (profile->options->debug_info)
		line = op_location_line(profile, location);
	op_xml_open(xml, "detaildata");
	op_xml_number(xml, "id", number);
	/* The schema asks for whole bytes. */
	op_xml_text(xml, "vmaoffset", "%0*" PRIx64, 16 - __builtin_clzll(offset | 1) / 8 * 2,
		    offset);
	if (line.file && strcmp(line.file, line_of(document, symbol->function).file ?: ""))
		op_xml_text(xml, "file", "%s", line.file);
	if (line.file)
		op_xml_number(xml, "line", line.number);
	write_counts(document, op_self(&document->tree->items, item));
	op_xml_close(xml, "detaildata");
}

static void write_detail_table(struct document *document)
{
	struct op_xml *xml = &document->xml;

	op_xml_open(xml, "detailtable");
	for (size_t i = 0; i < document->nr_symbols; i++) {
		op_xml_open(xml, "symboldetails");
		op_xml_number(xml, "id", i);
		for (size_t detail = 0; detail < document->symbols[i].nr_details; detail++)
			write_detail(document, &document->symbols[i], detail);
		op_xml_close(xml, "symboldetails");
	}
	op_xml_close(xml, "detailtable");
}

/* A function's code in hexadecimal, as a new string; or NULL. */
static char *code_of(const struct op_function *function)
{
	const uint8_t *bytes = NULL;
	size_t available;
	char *text;

	if (function->symbol)
		bytes = op_binary_bytes(function->binary, function->symbol->address, &available);
	if (!bytes || available < function->symbol->size)
		return NULL;
	text = op_calloc(function->symbol->size + 1, 2);
	for (size_t i = 0; i < function->symbol->size; i++)
		sprintf(text + 2 * i, "%02X", bytes[i]);
	return text;
}

static void write_bytes_table(struct document *document)
{
	struct op_xml *xml = &document->xml;
	bool is_open = false;

	for (size_t i = 0; i < document->nr_symbols; i++) {
		char *code = code_of(&document->profile->functions[document->symbols[i].function]);

		if (!code)
			continue;
		if (!is_open)
			op_xml_open(xml, "bytestable");
		is_open = true;
		op_xml_open(xml, "bytes");
		op_xml_number(xml, "id", i);
		op_xml_close_with(xml, "bytes", code);
		free(code);
	}
	if (is_open)
		op_xml_close(xml, "bytestable");
}

static void write_document(struct document *document)
{
	struct op_xml *xml = &document->xml;
	size_t count;
	const uint32_t *roots =
		op_family(&document->tree->children, document->tree->items.count, &count);

	fputs("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n", xml->out);
	op_xml_open(xml, "profile");
	op_xml_text(xml, "schemaversion", "3.0");
	write_machine(document);
	op_xml_text(xml, "title", "%s", document->profile->options->command_line);
	write_options(document);
	write_setup(document);
	if (has_classes(document))
		write_classes(document);
	for (size_t i = 0; i < count; i++)
		write_container(document, roots[i]);
	write_symbol_table(document);
	if (document->tree->details) {
		write_detail_table(document);
		write_bytes_table(document);
	}
	op_xml_close(xml, "profile");
}

void op_export_xml(const struct op_profile *profile, bool details, bool calls, FILE *out)
{
	struct op_xml_tree tree;
	struct document document = { profile, .xml.out = out, .tree = &tree };

	/* The schema has no form for a profile without symbols. */
	if (!op_xml_tree_build(&tree, profile, details, calls))
		op_die("no sampled function passes --threshold, --include-symbols and --exclude-symbols");
	document.symbol_of = op_calloc(profile->nr_functions, sizeof(uint32_t));
	write_document(&document);
	for (size_t i = 0; i < document.nr_symbols; i++)
		free(document.symbols[i].details);
	free(document.symbols);
	free(document.symbol_of);
	op_xml_tree_free(&tree);
}
