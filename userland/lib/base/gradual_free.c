// SPDX-License-Identifier: GPL-2.0
/*
 * Replaces free() in the programs that run during a recording, which are linked with --wrap=free.
 *
 * The kernel frees about 500 pages of a mapping at a time, which takes some 400,000 instructions.
 * Unless it is preemptible, a real-time task waits for that. So a large block is emptied in pieces.
 */
#include <malloc.h>
#include <stdint.h>
#include <sys/mman.h>

/* A multiple of the page size on the usual kernels. Elsewhere madvise() fails, and does no harm. */
#define PIECE ((uintptr_t)128 << 10)

void __real_free(void *block);
void __wrap_free(void *block);

void __wrap_free(void *block)
{
	/* The allocator's own records are outside these bounds. */
	uintptr_t at = ((uintptr_t)block + PIECE - 1) & ~(PIECE - 1);
	uintptr_t end = (uintptr_t)block + malloc_usable_size(block);

	for (; at < end && end - at >= PIECE; at += PIECE) {
		madvise((void *)at, PIECE, MADV_DONTNEED);
		/* The kernel's own batches of free pages keep doubling until one is allocated. */
		*(volatile char *)at = 0;
	}
	__real_free(block);
}
