// SPDX-License-Identifier: GPL-2.0
/* A profile in one file is refused with a reason, or each member lies in what was unpacked. */
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "tar/format.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	int in = memfd_create("in", 0), out = memfd_create("out", 0);
	struct op_tar_contents contents = { 0 };
	struct op_error error = { "" };

	if (op_write_all(in, data, size) || lseek(in, 0, SEEK_SET))
		abort();
	if (op_tar_unpack(&contents, in, out, &error) && !error.text[0])
		abort();
	for (size_t i = 0; i < contents.names.count; i++) {
		const struct op_tar_member *member = &contents.members[i];
		const char *name = contents.names.items[i];

		if (*name == '/' || strstr(name, "/../") || !strncmp(name, "../", 3) ||
		    member->offset + member->size > (uint64_t)lseek(out, 0, SEEK_END))
			abort();
	}
	op_strings_free(&contents.names);
	free(contents.members);
	close(out);
	return 0;
}
