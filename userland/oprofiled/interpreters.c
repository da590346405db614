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
#include "confine.h"
#include "interpreters.h"
#include "log.h"
#include "machine.h"
#include "python/python.h"

#define SEARCH_SECONDS 5
#define DUMP_PATIENCE_MS 1500
#define MAX_WAITING 1024

static bool name_begins(const struct op_image_record *image, const char *start)
{
	return !strncmp(op_base_name(image->name), start, strlen(start));
}

static bool is_named_python(const struct op_image_record *image)
{
	return name_begins(image, "python") || name_begins(image, "libpython");
}

/* A search costs as much as a thousand samples, and nearly every run meets these two libraries. */
static bool may_be_python(const struct op_image_record *image)
{
	return is_named_python(image) ||
	       (image->facts.size >= OP_SMALLEST_PYTHON && !name_begins(image, "libc.so.") &&
		!name_begins(image, "libstdc++.so."));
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

/* A file that cannot be looked into is worth a word only if its name says that it is Python. */
static struct op_python_finding not_examined(const struct op_image_record *image,
					     enum op_python_obstacle obstacle)
{
	return (struct op_python_finding){ .is_python = is_named_python(image),
					   .obstacle = obstacle };
}

static void __attribute__((noreturn)) examine(const struct op_image_record *image, int answer)
{
	struct op_python_finding finding = not_examined(image, OP_OBSTACLE_NOT_OPENED);
	int fd;

	confine_child(answer, SEARCH_SECONDS);
	fd = open_image(image);
	if (fd >= 0 && !op_drop_privilege(false))
		finding = op_recognise_python(fd);
	_exit(op_write_all(answer, &finding, sizeof(finding)));
}

static void act_on(const struct interpreters *interpreters, const struct op_image_record *record,
		   struct op_python_finding *finding)
{
	const struct op_interpreter_command command = {
		{ .type = OP_COMMAND_INTERPRETER, .argument = record->cookie }, finding->interpreter
	};
	struct op_image *image;
	char *sentence;

	if (!finding->obstacle && write(interpreters->buffer, &command, sizeof(command)) < 0) {
		finding->obstacle = OP_OBSTACLE_REFUSED;
		finding->detail = errno;
	}
	image = tally_mark_python(interpreters->tally, record);
	if (!image || !finding->obstacle)
		return;
	image->facts.obstacle = finding->obstacle;
	image->facts.obstacle_detail = finding->detail;
	sentence = op_describe_obstacle(image->name, &image->facts);
	log_line("%s", sentence);
	free(sentence);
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
	    !may_be_python(image))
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
	struct op_python_finding finding;

	if (read(search->answer, &finding, sizeof(finding)) != sizeof(finding))
		finding = not_examined(search->image, OP_OBSTACLE_TOO_SLOW);
	if (finding.is_python)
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
