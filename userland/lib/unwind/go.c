// SPDX-License-Identifier: GPL-2.0
#include "unwind/go.h"

/* Go keeps the return address at the bottom of a frame, unless the call pushed it. */
static struct op_rule rule_for(const struct op_isa *isa, uint32_t frame_size)
{
	struct op_rule rule = op_entry_rule(isa);

	if (!frame_size)
		return rule;
	rule.cfa.offset += frame_size;
	if (isa->lr != OP_NO_REGISTER)
		rule.return_address = (struct op_place){ OP_IN_MEMORY, OP_BASE_CFA, -frame_size };
	for (size_t i = 0; i < OP_NR_KEPT; i++)
		rule.kept[i].where = OP_LOST;
	return rule;
}

bool op_study_go(const struct op_point *point, struct op_site *site)
{
	const struct op_isa *isa = point->isa;
	struct op_go_frame frame;

	if (!op_binary_go_frame(point->binary, op_point_address(point), &frame))
		return false;
	/* A goroutine's first return address was put there, and follows no call. */
	if (frame.is_outermost)
		site->role = OP_SITE_OUTERMOST;
	else if (point->in_call && !isa->follows_call(point))
		site->role = OP_SITE_IMPOSSIBLE;
	else
		site->role = OP_SITE_ORDINARY;
	if (frame.switches_stack || (point->in_call && !frame.size))
		return true;
	site->rule = rule_for(isa, frame.size);
	if (!frame.size)
		site->fp_use = OP_FP_CALLERS;
	else if (isa->find_go_fp_use)
		site->fp_use = point->in_call ? OP_FP_OWN_RECORD : isa->find_go_fp_use(point);
	return true;
}
