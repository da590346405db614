// SPDX-License-Identifier: GPL-2.0
/*
 * find-installers FILE <ADDRESSES: for each return address, in hex, says whether a stack is cut
 * there because an exception's handler is being installed. Addresses must equal file offsets.
 */
#include <inttypes.h>

#include "open-binary.h"
#include "unwind/code.h"

int main(int argc, char **argv)
{
	static const struct op_search search;
	struct op_code code;
	uint64_t address;

	op_code_init(&code, open_binary(argv[argc - 1], &search));
	while (scanf("%" SCNx64, &address) == 1) {
		const struct op_site *site =
			op_code_site(&code, address - 1, OP_SITE_IN_CALL | OP_SITE_MODE_KNOWN);

		puts(site->role == OP_SITE_EXCEPTION ? "cut" : "whole");
	}
	return 0;
}
