// SPDX-License-Identifier: GPL-2.0
/* Becoming a daemon. The parent waits, and exits with the verdict on the start. */
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "apply.h"
#include "directory.h"
#include "driver/oprofilefs.h"
#include "log.h"
#include "modes.h"
#include "recorder.h"
#include "save.h"
#include "state.h"

#define ERROR_PREFIX "error: "
#define UNWINDER_FAILED \
	"opunwind does not run, so callers are found by frame pointers alone. It may lack its libraries: see oprofiled.log."

struct verdict {
	bool is_ready;
	/* Why it is not; or else a warning, if any. */
	struct op_error message;
};

static void tell_verdict(const struct verdict *verdict)
{
	if (!verdict->is_ready)
		op_die("%s", verdict->message.text);
	if (*verdict->message.text)
		op_warn("%s", verdict->message.text);
}

/* Returns, in the child, a descriptor to give the verdict on. */
static int detach(void)
{
	struct verdict verdict = { false, { "the daemon ended as it started" } };
	int ends[2];
	pid_t child = pipe2(ends, O_CLOEXEC) ? -1 : fork();

	if (child < 0)
		op_die("cannot start the daemon: %s", strerror(errno));
	if (!child) {
		close(ends[0]);
		setsid();
		return ends[1];
	}
	close(ends[1]);
	while (read(ends[0], &verdict, sizeof(verdict)) < 0 && errno == EINTR)
		;
	tell_verdict(&verdict);
	exit(0);
}

static void give_verdict(int fd, const struct verdict *verdict)
{
	if (fd < 0) {
		tell_verdict(verdict);
		return;
	}
	op_write_all(fd, verdict, sizeof(*verdict));
	close(fd);
	if (!verdict->is_ready)
		exit(1);
}

static int open_buffer(struct op_error *error)
{
	char diagnosis[4096], *line;
	int fd = op_driver_open("buffer", O_RDWR), cause = errno;
	int reader = op_driver_number("reader_pid");

	if (fd >= 0)
		return fd;
	if (cause == ENOENT)
		return op_fail(error, "oprofilefs is not mounted: run opcontrol --init");
	if (cause == EPERM || cause == EACCES)
		return op_fail(error, "only root can read %s/buffer", op_driver_directory());
	if (reader > 0)
		return op_fail(error, "process %d is reading the samples already", reader);
	op_driver_read("diagnosis", diagnosis, sizeof(diagnosis));
	line = strstr(diagnosis, ERROR_PREFIX);
	if (!line)
		return op_fail(error, "cannot open %s/buffer: %s", op_driver_directory(),
			       strerror(cause));
	line += strlen(ERROR_PREFIX);
	return op_fail(error, "%.*s", (int)strcspn(line, "\n"), line);
}

/* Only for scripts to read. The driver is what keeps a second daemon out. */
static int write_lock_file(const char *session_dir, struct op_error *error)
{
	int directory = open_session_directory(session_dir, "", error), result;
	char pid[16];

	if (directory < 0)
		return -1;
	snprintf(pid, sizeof(pid), "%d", (int)getpid());
	result = replace_file(directory, LOCK_FILE, pid);
	if (result) {
		op_fail(error, "cannot write to %s: %s", session_dir, strerror(errno));
		unlinkat(directory, LOCK_FILE, 0);
	}
	close(directory);
	return result;
}

static void remove_lock_file(const char *session_dir)
{
	int directory = open_directory(AT_FDCWD, session_dir, false);

	if (directory >= 0) {
		unlinkat(directory, LOCK_FILE, 0);
		close(directory);
	}
}

static int leave_terminal(const char *session_dir, struct op_error *error)
{
	/* Whoever started us may be waiting for the end of our output, even with no /dev yet. */
	int nothing = open(access("/dev/null", F_OK) ? "/" : "/dev/null", O_RDONLY);

	dup2(nothing, STDIN_FILENO);
	dup2(nothing, STDOUT_FILENO);
	close(nothing);
	if (chdir("/"))
		return op_fail(error, "cannot enter /: %s", strerror(errno));
	return open_log(session_dir, error);
}

static int start(struct recorder *recorder, struct options *options, struct op_error *error)
{
	int perf_rate = read_perf_rate(), buffer = -1;
	/* Otherwise the driver is not ours to set, and opening the buffer finds out why. */
	bool is_free = !geteuid() && !op_driver_number("reader_pid");

	if (!is_free || (!apply_settings(options, error) && !ask_for_stream(options, error))) {
		choose_memory_limits(options, op_driver_number("backtrace_depth") > 0);
		buffer = open_buffer(error);
	}
	if (buffer < 0 || check_stored_session(options, error) ||
	    (!options->foreground && leave_terminal(options->session_dir, error)) ||
	    recorder_start(recorder, options, buffer, error) ||
	    write_lock_file(options->session_dir, error)) {
		/* Before the verdict: whoever hears it may open the buffer at once. */
		if (buffer >= 0)
			close(buffer);
		restore_driver();
		return -1;
	}
	write_daemon_note(perf_rate, options->session_dir);
	log_line("oprofiled " OP_VERSION " started, with a memory limit of %u KB",
		 options->memory_limit >> 10);
	return 0;
}

static char *absolute_path(const char *path)
{
	char *here = *path == '/' ? NULL : getcwd(NULL, 0);
	char *absolute = here ? op_format("%s/%s", here, path) : op_strdup(path);

	free(here);
	return absolute;
}

int run_daemon(struct options *options)
{
	static struct recorder recorder;
	struct verdict verdict = { 0 };
	int verdict_fd = options->foreground ? -1 : detach(), status;

	options->session_dir = absolute_path(options->session_dir);
	volunteer_for_oom_killer();
	decline_huge_pages();
	verdict.is_ready = !start(&recorder, options, &verdict.message);
	if (verdict.is_ready)
		strcpy(verdict.message.text, recorder.unwinder.failed ? UNWINDER_FAILED : "");
	give_verdict(verdict_fd, &verdict);
	status = recorder_run(&recorder);
	/* While we hold the buffer, so that no other daemon has set them. */
	restore_buffer_sizes();
	/* A lock that is left tells the scripts that samples were lost. */
	if (!status)
		remove_lock_file(options->session_dir);
	log_line("oprofiled stopped");
	return status;
}
