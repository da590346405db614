// SPDX-License-Identifier: GPL-2.0
/* last_calls ROUNDS: arm64 system calls that never return, each just before another function. */
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

#define HAS_RESTORER 0x04000000
#define SIGNALS_PER_THREAD 8

#define FUNCTION(name, code)                                                         \
	asm(".text\n.type " #name ", %function\n.globl " #name "\n" #name ":\n" code \
	    "\n.size " #name ", . - " #name)

FUNCTION(end_signal, "mov x8, #139\nsvc #0");
FUNCTION(never_run_after_signal, "ret");
FUNCTION(end_thread, "mov x8, #93\nsvc #0");
FUNCTION(never_run_after_thread, "ret");

void end_signal(void);
void *end_thread(void *unused);

static void on_signal(int number)
{
	(void)number;
}

int main(int argc, char **argv)
{
	/* The kernel's own layout, since libc would put in another restorer. */
	const unsigned long action[] = { (unsigned long)on_signal, HAS_RESTORER,
					 (unsigned long)end_signal, 0 };
	int failed = argc != 2 || syscall(SYS_rt_sigaction, SIGUSR1, action, NULL, sizeof(long));

	for (int i = 0; !failed && i < atoi(argv[1]); i++) {
		pthread_t thread;

		failed = pthread_create(&thread, NULL, end_thread, NULL) ||
			 pthread_join(thread, NULL);
		for (int j = 0; j < SIGNALS_PER_THREAD; j++)
			failed |= raise(SIGUSR1);
	}
	return failed;
}
