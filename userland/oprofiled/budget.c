// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <unistd.h>

#include "budget.h"
#include "directory.h"
#include "oprofilefs/stream.h"

#define AVAILABLE_FIELD "MemAvailable:"
#define SMALLEST_LIMIT (256 << 10)
/* What libdw and the tables of libc and one program take. */
#define SMALLEST_UNWINDER_LIMIT (1 << 20)
/* Packed stacks are slow to add to, so past this they count as they would unpacked. */
#define CHEAP_PACKED_BYTES (1 << 20)

size_t charged_bytes(const struct op_session *session)
{
	uint64_t packed = session->stacks.packed_bytes;
	uint64_t unpacked = session->stacks.nr_packed_words * sizeof(*session->stacks.words);

	if (packed > CHEAP_PACKED_BYTES)
		packed = CHEAP_PACKED_BYTES + unpacked * (packed - CHEAP_PACKED_BYTES) / packed;
	return op_session_table_bytes(session) + packed;
}

/* 0 if it is not known. */
static uint64_t available_bytes(void)
{
	char text[256], *field;

	read_text(AT_FDCWD, "/proc/meminfo", text, sizeof(text));
	field = strstr(text, AVAILABLE_FIELD);
	return field ? strtoull(field + strlen(AVAILABLE_FIELD), NULL, 10) << 10 : 0;
}

static size_t within(uint64_t bytes, size_t lowest, size_t highest)
{
	return bytes < lowest ? lowest : bytes > highest ? highest : bytes;
}

/* With call graphs on a small board, the unwinder takes more than its share, and that out of ours. */
static uint64_t daemons_share(uint64_t available, bool call_graphs)
{
	uint64_t own = available / OP_MEMORY_SHARE_DAEMON;
	uint64_t both = own + available / OP_MEMORY_SHARE_UNWINDER;

	if (!call_graphs || both >= own + SMALLEST_UNWINDER_LIMIT)
		return own;
	return both > SMALLEST_UNWINDER_LIMIT ? both - SMALLEST_UNWINDER_LIMIT : 0;
}

void choose_memory_limits(struct options *options, bool call_graphs)
{
	uint64_t available = available_bytes();
	size_t share =
		within(available / OP_MEMORY_SHARE_UNWINDER, SMALLEST_UNWINDER_LIMIT, SIZE_MAX);

	if (!available)
		return;
	if (!options->given[SETTING_memory_limit])
		options->memory_limit = within(daemons_share(available, call_graphs),
					       SMALLEST_LIMIT, DEFAULT_MEMORY_LIMIT);
	options->unwinder_memory_limit = within(options->memory_limit, share, SIZE_MAX);
}

void make_room_for_tables(struct options *options, size_t bytes)
{
	if (!options->given[SETTING_memory_limit] && bytes > table_budget(options))
		options->memory_limit = within((uint64_t)bytes * TABLES_IN_LIMIT + FIXED_BYTES,
					       options->memory_limit, DEFAULT_MEMORY_LIMIT);
}

void volunteer_for_oom_killer(void)
{
	static const char highest[] = "1000";
	int fd = open("/proc/self/oom_score_adj", O_WRONLY | O_CLOEXEC);

	if (fd < 0 || op_close_and_return(fd, op_write_all(fd, highest, strlen(highest))))
		op_warn("cannot make the daemon the first to be killed for memory: %s",
			strerror(errno));
}

void decline_huge_pages(void)
{
	prctl(PR_SET_THP_DISABLE, 1, 0, 0, 0);
}
