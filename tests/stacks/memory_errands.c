// SPDX-License-Identifier: GPL-2.0
/* memory_errands fork|guard|huge-stack|huge-hidden|helpers TURNS: stacks in awkward memory. */
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <ucontext.h>
#include <unistd.h>

#include "chain.h"

#define HUGE_PAGE (2 << 20)
#define MARK_SIZE 512

static volatile unsigned int sink;
static int turns;

FRAME static void spin(void)
{
	for (int i = 0; i < turns; i++)
		sink += i;
}

FRAME static int in_child(void)
{
	int status = 1;
	pid_t child = fork();

	if (!child) {
		spin();
		_exit(0);
	}
	return waitpid(child, &status, 0) != child || status;
}

/* The child never touches its callers' frames, and nothing touches the middle of this array. */
FRAME static int serve(void)
{
	volatile char path[9000];

	path[0] = 0;
	return in_child() + path[0];
}

FRAME static int set_up(void)
{
	volatile char path[4200];

	path[0] = 0;
	return serve() + path[0];
}

static int run_on(char *stack, size_t size, void (*function)(void))
{
	static ucontext_t outer, inner;

	if (getcontext(&inner))
		return 1;
	inner.uc_stack = (stack_t){ .ss_sp = stack, .ss_size = size };
	inner.uc_link = &outer;
	makecontext(&inner, function, 0);
	return swapcontext(&outer, &inner);
}

static char *map(size_t size)
{
	/* cppcheck-suppress invalidFunctionArg */
	return mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
}

/* Above the stack lies a run of R, and then a page of G that is present but forbidden. */
static int under_guard(void)
{
	size_t page = getpagesize();
	char *stack = map(3 * page), *guard = stack + 2 * page;

	memset(guard - MARK_SIZE, 'R', MARK_SIZE);
	memset(guard, 'G', page);
	return mprotect(guard, page, PROT_NONE) || run_on(stack, 2 * page - MARK_SIZE, spin);
}

static char *map_huge_page(void)
{
	char *page = (char *)(((uintptr_t)map(2 * HUGE_PAGE) + HUGE_PAGE - 1) & -HUGE_PAGE);

	if (madvise(page, HUGE_PAGE, MADV_HUGEPAGE))
		exit(1);
	return page;
}

FRAME static void in_huge_page(void)
{
	if (set_up())
		exit(1);
}

/* Taken for a table entry, this number maps code at a frame that does not exist. */
static int beside_hidden_huge_page(void)
{
	char *volatile page = map_huge_page();

	for (size_t at = 0; at < HUGE_PAGE; at += sizeof(uint64_t))
		*(uint64_t *)(page + at) = UINT64_C(1700000000001);
	if (mprotect(page, HUGE_PAGE, PROT_NONE))
		return 1;
	spin();
	return !page;
}

/* As libgcc does an atomic operation, in 32-bit ARM programs built for cores before ARMv6K. */
FRAME static int call_helper(void)
{
	int (*exchange)(int, int, int *) = (void *)0xffff0fc0;
	int counter = 0;

	for (int i = 0; i < turns; i++)
		exchange(i, i + 1, &counter);
	return counter != turns;
}

int main(int argc, char **argv)
{
	int failed = 2;

	if (argc != 3)
		return 2;
	turns = atoi(argv[2]);
	if (!strcmp(argv[1], "fork"))
		failed = set_up();
	else if (!strcmp(argv[1], "guard"))
		failed = under_guard();
	else if (!strcmp(argv[1], "huge-stack"))
		failed = run_on(map_huge_page(), HUGE_PAGE, in_huge_page);
	else if (!strcmp(argv[1], "huge-hidden"))
		failed = beside_hidden_huge_page();
	else if (!strcmp(argv[1], "helpers"))
		failed = call_helper();
	return failed != 0;
}
