/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The rules that earlier searches found for the places that they passed. Paths in a function
 * soon meet, so most searches can stop at one of these, and not go on to a return.
 */
#ifndef OP_WAYPOINTS_H
#define OP_WAYPOINTS_H

#include "arch/rule.h"

struct op_waypoint {
	uint32_t text;
	/* Its lowest bit is set for compact code. */
	uint32_t address;
	/* On the way from here to the return that gave the rule. */
	uint32_t nr_calls;
	struct op_place cfa;
	struct op_place return_address;
	struct op_place kept[OP_NR_KEPT];
};

/* NULL if there is none, or a later one has taken its place. Good until the next is added. */
const struct op_waypoint *op_find_waypoint(const struct op_text *text, uint64_t address);
void op_add_waypoint(struct op_text *text, uint64_t address, unsigned int nr_calls,
		     const struct op_rule *rule);
/* Frees them all. */
void op_forget_waypoints(void);

#endif
