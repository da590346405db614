// SPDX-License-Identifier: GPL-2.0
/* The frame records and conventions of 32-bit ARM programs. */
#include "arch/arm/user_abi.h"

/* No frame is taken to be larger, when a word may be a frame pointer or a return address. */
#define LARGEST_FRAME SZ_1M
/* The four registers that a variadic function pushes above its APCS record. */
#define VARIADIC_BYTES 16

/*
 * There is no one frame record. Around the word that fp points to, marked *:
 *   clang       *fp  lr
 *   gcc          fp *lr
 *   gcc, leaf   *fp
 *   APCS         fp  sp  lr *pc
 * Only clang's is of use in Thumb code.
 */
static bool read_record(struct op_record_reader *reader, bool innermost)
{
	unsigned long fp = reader->frame.fp, *record = reader->record;
	u32 words[5], *at = words + 3;

	if (!reader->read(reader, words, fp - 3 * sizeof(u32), sizeof(words)))
		return false;
	record[0] = at[0];
	record[1] = at[1];
	if (reader->frame.abi == &op_abi_thumb)
		return true;
	if (at[0] > fp && at[0] - fp < LARGEST_FRAME) {
		if (!innermost)
			return true;
		/* It is clang's, unless a leaf's one word happens to lie below a code address. */
		if (reader->is_return_address(reader, at[1])) {
			reader->flags = OP_FRAME_SECOND_WORD;
			return true;
		}
		reader->frame.fp = at[0];
		return read_record(reader, false);
	}
	if (at[-2] - fp - sizeof(u32) <= VARIADIC_BYTES &&
	    reader->is_return_address(reader, at[-1])) {
		record[0] = at[-3];
		record[1] = at[-1];
	} else if (reader->is_return_address(reader, at[0])) {
		record[0] = at[-1];
		record[1] = at[0];
	}
	return true;
}

#define COMMON_MEMBERS                                                                       \
	.id = OP_ABI_ARM, .word_size = 4, .sp_register = 13, .mode_mask = 1, .exit_call = 1, \
	.exit_group_call = 248, .clone_call = 120, .read_record = read_record

const struct op_user_abi op_abi_a32 = {
	COMMON_MEMBERS,
	.fp_register = 11,
	.call_size = 4,
};

const struct op_user_abi op_abi_thumb = {
	COMMON_MEMBERS, .copy_flags = OP_COPY_COMPACT, .fp_register = 7, .mode = 1, .call_size = 2,
};

#ifdef CONFIG_KUSER_HELPERS
/* The kernel's kernel_user_helpers.rst fixes these addresses. */
const struct op_user_helper op_user_helper_table[] = {
	{ "__kuser_cmpxchg64", 0xf60, 0x40 },
	{ "__kuser_memory_barrier", 0xfa0, 0x20 },
	{ "__kuser_cmpxchg", 0xfc0, 0x20 },
	{ "__kuser_get_tls", 0xfe0, 0x1c },
	{},
};
#endif
