// SPDX-License-Identifier: GPL-2.0
/* Changes to a set of cookies. */
#include "images/cookie.h"

void op_cookie_set_add(struct op_cookie_set *set, u64 cookie)
{
	unsigned int slot = cookie % OP_COOKIE_SET_SIZE;

	if (op_cookie_set_has(set, cookie))
		return;
	if (READ_ONCE(set->slots[slot]))
		WRITE_ONCE(set->slots[slot ^ 1], set->slots[slot]);
	WRITE_ONCE(set->slots[slot], cookie);
}

void op_cookie_set_remove(struct op_cookie_set *set, u64 cookie)
{
	unsigned int slot = cookie % OP_COOKIE_SET_SIZE;

	if (READ_ONCE(set->slots[slot]) == cookie)
		WRITE_ONCE(set->slots[slot], 0);
	if (READ_ONCE(set->slots[slot ^ 1]) == cookie)
		WRITE_ONCE(set->slots[slot ^ 1], 0);
}
