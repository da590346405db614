// SPDX-License-Identifier: GPL-2.0
#include "arch/isa.h"

struct op_rule op_entry_rule(const struct op_isa *isa)
{
	struct op_rule rule = {
		.cfa = op_unchanged(isa->sp),
		.return_address = op_unchanged(isa->lr),
		.kept = { op_unchanged(isa->kept[0]), op_unchanged(isa->kept[1]) },
	};

	if (isa->lr == OP_NO_REGISTER) {
		rule.cfa.offset = isa->word;
		rule.return_address = (struct op_place){ OP_IN_MEMORY, OP_BASE_CFA, -isa->word };
	}
	return rule;
}

struct op_rule op_record_rule(const struct op_isa *isa, unsigned int fp)
{
	struct op_rule rule = {
		.cfa = { OP_COMPUTED, isa->kept[fp], 2 * isa->word - isa->record_below_fp },
		.return_address = { OP_IN_MEMORY, OP_BASE_CFA, -isa->word },
	};

	rule.kept[fp] = (struct op_place){ OP_IN_MEMORY, OP_BASE_CFA, -2 * isa->word };
	return rule;
}
