// SPDX-License-Identifier: GPL-2.0
/*
 * blocked objects MS   each thread is named for what it waits for. It makes files in the current directory
 * blocked spinning MS  one thread computes while it holds a lock, on CPU 1 if there is one
 * blocked reuse MS     two threads sleep in descriptors that a third closes and reuses at top rate
 * blocked exit MB      four children fill so much memory, and it prints the ms that their exits took
 */
#include <arpa/inet.h>
#include <fcntl.h>
#include <poll.h>
#include <sched.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/eventfd.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "clock.h"

#define PORT 4321
#define LOCKED_FD 100
#define FIFO_FD 101
#define EXITS 4

pthread_mutex_t quiet_lock = PTHREAD_MUTEX_INITIALIZER, busy_lock = PTHREAD_MUTEX_INITIALIZER;
pthread_mutex_t checked_lock, inheriting_lock;
pthread_cond_t never_signalled = PTHREAD_COND_INITIALIZER;
static uint64_t end;
/* Keeps a last call from becoming a jump. */
static volatile long returned;

static int open_or_die(const char *path, int flags)
{
	int fd = open(path, flags | O_CREAT, 0600);

	if (fd < 0)
		abort();
	return fd;
}

/* The descriptor stays open, as the lock goes with it. */
static inline __attribute__((always_inline)) int hold_file(const char *path)
{
	/* cppcheck-suppress leakNoVarFunctionCall */
	return flock(open_or_die(path, O_RDWR), LOCK_EX);
}

DISTINCT static void *take_locks(void *name)
{
	name_thread(name);
	while (now_ns() < end) {
		pthread_mutex_lock(&quiet_lock);
		pthread_mutex_unlock(&quiet_lock);
		pthread_mutex_lock(&busy_lock); /* contended */
		pthread_mutex_unlock(&busy_lock);
		sleep_until(now_ns() + MS);
	}
	return NULL;
}

DISTINCT static void doze(uint64_t until)
{
	sleep_until(until);
	returned = 1;
}

DISTINCT static void grind(uint64_t until)
{
	spin_until(until);
	returned = 2;
}

/* It also rests for a while with no lock, where it must never be blamed. */
DISTINCT static void hold_in_turns(void (*work)(uint64_t until))
{
	while (now_ns() < end) {
		pthread_mutex_lock(&busy_lock);
		work(now_ns() + 60 * MS);
		pthread_mutex_unlock(&busy_lock);
		sleep_until(now_ns() + 20 * MS);
	}
}

static void *take_checked(void *unused)
{
	name_thread("checked");
	returned = pthread_mutex_lock(&checked_lock);
	return unused;
}

static void *take_inheriting(void *unused)
{
	name_thread("inheriting");
	returned = pthread_mutex_lock(&inheriting_lock);
	return unused;
}

static void *await_condition(void *unused)
{
	pthread_mutex_t own = PTHREAD_MUTEX_INITIALIZER;

	name_thread("condition");
	pthread_mutex_lock(&own);
	returned = pthread_cond_wait(&never_signalled, &own);
	return unused;
}

static void *read_as(const char *name, int fd)
{
	uint64_t word;

	name_thread(name);
	returned = read(fd, &word, sizeof(word));
	return NULL;
}

static void *read_fifo(void *unused)
{
	mkfifo("fi\033fo", 0600);
	return read_as("fifo", open_or_die("fi\033fo", O_RDWR));
}

/*
 * Another thread opens it. Opening can leave the addresses of other files on the kernel stack, and
 * if a blocked call held one of those, it would be uncertain which file this thread waits for.
 */
static void *read_event(void *fd)
{
	return read_as("event", (long)fd);
}

static void *poll_pipe(void *unused)
{
	int ends[2];

	name_thread("poller");
	if (!pipe(ends))
		returned = poll(&(struct pollfd){ .fd = ends[0], .events = POLLIN }, 1, -1);
	return unused;
}

static void *lock_file(void *unused)
{
	name_thread("flock");
	hold_file("journal.db");
	returned = hold_file("journal.db");
	return unused;
}

static void *receive(void *fd)
{
	char byte;

	name_thread("client");
	returned = recv((long)fd, &byte, 1, 0);
	return NULL;
}

static void *serve(void *fd)
{
	return read_as("server", (long)fd);
}

/* Its threads end at once on a kernel with no network. */
static void *listen_on_loopback(void *unused)
{
	const struct sockaddr_in port = { AF_INET, htons(PORT),
					  .sin_addr = { htonl(INADDR_LOOPBACK) } };
	int listener = socket(AF_INET, SOCK_STREAM, 0), client = socket(AF_INET, SOCK_STREAM, 0);

	name_thread("listener");
	if (bind(listener, (const void *)&port, sizeof(port)) || listen(listener, 1) ||
	    connect(client, (const void *)&port, sizeof(port)))
		goto out;
	start_thread(receive, client);
	start_thread(serve, accept(listener, NULL, NULL));
	returned = accept(listener, NULL, NULL);
out:
	close(listener);
	return unused;
}

/* The child changes its name while its parent sleeps. */
static void *reap(void *unused)
{
	pid_t child;

	name_thread("parent");
	child = fork();
	if (!child) {
		sleep_until(now_ns() + 50 * MS);
		prctl(PR_SET_PDEATHSIG, SIGKILL);
		name_thread("renamed");
		sleep_until(end + 1000 * MS);
		_exit(0);
	}
	returned = waitpid(child, NULL, 0);
	return unused;
}

