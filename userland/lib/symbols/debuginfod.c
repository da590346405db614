// SPDX-License-Identifier: GPL-2.0
/* libdebuginfod brings curl and TLS with it, so it is loaded only when it is first needed. */
#include "symbols/debuginfod.h"

#include <dlfcn.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define LIBRARY "libdebuginfod.so.1"

typedef void *begin_fn(void);
typedef int find_fn(void *client, const unsigned char *build_id, int size, char **path);

static struct {
	bool tried;
	void *library;
	/* NULL if there is none, or the servers do not answer. */
	void *client;
	find_fn *find_executable;
	find_fn *find_debuginfo;
} debuginfod;

static void load_library(void)
{
	begin_fn *begin;

	debuginfod.tried = true;
	debuginfod.library = dlopen(LIBRARY, RTLD_NOW);
	begin = debuginfod.library ? dlsym(debuginfod.library, "debuginfod_begin") : NULL;
	if (!begin) {
		op_warn("DEBUGINFOD_URLS is set, but nothing is fetched: %s.", dlerror());
		return;
	}
	debuginfod.find_executable = dlsym(debuginfod.library, "debuginfod_find_executable");
	debuginfod.find_debuginfo = dlsym(debuginfod.library, "debuginfod_find_debuginfo");
	debuginfod.client = begin();
}

static char *fetch(const uint8_t *build_id, size_t size, bool debug_file)
{
	char *path = NULL;
	int fd;

	if (!debuginfod.tried)
		load_library();
	if (!debuginfod.client)
		return NULL;
	fd = (debug_file ? debuginfod.find_debuginfo :
			   debuginfod.find_executable)(debuginfod.client, build_id, size, &path);
	if (fd >= 0)
		close(fd);
	if (fd >= 0 || fd == -ENOENT)
		return path;
	/* These limits are the user's own, and each is on one file. */
	if (fd == -EFBIG || (fd == -ETIME && getenv("DEBUGINFOD_MAXTIME"))) {
		op_warn("a file is not fetched, as it is over %s.",
			fd == -EFBIG ? "DEBUGINFOD_MAXSIZE" : "DEBUGINFOD_MAXTIME");
		return NULL;
	}
	/* Each further file would wait as long again. */
	op_warn("nothing more is fetched from DEBUGINFOD_URLS: %s.", strerror(-fd));
	debuginfod.client = NULL;
	return NULL;
}

void op_use_debuginfod(struct op_search *search)
{
	const char *urls = getenv("DEBUGINFOD_URLS");

	if (urls && urls[strspn(urls, " \t\n")])
		search->fetch = fetch;
}
