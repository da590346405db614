// SPDX-License-Identifier: GPL-2.0
/*
 * Running objdump. In a file with its own symbols, it finds each function and
 * its instruction set. A stripped file is given to it as raw bytes instead: it
 * would take Arm for Thumb there, and name each call after the nearest export.
 * It gets only the routines' bytes, as it reads all that it is given.
 */
#include <ctype.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "assembly/assembly.h"
#include "assembly/excerpt.h"
#include "assembly/toolchain.h"
#include "base/child.h"
#include "base/progress.h"

/* Reading on through a gap of this size costs less than starting objdump again. */
#define MAX_GAP (32 << 10)
#define MAX_RAW_ROUTINES 256
/* Starting objdump is most of a short run's time, so some start ahead of their turn. */
#define MAX_RUNS 4

struct job {
	const struct op_options *options;
	const struct op_words *parameters;
	struct op_binary *binary;
	const struct op_target *target;
	const char *objdump;
	int fd;
	bool raw;
};

struct run {
	struct op_child child;
	struct op_routine *routines;
	size_t count;
};

static uint64_t end_of(const struct op_routine *routine)
{
	return routine->symbol.address + routine->symbol.size;
}

static void take_word(struct op_words *words, char *word)
{
	op_words_take(words, word);
}

static void add_raw_options(struct op_words *command, const struct job *job,
			    const struct op_symbol *symbol)
{
	take_word(command, op_format("--architecture=%s", job->target->objdump_name));
	if (symbol->compact)
		op_words_add(command, job->target->objdump_compact_option);
}

static void add_range_options(struct op_words *command, const struct job *job, uint64_t start,
			      uint64_t end)
{
	uint64_t section_start;
	const char *section = op_binary_section(job->binary, start, &section_start);

	if (section) {
		/* A module's calls are not yet linked: only their relocations name the targets. */
		op_words_add(command, "--reloc");
		take_word(command, op_format("--section=%s", section));
		take_word(command, op_format("--adjust-vma=0x%" PRIx64, section_start));
	}
	take_word(command, op_format("--start-address=0x%" PRIx64, start));
	take_word(command, op_format("--stop-address=0x%" PRIx64, end + OP_MAX_INSTRUCTION));
}

static void make_command(struct op_words *command, const struct job *job,
			 const struct op_symbol *first, uint64_t end)
{
	op_words_add(command, job->objdump);
	op_words_add(command, "--disassemble");
	op_words_add(command, "--disassemble-zeroes");
	op_words_add(command, "--no-show-raw-insn");
	if (job->options->demangling != OP_DEMANGLE_NONE)
		op_words_add(command, "--demangle");
	if (job->raw)
		add_raw_options(command, job, first);
	else
		add_range_options(command, job, first->address, end);
	for (size_t i = 0; i < job->parameters->count; i++)
		op_words_add(command, job->parameters->items[i]);
	op_words_add(command, "/proc/self/fd/0");
	take_word(command, NULL);
}

/* @text with a name after the target of a branch, as objdump writes one. A new string. */
static char *name_target(const struct job *job, const char *text)
{
	const char *mnemonic = strchr(text, '\t') + 1, *number = strstr(mnemonic, "0x");
	const struct op_symbol *symbol = NULL;
	char *end, *name, *named;
	uint64_t target;

	/* tbz and tbnz have a number before their target. */
	if (number && number[-1] == '#')
		number = strstr(number + 2, "0x");
	if (!number || !strchr("bcjt", *mnemonic) || !strchr(" \t,", number[-1]))
		return op_strdup(text);
	target = strtoull(number, &end, 16);
	if (!*end || isblank((unsigned char)*end))
		symbol = op_binary_symbol(job->binary, target);
	if (!symbol)
		return op_strdup(text);
	name = op_demangle(symbol->name, job->options->demangling);
	named = op_format("%.*s%" PRIx64 " <%s%s%.0" PRIx64 ">%s", (int)(number - text), text,
			  target, name, target > symbol->address ? "+0x" : "",
			  target - symbol->address, end);
	free(name);
	return named;
}

