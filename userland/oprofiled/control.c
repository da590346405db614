// SPDX-License-Identifier: GPL-2.0
/* The helpers that deal with opcontrol's settings and its daemon. oprofiled(1) describes each. */
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "check.h"
#include "command_line.h"
#include "daemonrc.h"
#include "directory.h"
#include "driver/oprofilefs.h"
#include "modes.h"
#include "processes.h"
#include "state.h"
#include "unwinder_process.h"

#define KEPT_FILE "/root/.oprofile/daemonrc"
/* Changes wait here while a daemon runs. */
#define PENDING_FILE KEPT_FILE "_new"
#define MAX_DAEMONRC (64 << 10)
#define MAX_COMMAND_LINE (128 << 10)

static struct options options;
static struct op_error error;
/* The buffer's reader is one or the other: the daemon's pid, or a sentence on who else it is. */
static int daemon_pid;
static const char *other_reader;

static void find_reader(void)
{
	struct process reader = { .name = "unknown" };
	int pid = op_driver_number("reader_pid");

	if (pid > 0 && read_process(pid, &reader) && !strcmp(reader.name, "oprofiled"))
		daemon_pid = pid;
	else if (pid > 0)
		other_reader =
			op_format("%s/buffer is held by process %d (%s), which is not the daemon.",
				  op_driver_directory(), pid, reader.name);
}

/* The file with the latest settings. The state directory stands in for a read-only /root. */
static const char *kept_file(void)
{
	if (!daemon_pid)
		rename(PENDING_FILE, KEPT_FILE);
	if (!access(state_path("daemonrc"), F_OK))
		return state_path("daemonrc");
	return access(PENDING_FILE, F_OK) ? KEPT_FILE : PENDING_FILE;
}

static int read_kept_settings(void)
{
	const char *path = kept_file();
	char *text = op_calloc(MAX_DAEMONRC + 1, 1);
	int fd = op_open_regular(path, 0, &error);
	int size = fd < 0 ? 0 : op_close_and_return(fd, read(fd, text, MAX_DAEMONRC + 1));

	default_settings(&options);
	if (size < 0)
		return op_fail(&error, "Cannot read %s: %s", path, strerror(errno));
	if (size > MAX_DAEMONRC)
		return op_fail(&error, "%s is larger than 64 KB.", path);
	return parse_daemonrc(&options, text, size, path, &error);
}

/* What the daemon runs with, which its command line says; or else what it would start with. */
static int read_active_settings(void)
{
	char *line = op_calloc(MAX_COMMAND_LINE, 1), **words = NULL;
	struct daemon_note note;
	size_t count = 0;
	int size = read_text(AT_FDCWD, op_format("/proc/%d/cmdline", daemon_pid), line,
			     MAX_COMMAND_LINE);

	if (size <= 0)
		return read_kept_settings();
	for (int at = strlen(line) + 1; at < size; at += strlen(line + at) + 1)
		*op_append(words, count) = line + at;
	*op_append(words, count) = NULL;
	take_options(&options, DAEMON, words);
	/* One that was started by hand may have been given a relative path. */
	if (read_daemon_note(&note) && note.pid == daemon_pid)
		options.session_dir = op_strdup(note.session_dir);
	return 0;
}

/* The kept settings, with opcontrol's options over them. */
static void gather_settings(char **words)
{
	take_options(&options, OPCONTROL, words);
	if (!options.defaults && !options.transient) {
		if (read_kept_settings())
			op_refuse("%s", error.text);
		take_options(&options, OPCONTROL, words);
	}
	check_settings(&options);
}

static int keep_settings(const char *path)
{
	const char *text = format_daemonrc(&options), *stand_in = state_path("daemonrc");

	/* Pending changes are taken up first, or they would later replace these. */
	kept_file();
	if (!store_text(path, text)) {
		unlink(stand_in);
		return 0;
	}
	if (access(stand_in, F_OK))
		fprintf(stderr,
			"note: " KEPT_FILE
			" is not writable, so settings last until reboot, in %s.\n",
			stand_in);
	return store_text(stand_in, text) ? op_fail(&error, "Cannot write %s.", stand_in) : 0;
}

