// SPDX-License-Identifier: GPL-2.0
/* Reads user memory, including pages that the task itself would fault on first. */
#include "sample/user_memory.h"
#include "user_pages.h"

bool op_read_after_fault(struct op_address_space *space, void *to, unsigned long address,
			 size_t size)
{
	unsigned long frame = op_find_frame(space->mm, address);

	op_note_fault(space, address);
	if (!frame || !op_copy_from_frame(to, frame, offset_in_page(address), size))
		return false;
	/* No reference is held, so the bytes are the task's only if the page stayed mapped. */
	smp_rmb();
	return op_find_frame(space->mm, address) == frame;
}

bool op_read_user_page(struct op_address_space *space, void *to, unsigned long address, size_t size)
{
	return likely(!op_would_fault(space, address) && op_copy_from_user(to, address, size)) ||
	       op_read_after_fault(space, to, address, size);
}

bool op_read_user(struct op_address_space *space, void *to, unsigned long address, size_t size)
{
	while (size) {
		size_t piece = min_t(size_t, size, PAGE_SIZE - offset_in_page(address));

		if (!op_is_readable(space, address) ||
		    !op_read_user_page(space, to, address, piece))
			return false;
		to += piece;
		address += piece;
		size -= piece;
	}
	return true;
}
