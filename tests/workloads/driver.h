/* SPDX-License-Identifier: GPL-2.0 */
/* The steps from an unloaded driver to an open buffer, and back. Each is false on failure. */
#ifndef DRIVER_H
#define DRIVER_H

#include <err.h>
#include <fcntl.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mount.h>
#include <sys/syscall.h>
#include <unistd.h>

#define FS "/dev/oprofile"

static int module, buffer = -1;

static inline void find_module(void)
{
	const char *path = getenv("OPROFILE_KO");

	module = path ? open(path, O_RDONLY) : -1;
	if (module < 0)
		err(1, "$OPROFILE_KO");
}

static inline bool load(void)
{
	return !syscall(SYS_finit_module, module, "", 0);
}

static inline bool unload(void)
{
	return !syscall(SYS_delete_module, "oprofile", O_NONBLOCK);
}

static inline bool attach(void)
{
	return !mount("nodev", FS, "oprofilefs", 0, NULL);
}

static inline bool detach_with(int flags)
{
	return !umount2(FS, flags);
}

static inline bool detach(void)
{
	return detach_with(0);
}

static inline bool open_buffer_with(int flags)
{
	buffer = open(FS "/buffer", flags);
	return buffer >= 0;
}

static inline bool open_buffer(void)
{
	return open_buffer_with(O_RDONLY);
}

static inline bool close_buffer(void)
{
	bool done = !close(buffer);

	buffer = -1;
	return done;
}

static inline bool put(const char *path, const char *text)
{
	int fd = open(path, O_WRONLY);
	bool done = write(fd, text, strlen(text)) > 0;

	close(fd);
	return done;
}

static inline bool start(void)
{
	return put(FS "/enable", "1");
}

#endif
