// SPDX-License-Identifier: GPL-2.0
#include "ledger.h"

#include <linux/memfd.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/syscall.h>

struct header {
	/* The bytes of entries that follow. */
	uint32_t used;
	uint32_t is_incomplete;
};

/* Its counts or its text follow. A text's length is the detail. */
struct entry {
	uint32_t size;
	uint32_t kind;
	uint32_t subject;
	uint32_t detail;
};

static struct header *ledger;
static size_t ledger_size;

/* Not a file in /tmp: if that filled up, the next count would raise SIGBUS in the program. */
int ledger_create(size_t size)
{
	int fd = syscall(SYS_memfd_create, "oprofile", MFD_CLOEXEC);

	if (fd >= 0 && ftruncate(fd, size)) {
		close(fd);
		return -1;
	}
	return fd;
}

bool ledger_open(int fd)
{
	struct stat status;
	void *mapping;

	if (fstat(fd, &status))
		return false;
	mapping = mmap(NULL, status.st_size, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
	if (mapping == MAP_FAILED)
		return false;
	ledger = mapping;
	ledger_size = status.st_size;
	return true;
}

void ledger_close(void)
{
	if (ledger)
		munmap(ledger, ledger_size);
	ledger = NULL;
}

void ledger_mark_incomplete(void)
{
	if (ledger)
		ledger->is_incomplete = true;
}

static struct entry *entry_at(uint32_t offset)
{
	return (struct entry *)((char *)ledger + offset);
}

/* Other processes allocate at the same time. */
static uint32_t allocate(size_t size)
{
	uint32_t used = __atomic_load_n(&ledger->used, __ATOMIC_RELAXED);

	do {
		if (size > ledger_size - sizeof(*ledger) - used) {
			ledger_mark_incomplete();
			return 0;
		}
	} while (!__atomic_compare_exchange_n(&ledger->used, &used, used + size, true,
					      __ATOMIC_RELAXED, __ATOMIC_RELAXED));
	return sizeof(*ledger) + used;
}

/*
 * A writer can be killed at any point. So the size is stored first and the kind last, and the
 * reader finds zeros, an entry of no kind that it can step over, or a whole entry.
 */
static uint32_t add(enum ledger_kind kind, uint32_t subject, uint32_t detail, const void *body,
		    size_t body_size)
{
	size_t size = sizeof(struct entry) + (body_size + 7) / 8 * 8;
	uint32_t offset = ledger ? allocate(size) : 0;
	struct entry *entry;

	if (!offset)
		return 0;
	entry = entry_at(offset);
	__atomic_store_n(&entry->size, size, __ATOMIC_RELAXED);
	__atomic_thread_fence(__ATOMIC_RELEASE);
	entry->subject = subject;
	entry->detail = detail;
	memcpy(entry + 1, body, body_size);
	__atomic_store_n(&entry->kind, kind, __ATOMIC_RELEASE);
	return offset;
}

uint32_t ledger_add(enum ledger_kind kind, uint32_t subject)
{
	return add(kind, subject, 0, "", 0);
}

uint32_t ledger_add_text(enum ledger_kind kind, uint32_t subject, PyObject *bytes)
{
	size_t length = PyBytes_GET_SIZE(bytes);

	return add(kind, subject, length, PyBytes_AS_STRING(bytes), length);
}

struct ledger_counts *ledger_add_counts(enum ledger_kind kind, uint32_t subject, uint32_t detail)
{
	static struct ledger_counts not_kept;
	const struct ledger_counts zero = { 0 };
	uint32_t offset = add(kind, subject, detail, &zero, sizeof(zero));

	return offset ? (struct ledger_counts *)(entry_at(offset) + 1) : &not_kept;
}
