// SPDX-License-Identifier: GPL-2.0
/*
 * find-installers FILE <ADDRESSES: for each return address, in hex, says whether a stack is cut
 * there because an exception's handler is being installed. Addresses must equal file offsets.
 */
#include <elfutils/libdwelf.h>
#include <fcntl.h>
#include <inttypes.h>
#include <string.h>

#include "unwind/code.h"

int main(int argc, char **argv)
{
	static const struct op_search search;
	struct op_image image = { .name = argv[argc - 1] };
	struct op_code code;
	uint64_t address;
	const void *id;

	elf_version(EV_CURRENT);
	image.facts.build_id_size = dwelf_elf_gnu_build_id(
		elf_begin(open(image.name, O_RDONLY), ELF_C_READ, NULL), &id);
	memcpy(image.facts.build_id, id, image.facts.build_id_size);
	op_code_init(&code, op_binary_new(&image, &search));
	while (scanf("%" SCNx64, &address) == 1) {
		const struct op_site *site =
			op_code_site(&code, address - 1, OP_SITE_IN_CALL | OP_SITE_MODE_KNOWN);

		puts(site->role == OP_SITE_EXCEPTION ? "cut" : "whole");
	}
	return 0;
}
