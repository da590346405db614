// SPDX-License-Identifier: GPL-2.0
/* A client of oprofilefs. */
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "driver/oprofilefs.h"

const char *op_driver_directory(void)
{
	return getenv("OPROFILEFS") ?: "/dev/oprofile";
}

int op_driver_open(const char *name, int flags)
{
	char *path = op_format("%s/%s", op_driver_directory(), name);
	int fd = open(path, flags | O_CLOEXEC), cause = errno;

	free(path);
	errno = cause;
	return fd;
}

int op_driver_read(const char *name, char *text, size_t size)
{
	int fd = op_driver_open(name, O_RDONLY);
	int length = fd < 0 ? -1 : op_close_and_return(fd, read(fd, text, size - 1));

	text[length < 0 ? 0 : length] = '\0';
	return length;
}

int64_t op_driver_number(const char *name)
{
	char text[24];

	return op_driver_read(name, text, sizeof(text)) > 0 ? strtoll(text, NULL, 10) : -1;
}

int op_driver_write(const char *name, const char *text)
{
	int fd = op_driver_open(name, O_WRONLY);

	return fd < 0 ? -1 : op_close_and_return(fd, op_write_all(fd, text, strlen(text)));
}

int op_driver_command(int buffer, struct op_command command)
{
	return op_write_all(buffer, &command, sizeof(command));
}
