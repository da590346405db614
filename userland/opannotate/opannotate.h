/* SPDX-License-Identifier: GPL-2.0 */
#ifndef OPANNOTATE_H
#define OPANNOTATE_H

#include "assembly/assembly.h"
#include "profile/source_file.h"
#include "report/metrics.h"

/* A line that every annotation holds. */
#define INTERPRETATION " * Interpretation of command line:\n"

struct settings {
	struct op_options options;
	bool source;
	bool assembly;
	bool inclusive;
	const char *output_dir;
	/* --context: only what lies within so many lines of a sample is shown. */
	bool has_context;
	uint64_t context;
	struct op_words include_files;
	struct op_words exclude_files;
	struct op_objdump objdump;
};

struct annotation {
	const struct settings *settings;
	struct op_profile profile;
	/* With --metrics, these take the place of the counts. */
	struct op_metrics metrics;
	/* A set of counts, one for each group, for each location and for each function. */
	uint64_t *location_counts;
	uint64_t *function_counts;
	/* For a script, wall time and --inclusive, a set of inclusive counts follows the others. */
	bool shows_inclusive;
	/* Those made in --output-dir. */
	struct op_words links;
	FILE *out;
	bool to_terminal;
};

static inline const uint64_t *counts_at(const struct annotation *annotation, uint32_t location)
{
	return annotation->location_counts + (size_t)location * annotation->profile.nr_groups;
}

/* margin.c. A set of counts has one for each group. */
uint64_t *new_counts(const struct annotation *annotation, size_t nr_sets);
void add_counts(const struct annotation *annotation, uint64_t *to, const uint64_t *counts);
bool has_samples(const struct annotation *annotation, const uint64_t *counts);
void print_counts(const struct annotation *annotation, const uint64_t *counts);
/* The counts, or blanks if they are NULL or all zero; then the colon. */
void print_margin(const struct annotation *annotation, const uint64_t *counts);
void print_total(const struct annotation *annotation, uint32_t function, const uint64_t *counts);
/* Byte for byte, except to a terminal. */
void print_bytes(const struct annotation *annotation, const char *text, size_t length);
/* For use inside a comment. */
void print_name(const struct annotation *annotation, const char *name);
/* Stands for the lines or instructions that --context leaves out. */
void print_gap(const struct annotation *annotation, size_t count, const char *what);
void print_preamble(const struct annotation *annotation);

/* source.c */
void annotate_sources(struct annotation *annotation);
bool is_file_wanted(const struct settings *settings, const char *name);

/* output_dir.c */
FILE *create_copy(const char *directory, const char *path);
/* Old guides look for a copy by its path within SRCDIR, so a link leads from there. */
void link_copy(struct annotation *annotation, const char *name,
	       const struct op_source_file *source);

/* assembly.c */
void annotate_assembly(struct annotation *annotation);

#endif
