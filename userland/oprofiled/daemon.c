// SPDX-License-Identifier: GPL-2.0
/* Becoming a daemon. The parent waits, and exits with the verdict on the start. */
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "directory.h"
#include "driver/oprofilefs.h"
#include "log.h"
#include "modes.h"
#include "recorder.h"
#include "save.h"

#define LOCK_FILE "lock"
#define ERROR_PREFIX "error: "

/* Returns, in the child, a descriptor to give the verdict on: empty text means ready. */
static int detach(void)
{
	struct op_error verdict = { "the daemon ended as it started" };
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
	if (*verdict.text)
		op_die("%s", verdict.text);
	exit(0);
}

static void give_verdict(int fd, const struct op_error *verdict)
{
	if (fd < 0 && *verdict->text)
		op_die("%s", verdict->text);
	if (fd >= 0) {
		op_write_all(fd, verdict, sizeof(*verdict));
		close(fd);
	}
	if (*verdict->text)
		exit(1);
}

static int write_number(const char *name, uint32_t number)
{
	char text[16];

	snprintf(text, sizeof(text), "%" PRIu32, number);
	return op_driver_write(name, text);
}

static bool takes_call_graphs(void)
{
	char depth[16];

	op_driver_read("backtrace_depth", depth, sizeof(depth));
	return atoi(depth);
}

/* These revert when the buffer is closed. Any failure shows in opening it. */
static void ask_for_stream(struct options *options)
{
	const char *timeline = options->timeline_seconds ? "latest" :
			       options->timeline	 ? "whole" :
							   "off";

	if (options->python == PYTHON_AUTO && !takes_call_graphs())
		options->python = PYTHON_OFF;
	op_driver_write("timeline", timeline);
	write_number("wall_rate", options->wall_rate);
	op_driver_write("script_frames",
			python_frames_names[options->python == PYTHON_AUTO ? PYTHON_ALSO :
									     options->python]);
}

/* After a failure to open the buffer, or the next reader would get them. */
static void withdraw_request(void)
{
	struct options plain = { .python = PYTHON_OFF };

	ask_for_stream(&plain);
}

static int find_reader(void)
{
	char pid[16];

	op_driver_read("reader_pid", pid, sizeof(pid));
	return atoi(pid);
}

static int open_buffer(struct op_error *error)
{
	char diagnosis[4096], *line;
	int fd = op_driver_open("buffer", O_RDWR), cause = errno;

	if (fd >= 0)
		return fd;
	if (cause == ENOENT)
		return op_fail(error, "oprofilefs is not mounted: run opcontrol --init");
	if (cause == EPERM || cause == EACCES)
		return op_fail(error, "only root can read %s/buffer", op_driver_directory());
	if (find_reader())
		return op_fail(error, "process %d is reading the samples already", find_reader());
	withdraw_request();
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
	int nothing = open("/dev/null", O_RDWR);

	if (nothing >= 0) {
		dup2(nothing, STDIN_FILENO);
		dup2(nothing, STDOUT_FILENO);
		close(nothing);
	}
	if (chdir("/"))
		return op_fail(error, "cannot enter /: %s", strerror(errno));
	return open_log(session_dir, error);
}

static int start(struct recorder *recorder, struct options *options, struct op_error *error)
{
	int buffer;

	/* The settings of another reader are left alone. */
	if (!find_reader())
		ask_for_stream(options);
	buffer = open_buffer(error);
	if (buffer < 0 || check_stored_session(options, error) ||
	    (!options->foreground && leave_terminal(options->session_dir, error)) ||
	    recorder_start(recorder, options, buffer, error) ||
	    write_lock_file(options->session_dir, error)) {
		/* Before the verdict: whoever hears it may open the buffer at once. */
		if (buffer >= 0)
			close(buffer);
		return -1;
	}
	log_line("oprofiled " OP_VERSION " started, with a memory limit of %zu KB",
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
	struct op_error verdict = { "" };
	int verdict_fd = options->foreground ? -1 : detach(), status;

	options->session_dir = absolute_path(options->session_dir);
	choose_memory_limits(options, takes_call_graphs());
	volunteer_for_oom_killer();
	if (!start(&recorder, options, &verdict))
		*verdict.text = '\0';
	give_verdict(verdict_fd, &verdict);
	status = recorder_run(&recorder);
	/* A lock that is left tells the scripts that samples were lost. */
	if (!status)
		remove_lock_file(options->session_dir);
	log_line("oprofiled stopped");
	return status;
}
