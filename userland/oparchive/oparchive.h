/* SPDX-License-Identifier: GPL-2.0 */
#ifndef OPARCHIVE_H
#define OPARCHIVE_H

#include "base/strings.h"
#include "report/report.h"
#include "tar/tar.h"

struct archive {
	/* One of these says where it goes. The file "-" is standard output. */
	const char *directory;
	const char *file;
	bool only_lists;
	bool omits_sources;

	struct op_tar_writer *tar;
	/* The paths in the archive that have been dealt with. */
	struct op_strings seen;
	/* "IMAGE PATH" for each file of the present profile that was refused to that image. */
	struct op_strings refused;
	size_t nr_binaries;
	size_t nr_sources;
	size_t nr_missing_sources;
	uint64_t bytes;
};

/* files.c */
void add_files(struct archive *archive, struct op_profile *profile);

/* store.c. Each @name is a path in the archive. These die on failure. */
void begin_archive(struct archive *archive);
int open_to_copy(const char *path, struct stat *status);
void store_file(struct archive *archive, const char *name, const char *from, int in,
		const struct stat *status);
void store_session(struct archive *archive, const char *session_name,
		   const struct op_session *session);
void end_archive(struct archive *archive);

#endif
