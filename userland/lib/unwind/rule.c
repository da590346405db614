// SPDX-License-Identifier: GPL-2.0
#include "unwind/rule.h"

/* The second kept register on x86 is the one that glibc's lazy binder finds its frame by. */
static const struct op_machine machines[] = {
	[OP_ABI_ARM64] = { OP_ABI_ARM64, .word = 8, .sp = 31, .lr = 30, .kept = { 29, 19 } },
	[OP_ABI_ARM] = { OP_ABI_ARM, .word = 4, .sp = OP_ARM_SP, .lr = OP_ARM_LR,
			 .kept = { 11, OP_ARM_THUMB_FP } },
	[OP_ABI_X86_64] = { OP_ABI_X86_64, .word = 8, .sp = 7, .lr = OP_NO_REGISTER,
			    .kept = { 6, 3 } },
	[OP_ABI_I386] = { OP_ABI_I386, .word = 4, .sp = 4, .lr = OP_NO_REGISTER, .kept = { 5, 3 } },
};

const struct op_machine *op_machine(enum op_abi abi)
{
	return abi != OP_ABI_NONE && abi < ARRAY_SIZE(machines) ? &machines[abi] : NULL;
}

struct op_rule op_entry_rule(const struct op_machine *machine)
{
	struct op_rule rule = {
		.cfa = op_unchanged(machine->sp),
		.return_address = op_unchanged(machine->lr),
		.kept = { op_unchanged(machine->kept[0]), op_unchanged(machine->kept[1]) },
	};

	if (machine->lr == OP_NO_REGISTER) {
		rule.cfa.offset = machine->word;
		rule.return_address =
			(struct op_place){ OP_IN_MEMORY, OP_BASE_CFA, -machine->word };
	}
	return rule;
}

struct op_rule op_record_rule(const struct op_machine *machine, unsigned int fp)
{
	struct op_rule rule = {
		.cfa = { OP_COMPUTED, machine->kept[fp], 2 * machine->word },
		.return_address = { OP_IN_MEMORY, OP_BASE_CFA, -machine->word },
	};

	rule.kept[fp] = (struct op_place){ OP_IN_MEMORY, OP_BASE_CFA, -2 * machine->word };
	return rule;
}
