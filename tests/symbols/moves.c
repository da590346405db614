// SPDX-License-Identifier: GPL-2.0
/*
 * moves MODE [ARG]: runs code that is not where, or not what, its mapping says. For arm64.
 *   memfd PROGRAM ARG  runs a copy of that program from memory
 *   text               moves its own code to anonymous memory
 *   private, shared, zero, file   generates code in such a mapping, and writes a map
 *   child              the same, but the code runs in a forked child, which writes none
 *   stopped            the same as private, but stops itself once the map is written
 */
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/sendfile.h>
#include <sys/wait.h>
#include <unistd.h>

#include "spin.h"

#define LOOPS 10000000
#define PAGE 4096

static void require(int condition, const char *what)
{
	if (!condition) {
		perror(what);
		exit(1);
	}
}

static void run_from_memory(char **command)
{
	int memory = memfd_create("payload", 0), file = open(command[0], O_RDONLY);

	require(sendfile(memory, file, NULL, 1 << 30) > 0, "sendfile");
	fexecve(memory, command, environ);
	require(0, "fexecve");
}

static char *map_code(const char *mode)
{
	/* 1: subs x0, x0, 1; b.ne 1b; ret */
	static const unsigned int loop[] = { 0xf1000400, 0x54ffffe1, 0xd65f03c0 };
	int flags = MAP_PRIVATE | MAP_ANONYMOUS, fd = -1;
	char *code;

	if (!strcmp(mode, "shared") || !strcmp(mode, "file")) {
		fd = *mode == 's' ? memfd_create("jit", 0) :
				    open("/tmp/jit", O_RDWR | O_CREAT, 0600);
		require(write(fd, loop, sizeof(loop)) > 0, "write");
		code = mmap(NULL, PAGE, PROT_READ | PROT_EXEC,
			    *mode == 's' ? MAP_SHARED : MAP_PRIVATE, fd, 0);
		require(code != MAP_FAILED, "mmap");
		return code;
	}
	if (!strcmp(mode, "zero")) {
		fd = open("/dev/zero", O_RDWR);
		flags = MAP_PRIVATE;
	}
	code = mmap(NULL, PAGE, PROT_READ | PROT_WRITE | PROT_EXEC, flags, fd, 0);
	require(code != MAP_FAILED, "mmap");
	memcpy(code, loop, sizeof(loop));
	__builtin___clear_cache(code, code + PAGE);
	return code;
}

static APART __attribute__((aligned(PAGE))) void was_moved(void)
{
	SPIN(LOOPS);
}

static void move_text(void)
{
	char *copy = map_code("private");

	memcpy(copy, (void *)was_moved, PAGE);
	__builtin___clear_cache(copy, copy + PAGE);
	require(mremap(copy, PAGE, PAGE, MREMAP_MAYMOVE | MREMAP_FIXED, was_moved) != MAP_FAILED,
		"mremap");
	was_moved();
}

static void generate(const char *mode)
{
	char path[32], *code = map_code(mode);
	FILE *map;

	snprintf(path, sizeof(path), "/tmp/perf-%d.map", (int)getpid());
	map = fopen(path, "w");
	require(map != NULL, path);
	fprintf(map, "%lx c jit_%s\n", (unsigned long)code, mode);
	fclose(map);
	if (!strcmp(mode, "stopped"))
		raise(SIGSTOP);
	if (!strcmp(mode, "child") && fork())
		wait(NULL);
	else
		((void (*)(unsigned long))code)(LOOPS);
}

int main(int argc, char **argv)
{
	if (argc < 2)
		return 2;
	if (!strcmp(argv[1], "memfd"))
		run_from_memory(argv + 2);
	else if (!strcmp(argv[1], "text"))
		move_text();
	else
		generate(argv[1]);
	return 0;
}
