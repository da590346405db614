// SPDX-License-Identifier: GPL-2.0
/* Tells the user what a recording asks for that this architecture cannot give. */
#include <linux/elf.h>

#include "arch/arch.h"
#include "buffer/diagnosis.h"
#include "oprofilefs/architectures.h"

void op_warn_of_architecture(bool wants_stacks)
{
	const struct op_architecture *own = op_find_architecture(ELF_ARCH, sizeof(long));

	if (wants_stacks && !(own->abilities & OP_CAN_WALK_USER))
		op_verdict(OP_VERDICT_WARNING, "%s cannot be walked on %s, so they have no callers",
			   own->abilities & OP_CAN_WALK_KERNEL ? "programs' stacks" : "stacks",
			   own->name);
	else if (wants_stacks && IS_ENABLED(CONFIG_RISCV) && !IS_ENABLED(CONFIG_FRAME_POINTER))
		op_verdict(OP_VERDICT_WARNING,
			   "the kernel's stacks are cut, as it lacks CONFIG_FRAME_POINTER");
	if (IS_ENABLED(CONFIG_PREEMPT_RT) && !(own->abilities & OP_CAN_READ_TABLES))
		op_verdict(OP_VERDICT_WARNING,
			   "with PREEMPT_RT on %s, all programs' code is \"address space busy\"",
			   own->name);
}