static int change(char **words)
{
	gather_settings(words);
	if (options.transient)
		return op_fail(&error,
			       "Option \"--transient\" needs a daemon that is not running yet.");
	if (options.given[SETTING_session_dir] &&
	    open_directory(AT_FDCWD, options.session_dir, true) < 0)
		return op_fail(&error, "Cannot use \"%s\" as the session directory: %s",
			       options.session_dir, path_fault());
	if (keep_settings(daemon_pid ? PENDING_FILE : KEPT_FILE))
		return -1;
	if (daemon_pid)
		puts("The profiling daemon is currently active, so changes to the configuration will be used the next time you restart oprofile after a --shutdown or --deinit.");
	return 0;
}

static bool warn_if_daemon_died(void)
{
	const char *cause = cause_of_death(NULL);

	if (cause)
		op_warn("%s.", cause);
	return cause;
}

static void remove_stale_lock(void)
{
	if (!unlink(op_format("%s/" LOCK_FILE, options.session_dir)))
		fputs("Detected stale lock file. Removing.\n", stderr);
}

static int prepare(char **words)
{
	if (other_reader)
		op_refuse("%s", other_reader);
	kept_file();
	gather_settings(words);
	check_vmlinux(options.vmlinux);
	warn_if_daemon_died();
	remove_stale_lock();
	forget_daemon();
	print_daemon_options(&options);
	return 0;
}

static char *driver_text(const char *name)
{
	char *text = op_calloc(MAX_DAEMONRC, 1);

	op_driver_read(name, text, MAX_DAEMONRC);
	return trim(text);
}

/* Where frame pointers may do, the reports speak up if they did not. */
static void warn_if_unwinder_is_missed(void)
{
	struct utsname system;

	if (!op_driver_number("backtrace_depth") || options.unwind == UNWIND_FP ||
	    options.python == PYTHON_ONLY || find_unwinder() || uname(&system))
		return;
	if (!strncmp(system.machine, "arm", 3))
		op_warn("opunwind is not installed, so stacks will be cut in Thumb code and in code without frame pointers, which is nearly all on 32-bit ARM. make install-unwinder adds it.");
	else if (options.unwind == UNWIND_TABLES)
		op_warn("opunwind is not installed, so stacks will be cut in code without frame pointers. make install-unwinder adds it.");
}

static int announce(char **words)
{
	unsigned int rate;

	take_options(&options, DAEMON, words);
	if (!options.events.count && default_event(&options))
		printf("Using default event: %s\n", default_event(&options));
	puts("Using 2.6+ OProfile kernel interface.");
	if (*options.vmlinux && strcmp(options.vmlinux, "none"))
		puts("Reading module info.");
	printf("Using log file %s/samples/oprofiled.log\nDaemon started.\n", options.session_dir);
	for (char *rest = driver_text("diagnosis"), *line; (line = strsep(&rest, "\n"));) {
		if (!strncmp(line, "warning:", 8))
			fprintf(stderr, "%s\n", line);
		else if (sscanf(line, "ok: sampling by timer at %u", &rate) == 1 &&
			 rate < options.timer_rate)
			op_warn("the kernel's timers allow %u Hz, not %u.", rate,
				options.timer_rate);
	}
	warn_if_unwinder_is_missed();
	return 0;
}

/* For an action that changes no setting: the directory that it names, or else the active one. */
static int choose_session(char **words)
{
	take_options(&options, OPCONTROL, words);
	return options.given[SETTING_session_dir] ? 0 : read_active_settings();
}

static int clean_up(char **words)
{
	if (other_reader)
		op_refuse("%s", other_reader);
	if (warn_if_daemon_died())
		puts("lost");
	/* Damaged settings must not get in the way of cleaning up. */
	if (!choose_session(words))
		remove_stale_lock();
	return 0;
}

static int print_samples_dir(char **words)
{
	struct stat status;

	if (choose_session(words))
		return -1;
	for (int depth = 0; depth < 2; depth++) {
		const char *path = op_format("%s%s", options.session_dir, depth ? "/samples" : "");

		if (!lstat(path, &status) && S_ISLNK(status.st_mode) && status.st_uid)
			return op_fail(&error, "%s is a link that root did not make.", path);
	}
	printf("%s/samples\n", options.session_dir);
	return 0;
}

