// SPDX-License-Identifier: GPL-2.0
/* Writing a tar in GNU's format, which busybox reads too. */
#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <zlib.h>

#include "tar/format.h"

struct op_tar_writer {
	gzFile out;
	uint64_t size;
	size_t nr_members;
};

static const char zeros[2 * OP_TAR_BLOCK];

struct op_tar_writer *op_tar_create(int fd)
{
	struct op_tar_writer *writer = op_calloc(1, sizeof(*writer));

	writer->out = gzdopen(fd, "wb");
	if (!writer->out)
		op_die("out of memory");
	return writer;
}

int op_tar_write(struct op_tar_writer *writer, const void *bytes, size_t size)
{
	writer->size += size;
	errno = EOVERFLOW;
	if (writer->size > OP_MAX_TAR_BYTES)
		return -1;
	return gzwrite(writer->out, bytes, size) == (int)size ? 0 : -1;
}

static int pad(struct op_tar_writer *writer)
{
	return op_tar_write(writer, zeros, op_tar_padding(writer->size));
}

static int write_header(struct op_tar_writer *writer, char type, const char *name, uint64_t size,
			time_t modified)
{
	struct op_tar_header header = op_tar_header_for(type, name, size, modified);

	return pad(writer) ?: op_tar_write(writer, &header, sizeof(header));
}

int op_tar_add(struct op_tar_writer *writer, const char *name, uint64_t size, time_t modified)
{
	size_t length = strlen(name);

	errno = length > OP_MAX_TAR_NAME ? ENAMETOOLONG : EOVERFLOW;
	if (length > OP_MAX_TAR_NAME || size > OP_MAX_TAR_BYTES - writer->size ||
	    ++writer->nr_members > OP_MAX_TAR_MEMBERS)
		return -1;
	if (length >= sizeof(((struct op_tar_header *)NULL)->name) &&
	    (write_header(writer, OP_TAR_LONG_NAME, "././@LongLink", length + 1, 0) ||
	     op_tar_write(writer, name, length + 1)))
		return -1;
	return write_header(writer, REGTYPE, name, size, modified);
}

int op_tar_finish(struct op_tar_writer *writer)
{
	int result = pad(writer) ?: op_tar_write(writer, zeros, sizeof(zeros));

	if (gzclose(writer->out) != Z_OK)
		result = -1;
	free(writer);
	return result;
}
