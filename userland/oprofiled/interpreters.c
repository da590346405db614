// SPDX-License-Identifier: GPL-2.0
#include <ctype.h>
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/paths.h"
#include "base/privilege.h"
#include "interpreters.h"
#include "log.h"
#include "machine.h"
#include "python/python.h"

/* A program with CPython built in is larger than this, whatever its name. */
#define SMALLEST_INTERPRETER (2 << 20)
#define SEARCH_SECONDS 5
#define DUMP_PATIENCE_MS 1500
#define MAX_WAITING 1024
/* Above any that the daemon has open. */
#define MAX_FD 255

struct finding {
	enum op_python_verdict verdict;
	struct op_interpreter interpreter;
	struct op_error why_not;
};

static bool is_named_python(const struct op_image_record *image)
{
	const char *name = op_base_name(image->name);

	return !strncmp(name, "python", strlen("python")) ||
	       !strncmp(name, "libpython", strlen("libpython"));
}

/* Takes @path. A wrong file would only give offsets that fail the module's checks. */
static int open_if_same(char *path, const struct op_image_facts *facts)
{
	struct op_error ignored;
	struct stat status;
	int fd = -1;

	if (!stat(path, &status) && (uint64_t)status.st_size == facts->size &&
	    (uint64_t)status.st_mtime == facts->time)
		fd = op_open_regular(path, 0, &ignored);
	free(path);
	return fd;
}

/* The file may be in a container, or have been replaced since its process began. */
static int open_image(const struct op_image_record *image)
{
	int fd = open_if_same(op_strdup(image->name), &image->facts);
	DIR *processes = fd < 0 ? opendir("/proc") : NULL;
	const struct dirent *entry;

	while (fd < 0 && processes && (entry = readdir(processes))) {
		if (!isdigit(*entry->d_name))
			continue;
		fd = open_if_same(op_format("/proc/%s/exe", entry->d_name), &image->facts);
		if (fd < 0)
			fd = open_if_same(op_format("/proc/%s/root%s", entry->d_name, image->name),
					  &image->facts);
	}
	if (processes)
		closedir(processes);
	return fd;
}

static void __attribute__((noreturn)) examine(const struct op_image_record *image, int answer)
{
	struct finding finding = { OP_NOT_PYTHON };
	int fd;

	/* The parser must hold nothing of root's, and a child that hangs must not hold the driver. */
	for (fd = 0; fd <= MAX_FD; fd++) {
		if (fd != answer)
			close(fd);
	}
	signal(SIGALRM, SIG_DFL);
	alarm(SEARCH_SECONDS);
	fd = open_image(image);
	if (fd >= 0 && !op_drop_privilege(false)) {
		finding.verdict = op_recognise_python(fd, &finding.interpreter, &finding.why_not);
	} else if (is_named_python(image)) {
		finding.verdict = OP_PYTHON_UNSUPPORTED;
		op_fail(&finding.why_not, "a file that the daemon could not open");
	}
	_exit(op_write_all(answer, &finding, sizeof(finding)));
}

static void act_on(const struct interpreters *interpreters, const struct op_image_record *image,
		   struct finding *finding)
{
	const struct op_interpreter_command command = {
		{ .type = OP_COMMAND_INTERPRETER, .argument = image->cookie }, finding->interpreter
	};
	char *note;

	if (finding->verdict == OP_NOT_PYTHON)
		return;
	if (finding->verdict == OP_PYTHON_SUPPORTED) {
		if (write(interpreters->buffer, &command, sizeof(command)) >= 0)
			return;
		op_fail(&finding->why_not, "an interpreter that the driver refused (%s)",
			strerror(errno));
	}
	note = op_format(
		"%s is %.*s, so it was profiled as native code. CPython 3.9 to 3.14 is supported",
		image->name, (int)sizeof(finding->why_not.text), finding->why_not.text);
	log_line("%s", note);
	op_session_add_note(interpreters->session, note);
	free(note);
}