static void *join(void *thread)
{
	name_thread("joiner");
	returned = pthread_join((pthread_t)thread, NULL);
	return NULL;
}

static void wait_for_objects(void)
{
	static void *(*const threads[])(
		void *) = { take_checked, take_inheriting, await_condition,   read_fifo,
			    poll_pipe,	  lock_file,	   listen_on_loopback };
	pthread_mutexattr_t kind;

	pthread_mutexattr_init(&kind);
	pthread_mutexattr_settype(&kind, PTHREAD_MUTEX_ERRORCHECK);
	pthread_mutex_init(&checked_lock, &kind);
	pthread_mutexattr_setprotocol(&kind, PTHREAD_PRIO_INHERIT);
	pthread_mutex_init(&inheriting_lock, &kind);
	pthread_mutex_lock(&checked_lock);
	pthread_mutex_lock(&inheriting_lock);
	start_thread(join, (long)start_thread(reap, 0));
	for (size_t i = 0; i < sizeof(threads) / sizeof(*threads); i++)
		start_thread(threads[i], 0);
	start_thread(read_event, eventfd(0, 0));
	start_thread(take_locks, (long)"locker");
	hold_in_turns(doze);
}

static void wait_for_spinner(void)
{
	cpu_set_t cpus;

	start_thread(take_locks, (long)"locker");
	CPU_ZERO(&cpus);
	CPU_SET(1, &cpus);
	sched_setaffinity(0, sizeof(cpus), &cpus);
	hold_in_turns(grind);
}

static void *lock_reused(void *unused)
{
	name_thread("flock");
	for (;;)
		flock(LOCKED_FD, LOCK_SH);
	return unused;
}

static void *read_reused(void *unused)
{
	for (;;)
		read_as("fifo", FIFO_FD);
	return unused;
}

/* By each of the ways in which a number comes to mean another file. */
static void replace(int fd, const char *path, int flags, int kept)
{
	int fresh;

	if (rand() % 2) {
		dup2(kept, fd);
		return;
	}
	if (rand() % 2)
		close(fd);
	fresh = open_or_die(path, flags);
	dup2(fresh, fd);
	close(fresh);
}

static void do_nothing(int signal)
{
}

/* No call ever sleeps in a decoy, but the sleepers use those too, and leave pointers to them behind. */
static void reuse_descriptors(void)
{
	int locked, fifo, decoy = open_or_die("decoy", O_RDONLY), decoy_fifo;
	pthread_t sleepers[2];

	mkfifo("slow-fifo", 0600);
	mkfifo("decoy-fifo", 0600);
	hold_file("slow-file");
	locked = open_or_die("slow-file", O_RDONLY);
	fifo = open_or_die("slow-fifo", O_RDWR);
	decoy_fifo = open_or_die("decoy-fifo", O_RDWR | O_NONBLOCK);
	sigaction(SIGUSR1, &(struct sigaction){ .sa_handler = do_nothing }, NULL);
	sleepers[0] = start_thread(lock_reused, 0);
	sleepers[1] = start_thread(read_reused, 0);
	while (now_ns() < end) {
		bool is_slow = rand() % 2;

		replace(LOCKED_FD, is_slow ? "slow-file" : "decoy", O_RDONLY,
			is_slow ? locked : decoy);
		if (is_slow)
			replace(FIFO_FD, "slow-fifo", O_RDWR, fifo);
		else if (rand() % 2)
			replace(FIFO_FD, "decoy-fifo", O_RDWR | O_NONBLOCK, decoy_fifo);
		else
			replace(FIFO_FD, "decoy", O_RDONLY, decoy);
		if (!(rand() % 32))
			pthread_kill(sleepers[rand() % 2], SIGUSR1);
	}
}

static void *map_writable(size_t bytes, int flags)
{
	/* cppcheck-suppress invalidFunctionArg */
	return mmap(NULL, bytes, PROT_READ | PROT_WRITE, flags | MAP_ANONYMOUS, -1, 0);
}

static void time_exits(size_t bytes)
{
	uint64_t *left_at = map_writable(sizeof(*left_at), MAP_SHARED);
	uint64_t total = 0;

	for (int i = 0; i < EXITS; i++) {
		if (!fork()) {
			name_thread("leaver");
			returned = (long)map_writable(bytes, MAP_PRIVATE | MAP_POPULATE);
			*left_at = now_ns();
			_exit(0);
		}
		wait(NULL);
		total += now_ns() - *left_at;
	}
	printf("%llu\n", (unsigned long long)(total / MS));
}

int main(int argc, char **argv)
{
	if (argc != 3)
		return 2;
	end = now_ns() + atol(argv[2]) * MS;
	if (!strcmp(argv[1], "objects"))
		wait_for_objects();
	else if (!strcmp(argv[1], "spinning"))
		wait_for_spinner();
	else if (!strcmp(argv[1], "reuse"))
		reuse_descriptors();
	else if (!strcmp(argv[1], "exit"))
		time_exits((size_t)atol(argv[2]) << 20);
	else
		return 2;
	return 0;
}
