// SPDX-License-Identifier: GPL-2.0
/* opgprof: one program's samples, as a gmon.out for GNU gprof. */
#include <ctype.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "gmon.h"
#include "profile/graph.h"
#include "report/table.h"

struct conversion {
	struct op_profile profile;
	/* Only the first column is written. */
	struct op_columns columns;
	struct op_graph graph;
	struct op_binary *binary;
	/* By function: whether it goes into the file. */
	bool *kept;
	uint64_t nr_written;
	uint64_t nr_unknown;
};

static const char usage[] =
	"usage: opgprof [-o FILE] [OPTION...] PROGRAM [SPECIFICATION...]\n"
	"Writes the samples of one program or library for gprof, whose \"calls\" then\n"
	"are the samples in which a call was under way.\n"
	"  -o --output-filename=FILE  instead of gmon.out\n"
	"Samples and files:\n";

static const struct option long_options[] = {
	{ "output-filename", required_argument, NULL, 'o' },
	{ 0 },
};

static void take(void *output, int option, const char *value)
{
	if (option == 'o')
		*(const char **)output = value;
}

static bool is_named(const struct op_profile *profile, uint32_t number)
{
	const struct op_words *values = profile->options->request.new.values;
	const char *name = op_image_object(&profile->images, number)->name;

	for (size_t i = 0; i < profile->images.named_files.count; i++) {
		if (op_file_is_image(profile->images.named_files.items[i],
				     &profile->recording.session.images[number]))
			return true;
	}
	return op_words_match_path(&values[OP_TAG_PATH], name) ||
	       op_words_match_path(&values[OP_TAG_IMAGE], name);
}

/* A program brings its libraries into a profile, so a named image comes before a busier one. */
static uint32_t choose_image(const struct conversion *conversion)
{
	const struct op_profile *profile = &conversion->profile;
	uint64_t *samples = op_calloc(profile->images.count, sizeof(*samples));
	uint32_t best = OP_NOT_FOUND;
	bool best_is_named = false;

	op_for_each_trace(trace, profile) {
		if (!conversion->columns.of_group[trace->group])
			samples[profile->locations[trace->frames[0]].image] += trace->count;
	}
	for (size_t i = 0; i < profile->images.count; i++) {
		bool named = samples[i] && is_named(profile, i);

		if (samples[i] &&
		    (best == OP_NOT_FOUND || (op_compare(named, best_is_named) ?:
						      op_compare(samples[i], samples[best])) > 0)) {
			best = i;
			best_is_named = named;
		}
	}
	free(samples);
	return best;
}

/*
 * gprof charges an address to the nearest symbol that it knows. It knows no PLT entry,
 * and of a compiler's local copies only those marked ".N", ".clone.N" or ".constprop.N".
 */
static bool gprof_knows(const struct op_symbol *symbol)
{
	if (symbol->plt)
		return false;
	for (const char *at = symbol->name; symbol->local && (at = strpbrk(at, ".$"));) {
		if (*at++ == '$')
			return false;
		if (!strncmp(at, "clone.", strlen("clone.")) ||
		    !strncmp(at, "constprop.", strlen("constprop.")))
			at = strchr(at, '.') + 1;
		if (!isdigit((unsigned char)*at))
			return false;
	}
	return true;
}

static void choose_functions(struct conversion *conversion, uint32_t object)
{
	const struct op_profile *profile = &conversion->profile;
	const struct op_graph *graph = &conversion->graph;

	conversion->kept = op_calloc(profile->nr_functions, sizeof(bool));
	for (size_t node = 0; node < graph->nodes.count; node++) {
		uint32_t number = op_node_function(graph, node);
		const struct op_function *function = &profile->functions[number];
		double share = op_percent(op_inclusive(&graph->nodes, node)[0],
					  conversion->columns.totals[0]);

		if (function->object != object || !op_function_is_listed(profile, number) ||
		    share < profile->options->threshold)
			continue;
		conversion->kept[number] =
			function->binary == conversion->binary && gprof_knows(function->symbol);
		*(conversion->kept[number] ? &conversion->nr_written : &conversion->nr_unknown) +=
			op_self(&graph->nodes, node)[0];
	}
}

/* A bin that two functions share counts for the later one. */
static uint64_t bin_of(const struct op_symbol *symbol, uint64_t address)
{
	uint64_t bin = address / GMON_BIN_SIZE;

	if (bin == (symbol->address + symbol->size) / GMON_BIN_SIZE &&
	    bin > symbol->address / GMON_BIN_SIZE)
		bin--;
	return bin * GMON_BIN_SIZE;
}

