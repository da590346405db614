// SPDX-License-Identifier: GPL-2.0
/* The elements and attributes of classic OProfile's schema, version 3. */
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "export/export.h"
#include "export/xml_writer.h"
#include "profile/graph.h"

/* An item's kind is its key's detail. The comments give its subject. */
enum kind {
	/* An object. */
	BINARY,
	MODULE,
	/* A process's or a thread's id. */
	PROCESS,
	THREAD,
	/* A function. */
	SYMBOL,
	CALLER,
	CALLEE,
	/* A location. */
	DETAIL,
};

struct symbol {
	uint32_t function;
	/* Its DETAIL items, from every element that refers to it. */
	uint32_t *details;
	size_t nr_details;
};

struct document {
	const struct op_profile *profile;
	struct op_xml xml;
	bool details;
	bool calls;
	bool by_thread;
	struct op_columns events;
	/* A class is an event on a CPU. Each is that of one of its groups. */
	struct op_columns classes;
	uint32_t *class_groups;
	struct op_aggregate items;
	struct op_families children;
	/* By item: whether it leads to a symbol that is listed; for a process, its program. */
	bool *shown;
	uint32_t *programs;
	/* In order of first use; and by function, the number there plus one. */
	struct symbol *symbols;
	size_t nr_symbols;
	uint32_t *symbol_of;
};

static void make_classes(struct document *document)
{
	const struct op_profile *profile = document->profile;
	struct op_columns *classes = &document->classes;
	struct op_strings keys = { 0 };

	op_columns_by_event(&document->events, profile);
	op_columns_by_group(classes, profile);
	document->class_groups = op_calloc(profile->nr_groups, sizeof(uint32_t));
	for (size_t i = 0; i < profile->nr_groups; i++) {
		classes->of_group[i] =
			op_strings_take(&keys, op_format("%u %u", document->events.of_group[i],
							 profile->groups[i].cpu));
		document->class_groups[classes->of_group[i]] = i;
		document->by_thread |= profile->groups[i].tgid != OP_ALL;
	}
	classes->count = keys.count;
	op_strings_free(&keys);
}

static uint32_t add(struct document *document, uint32_t parent, enum kind kind, uint32_t subject,
		    const struct op_trace *trace, bool counts)
{
	size_t count = document->items.count;
	uint32_t item = op_aggregate_add(&document->items, (struct op_key){ parent, subject, kind },
					 trace, counts);

	if (item == count)
		*op_append(document->programs, count) = trace->application;
	return item;
}

static uint32_t add_symbol(struct document *document, const struct op_trace *trace,
			   uint32_t function, bool is_leaf)
{
	const struct op_profile *profile = document->profile;
	const struct op_group *group = &profile->groups[trace->group];
	uint32_t object = profile->functions[function].object,
		 owner = op_owner(profile, trace, object), item;

	if (document->by_thread) {
		item = add(document, OP_NOT_FOUND, PROCESS, group->tgid, trace, is_leaf);
		item = add(document, item, THREAD, group->tid, trace, is_leaf);
	} else {
		item = add(document, OP_NOT_FOUND, BINARY, owner, trace, is_leaf);
	}
	if (document->by_thread || object != owner)
		item = add(document, item, MODULE, object, trace, is_leaf);
	return add(document, item, SYMBOL, function, trace, is_leaf);
}

static void add_trace(struct document *document, const struct op_trace *trace)
{
	const struct op_profile *profile = document->profile;
	uint32_t callee = OP_NOT_FOUND, callee_item = 0;
	struct op_path path;

	op_path_of(profile, trace, &path);
	for (size_t i = 0; i < (document->calls ? path.length : 1); i++) {
		uint32_t function = profile->locations[path.locations[i]].function;
		uint32_t item = add_symbol(document, trace, function, !i);

		if (!i && document->details)
			add(document, item, DETAIL, path.locations[0], trace, true);
		if (i) {
			add(document, item, CALLEE, callee, trace, false);
			add(document, callee_item, CALLER, function, trace, false);
		}
		callee = function;
		callee_item = item;
	}
}

static uint64_t sum(const struct document *document, const uint64_t *counts)
{
	uint64_t total = 0;

	for (size_t i = 0; i < document->classes.count; i++)
		total += counts[i];
	return total;
}

/* False if there are none. */
static bool choose_items(struct document *document)
{
	const struct op_profile *profile = document->profile;
	uint64_t total = 0;

	for (size_t i = 0; i < profile->nr_groups; i++)
		total += profile->groups[i].total;
	document->shown = op_calloc(document->items.count, sizeof(bool));
	/* An item comes after its parent. */
	for (size_t i = document->items.count; i--;) {
		const struct op_key *key = &document->items.items[i].key;

		if (key->detail == SYMBOL)
			document->shown[i] =
				op_function_is_listed(profile, key->subject) &&
				op_percent(sum(document, op_inclusive(&document->items, i)),
					   total) >= profile->options->threshold;
		if (document->shown[i] && key->parent != OP_NOT_FOUND)
			document->shown[key->parent] = true;
	}
	return memchr(document->shown, 1, document->items.count);
}

static bool has_classes(const struct document *document)
{
	return document->classes.count > 1 || document->profile->groups[0].event->unit_mask;
}

