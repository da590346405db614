// SPDX-License-Identifier: GPL-2.0
/* Gathers the samples for a compiler or a linker, and writes the two formats that need no lines. */
#include "export/toolchain.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "profile/aggregate.h"

bool op_is_plain_symbol(const char *name)
{
	char *printable = op_printable(name);
	bool is_plain = !strchr("#![0123456789", *name) && !strpbrk(name, " \\") &&
			!strcmp(name, printable);

	free(printable);
	return is_plain;
}

/* Misses and waits do not say how often code runs, so time on a CPU comes first. */
static size_t choose_column(const struct op_columns *columns)
{
	size_t chosen = 0;

	for (size_t i = columns->count; i--;) {
		if (op_is_cpu_time(columns->events[i]))
			chosen = i;
	}
	if (columns->count > 1)
		op_warn("this format holds one event, and %s was taken. Choose another with event:NAME.",
			columns->events[chosen]->name);
	return chosen;
}

enum standing {
	OTHER_IMAGE,
	PROGRAM,
	ASKED_FOR,
};

/* The image with the most samples among those that were asked for, or else among the programs. */
static uint32_t choose_object(const struct op_profile *profile, const struct op_aggregate *places,
			      size_t column)
{
	const struct op_images *images = &profile->images;
	uint64_t *samples = op_calloc(images->nr_objects, sizeof(*samples));
	uint8_t *rank = op_calloc(images->nr_objects, sizeof(*rank));
	uint32_t best = OP_NOT_FOUND;

	op_for_each_trace(trace, profile) {
		if (images->objects[trace->application].kind == OP_IMAGE_FILE)
			rank[trace->application] = PROGRAM;
	}
	for (size_t i = 0; i < images->count; i++) {
		if (images->named_by[i] & (OP_CHOOSING_TAGS | 1U << OP_TAG_LIB_IMAGE))
			rank[images->object_of[i]] = ASKED_FOR;
	}
	for (size_t i = 0; i < places->count; i++)
		samples[profile->functions[places->items[i].key.parent].object] +=
			op_self(places, i)[column];
	for (size_t i = 0; i < images->nr_objects; i++) {
		if (samples[i] && (best == OP_NOT_FOUND || rank[i] > rank[best] ||
				   (rank[i] == rank[best] && samples[i] > samples[best])))
			best = i;
	}
	for (size_t i = 0; i < images->nr_objects; i++) {
		bool is_rival = rank[i] == rank[best] ||
				(rank[best] != ASKED_FOR && samples[i] > samples[best]);

		if (samples[i] && i != best && is_rival) {
			op_warn("this format holds one image, and %s was taken. Name another to choose it.",
				images->objects[best].name);
			break;
		}
	}
	free(rank);
	free(samples);
	return best;
}

static int hottest_first(const void *left, const void *right)
{
	const struct op_hot_function *a = left, *b = right;

	return op_compare(b->samples, a->samples) ?:
		       op_compare(a->symbol->address, b->symbol->address);
}

static void gather(struct op_hot_code *code, const struct op_profile *profile,
		   const struct op_aggregate *places, size_t column, uint32_t object)
{
	uint32_t *number_of = op_calloc(profile->nr_functions, sizeof(*number_of));

	for (size_t i = 0; i < places->count; i++) {
		const struct op_key *key = &places->items[i].key;
		const struct op_function *function = &profile->functions[key->parent];
		uint64_t samples = op_self(places, i)[column];
		struct op_hot_function *hot;

		if (!samples || function->object != object || !function->symbol ||
		    function->symbol->plt || !op_is_plain_symbol(function->symbol->name))
			continue;
		if (!number_of[key->parent]) {
			*op_append(code->functions, code->nr_functions) =
				(struct op_hot_function){ .symbol = function->symbol,
							  .binary = function->binary };
			number_of[key->parent] = code->nr_functions;
		}
		hot = &code->functions[number_of[key->parent] - 1];
		hot->samples += samples;
		*op_append(hot->places, hot->nr_places) =
			(struct op_hot_place){ profile->locations[key->subject].address, samples };
	}
	free(number_of);
}

void op_find_hot_code(struct op_hot_code *code, const struct op_profile *profile)
{
	struct op_columns columns;
	struct op_aggregate places = { .columns = &columns };
	uint32_t object;
	size_t column;

	op_columns_by_event(&columns, profile);
	op_for_each_trace(trace, profile)
		op_aggregate_add(&places,
				 (struct op_key){ op_trace_function(profile, trace, 0),
						  trace->frames[0], 0 },
				 trace, true);
	column = choose_column(&columns);
	object = choose_object(profile, &places, column);
	*code = (struct op_hot_code){ .image = profile->images.objects[object].name,
				      .event = columns.events[column] };
	gather(code, profile, &places, column, object);
	if (!code->nr_functions)
		op_die("no sample in %s has a symbol: give the file as it was before stripping, with --root or --image-path",
		       code->image);
	qsort(code->functions, code->nr_functions, sizeof(*code->functions), hottest_first);
	op_aggregate_free(&places);
	op_columns_free(&columns);
}

void op_hot_code_free(struct op_hot_code *code)
{
	for (size_t i = 0; i < code->nr_functions; i++)
		free(code->functions[i].places);
	free(code->functions);
}

/* BOLT numbers the local symbols of one name from 1, in order of address. */
static unsigned int local_number(const struct op_hot_function *function)
{
	const struct op_symbol *other;
	unsigned int number = 1;

	for (size_t i = 0; (other = op_binary_nth_symbol(function->binary, i)) &&
			   other->address < function->symbol->address;
	     i++)
		number += other->local && !strcmp(other->name, function->symbol->name);
	return number;
}

void op_write_bolt(const struct op_hot_code *code, FILE *out)
{
	/* With this name, BOLT divides a block's samples by its number of instructions. */
	fputs("no_lbr cycles\n", out);
	for (size_t i = 0; i < code->nr_functions; i++) {
		const struct op_hot_function *function = &code->functions[i];
		const struct op_symbol *symbol = function->symbol;
		char *name = symbol->local ?
				     op_format("%s/%u", symbol->name, local_number(function)) :
				     op_strdup(symbol->name);

		for (size_t j = 0; j < function->nr_places; j++)
			fprintf(out, "1 %s %" PRIx64 " %" PRIu64 "\n", name,
				function->places[j].address - symbol->address,
				function->places[j].samples);
		free(name);
	}
}

/* A linker places every function of a name at once, and warns if the name is repeated. */
void op_write_symbol_order(const struct op_hot_code *code, FILE *out)
{
	struct op_strings names = { 0 };

	for (size_t i = 0; i < code->nr_functions; i++)
		op_strings_add(&names, code->functions[i].symbol->name);
	for (size_t i = 0; i < names.count; i++)
		fprintf(out, "%s\n", names.items[i]);
	op_strings_free(&names);
}
