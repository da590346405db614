// SPDX-License-Identifier: GPL-2.0
/* The driver knows a file as a mapping has it, which on overlayfs is not as a path has it. */
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "driver/oprofilefs.h"
#include "installed_pythons.h"
#include "python/python.h"

#define MAX_MAPPED 64

struct mapped {
	void *pages[MAX_MAPPED];
	size_t count;
};

/* Takes @path. No byte of the file is read. */
static bool map_file(struct mapped *mapped, char *path)
{
	struct op_error ignored;
	int fd = mapped->count < MAX_MAPPED && !access(path, F_OK) ?
			 op_open_regular(path, 0, &ignored) :
			 -1;
	void *page;

	free(path);
	if (fd < 0)
		return false;
	page = mmap(NULL, 1, PROT_READ | PROT_EXEC, MAP_PRIVATE, fd, 0);
	if (page != MAP_FAILED)
		mapped->pages[mapped->count++] = page;
	close(fd);
	return true;
}

/* A program may embed libpython where no python3 is installed, but seldom outside /usr. */
static void map_libraries(struct mapped *mapped, const char *bin)
{
	static const char *const directories[] = { "lib", "lib64", "lib/aarch64-linux-gnu",
						   "lib/arm-linux-gnueabihf",
						   "lib/x86_64-linux-gnu" };

	for (size_t i = 0; i < ARRAY_SIZE(directories); i++) {
		char *directory = op_format("%s/../%s", bin, directories[i]);
		bool exists = !access(directory, F_OK);

		for (int minor = OP_OLDEST_PYTHON; exists && minor <= OP_NEWEST_PYTHON; minor++)
			map_file(mapped, op_format("%s/libpython3.%d.so.1.0", directory, minor));
		free(directory);
	}
}

static bool map_programs(struct mapped *mapped, const char *bin)
{
	bool found = map_file(mapped, op_format("%s/python3", bin));

	for (int minor = OP_OLDEST_PYTHON; minor <= OP_NEWEST_PYTHON; minor++)
		found |= map_file(mapped, op_format("%s/python3.%d", bin, minor));
	return found;
}

void name_likely_pythons(int buffer)
{
	char *path = op_strdup(getenv("PATH") ?: "/usr/local/bin:/usr/bin"), *rest = path;
	struct mapped mapped = { .count = 0 };

	map_libraries(&mapped, "/usr/bin");
	for (const char *bin; (bin = strsep(&rest, ":"));) {
		if (*bin == '/' && map_programs(&mapped, bin) && strcmp(bin, "/usr/bin"))
			map_libraries(&mapped, bin);
	}
	/* If this is refused, they are named by their first samples, like any other file. */
	op_driver_command(buffer, (struct op_command){ .type = OP_COMMAND_NAME_PYTHONS });
	while (mapped.count)
		munmap(mapped.pages[--mapped.count], 1);
	free(path);
}