static void write_counts(struct document *document, const uint64_t *counts)
{
	for (size_t i = 0; i < document->classes.count; i++) {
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

static void write_calls(struct document *document, uint32_t item, enum kind kind)
{
	const char *element = kind == CALLER ? "callers" : "callees";
	size_t count;
	const uint32_t *children = op_family(&document->children, item, &count);

	op_xml_open(&document->xml, element);
	for (size_t i = 0; i < count; i++) {
		const struct op_key *key = &document->items.items[children[i]].key;

		if (key->detail != kind)
			continue;
		refer_to(document, key->subject);
		write_counts(document, op_inclusive(&document->items, children[i]));
		op_xml_close(&document->xml, "symbol");
	}
	if (kind == CALLEE) {
		refer_to(document, document->items.items[item].key.subject);
		op_xml_text(&document->xml, "self", "true");
		write_counts(document, op_self(&document->items, item));
		op_xml_close(&document->xml, "symbol");
	}
	op_xml_close(&document->xml, element);
}

static int by_address(const void *context, uint32_t a, uint32_t b)
{
	const struct document *document = context;
	const struct op_location *locations = document->profile->locations;

	return op_compare(locations[document->items.items[a].key.subject].address,
			  locations[document->items.items[b].key.subject].address);
}

static void write_symbol(struct document *document, uint32_t item)
{
	struct symbol *symbol = refer_to(document, document->items.items[item].key.subject);
	size_t count, first = symbol->nr_details;
	const uint32_t *children = op_family(&document->children, item, &count);

	for (size_t i = 0; i < count; i++) {
		if (document->items.items[children[i]].key.detail == DETAIL)
			*op_append(symbol->details, symbol->nr_details) = children[i];
	}
	if (symbol->nr_details > first) {
		op_sort_numbers(symbol->details + first, symbol->nr_details - first, by_address,
				document);
		op_xml_number(&document->xml, "detaillo", first);
		op_xml_number(&document->xml, "detailhi", symbol->nr_details - 1);
	}
	if (document->calls) {
		write_calls(document, item, CALLER);
		write_calls(document, item, CALLEE);
	}
	write_counts(document, op_self(&document->items, item));
	op_xml_close(&document->xml, "symbol");
}

static void write_container(struct document *document, uint32_t item)
{
	static const char *const elements[] = { "binary", "module", "process", "thread" };
	const struct op_key *key = &document->items.items[item].key;
	const struct op_object *objects = document->profile->objects;
	struct op_xml *xml = &document->xml;
	size_t count;
	const uint32_t *children = op_family(&document->children, item, &count);

	if (!document->shown[item])
		return;
	op_xml_open(xml, elements[key->detail]);
	if (key->detail == PROCESS || key->detail == THREAD)
		op_xml_text(xml, key->detail == PROCESS ? "pid" : "tid", "%d", (int)key->subject);
	if (key->detail != THREAD)
		op_xml_text(
			xml, "name", "%s",
			objects[key->detail == PROCESS ? document->programs[item] : key->subject]
				.name);
	write_counts(document, op_self(&document->items, item));
	for (size_t i = 0; i < count; i++) {
		if (document->items.items[children[i]].key.detail == SYMBOL &&
		    document->shown[children[i]])
			write_symbol(document, children[i]);
	}
	for (size_t i = 0; i < count; i++) {
		if (document->items.items[children[i]].key.detail != SYMBOL)
			write_container(document, children[i]);
	}
	op_xml_close(xml, elements[key->detail]);
}

static void write_machine(struct document *document)
{
	const struct op_profile *profile = document->profile;
	const struct op_run *run = &profile->session.run;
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
	op_xml_text(xml, "details", document->details ? "true" : "false");
	op_xml_text(xml, "excludedependent", options->exclude_dependent ? "true" : "false");
	if (options->search.image_path)
		op_xml_text(xml, "imagepath", "%s", options->search.image_path);
	op_xml_close(xml, "options");
}

static void write_setup(struct document *document)
{
	const struct op_columns *events = &document->events;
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
	for (size_t i = 0; i < document->classes.count; i++) {
		const struct op_group *group =
			&document->profile->groups[document->class_groups[i]];

		op_xml_open(xml, "class");
		op_xml_text(xml, "name", "c%zu", i);
		if (group->cpu != OP_ALL)
			op_xml_number(xml, "cpu", group->cpu);
		if (document->events.count > 1)
			op_xml_number(xml, "event",
				      document->events.of_group[document->class_groups[i]]);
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
		if (document->details && symbol)
			op_xml_number(xml, "codelength", symbol->size);
		op_xml_close(xml, "symboldata");
	}
	op_xml_close(xml, "symboltable");
}

static void write_detail(struct document *document, const struct symbol *symbol, size_t number)
{
	const struct op_profile *profile = document->profile;
	uint32_t item = symbol->details[number], location = document->items.items[item].key.subject;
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
	write_counts(document, op_self(&document->items, item));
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
	const uint32_t *roots = op_family(&document->children, document->items.count, &count);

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
	if (document->details) {
		write_detail_table(document);
		write_bytes_table(document);
	}
	op_xml_close(xml, "profile");
}

void op_export_xml(const struct op_profile *profile, bool details, bool calls, FILE *out)
{
	struct document document = { profile, .xml.out = out, .details = details, .calls = calls };

	make_classes(&document);
	document.items.columns = &document.classes;
	document.symbol_of = op_calloc(profile->nr_functions, sizeof(uint32_t));
	for (size_t i = 0; i < profile->nr_traces; i++)
		add_trace(&document, &profile->traces[i]);
	op_list_families(&document.children, &document.items, document.items.count, false);
	/* The schema has no form for a profile without symbols. */
	if (!choose_items(&document))
		op_die("no sampled function passes --threshold, --include-symbols and --exclude-symbols");
	write_document(&document);

	for (size_t i = 0; i < document.nr_symbols; i++)
		free(document.symbols[i].details);
	free(document.symbols);
	free(document.symbol_of);
	free(document.shown);
	free(document.programs);
	free(document.class_groups);
	op_families_free(&document.children);
	op_aggregate_free(&document.items);
	op_columns_free(&document.classes);
	op_columns_free(&document.events);
}
