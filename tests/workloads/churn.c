// SPDX-License-Identifier: GPL-2.0
/* churn SECONDS: forks, runs programs, and maps and unmaps code, as fast as it can. */
#include <dlfcn.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "spin.h"

#define CODE_BYTES 256

static uint64_t deadline;

DISTINCT static void relocatable(unsigned long turns)
{
	spin(turns);
}

static void *map_code(void *unused)
{
	while (now_ns() < deadline) {
		char *code = map_anonymous(CODE_BYTES, PROT_READ | PROT_WRITE | PROT_EXEC);
		void *library = dlopen("libm.so.6", RTLD_NOW);

		if (code == MAP_FAILED || !library)
			exit(1);
		memcpy(code, relocatable, CODE_BYTES);
		__builtin___clear_cache(code, code + CODE_BYTES);
		((void (*)(unsigned long))code)(20000);
		munmap(code, CODE_BYTES);
		dlclose(library);
	}
	return unused;
}

int main(int argc, char **argv)
{
	pthread_t mapper;

	if (argc != 2)
		return 2;
	deadline = now_ns() + atol(argv[1]) * UINT64_C(1000000000);
	if (pthread_create(&mapper, NULL, map_code, NULL))
		return 1;
	for (int round = 0; now_ns() < deadline; round++) {
		pid_t child = fork();

		if (!child && round % 2)
			execl("/bin/true", "true", NULL);
		if (!child) {
			relocatable(20000);
			_exit(0);
		}
		waitpid(child, NULL, 0);
	}
	return pthread_join(mapper, NULL);
}
