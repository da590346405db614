// SPDX-License-Identifier: GPL-2.0
/*
 * lives MODE LOOPS: spends its time in code that is hard to place.
 *   fork, threads  60% in many short children or threads, 40% in the parent
 *   plugins        75% in first.so and 25% in second.so, loaded in turn at one address
 *   plt            calls through the PLT: of 8 instructions, 3 here, 4 there and 1 in first.so
 *   jit, anon      60/30/10 in generated code, with and without a map
 *   vdso           reads the clock
 */
#include <dlfcn.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "spin.h"

#define ROUNDS 20

typedef void spin_fn(unsigned long loops);

static unsigned long unit;

static APART void *in_child(void *unused)
{
	SPIN(unit * 6 / ROUNDS);
	return unused;
}

static APART void in_parent(void)
{
	SPIN(unit * 4 / ROUNDS);
}

static void run_children(int as_threads)
{
	for (int round = 0; round < ROUNDS; round++) {
		pthread_t thread;

		if (as_threads && pthread_create(&thread, NULL, in_child, NULL))
			abort();
		if (!as_threads && !fork()) {
			in_child(NULL);
			_exit(0);
		}
		in_parent();
		if (as_threads)
			pthread_join(thread, NULL);
		else
			wait(NULL);
	}
}

static void run_plugin(const char *path, const char *name, unsigned long loops)
{
	void *plugin = dlopen(path, RTLD_NOW);
	spin_fn *spin = plugin ? (spin_fn *)dlsym(plugin, name) : NULL;

	if (!spin)
		abort();
	printf("%p\n", (void *)spin);
	spin(loops);
	dlclose(plugin);
}

static void run_plugins(void)
{
	for (int round = 0; round < ROUNDS; round++) {
		run_plugin("./first.so", "in_first", unit * 15 / 2 / ROUNDS);
		run_plugin("./second.so", "in_second", unit * 5 / 2 / ROUNDS);
	}
}

#ifdef __aarch64__
static APART void call_often(void)
{
	unsigned long left = unit * 5 / 2;

	if (!dlopen("./first.so", RTLD_NOW | RTLD_GLOBAL))
		abort();
	__asm__ volatile(".weak at_once\n1: bl at_once; subs %0, %0, 1; b.ne 1b"
			 : "+r"(left)
			 :
			 : "x0", "x1", "x2", "x3", "x4", "x5", "x6", "x7", "x8", "x9", "x10", "x11",
			   "x12", "x13", "x14", "x15", "x16", "x17", "x18", "x30", "cc");
}

static void write_map(const char *code)
{
	char path[32];
	FILE *map;

	snprintf(path, sizeof(path), "/tmp/perf-%d.map", (int)getpid());
	map = fopen(path, "w");
	if (!map)
		abort();
	fprintf(map, "%lx c jit_sixty\nnot a line of a map\n", (unsigned long)code);
	fprintf(map, "0x%lx c jit_thirty\r\n", (unsigned long)code + 64);
	fprintf(map, "%lx c \033[2J<jit>%%s\n", (unsigned long)code + 128);
	fclose(map);
}

static void run_generated(int with_map)
{
	/* 1: subs x0, x0, 1; b.ne 1b; ret */
	static const unsigned int loop[] = { 0xf1000400, 0x54ffffe1, 0xd65f03c0 };
	static const unsigned int shares[] = { 6, 3, 1 };
	char *code = mmap(NULL, 4096, PROT_READ | PROT_WRITE | PROT_EXEC,
			  MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	if (code == MAP_FAILED)
		abort();
	for (int i = 0; i < 3; i++)
		memcpy(code + 64 * i, loop, sizeof(loop));
	__builtin___clear_cache(code, code + 4096);
	if (with_map)
		write_map(code);
	for (int i = 0; i < 3; i++)
		((spin_fn *)(code + 64 * i))(unit * shares[i]);
}
#endif

static void read_clock(void)
{
	struct timespec now;

	for (unsigned long i = 0; i < unit / 10; i++)
		clock_gettime(CLOCK_MONOTONIC_COARSE, &now);
}

int main(int argc, char **argv)
{
	if (argc != 3)
		return 2;
	unit = strtoul(argv[2], NULL, 0) / 10;
	if (!strcmp(argv[1], "fork") || !strcmp(argv[1], "threads"))
		run_children(*argv[1] == 't');
	else if (!strcmp(argv[1], "plugins"))
		run_plugins();
	else if (!strcmp(argv[1], "vdso"))
		read_clock();
#ifdef __aarch64__
	else if (!strcmp(argv[1], "plt"))
		call_often();
	else if (!strcmp(argv[1], "jit") || !strcmp(argv[1], "anon"))
		run_generated(*argv[1] == 'j');
#endif
	else
		return 2;
	return 0;
}
