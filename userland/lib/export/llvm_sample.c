// SPDX-License-Identifier: GPL-2.0
/*
 * The text that clang's -fprofile-sample-use reads: how often each line ran, within each function
 * and each call that was inlined there.
 *
 * Samples do not count runs, so a line gets the mean of its instructions' samples. Those with none
 * are a part of that mean, and a line with none at all is written, since that marks it as cold.
 */
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "export/toolchain.h"

#define MAX_CHAIN 64
/* Exact on some architectures, and about the mean on the others. */
#define INSTRUCTION_BYTES 4
/* So much of a function's start is taken to run once for each call. */
#define HEAD_BYTES 16

/* A line's distance from its function's first, and which of its blocks is meant. */
struct position {
	unsigned int offset;
	unsigned int block;
};

struct rate {
	double samples;
	uint64_t bytes;
};

struct line {
	struct position position;
	struct rate rate;
};

/* A function, or a call that was inlined at a position of its parent. */
struct scope {
	const char *name;
	struct position position;
	struct rate head;
	struct line *lines;
	size_t nr_lines;
	struct scope *calls;
	size_t nr_calls;
};

/*
 * LLVM packs numbers into a discriminator from its low end. A 1 bit stands for 0. Otherwise come
 * five bits of the number, and a bit that says whether seven more follow.
 */
static unsigned int take_component(unsigned int *discriminator)
{
	unsigned int bits = *discriminator, low = bits >> 1 & 0x1f;

	if (bits & 1) {
		*discriminator >>= 1;
		return 0;
	}
	*discriminator >>= bits & 0x40 ? 14 : 7;
	return bits & 0x40 ? (bits >> 7 & 0x7f) << 5 | low : low;
}

/* @copies is how many runs of the source one run of this code makes, once unrolled or vectorised. */
static struct position position_of(const struct op_inlined *link, unsigned int *copies)
{
	unsigned int rest = link->discriminator, block = take_component(&rest);

	*copies = take_component(&rest) ?: 1;
	return (struct position){ (link->line.number - link->declared.number) & 0xffff, block };
}

static int compare_positions(const struct position *a, const struct position *b)
{
	return op_compare(a->offset, b->offset) ?: op_compare(a->block, b->block);
}

static struct scope *call_in(struct scope *parent, struct position position, const char *name)
{
	struct scope *call;

	for (size_t i = parent->nr_calls; i--;) {
		call = &parent->calls[i];
		if (!compare_positions(&call->position, &position) && !strcmp(call->name, name))
			return call;
	}
	call = op_append(parent->calls, parent->nr_calls);
	*call = (struct scope){ .name = name, .position = position };
	return call;
}

static struct rate *line_in(struct scope *scope, struct position position)
{
	for (size_t i = scope->nr_lines; i--;) {
		if (!compare_positions(&scope->lines[i].position, &position))
			return &scope->lines[i].rate;
	}
	op_append(scope->lines, scope->nr_lines)->position = position;
	return &scope->lines[scope->nr_lines - 1].rate;
}

/* Adds to the line at @address. Gives its function, or NULL if the compiler did not describe it. */
static struct scope *add_code(struct scope *root, struct op_binary *binary, uint64_t address,
			      struct rate added)
{
	struct op_inlined chain[MAX_CHAIN];
	size_t length = op_binary_inlined(binary, address, chain, MAX_CHAIN);
	struct scope *scope = root, *function = NULL;
	struct position position = { 0 };
	unsigned int copies = 1;
	struct rate *rate;

	for (size_t i = 0; i < length; i++) {
		if (!chain[i].declared.number || !op_is_plain_symbol(chain[i].name))
			return NULL;
	}
	for (size_t i = length; i--;) {
		scope = call_in(scope, position, chain[i].name);
		function = function ?: scope;
		position = position_of(&chain[i], &copies);
	}
	/* Line 0 is for code that several lines share. */
	if (!function || !chain[0].line.number)
		return function;
	rate = line_in(scope, position);
	rate->samples += added.samples * copies;
	rate->bytes += added.bytes;
	return function;
}

