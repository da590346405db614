// SPDX-License-Identifier: GPL-2.0
#include "symbols/mapping.h"

#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

static struct op_mapping *mappings;
static size_t page_size;

static bool replace_with_zeros(void *page)
{
	const int flags = MAP_FIXED | MAP_PRIVATE | MAP_ANONYMOUS;

	/* cppcheck-suppress [invalidFunctionArg, leakReturnValNotUsed] */
	if (mmap(page, page_size, PROT_READ | PROT_WRITE, flags, -1, 0) == MAP_FAILED)
		return false;
	return true;
}

/* The signal comes from an access of our own, so never while the list is being changed. */
static void replace_lost_page(int number, siginfo_t *info, void *context)
{
	(void)context;
	for (struct op_mapping *mapping = mappings; mapping; mapping = mapping->next) {
		size_t offset = (uintptr_t)info->si_addr - (uintptr_t)mapping->bytes;

		if (info->si_code > 0 && offset < mapping->size &&
		    replace_with_zeros(mapping->bytes + offset / page_size * page_size)) {
			mapping->lost_pages = true;
			return;
		}
	}
	signal(number, SIG_DFL);
	raise(number);
}

static void catch_lost_pages(void)
{
	const struct sigaction action = { .sa_sigaction = replace_lost_page,
					  .sa_flags = SA_SIGINFO };

	if (page_size)
		return;
	page_size = sysconf(_SC_PAGESIZE);
	sigaction(SIGBUS, &action, NULL);
}

struct op_mapping *op_map(int fd, struct op_error *error)
{
	struct op_mapping *mapping;
	struct stat status;
	void *bytes;

	if (fstat(fd, &status) || !status.st_size) {
		op_fail(error, "it is empty");
		return NULL;
	}
	if ((uint64_t)status.st_size > SIZE_MAX / 2) {
		op_fail(error, "it is too large for this machine");
		return NULL;
	}
	bytes = mmap(NULL, status.st_size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_NORESERVE, fd,
		     0);
	if (bytes == MAP_FAILED) {
		op_fail(error, "%s", strerror(errno));
		return NULL;
	}
	catch_lost_pages();
	mapping = op_calloc(1, sizeof(*mapping));
	*mapping = (struct op_mapping){ NULL, status.st_size, status, -1, .next = mappings };
	mapping->bytes = bytes;
	mappings = mapping;
	return mapping;
}

void op_unmap(struct op_mapping *mapping)
{
	struct op_mapping **link = &mappings;

	while (*link != mapping)
		link = &(*link)->next;
	*link = mapping->next;
	munmap(mapping->bytes, mapping->size);
	if (mapping->fd >= 0)
		close(mapping->fd);
	free(mapping);
}

static bool is_same_time(struct timespec a, struct timespec b)
{
	return a.tv_sec == b.tv_sec && a.tv_nsec == b.tv_nsec;
}

bool op_mapping_has_changed(const struct op_mapping *mapping, const char *path)
{
	const struct stat *then = &mapping->status;
	struct stat now;

	if (mapping->lost_pages)
		return true;
	if (mapping->fd >= 0 ? fstat(mapping->fd, &now) : stat(path, &now))
		return false;
	if (now.st_ino != then->st_ino || now.st_dev != then->st_dev)
		return false;
	if (now.st_size != then->st_size || !is_same_time(now.st_mtim, then->st_mtim))
		return true;
	/* "cp -p" sets the time of modification back. A rename changes the status too, and no byte. */
	return !is_same_time(now.st_ctim, then->st_ctim) && !stat(path, &now) &&
	       now.st_ino == then->st_ino && now.st_dev == then->st_dev;
}