static void write_samples(const struct conversion *conversion, const struct gmon *gmon)
{
	const struct op_profile *profile = &conversion->profile;
	struct gmon_bin *bins = op_calloc(profile->nr_traces, sizeof(*bins));
	size_t count = 0;

	op_for_each_trace(trace, profile) {
		const struct op_location *leaf = &profile->locations[trace->frames[0]];

		if (!conversion->columns.of_group[trace->group] &&
		    conversion->kept[leaf->function] &&
		    profile->images.binaries[leaf->image] == conversion->binary)
			bins[count++] =
				(struct gmon_bin){ bin_of(profile->functions[leaf->function].symbol,
							  leaf->address),
						   trace->count };
	}
	gmon_write_histogram(gmon, bins, count);
	free(bins);
}

static void write_arcs(const struct conversion *conversion, const struct gmon *gmon)
{
	const struct op_function *functions = conversion->profile.functions;
	const struct op_graph *graph = &conversion->graph;
	bool any = false;

	for (size_t i = 0; i < graph->arcs.count; i++) {
		uint32_t caller = op_node_function(graph, graph->arcs.items[i].key.parent);
		uint32_t callee = op_node_function(graph, graph->arcs.items[i].key.subject);
		uint64_t samples = op_inclusive(&graph->arcs, i)[0];

		if (!samples || !conversion->kept[caller] || !conversion->kept[callee])
			continue;
		gmon_write_arc(gmon, functions[caller].symbol->address,
			       functions[callee].symbol->address, samples);
		any = true;
	}
	/* With no arc at all gprof refuses the file, unless it is given -p. This one joins nothing. */
	if (!any)
		gmon_write_arc(gmon, 0, 0, 0);
}

static void write_file(const struct conversion *conversion, const char *path)
{
	const char *identity = elf_getident(op_binary_elf(conversion->binary), NULL);
	const struct gmon gmon = { op_open_output(path), identity[EI_CLASS] == ELFCLASS64 ? 8 : 4,
				   identity[EI_DATA] == ELFDATA2MSB };

	gmon_write_header(&gmon);
	write_samples(conversion, &gmon);
	write_arcs(conversion, &gmon);
	op_close_output(gmon.out, path);
}

static void convert(struct conversion *conversion, const char *output)
{
	const struct op_profile *profile = &conversion->profile;
	uint32_t image = choose_image(conversion), object = profile->images.object_of[image];
	const char *name = profile->images.objects[object].name;

	conversion->binary = profile->images.binaries[image];
	if (!op_binary_elf(conversion->binary) ||
	    profile->images.objects[object].kind == OP_IMAGE_MODULE)
		op_die("gprof needs a linked ELF file, and there is none for %s", name);
	choose_functions(conversion, object);
	if (!conversion->nr_written)
		op_die("no sample of %s is in a function that gprof can name, and passes --threshold and the symbol lists",
		       name);
	if (conversion->columns.totals[0] > GMON_MAX_SAMPLES)
		op_die("gprof can count only %d samples", GMON_MAX_SAMPLES);
	if (conversion->columns.count > 1)
		op_warn("gmon.out holds one event, and %s was taken. Choose another with event:NAME.",
			conversion->columns.events[0]->name);
	if (conversion->nr_unknown)
		op_warn("%" PRIu64
			" samples (%.2f%%) are left out, because gprof would charge them to a neighbouring function. opreport -l lists them.",
			conversion->nr_unknown,
			op_percent(conversion->nr_unknown,
				   conversion->nr_unknown + conversion->nr_written));
	write_file(conversion, output);
	op_print_line(stderr, "",
		      op_format("Wrote %" PRIu64
				" samples of %s. gprof's \"calls\" are samples too.",
				conversion->nr_written, name));
}

int main(int argc, char **argv)
{
	static struct op_options options;
	static struct conversion conversion;
	const char *output = "gmon.out";
	const struct op_tool tool = { usage, "o:", long_options, take, &output };

	op_parse_options(&options, &tool, argc, argv);
	if (options.request.is_diff)
		op_die("two profiles cannot be compared here: use opreport --diff");
	options.detail = OP_DETAIL_STACKS;
	options.any_groups = true;
	/* gprof knows only the functions that have symbols. */
	options.split_unnamed = OP_SPLIT_NEVER;
	op_profile_load_or_exit(&conversion.profile, &options, &options.request.new);
	op_columns_by_event(&conversion.columns, &conversion.profile);
	op_graph_build(&conversion.graph, &conversion.columns, 0);
	convert(&conversion, output);
	free(conversion.kept);
	op_graph_free(&conversion.graph);
	op_columns_free(&conversion.columns);
	op_profile_finish(&conversion.profile);
	return 0;
}
