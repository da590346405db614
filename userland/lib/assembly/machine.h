/* SPDX-License-Identifier: GPL-2.0 */
#ifndef OP_ASSEMBLY_MACHINE_H
#define OP_ASSEMBLY_MACHINE_H

#include "base/base.h"

struct op_toolchain {
	/* ELF's number for the machine. */
	unsigned int number;
	/* As objdump's --architecture spells it. */
	const char *architecture;
	/* A glob for the first word of a toolchain's name. */
	const char *prefix;
	const char *usual_toolchain;
	/* Whether its code can be disassembled with no help from an ELF header. */
	bool reads_raw;
};

/* NULL if it is not known. */
const struct op_toolchain *op_toolchain_of(unsigned int number);
/* NULL if there is none, and then @error names one to install. */
const char *op_find_objdump(const struct op_toolchain *machine, struct op_error *error);

#endif
