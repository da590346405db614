// SPDX-License-Identifier: GPL-2.0
/* Numbers inodes, and changes sets of cookies. */
#include <linux/ktime.h>

#include "images/cookie.h"

struct op_cookie_set op_jit_files;
static atomic64_t last_inode_number;

/* Futexes count up from 1. Ours start from the clock, so as not to repeat an earlier load's. */
void op_inode_numbers_init(void)
{
	atomic64_set(&last_inode_number, BIT_ULL(62) | ktime_get_ns());
}

void op_number_inode(struct inode *inode)
{
	op_set_inode_number(inode, atomic64_inc_return(&last_inode_number));
}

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