/* Takes over @image. */
static void start_search(struct search *search, struct op_image_record *image)
{
	int ends[2] = { -1, -1 };
	pid_t child = pipe2(ends, O_CLOEXEC | O_NONBLOCK) ? -1 : fork();

	if (!child)
		examine(image, ends[1]);
	if (child > 0) {
		*search = (struct search){ child, ends[0], image, false };
	} else {
		log_line("cannot look for Python in %s: %s", image->name, strerror(errno));
		close(ends[0]);
		free(image);
	}
	close(ends[1]);
}

/* The likeliest first, so that large libraries on slow storage do not hold it up. */
static struct op_image_record *take_next(struct interpreters *interpreters)
{
	struct op_image_record **waiting = interpreters->waiting, *image;
	size_t last = --interpreters->nr_waiting, next = 0;

	while (next < last && !is_named_python(waiting[next]))
		next++;
	image = waiting[next];
	waiting[next] = waiting[last];
	return image;
}

static void start_searches(struct interpreters *interpreters)
{
	for (size_t i = 0; i < MAX_SEARCHES && interpreters->nr_waiting; i++) {
		if (!interpreters->searches[i].child)
			start_search(&interpreters->searches[i], take_next(interpreters));
	}
}

void interpreters_consider(struct interpreters *interpreters, const struct op_image_record *image)
{
	if (image->facts.kind != OP_IMAGE_FILE || image->facts.flags & OP_IMAGE_NO_IDENTITY ||
	    (image->facts.size < SMALLEST_INTERPRETER && !is_named_python(image)))
		return;
	if (interpreters->nr_waiting == MAX_WAITING) {
		log_line("cannot look for Python in %s: too many files wait", image->name);
		return;
	}
	if (!interpreters->waiting)
		interpreters->waiting = op_calloc(MAX_WAITING, sizeof(*interpreters->waiting));
	interpreters->waiting[interpreters->nr_waiting++] =
		memcpy(op_calloc(image->head.size, 1), image, image->head.size);
	start_searches(interpreters);
}

/* No event is asked for, so poll() tells only of a pipe that closes, as its child ends. */
void interpreters_list_fds(const struct interpreters *interpreters, struct pollfd *fds)
{
	for (size_t i = 0; i < MAX_SEARCHES; i++) {
		const struct search *search = &interpreters->searches[i];

		fds[i] = (struct pollfd){ .fd = search->child ? search->answer : -1 };
	}
}

static void end_search(const struct interpreters *interpreters, struct search *search)
{
	struct finding finding = { OP_NOT_PYTHON };

	if (read(search->answer, &finding, sizeof(finding)) != sizeof(finding)) {
		finding.verdict =
			is_named_python(search->image) ? OP_PYTHON_UNSUPPORTED : OP_NOT_PYTHON;
		op_fail(&finding.why_not, "a file that could not be read in time");
	}
	act_on(interpreters, search->image, &finding);
	kill(search->child, SIGKILL);
	waitpid(search->child, NULL, 0);
	close(search->answer);
	free(search->image);
	search->child = 0;
}

void interpreters_take_answers(struct interpreters *interpreters, const struct pollfd *fds)
{
	for (size_t i = 0; i < MAX_SEARCHES; i++) {
		if (fds[i].revents)
			end_search(interpreters, &interpreters->searches[i]);
	}
	start_searches(interpreters);
}

static bool is_worth_waiting(const struct interpreters *interpreters)
{
	for (size_t i = 0; i < MAX_SEARCHES; i++) {
		if (interpreters->searches[i].child && !interpreters->searches[i].is_overdue)
			return true;
	}
	return false;
}

void interpreters_settle(struct interpreters *interpreters)
{
	int64_t left, deadline = now_ms() + DUMP_PATIENCE_MS;
	struct pollfd fds[MAX_SEARCHES];

	while (is_worth_waiting(interpreters) && (left = deadline - now_ms()) > 0) {
		interpreters_list_fds(interpreters, fds);
		if (poll(fds, MAX_SEARCHES, left) > 0)
			interpreters_take_answers(interpreters, fds);
	}
	for (size_t i = 0; i < MAX_SEARCHES; i++)
		interpreters->searches[i].is_overdue = true;
}
