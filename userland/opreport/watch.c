// SPDX-License-Identifier: GPL-2.0
/*
 * A live view. Each round asks the daemon for a dump and shows what the session
 * gained. It needs no more of a terminal than a VT100 has.
 */
#include <errno.h>
#include <inttypes.h>
#include <poll.h>
#include <signal.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <termios.h>
#include <unistd.h>

#include "driver/oprofilefs.h"
#include "opreport.h"

#define CLEAR_SCREEN "\033[H\033[J"
#define CURSOR_HOME "\033[H"
#define CLEAR_REST_OF_LINE "\033[K"
#define CLEAR_REST_OF_SCREEN "\033[J"
/* Beside a task's name, so that 80 columns leave room for the function. */
#define NARROW_IMAGE_WIDTH 15

/* The session at one moment. It has no rows while it is empty. */
struct snapshot {
	struct op_profile profile;
	struct rows rows;
	struct op_error why_empty;
};

struct entry {
	const struct row *row;
	uint64_t count;
};

struct screen {
	bool redraws;
	bool shows_totals;
	size_t columns;
	size_t lines_left;
};

static volatile sig_atomic_t stopping;
static struct termios saved_modes;
static bool reads_keys;

static void stop(int signal)
{
	stopping = signal;
}

static void restore_terminal(void)
{
	tcsetattr(STDIN_FILENO, TCSANOW, &saved_modes);
}

static void take_terminal(void)
{
	struct termios modes;

	if (tcgetpgrp(STDIN_FILENO) != getpgrp() || tcgetattr(STDIN_FILENO, &saved_modes))
		return;
	modes = saved_modes;
	modes.c_lflag &= ~(ICANON | ECHO);
	modes.c_cc[VMIN] = 1;
	modes.c_cc[VTIME] = 0;
	/* A shell that took over after Ctrl-Z would inherit these modes. */
	modes.c_cc[VSUSP] = _POSIX_VDISABLE;
	atexit(restore_terminal);
	reads_keys = !tcsetattr(STDIN_FILENO, TCSANOW, &modes);
}

/* The number in an oprofilefs file, or -1. */
static long read_number(const char *name)
{
	char text[32];

	return op_driver_read(name, text, sizeof(text)) < 0 || !*text ? -1 : strtol(text, NULL, 10);
}

static void dump(void)
{
	long status;

	if (read_number("reader_pid") <= 0)
		op_die("--watch needs a running profiler: run opcontrol --start");
	if (op_driver_write("dump", "1\n") < 0)
		op_die("cannot ask for a dump: %s", strerror(errno));
	status = read_number("dump_wait");
	if (status > 0)
		op_die("the daemon could not save its samples: %s", strerror(status));
}

static void take_snapshot(struct snapshot *snapshot, const struct settings *settings)
{
	free_rows(&snapshot->rows);
	op_profile_free(&snapshot->profile);
	dump();
	if (op_profile_load(&snapshot->profile, &settings->options, &settings->options.request.new,
			    &snapshot->why_empty))
		return;
	collect_rows(&snapshot->rows, &snapshot->profile, ROWS_OF_FUNCTIONS);
}

/* Cut to the screen's width, between characters. */
static void OP_PRINTF(2, 3) show(struct screen *screen, const char *format, ...)
{
	size_t length = 0, columns = 0;
	char line[1024], *printable;
	va_list arguments;

	if (!screen->lines_left)
		return;
	screen->lines_left--;
	va_start(arguments, format);
	vsnprintf(line, sizeof(line), format, arguments);
	va_end(arguments);
	printable = op_printable(line);
	for (; printable[length]; length++) {
		columns += (printable[length] & 0xc0) != 0x80;
		if (columns >= screen->columns)
			break;
	}
	printf("%.*s%s\n", (int)length, printable, screen->redraws ? CLEAR_REST_OF_LINE : "");
	free(printable);
}

static void show_wrapped(struct screen *screen, const char *text)
{
	size_t width = screen->columns - 1, length = strlen(text);

	for (size_t at = 0; at < length; at += width)
		show(screen, "%.*s", (int)width, text + at);
}

static int compare_entries(const void *left, const void *right)
{
	const struct entry *a = left, *b = right;

	return op_compare(b->count, a->count) ?: op_compare(a->row->function, b->row->function);
}

static void show_row(struct screen *screen, const char *count, const char *share, const char *task,
		     const char *image, const char *function)
{
	int task_width = task ? OP_WIDTH_IMAGE : 0;
	int image_width = task ? NARROW_IMAGE_WIDTH : OP_WIDTH_IMAGE;

	show(screen, "%-8s %-9s%-*.*s%-*.*s%s", count, share, task_width, task_width - 1,
	     task ?: "", image_width, image_width - 1, image, function);
}

