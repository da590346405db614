// SPDX-License-Identifier: GPL-2.0
/* Files are opened by a child, since any filesystem can stop answering. */
#include <ctype.h>
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/paths.h"
#include "interpreters.h"
#include "log.h"
#include "python/python.h"

/* A program with CPython built in is larger than this, whatever its name. */
#define SMALLEST_INTERPRETER (2 << 20)
#define PATIENCE_MS 1500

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
	int fd = open_image(image);

	if (fd >= 0) {
		finding.verdict = op_recognise_python(fd, &finding.interpreter, &finding.why_not);
	} else if (is_named_python(image)) {
		finding.verdict = OP_PYTHON_UNSUPPORTED;
		op_fail(&finding.why_not, "a file that the daemon could not open");
	}
	_exit(op_write_all(answer, &finding, sizeof(finding)));
}

static bool examine_in_child(int buffer, const struct op_image_record *image,
			     struct finding *finding)
{
	bool answered = false;
	int ends[2];
	pid_t child;

	if (pipe2(ends, O_CLOEXEC))
		return false;
	child = fork();
	if (!child) {
		/* Or a child that hung would keep the driver's session open. */
		close(buffer);
		examine(image, ends[1]);
	}
	close(ends[1]);
	if (child > 0) {
		answered = poll(&(struct pollfd){ ends[0], POLLIN, 0 }, 1, PATIENCE_MS) > 0 &&
			   read(ends[0], finding, sizeof(*finding)) == sizeof(*finding);
		kill(child, SIGKILL);
		waitpid(child, NULL, answered ? 0 : WNOHANG);
	}
	close(ends[0]);
	return answered;
}

void describe_if_interpreter(int buffer, const struct op_image_record *image,
			     struct op_session *session)
{
	struct op_interpreter_command command = {
		{ .type = OP_COMMAND_INTERPRETER, .argument = image->cookie }, { 0 }
	};
	struct finding finding;
	char *note;

	if (image->facts.kind != OP_IMAGE_FILE || image->facts.flags & OP_IMAGE_NO_IDENTITY ||
	    (image->facts.size < SMALLEST_INTERPRETER && !is_named_python(image)) ||
	    !examine_in_child(buffer, image, &finding) || finding.verdict == OP_NOT_PYTHON)
		return;
	if (finding.verdict == OP_PYTHON_SUPPORTED) {
		command.interpreter = finding.interpreter;
		if (write(buffer, &command, sizeof(command)) >= 0)
			return;
		op_fail(&finding.why_not, "an interpreter that the driver refused (%s)",
			strerror(errno));
	}
	note = op_format(
		"%s is %s, so it was profiled as native code. CPython 3.9 to 3.14 is supported",
		image->name, finding.why_not.text);
	log_line("%s", note);
	op_session_add_note(session, note);
	free(note);
}
