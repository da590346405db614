// SPDX-License-Identifier: GPL-2.0
/* Profiles a known workload with operf, as a user would, and says whether that came out right. */
#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <getopt.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/sysinfo.h>
#include <unistd.h>

#include "base/child.h"
#include "base/paths.h"
#include "driver/oprofilefs.h"
#include "verdicts.h"

#define FOUND_WRONG 3
#define MOST_SECONDS 600

static const char usage[] =
	"usage: opcheck [OPTION...]\n"
	"Profiles a known workload, and says whether the results are right on this board.\n"
	"  --seconds=N              the length of each of its four runs (5)\n"
	"  --source=pmu|perf|timer  check that source, and not the one that operf chooses\n"
	"  -h, --help   -v, --version\n";

static char *self, *scratch;
static const char *seconds = "5", *source = "--source=auto";
static volatile sig_atomic_t interrupted;

/* The script that is running has the signal too, and cleans up before it ends. */
static void on_signal(int number)
{
	interrupted = number;
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *walk)
{
	(void)status, (void)type, (void)walk;
	return remove(path);
}

static void remove_scratch(void)
{
	nftw(scratch, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
}

/* In $OPDIR, beside this program, or on PATH. */
static const char *locate(const char *name)
{
	char *path = getenv("OPDIR") ? op_format("%s/%s", getenv("OPDIR"), name) : NULL;

	if (path && !access(path, X_OK))
		return path;
	path = op_format("%.*s%s", (int)(op_base_name(self) - self), self, name);
	return access(path, X_OK) ? name : path;
}

/* Gives all that the script printed. */
#define run_script(output, name, ...)                                                    \
	run_command(output, (const char *[]){ "/bin/sh", "-c", "exec \"$@\" 2>&1", "sh", \
					      locate(name), __VA_ARGS__, NULL })

static bool run_command(char **output, const char *const *words)
{
	struct op_child child;
	size_t size = 0;
	int cause = op_child_start(&child, words, -1, false);
	bool succeeded;

	if (cause)
		op_die("cannot run %s: %s", words[0], strerror(cause));
	*output = NULL;
	if (getdelim(output, &size, '\0', child.output) <= 0)
		*output = op_strdup("");
	succeeded = op_child_finish(&child);
	if (interrupted)
		exit(128 + interrupted);
	return succeeded;
}

static void print_machine(void)
{
	bool was_mounted = op_driver_number("reader_pid") >= 0;
	bool had_directory = !access(op_driver_directory(), F_OK);
	char model[128] = "", *diagnosis, *ignored;
	int fd = open("/proc/device-tree/model", O_RDONLY);
	struct sysinfo system;

	if (fd < 0 || op_close_and_return(fd, read(fd, model, sizeof(model) - 1)) <= 0)
		strcpy(model, "not named");
	sysinfo(&system);
	printf("board: %s; %ld CPUs, %llu MB\n", op_printable(model), sysconf(_SC_NPROCESSORS_ONLN),
	       (unsigned long long)system.totalram * system.mem_unit >> 20);
	/* If this fails, the first recording says whether that matters. */
	run_script(&diagnosis, "opcontrol", "--diagnose", "--transient", source);
	printf("%s\n", diagnosis);
	if (!was_mounted && !op_driver_number("reader_pid"))
		run_script(&ignored, "opcontrol", "--deinit");
	if (!had_directory)
		rmdir(op_driver_directory());
}

static void print_warnings(char *output)
{
	for (char *line; (line = strsep(&output, "\n"));) {
		if (!strncmp(line, "warning:", 8))
			puts(line);
	}
}

static void record(struct run *run, const char *name, const char *option)
{
	char *directory = op_format("%s/%s", scratch, name), *output;
	char *truth = op_format("%s/truth", scratch);
	struct op_error error;
	int fd;

	if (!run_script(&output, "operf", "--top=0", source, option, "--session-dir", directory,
			self, "--seconds", seconds, "--work", truth)) {
		fputs(output, stdout);
		op_die("the %s recording failed", name);
	}
	print_warnings(output);
	fd = open(truth, O_RDONLY);
	if (fd < 0 || op_close_and_return(fd, read(fd, &run->truth, sizeof(run->truth))) !=
			      sizeof(run->truth))
		op_die("the workload left no timings in %s", truth);
	fd = op_open_regular(op_format("%s/samples/current/" OP_SESSION_FILE, directory), 0,
			     &error);
	if (fd < 0 || op_close_and_return(fd, op_session_read(&run->session, fd, &error)))
		op_die("cannot read the %s recording: %s", name, error.text);
}

static int work(uint64_t length_ns, const char *path)
{
	struct truth truth;
	int fd;

	run_workload(length_ns, &truth);
	fd = open(path, O_WRONLY | O_CREAT | O_TRUNC, 0600);
	if (fd < 0 || op_close_and_return(fd, op_write_all(fd, &truth, sizeof(truth))))
		op_die("cannot write %s: %s", path, strerror(errno));
	return 0;
}

static int check(uint64_t length_ns)
{
	static struct run flat, stacks, wall;
	struct truth unprofiled;
	bool is_right;

	print_machine();
	record(&flat, "flat", "--callgraph=0");
	is_right = judge_shares(&flat);
	is_right &= judge_totals(&flat);
	record(&stacks, "call graph", "--callgraph");
	is_right &= judge_stacks(&stacks);
	record(&wall, "wall time", "--wall");
	is_right &= judge_clock(&wall);
	run_workload(length_ns, &unprofiled);
	print_cost("flat", &flat, &unprofiled);
	print_cost("stacks", &stacks, &unprofiled);
	puts(is_right ?
		     "Nothing came out wrong." :
		     "Something came out WRONG. If it does again on an idle board, send all of this in a bug report.");
	return is_right ? 0 : FOUND_WRONG;
}

static void prepare(void)
{
	static const int signals[] = { SIGHUP, SIGINT, SIGTERM, SIGPIPE };
	const struct sigaction action = { .sa_handler = on_signal, .sa_flags = SA_RESTART };

	if (geteuid())
		op_die("only root can profile");
	self = realpath("/proc/self/exe", NULL);
	if (!self)
		op_die("/proc is not mounted: run mount -t proc proc /proc");
	/* Samples name the file, whatever link it was started by. */
	program_invocation_short_name = (char *)op_base_name(self);
	for (size_t i = 0; i < ARRAY_SIZE(signals); i++)
		sigaction(signals[i], &action, NULL);
	scratch = op_format("%s/opcheck.XXXXXX", getenv("TMPDIR") ?: "/tmp");
	if (!mkdtemp(scratch))
		op_die("cannot make %s: %s; set TMPDIR", scratch, strerror(errno));
	atexit(remove_scratch);
	setvbuf(stdout, NULL, _IOLBF, 0);
}

int main(int argc, char **argv)
{
	static const struct option options[] = {
		{ "seconds", required_argument, NULL, 'l' },
		{ "source", required_argument, NULL, 's' },
		{ "work", required_argument, NULL, 'w' },
		{ "help", no_argument, NULL, 'h' },
		{ "version", no_argument, NULL, 'v' },
		{ 0 },
	};
	const char *truth_path = NULL;
	uint64_t length;

	for (int option; (option = getopt_long(argc, argv, "hv", options, NULL)) != -1;) {
		switch (option) {
		case 'l':
			seconds = optarg;
			break;
		case 's':
			source = op_format("--source=%s", optarg);
			break;
		case 'w':
			truth_path = optarg;
			break;
		case 'h':
			fputs(usage, stdout);
			return 0;
		case 'v':
			op_print_version();
			return 0;
		default:
			return 1;
		}
	}
	if (optind < argc)
		op_die("\"%s\" is not an option; see --help", argv[optind]);
	if (!op_parse_number(seconds, &length) || !length || length > MOST_SECONDS)
		op_die("--seconds takes a number from 1 to %d", MOST_SECONDS);
	if (truth_path)
		return work(length * OP_NS_A_SECOND, truth_path);
	prepare();
	return check(length * OP_NS_A_SECOND);
}
