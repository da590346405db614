// SPDX-License-Identifier: GPL-2.0
/* Warnings on names: files that are missing or faulty, and code with no symbol or with several. */
#include <inttypes.h>
#include <stdlib.h>

#include "profile/aggregate.h"
#include "profile/internal.h"

#define MAX_ALIASES_SHOWN 4

/* If -i and -e leave nothing, a missing file may be why, so all samples then count. */
static bool lists_any_function(const struct op_profile *profile)
{
	for (size_t i = 0; i < profile->nr_locations; i++) {
		if (op_function_is_listed(profile, profile->locations[i].function))
			return true;
	}
	return false;
}

static bool has_listed_frame(const struct op_profile *profile, const struct op_trace *trace)
{
	for (size_t frame = 0; frame < trace->nr_frames; frame++) {
		if (op_function_is_listed(profile, op_trace_function(profile, trace, frame)))
			return true;
	}
	return false;
}

/* A new array: by image or by function, the share of the samples whose stacks pass through it. */
static double *find_shares(const struct op_profile *profile, bool by_image, bool only_listed)
{
	double *shares = op_calloc(by_image ? profile->images.count : profile->nr_functions,
				   sizeof(*shares));
	uint64_t total = op_count_samples(profile);
	struct op_columns columns;
	struct op_aggregate sums = { .columns = &columns };

	op_columns_by_event(&columns, profile);
	op_for_each_trace(trace, profile) {
		if (only_listed && !has_listed_frame(profile, trace))
			continue;
		for (size_t frame = 0; frame < trace->nr_frames; frame++) {
			const struct op_location *at = &profile->locations[trace->frames[frame]];

			op_aggregate_add(
				&sums,
				(struct op_key){ .subject = by_image ? at->image : at->function },
				trace, false);
		}
	}
	for (size_t i = 0; i < sums.count; i++) {
		for (size_t column = 0; column < columns.count; column++)
			shares[sums.items[i].key.subject] +=
				op_percent(op_inclusive(&sums, i)[column], total);
	}
	op_aggregate_free(&sums);
	op_columns_free(&columns);
	return shares;
}

/* Whether a report has rows for a fault that concerns @share of the samples. */
static bool is_shown(const struct op_options *options, double share)
{
	/* A comparison's threshold is of changes, not of shares. */
	return share >= options->threshold || options->request.is_diff || options->search.verbose;
}

static void assess_unnamed(struct op_quality *quality, const struct op_profile *profile)
{
	uint64_t *unnamed = op_calloc(profile->images.count, sizeof(*unnamed));
	uint64_t total = op_count_samples(profile);
	bool lists_any = lists_any_function(profile);

	op_for_each_trace(trace, profile) {
		const struct op_location *leaf = &profile->locations[trace->frames[0]];

		if (profile->functions[leaf->function].symbol)
			continue;
		quality->unnamed += trace->count;
		if (!lists_any || op_function_is_listed(profile, leaf->function))
			unnamed[leaf->image] += trace->count;
	}
	for (size_t i = 0; i < profile->images.count; i++) {
		const struct op_image *image = &profile->recording.session.images[i];
		double share = op_percent(unnamed[i], total);

		if (!unnamed[i] || !quality->stakes[i] || !is_shown(profile->options, share) ||
		    (share < OP_NOTICEABLE && !profile->options->search.verbose) ||
		    op_binary_problem(profile->images.binaries[i]) ||
		    (profile->images.hides_kernel && op_is_kernel_kind(image->facts.kind)))
			continue;
		op_add_warning(quality, OP_ON_FILES, share,
			       "%" PRIu64 " samples (%.2f%%) in %s have no symbol: %s.", unnamed[i],
			       share, op_image_object(&profile->images, i)->name,
			       op_binary_why_unnamed(profile->images.binaries[i]).reason);
	}
	free(unnamed);
}

/* The other functions that share @symbol's address, as a new string; or NULL. */
static char *list_aliases(const struct op_profile *profile, const struct op_symbol *symbol)
{
	struct op_words names = { 0 };

	for (const struct op_alias *alias = symbol->aliases; alias; alias = alias->next) {
		if (!op_may_be_folded(symbol, alias))
			continue;
		if (names.count < MAX_ALIASES_SHOWN)
			op_words_take(&names,
				      op_demangle(alias->name, profile->options->demangling));
		else if (names.count == MAX_ALIASES_SHOWN)
			op_words_add(&names, "others");
	}
	return op_words_join(&names, ", ");
}

static void assess_aliases(struct op_quality *quality, const struct op_profile *profile)
{
	double *shares = find_shares(profile, false, false);
	bool is_choosy =
		profile->options->include_symbols.count || profile->options->search.verbose;

	for (size_t i = 0; i < profile->nr_functions; i++) {
		const struct op_function *function = &profile->functions[i];
		double share = shares[i];
		char *others;

		/* The C library is full of old names, such as cfree for free. */
		if (!function->symbol || !function->listed || !share ||
		    op_is_c_library(&profile->images.objects[function->object]) ||
		    (share < OP_NOTICEABLE && !is_choosy))
			continue;
		others = list_aliases(profile, function->symbol);
		if (others)
			op_add_warning(
				quality, OP_ON_FILES, share,
				"%s (%.2f%%) shares its code with %s: the samples may belong to any of them. If the linker folded them, link without --icf to tell.",
				op_function_name(profile, i), share, others);
		free(others);
	}
	free(shares);
}

void op_assess_names(struct op_quality *quality, const struct op_profile *profile)
{
	quality->stakes = find_shares(profile, true, lists_any_function(profile));
	if (profile->options->detail == OP_DETAIL_IMAGES)
		return;
	assess_unnamed(quality, profile);
	assess_aliases(quality, profile);
}

void op_assess_files(struct op_quality *quality, const struct op_profile *profile)
{
	for (size_t i = 0; i < profile->images.count; i++) {
		const char *problem = op_binary_problem(profile->images.binaries[i]);

		if (!problem || !quality->stakes[i])
			continue;
		if (is_shown(profile->options, quality->stakes[i]))
			op_add_warning(quality, OP_ON_FILES, quality->stakes[i], "%s", problem);
		/* One warning is enough for a file. */
		quality->stakes[i] = 0;
	}
}
