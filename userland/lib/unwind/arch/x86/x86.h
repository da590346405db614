/* SPDX-License-Identifier: GPL-2.0 */
/* x86-64 and i386. Their tables are exact at every instruction, so little code is read. */
#ifndef OP_UNWIND_X86_H
#define OP_UNWIND_X86_H

#include "unwind/arch/machine.h"

extern const struct op_machine op_machine_x86_64;
extern const struct op_machine op_machine_i386;

#endif
