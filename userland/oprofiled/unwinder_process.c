// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "driver/unwind_service.h"
#include "unwinder_process.h"

#define PROGRAM "opunwind"

static char *program_in(const char *directory, int length)
{
	char *path = op_format("%.*s/" PROGRAM, length, directory);

	if (*directory == '/' && length && !access(path, X_OK))
		return path;
	free(path);
	return NULL;
}

char *find_unwinder(void)
{
	const char *directory = getenv("OPDIR");
	char *path = directory ? program_in(directory, strlen(directory)) : NULL;
	char self[PATH_MAX] = "";

	if (!path && readlink("/proc/self/exe", self, sizeof(self) - 1) > 0 && *self == '/')
		path = program_in(self, strrchr(self, '/') - self);
	for (directory = getenv("PATH"); !path && directory && *directory;) {
		int length = strcspn(directory, ":");

		path = program_in(directory, length);
		directory += length + !!directory[length];
	}
	return path;
}

/*
 * glibc keeps some freed blocks of each size, which malloc_trim() leaves. In time they pin most
 * of a small heap's pages, and only the environment can turn that off.
 */
static void disable_malloc_cache(void)
{
	const char *given = getenv("GLIBC_TUNABLES") ?: "";

	setenv("GLIBC_TUNABLES", op_format("glibc.malloc.tcache_count=0:%s", given), 1);
}

/* @fds become its standard input, its standard output and OP_BATCH_FD. */
static void run_unwinder(const char *path, const int fds[3], const struct options *options)
{
	char *arguments[6] = { PROGRAM }, **next = arguments + 1;
	sigset_t none;

	*next++ = options->replay ? "--serve=replay" : "--serve=live";
	if (options->unwinder_memory_limit)
		*next++ = op_format("--memory-limit=%zu", options->unwinder_memory_limit >> 10);
	if (options->root)
		*next++ = op_format("--root=%s", options->root);
	if (options->image_path)
		*next++ = op_format("--image-path=%s", options->image_path);
	disable_malloc_cache();
	/* It ends when we do, or when we say, and not with our terminal. */
	prctl(PR_SET_PDEATHSIG, SIGKILL);
	signal(SIGINT, SIG_IGN);
	signal(SIGHUP, SIG_IGN);
	signal(SIGTERM, SIG_IGN);
	sigemptyset(&none);
	sigprocmask(SIG_SETMASK, &none, NULL);
	if (dup2(fds[0], STDIN_FILENO) >= 0 && dup2(fds[1], STDOUT_FILENO) >= 0 &&
	    dup2(fds[2], OP_BATCH_FD) >= 0 && !fcntl(OP_BATCH_FD, F_SETFD, 0))
		execv(path, arguments);
	op_warn("cannot run %s: %s", path, strerror(errno));
	_exit(1);
}

/* Returns its descriptor, or -1. */
static int share_batch(struct unwinder_process *process)
{
	int fd = memfd_create("batch", MFD_CLOEXEC);

	if (fd < 0)
		return -1;
	if (ftruncate(fd, OP_BATCH_BYTES))
		return op_close_and_return(fd, -1);
	process->batch = mmap(NULL, OP_BATCH_BYTES, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
	if (process->batch == MAP_FAILED)
		return op_close_and_return(fd, -1);
	/* It holds copies of stacks, which the children that parse files have no business with. */
	madvise(process->batch, OP_BATCH_BYTES, MADV_DONTFORK);
	return fd;
}

static bool spawn(struct unwinder_process *process, const char *path, const struct options *options)
{
	int memory = share_batch(process), requests[2], answers[2];

	if (memory < 0) {
		op_warn("cannot share memory with " PROGRAM
			" (%s), so no stack is unwound by tables",
			strerror(errno));
		return false;
	}
	if (pipe2(requests, O_CLOEXEC) || pipe2(answers, O_CLOEXEC))
		op_die("cannot make a pipe for " PROGRAM ": %s", strerror(errno));
	process->pid = fork();
	if (process->pid < 0)
		op_die("cannot start " PROGRAM ": %s", strerror(errno));
	if (!process->pid)
		run_unwinder(path, (int[]){ requests[0], answers[1], memory }, options);
	close(requests[0]);
	close(answers[1]);
	close(memory);
	process->requests = requests[1];
	process->answers = answers[0];
	return true;
}

bool start_unwinder_process(struct unwinder_process *process, const struct options *options)
{
	char *path = find_unwinder();
	bool started = path && spawn(process, path, options);

	free(path);
	return started;
}

int end_unwinder_process(struct unwinder_process *process)
{
	int status = 0;

	kill(process->pid, SIGKILL);
	for (int waited_ms = 0; !waitpid(process->pid, &status, WNOHANG) && waited_ms < 1000;
	     waited_ms += 10)
		usleep(10000);
	close(process->requests);
	close(process->answers);
	munmap(process->batch, OP_BATCH_BYTES);
	*process = (struct unwinder_process){ 0 };
	return status;
}
