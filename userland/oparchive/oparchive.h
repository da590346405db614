/* SPDX-License-Identifier: GPL-2.0 */
#ifndef OPARCHIVE_H
#define OPARCHIVE_H

#include "report/report.h"

struct archive {
	const char *directory;
	bool only_lists;
	bool omits_sources;

	/* The paths in the archive that have been dealt with. */
	struct op_words seen;
	struct op_index seen_index;
	size_t nr_binaries;
	size_t nr_sources;
	size_t nr_missing_sources;
	uint64_t bytes;
};

void begin_archive(struct archive *archive);
void add_files(struct archive *archive, struct op_profile *profile);
/* Says what was copied. */
void end_archive(struct archive *archive);

#endif