/* Updates @line from "  ADDRESS:\tINSTRUCTION" or "ADDRESS <LABEL>:". False if it is not wanted. */
static bool parse_line(const char *text, struct op_listed_line *line)
{
	char *end;
	uint64_t address = strtoull(text, &end, 16);
	bool is_label = end > text && !strncmp(end, " <", 2);

	line->is_instruction =
		end > text && *text != '\t' && *end == ':' && end[1 + strspn(end + 1, " ")] == '\t';
	if (line->is_instruction || is_label)
		line->address = address;
	/* What follows an empty line is a heading, and no remark on the last instruction. */
	if (!*text)
		line->address = UINT64_MAX;
	return !is_label;
}

static void add_line(struct op_routine *routine, struct op_listed_line line, char *text)
{
	line.text = text;
	*op_append(routine->lines, routine->nr_lines) = line;
}

static void read_lines(FILE *output, struct op_routine *routines, size_t count)
{
	struct op_listed_line line = { .address = UINT64_MAX };
	size_t capacity = 0, first = 0;
	char *text = NULL;

	while (getline(&text, &capacity, output) > 0) {
		text[strcspn(text, "\n")] = '\0';
		if (!parse_line(text, &line) || line.address == UINT64_MAX)
			continue;
		while (first < count && end_of(&routines[first]) <= line.address)
			first++;
		/* One symbol can enclose another. */
		for (size_t i = first; i < count && routines[i].symbol.address <= line.address;
		     i++) {
			if (line.address < end_of(&routines[i]))
				add_line(&routines[i], line, op_strdup(text));
		}
	}
	free(text);
}

/* With no symbols, the only labels are those that start each routine's section. */
static void read_raw_lines(const struct job *job, FILE *output, struct op_routine *routines,
			   size_t count)
{
	struct op_listed_line line = { .address = UINT64_MAX };
	struct op_routine *routine = NULL, *next = routines;
	size_t capacity = 0;
	char *text = NULL;

	while (getline(&text, &capacity, output) > 0) {
		text[strcspn(text, "\n")] = '\0';
		if (!parse_line(text, &line))
			routine = next < routines + count ? next++ : NULL;
		else if (routine && line.address < end_of(routine))
			add_line(routine, line,
				 line.is_instruction ? name_target(job, text) : op_strdup(text));
	}
	free(text);
}

static bool has_code(struct op_binary *binary, const struct op_routine *routine)
{
	size_t available;

	return op_binary_bytes(binary, routine->symbol.address, &available);
}

/* As batch(). objdump takes one instruction set for all that it is given. */
static size_t raw_batch(const struct job *job, const struct op_routine *routines, size_t count)
{
	size_t taken = 1;

	while (taken < count && taken < MAX_RAW_ROUTINES &&
	       has_code(job->binary, routines + taken) &&
	       routines[taken].symbol.compact == routines->symbol.compact)
		taken++;
	return taken;
}

/* How many of @routines one run should cover, and where it ends. */
static size_t batch(const struct job *job, const struct op_routine *routines, size_t count,
		    uint64_t *end)
{
	uint64_t start;
	const char *section = op_binary_section(job->binary, routines->symbol.address, &start);
	size_t taken = 1;

	*end = end_of(routines);
	if (job->raw)
		return raw_batch(job, routines, count);
	for (; taken < count; taken++) {
		uint64_t address = routines[taken].symbol.address;

		if (address > *end + MAX_GAP ||
		    op_binary_section(job->binary, address, &start) != section)
			break;
		if (end_of(&routines[taken]) > *end)
			*end = end_of(&routines[taken]);
	}
	return taken;
}

static int start_run(const struct job *job, struct run *run, uint64_t end, struct op_error *error)
{
	const struct op_symbol *first = &run->routines->symbol;
	int input =
		job->raw ? op_open_excerpt(job->binary, run->routines, run->count, error) : job->fd;
	struct op_words command = { 0 };
	int cause;

	if (input < 0)
		return -1;
	make_command(&command, job, first, end);
	cause = op_child_start(&run->child, (const char *const *)command.items, input, false);
	op_words_free(&command);
	if (job->raw)
		close(input);
	return cause ? op_fail(error, "cannot run %s: %s", job->objdump, strerror(cause)) : 0;
}

