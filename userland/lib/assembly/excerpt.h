/* SPDX-License-Identifier: GPL-2.0 */
/* The code of some routines, as an ELF file with a section for each and nothing else. */
#ifndef OP_ASSEMBLY_EXCERPT_H
#define OP_ASSEMBLY_EXCERPT_H

#include "assembly/assembly.h"

/* A routine's last instruction may run this far past its symbol's end. */
#define OP_MAX_INSTRUCTION 16

/* A descriptor for the file, or -1. @binary must have each routine's bytes. */
int op_open_excerpt(struct op_binary *binary, const struct op_routine *routines, size_t count,
		    struct op_error *error);

#endif
