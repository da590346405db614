/* SPDX-License-Identifier: GPL-2.0 */
/* The header of POSIX's ustar format, and what a reader makes of a whole file. */
#ifndef OP_TAR_FORMAT_H
#define OP_TAR_FORMAT_H

#include <string.h>
#include <tar.h>

#include "base/strings.h"
#include "tar/tar.h"

#define OP_TAR_BLOCK 512
/* The contents of such a member describe the next one: GNU's names, or POSIX's keywords. */
#define OP_TAR_LONG_NAME 'L'
#define OP_TAR_LONG_LINK 'K'
#define OP_TAR_KEYWORDS 'x'

/* Numbers are octal text. */
struct op_tar_header {
	char name[100];
	char mode[8];
	char uid[8];
	char gid[8];
	char size[12];
	char modified[12];
	char checksum[8];
	char type;
	char link[100];
	char magic[6];
	char version[2];
	char user[32];
	char group[32];
	char device[16];
	char prefix[155];
	char padding[12];
};

/* The checksum's own field counts as spaces. */
static inline unsigned int op_tar_checksum(const struct op_tar_header *header)
{
	unsigned int sum = 0;

	for (size_t i = 0; i < sizeof(*header); i++) {
		bool is_own =
			i - offsetof(struct op_tar_header, checksum) < sizeof(header->checksum);

		sum += is_own ? ' ' : ((const uint8_t *)header)[i];
	}
	return sum;
}

/* In GNU's format, for a private file of root's. Inline, as the recorder links no more of this folder. */
static inline struct op_tar_header op_tar_header_for(char type, const char *name, uint64_t size,
						     time_t modified)
{
	const unsigned long long eleven_digits = 077777777777;
	struct op_tar_header header = {
		.mode = "0000600", .uid = "0000000", .gid = "0000000", .type = type, .version = " "
	};

	memcpy(header.magic, TMAGIC " ", sizeof(header.magic));
	memcpy(header.name, name, strnlen(name, sizeof(header.name)));
	snprintf(header.size, sizeof(header.size), "%011llo", size & eleven_digits);
	snprintf(header.modified, sizeof(header.modified), "%011llo",
		 (modified > 0 ? modified : 0) & eleven_digits);
	snprintf(header.checksum, sizeof(header.checksum), "%06o",
		 op_tar_checksum(&header) & 0777777);
	return header;
}

static inline size_t op_tar_padding(uint64_t size)
{
	return -size % OP_TAR_BLOCK;
}

struct op_tar_member {
	/* In the temporary file. */
	uint64_t offset;
	uint64_t size;
	time_t modified;
};

struct op_tar_contents {
	/* Numbered alike. Names are clean, relative paths. */
	struct op_strings names;
	struct op_tar_member *members;
};

/* Copies each regular member from @in, which it closes, to @out. The error is a clause. */
int op_tar_unpack(struct op_tar_contents *contents, int in, int out, struct op_error *error);

#endif