static int finish_run(const struct job *job, struct run *run, struct op_error *error)
{
	if (job->raw)
		read_raw_lines(job, run->child.output, run->routines, run->count);
	else
		read_lines(run->child.output, run->routines, run->count);
	if (!op_child_finish(&run->child) || !run->routines->nr_lines)
		return op_fail(error, "%s could not disassemble %s", job->objdump,
			       op_binary_image(job->binary)->name);
	return 0;
}

static int run_all(const struct job *job, struct op_routine *routines, size_t count,
		   struct op_error *error)
{
	long nr_cpus = sysconf(_SC_NPROCESSORS_ONLN);
	size_t most = nr_cpus > 1 ? MAX_RUNS : 1, started = 0, finished = 0;
	struct run runs[MAX_RUNS];
	int result = 0;

	for (size_t done = 0, taken; !result && done < count; done += taken) {
		struct run *run = &runs[started % most];
		uint64_t end;

		taken = 1;
		if (!has_code(job->binary, routines + done))
			continue;
		taken = batch(job, routines + done, count - done, &end);
		*run = (struct run){ .routines = routines + done, .count = taken };
		result = start_run(job, run, end, error);
		/* The first goes alone, so that what is wrong with all of them is said once. */
		if (!result && (++started - finished == most || !finished))
			result = finish_run(job, &runs[finished++ % most], error);
	}
	while (finished < started)
		result |= finish_run(job, &runs[finished++ % most], error);
	return result;
}

static int explain_no_code(const struct op_profile *profile, uint32_t image, struct op_error *error)
{
	const struct op_object *object = op_image_object(&profile->images, image);
	const char *remedy = "give its file with --root or --image-path";

	if (object->kind == OP_IMAGE_KERNEL)
		remedy = "give --vmlinux=FILE";
	else if (object->kind == OP_IMAGE_ANON)
		remedy = "generated code is not saved";
	return op_fail(error, "there is no code to disassemble for %s: %s", object->name, remedy);
}

/* @routines are one image's. */
static int disassemble(const struct op_profile *profile, const struct op_objdump *objdump,
		       struct op_routine *routines, size_t count, struct op_error *error)
{
	struct job job = { profile->options, &objdump->parameters,
			   .binary = profile->images.binaries[routines->image] };
	GElf_Ehdr header;
	int result;

	/* A module's veneers are in no file. */
	while (count > 1 && !has_code(job.binary, routines))
		routines++, count--;
	if (!has_code(job.binary, routines))
		return explain_no_code(profile, routines->image, error);
	gelf_getehdr(op_binary_elf(job.binary), &header);
	job.target = op_target_of(&header);
	job.objdump = objdump->program ?: op_find_objdump(job.target, error);
	if (!job.objdump)
		return -1;
	job.raw = job.target->objdump_reads_raw && op_binary_is_stripped(job.binary) &&
		  !(header.e_flags & job.target->other_encoding_flags);
	job.fd = op_binary_open(job.binary, error);
	if (job.fd < 0)
		return -1;
	result = run_all(&job, routines, count, error);
	close(job.fd);
	return result;
}

bool op_disassemble(struct op_routines *routines, const struct op_profile *profile,
		    const struct op_objdump *objdump, struct op_words *problems)
{
	struct op_routine *items = routines->items;
	bool any = false;

	for (size_t first = 0, end = 1; first < routines->count; end++) {
		struct op_error error;

		if (end < routines->count && items[end].image == items[first].image)
			continue;
		op_progress("Disassembling", first, routines->count);
		if (!disassemble(profile, objdump, items + first, end - first, &error))
			any = true;
		else if (!op_words_have(problems, error.text))
			op_words_add(problems, error.text);
		first = end;
	}
	op_progress_end();
	return any;
}
