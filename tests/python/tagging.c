// SPDX-License-Identifier: GPL-2.0
/* Preloaded on arm64, puts a tag in the top byte of each pointer from malloc(), as for MTE. */
#include <stddef.h>
#include <stdint.h>
#include <sys/prctl.h>

#define TAG ((uintptr_t)0x0b << 56)

void *__libc_malloc(size_t size);
void *__libc_calloc(size_t count, size_t size);
void *__libc_realloc(void *old, size_t size);
void __libc_free(void *old);

static void *tagged(void *pointer)
{
	return pointer ? (void *)((uintptr_t)pointer | TAG) : NULL;
}

static void *untagged(void *pointer)
{
	return (void *)((uintptr_t)pointer & ~TAG);
}

/* Or the kernel would refuse such pointers in system calls. */
static __attribute__((constructor)) void allow_tags(void)
{
	prctl(PR_SET_TAGGED_ADDR_CTRL, PR_TAGGED_ADDR_ENABLE, 0, 0, 0);
}

void *malloc(size_t size)
{
	return tagged(__libc_malloc(size));
}

void *calloc(size_t count, size_t size)
{
	return tagged(__libc_calloc(count, size));
}

void *realloc(void *old, size_t size)
{
	return tagged(__libc_realloc(untagged(old), size));
}

void free(void *old)
{
	__libc_free(untagged(old));
}
