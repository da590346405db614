// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <fcntl.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "directory.h"
#include "log.h"

#define LOG_FILE "oprofiled.log"
#define MAX_LOG_BYTES (64 << 10)

static bool is_ours;

int open_log(const char *session_dir, struct op_error *error)
{
	int directory = open_session_directory(session_dir, "samples", error), fd;

	if (directory < 0)
		return -1;
	fd = open_plain_file(directory, LOG_FILE, O_WRONLY | O_APPEND | O_CREAT);
	if (fd < 0)
		op_fail(error, "cannot write %s/samples/" LOG_FILE ": %s", session_dir,
			errno == ELOOP || errno == EINVAL ? "it is a link, or not a file" :
							    strerror(errno));
	close(directory);
	if (fd < 0)
		return -1;
	dup2(fd, STDERR_FILENO);
	close(fd);
	is_ours = true;
	return 0;
}

void log_line(const char *format, ...)
{
	char line[1024], *printable;
	struct stat status;
	va_list arguments;

	/* It starts again rather than fill a small disk. */
	if (is_ours && !fstat(STDERR_FILENO, &status) && status.st_size > MAX_LOG_BYTES &&
	    ftruncate(STDERR_FILENO, 0))
		return;
	va_start(arguments, format);
	vsnprintf(line, sizeof(line), format, arguments);
	va_end(arguments);
	printable = op_printable(line);
	fprintf(stderr, "[%lld] %s\n", (long long)time(NULL), printable);
	free(printable);
}