static void show_entries(struct screen *screen, const struct entry *entries, size_t count,
			 uint64_t total)
{
	static const char *const titles[] = {
		[OP_BY_PROCESS] = "process", [OP_BY_THREAD] = "thread"
	};
	const struct op_profile *profile = entries->row->profile;
	enum op_grouping by = profile->options->by;

	show_row(screen, "samples", "%", titles[by], "image name", "symbol name");
	for (size_t i = 0; i < count && entries[i].count && screen->lines_left; i++) {
		const struct row *row = entries[i].row;
		double share = op_percent(entries[i].count, total);
		char number[24];

		snprintf(number, sizeof(number), "%" PRIu64, entries[i].count);
		if (share >= profile->options->threshold &&
		    op_function_is_listed(profile, row->function))
			show_row(screen, number, op_percent_text(share).text,
				 by ? op_object_name(profile, row->owner) : NULL,
				 op_object_name(profile, row->object),
				 op_function_name(profile, row->function));
	}
}

static void show_profile(struct screen *screen, struct snapshot *now, struct snapshot *before)
{
	const struct op_profile *profile = &now->profile;
	struct entry *entries = op_calloc(now->rows.count, sizeof(*entries));
	/* A session that has shrunk was reset, and all of it is new. */
	bool subtracts = !screen->shows_totals && before->rows.count &&
			 before->profile.groups[0].total <= profile->groups[0].total;
	struct op_words problems = { 0 };
	uint64_t total = 0;

	if (subtracts)
		pair_rows(&now->rows, &before->rows);
	for (size_t i = 0; i < now->rows.count; i++) {
		const struct row *row = &now->rows.items[i];
		uint64_t earlier = subtracts && row->old ? row->old->counts[0] : 0;

		entries[i] =
			(struct entry){ row,
					row->counts[0] > earlier ? row->counts[0] - earlier : 0 };
		total += entries[i].count;
	}
	qsort(entries, now->rows.count, sizeof(*entries), compare_entries);
	show(screen, "%s: %" PRIu64 " samples %s%s%s", profile->groups[0].title, total,
	     screen->shows_totals ? "in all" : "since the last screen",
	     read_number("enable") ? "" : " (paused)", reads_keys ? "; t: totals, q: quit" : "");
	show(screen, "source %s, interrupt %s; %" PRIu64 " lost and %" PRIu64 " throttled in all",
	     profile->quality.source, profile->quality.interrupt, profile->quality.lost,
	     profile->quality.throttled);
	op_list_warnings(&problems, &profile->quality, OP_ON_FILES);
	if (problems.count)
		show(screen, "warning: %s", problems.items[0]);
	op_words_free(&problems);
	if (total)
		show_entries(screen, entries, now->rows.count, total);
	else
		show(screen, "Nothing new in %s.", profile->recording.session_dir);
	free(entries);
}

static void draw(struct screen *screen, struct snapshot *now, struct snapshot *before)
{
	struct winsize size = { 0 };

	/* A serial line knows no size. */
	ioctl(STDOUT_FILENO, TIOCGWINSZ, &size);
	screen->columns = size.ws_col > 1 ? size.ws_col : 80;
	screen->lines_left = (size.ws_row > 1 ? size.ws_row : 24) - 1;
	if (screen->redraws)
		fputs(CURSOR_HOME, stdout);
	if (now->rows.count)
		show_profile(screen, now, before);
	else
		show_wrapped(screen, now->why_empty.text);
	fputs(screen->redraws ? CLEAR_REST_OF_SCREEN : "\n", stdout);
	op_close_output(stdout, NULL);
}

static void wait_for_key(struct screen *screen, double seconds)
{
	struct pollfd input = { .fd = STDIN_FILENO, .events = POLLIN };
	char key;

	if (stopping || poll(&input, reads_keys, seconds * 1000) <= 0)
		return;
	if (read(STDIN_FILENO, &key, 1) != 1 || key == 'q')
		stopping = true;
	else if (key == 't')
		screen->shows_totals = !screen->shows_totals;
}

void watch(struct settings *settings)
{
	static const int signals[] = { SIGINT, SIGTERM, SIGHUP, SIGQUIT };
	const struct sigaction action = { .sa_handler = stop };
	const char *terminal = getenv("TERM");
	static struct snapshot snapshots[2];
	struct screen screen = { 0 };

	settings->options.quiet = true;
	settings->options.merge = OP_MERGE_ALL;
	take_snapshot(&snapshots[1], settings);
	for (size_t i = 0; i < ARRAY_SIZE(signals); i++)
		sigaction(signals[i], &action, NULL);
	screen.redraws = isatty(STDOUT_FILENO) && !(terminal && !strcmp(terminal, "dumb"));
	if (isatty(STDOUT_FILENO))
		take_terminal();
	if (screen.redraws)
		fputs(CLEAR_SCREEN "Sampling...", stdout);
	fflush(stdout);
	for (uint64_t round = 0; !settings->iterations || round < settings->iterations; round++) {
		wait_for_key(&screen, settings->watch_seconds);
		if (stopping)
			break;
		take_snapshot(&snapshots[round & 1], settings);
		draw(&screen, &snapshots[round & 1], &snapshots[~round & 1]);
	}
}