/* Returns the samples that found no function. */
static uint64_t add_function(struct scope *root, const struct op_hot_function *hot)
{
	uint64_t start = hot->symbol->address, end = start + hot->symbol->size, undescribed = 0;
	struct scope *function = add_code(root, hot->binary, start, (struct rate){ 0 });

	if (function)
		function->head.bytes += end - start < HEAD_BYTES ? end - start : HEAD_BYTES;
	for (uint64_t at = start, next; at < end; at = next) {
		next = op_binary_row_end(hot->binary, at);
		if (next <= at)
			break;
		add_code(root, hot->binary, at, (struct rate){ 0, (next < end ? next : end) - at });
	}
	for (size_t i = 0; i < hot->nr_places; i++) {
		const struct op_hot_place *place = &hot->places[i];

		function = add_code(root, hot->binary, place->address,
				    (struct rate){ place->samples, 0 });
		if (!function)
			undescribed += place->samples;
		else if (place->address - start < HEAD_BYTES)
			function->head.samples += place->samples;
	}
	return undescribed;
}

/* In events, so that the profiles of runs with different counts can be merged. */
static uint64_t runs_of(struct rate rate, double period)
{
	double runs = rate.bytes ? rate.samples * period * INSTRUCTION_BYTES / rate.bytes : 0;

	return fmin(ceil(runs), 1ULL << 48);
}

static uint64_t total_of(const struct scope *scope, double period)
{
	uint64_t total = 0;

	for (size_t i = 0; i < scope->nr_lines; i++)
		total += runs_of(scope->lines[i].rate, period);
	for (size_t i = 0; i < scope->nr_calls; i++)
		total += total_of(&scope->calls[i], period);
	return total;
}

static void write_position(struct position position, int depth, FILE *out)
{
	fprintf(out, "%*s%u", depth, "", position.offset);
	if (position.block)
		fprintf(out, ".%u", position.block);
	fputs(": ", out);
}

static void write_body(const struct scope *scope, double period, int depth, FILE *out)
{
	for (size_t i = 0; i < scope->nr_lines; i++) {
		write_position(scope->lines[i].position, depth, out);
		fprintf(out, "%" PRIu64 "\n", runs_of(scope->lines[i].rate, period));
	}
	for (size_t i = 0; i < scope->nr_calls; i++) {
		const struct scope *call = &scope->calls[i];

		write_position(call->position, depth, out);
		fprintf(out, "%s:%" PRIu64 "\n", call->name, total_of(call, period));
		write_body(call, period, depth + 1, out);
	}
}

static void free_scope(struct scope *scope)
{
	for (size_t i = 0; i < scope->nr_calls; i++)
		free_scope(&scope->calls[i]);
	free(scope->calls);
	free(scope->lines);
}

void op_write_llvm_sample(const struct op_hot_code *code, FILE *out)
{
	static const char remedy[] = "build with -gline-tables-only -fdebug-info-for-profiling";
	double period = code->event->count ?: code->event->period_ns ?: 1;
	uint64_t undescribed = 0, all = 0;
	struct scope root = { 0 };

	for (size_t i = 0; i < code->nr_functions; i++) {
		undescribed += add_function(&root, &code->functions[i]);
		all += code->functions[i].samples;
	}
	if (undescribed == all)
		op_die("%s has no debug information on its functions: %s", code->image, remedy);
	if (op_percent(undescribed, all) >= OP_NOTICEABLE)
		op_warn("%.2f%% of the samples in %s are left out, as their functions have no debug information: %s.",
			op_percent(undescribed, all), code->image, remedy);
	for (size_t i = 0; i < root.nr_calls; i++) {
		const struct scope *function = &root.calls[i];

		fprintf(out, "%s:%" PRIu64 ":%" PRIu64 "\n", function->name,
			total_of(function, period), runs_of(function->head, period));
		write_body(function, period, 1, out);
	}
	free_scope(&root);
}