static int print_status(void)
{
	if (daemon_pid)
		printf("Daemon %s: pid %d\n", op_driver_number("enable") ? "running" : "paused",
		       daemon_pid);
	else
		puts("Daemon not running");
	if (other_reader)
		fprintf(stderr, "%s\n", op_printable(other_reader));
	if (!daemon_pid)
		warn_if_daemon_died();
	if (read_active_settings())
		return -1;
	printf("Session-dir: %s\n", options.session_dir);
	for (size_t i = 0; i < options.events.count; i++)
		printf("Event %zu: %s\n", i, options.events.items[i]);
	for (size_t i = 0; i < options.labels.count; i++)
		printf("Label: %s\n", op_printable(options.labels.items[i]));
	printf("Separate options: %s\nvmlinux file: %s\nImage filter: %s\nCall-graph depth: %u\n",
	       words_of_bits("library|kernel|thread|cpu", options.separate, " "),
	       *options.vmlinux ? options.vmlinux : "(kallsyms)",
	       *options.image_filter ? options.image_filter : "none", options.callgraph);
	for_each_setting(setting) {
		const char *text = setting_text(&options, setting);

		if (*column(setting, TITLE) && strcmp(text, column(setting, DEFAULT_VALUE)))
			printf("%s: %s\n", column(setting, TITLE), text);
	}
	if (!strcmp(kept_file(), PENDING_FILE))
		puts("Changed settings wait for a restart in " PENDING_FILE);
	return 0;
}

static int diagnose(char **words)
{
	struct utsname system;
	const char *findings;

	if (!daemon_pid && !other_reader) {
		gather_settings(words);
		run_self_test(&options);
	}
	uname(&system);
	printf("oprofile: " OP_VERSION "\nkernel: %s %s %s\n", system.release, system.version,
	       system.machine);
	printf("cpu_type: %s\nactive_source: %s\ninterrupt: %s\n", driver_text("cpu_type"),
	       driver_text("active_source"), driver_text("interrupt"));
	for (char *rest = driver_text("pmu_info"); rest && *rest;)
		printf("pmu: %s\n", strsep(&rest, "\n"));
	findings = op_format("\n%s", driver_text("diagnosis"));
	puts(findings + 1);
	return !!strstr(findings, "\nerror: ");
}

/* @status is what dump_wait gave, or the script's word for why it was not read. */
static const char *explain_dump(const char *status)
{
	int cause = atoi(status);

	if (!strcmp(status, "absent"))
		return cause_of_death(NULL) ?: "the daemon is not running";
	if (!strcmp(status, "refused"))
		return "users other than root have dumped too much of late. Wait, or dump as root";
	if (cause == ENOSPC || cause == EDQUOT)
		return "the disk is full. The daemon keeps them: make room and try again";
	if (cause == EROFS)
		return "the session directory is read-only";
	if (cause == ETIMEDOUT)
		return "the daemon has not answered within a minute";
	if (cause == ESRCH)
		return cause_of_death(NULL) ?: "the daemon ended before it answered";
	return op_format("error %s; see samples/oprofiled.log in the session directory", status);
}

/* Returns the exit status, or -1 with the cause in "error". */
static int call(const char *name, char **words)
{
	if (!strcmp(name, "change"))
		return change(words);
	if (!strcmp(name, "prepare"))
		return prepare(words);
	if (!strcmp(name, "announce"))
		return announce(words);
	if (!strcmp(name, "clean-up"))
		return clean_up(words);
	if (!strcmp(name, "samples-dir"))
		return print_samples_dir(words);
	if (!strcmp(name, "status"))
		return print_status();
	if (!strcmp(name, "diagnose"))
		return diagnose(words);
	if (!strcmp(name, "explain-dump") && *words)
		op_refuse("Unable to complete dump of oprofile data: %s.", explain_dump(*words));
	if (!strcmp(name, "keep")) {
		take_options(&options, DAEMON, words);
		return keep_settings(KEPT_FILE);
	}
	if (strcmp(name, "ended"))
		op_die("--helper %s is not a call of opcontrol's or operf's", name);
	forget_daemon();
	kept_file();
	return 0;
}

int run_control_helper(const char *name, char **words)
{
	int status;

	default_settings(&options);
	find_reader();
	status = call(name, words);
	if (status < 0)
		op_refuse("%s", error.text);
	return status;
}
