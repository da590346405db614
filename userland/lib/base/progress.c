// SPDX-License-Identifier: GPL-2.0
#include "base/progress.h"

#include <time.h>
#include <unistd.h>

static struct {
	uint64_t next_ms;
	int width;
} progress;

void op_progress(const char *what, size_t done, size_t total)
{
	struct timespec now;
	uint64_t now_ms;

	clock_gettime(CLOCK_MONOTONIC, &now);
	now_ms = now.tv_sec * 1000ULL + now.tv_nsec / 1000000;
	if (!progress.next_ms)
		progress.next_ms = isatty(STDERR_FILENO) ? now_ms + 1000 : UINT64_MAX;
	if (now_ms < progress.next_ms)
		return;
	progress.next_ms = now_ms + 250;
	progress.width = total ? fprintf(stderr, "%s: %3.0f%%\r", what, op_percent(done, total)) :
				 fprintf(stderr, "%s: %zu\r", what, done);
}

void op_progress_end(void)
{
	if (progress.width > 0)
		fprintf(stderr, "%*s\r", progress.width, "");
	progress.width = 0;
	progress.next_ms = 0;
}
