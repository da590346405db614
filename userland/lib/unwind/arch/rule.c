// SPDX-License-Identifier: GPL-2.0
#include "unwind/arch/machine.h"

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
