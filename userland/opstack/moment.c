// SPDX-License-Identifier: GPL-2.0
/* operf does all that a recording needs. Its command only waits, while we work the switch. */
#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <libgen.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#include "base/child.h"
#include "driver/oprofilefs.h"
#include "live.h"

/* Long enough for two ticks, on a kernel whose timers come 100 times a second. */
#define STRETCH_NS 25000000
#define READY "ready\n"

static char *find_operf(void)
{
	char *self = realpath("/proc/self/exe", NULL);
	char *beside = self ? op_format("%s/operf", dirname(self)) : NULL;

	free(self);
	if (beside && !access(beside, X_OK))
		return beside;
	free(beside);
	return op_strdup("operf");
}

static void let_time_pass(void)
{
	nanosleep(&(struct timespec){ .tv_nsec = STRETCH_NS }, NULL);
}

/* The first stretch shows the daemon what the process runs. By the end of a dump, it has looked. */
static int sample_twice(uint64_t *since_ns)
{
	struct timespec now;
	char status[16];

	if (op_driver_write("enable", "1"))
		return -1;
	let_time_pass();
	if (op_driver_write("dump", "1") || op_driver_read("dump_wait", status, sizeof(status)) < 0)
		return -1;
	clock_gettime(CLOCK_MONOTONIC, &now);
	*since_ns = now.tv_sec * OP_NS_A_SECOND + now.tv_nsec;
	let_time_pass();
	return op_driver_write("enable", "0");
}

/* Reads up to READY or the end. Any other line is kept in @error, as the last may be a reason. */
static bool await_ready(FILE *messages, struct op_error *error)
{
	char line[sizeof(error->text)];

	while (fgets(line, sizeof(line), messages)) {
		const char *text = strncmp(line, "operf: ", 7) ? line : line + 7;

		if (!strcmp(line, READY))
			return true;
		op_fail(error, "%.*s", (int)strcspn(text, "\n"), text);
	}
	return false;
}

static int run_operf(const char *directory, const char *process, uint64_t *since_ns,
		     struct op_error *error)
{
	char *operf = find_operf(), *pid = op_format("--pid=%s", process);
	const char *const argv[] = { "sh",
				     "-c",
				     "exec \"$@\" 2>&1",
				     "opstack",
				     operf,
				     pid,
				     "--session-dir",
				     directory,
				     "--paused",
				     "--top=0",
				     "--wall=400",
				     "--frequency=10",
				     "--cpu-limit=50",
				     "--timeline",
				     "--callgraph=256",
				     "sh",
				     "-c",
				     "echo ready; read -r _ || :",
				     NULL };
	int ends[2], failure, cause = 0;
	struct op_child child;

	failure = pipe2(ends, O_CLOEXEC) ? errno : op_child_start(&child, argv, ends[0], false);
	free(pid);
	free(operf);
	if (failure)
		return op_fail(error, "cannot run operf: %s", strerror(failure));
	close(ends[0]);
	op_fail(error, "operf ended early");
	if (await_ready(child.output, error) && sample_twice(since_ns))
		cause = errno;
	close(ends[1]);
	await_ready(child.output, error);
	if (!op_child_finish(&child) && !cause)
		return -1;
	if (cause == ESRCH)
		return op_fail(error, "process %s has ended", process);
	return cause ? op_fail(error, "the driver could not sample: %s", strerror(cause)) : 0;
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *walk)
{
	(void)status, (void)type, (void)walk;
	return remove(path);
}

static volatile sig_atomic_t caught;

static void on_signal(int number)
{
	caught = number;
}

static void handle_signals(void (*handler)(int))
{
	static const int numbers[] = { SIGHUP, SIGINT, SIGQUIT, SIGTERM };
	const struct sigaction action = { .sa_handler = handler, .sa_flags = SA_RESTART };

	for (size_t i = 0; i < ARRAY_SIZE(numbers); i++)
		sigaction(numbers[i], &action, NULL);
}

uint64_t record_moment(struct op_profile *profile, struct op_options *options, const char *process)
{
	struct op_specification *specification = &options->request.new;
	char *directory = op_format("%s/opstack.XXXXXX", getenv("TMPDIR") ?: "/tmp");
	struct op_error error;
	uint64_t since_ns = 0;
	int result;

	options->session_dir = directory;
	options->detail = OP_DETAIL_STACKS;
	options->needs_timeline = options->quiet = true;
	op_words_add_list(&specification->values[OP_TAG_EVENT], "WALL,WALL_TASKS");
	if (!specification->values[OP_TAG_STATE].count)
		op_words_add(&specification->values[OP_TAG_STATE], "all");

	/* A signal takes effect once the directory has gone. */
	handle_signals(on_signal);
	if (!mkdtemp(directory))
		op_die("cannot make %s: %s", directory, strerror(errno));
	result = run_operf(directory, process, &since_ns, &error) ?:
			 op_profile_load(profile, options, specification, &error);
	nftw(directory, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
	handle_signals(SIG_DFL);
	if (caught)
		raise(caught);
	if (result)
		op_die("%s", error.text);
	return since_ns;
}
