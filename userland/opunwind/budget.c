// SPDX-License-Identifier: GPL-2.0
#include <malloc.h>
#include <unistd.h>

#include "budget.h"

#define MAX_RELEASES_RUNNING 16

/* Without the pages of files, which the kernel can take back. */
static size_t own_bytes(void)
{
	FILE *file = fopen("/proc/self/statm", "re");
	size_t resident, shared;
	bool known = file && fscanf(file, "%*u %zu %zu", &resident, &shared) == 2;

	if (file)
		fclose(file);
	return known ? (resident - shared) * sysconf(_SC_PAGESIZE) : 0;
}

static void return_freed_memory(void)
{
#ifdef __GLIBC__
	malloc_trim(0);
#endif
}

bool keep_within_memory(struct images *images, size_t limit)
{
	static unsigned int releases_running;
	static size_t last_nr_sites;
	size_t nr_sites = images_count_sites(images);

	/* Memory grows only as new addresses are studied. */
	if (nr_sites == last_nr_sites || own_bytes() <= limit) {
		last_nr_sites = nr_sites;
		releases_running = 0;
		return true;
	}
	images_close_files(images);
	return_freed_memory();
	if (own_bytes() > limit / 4 * 3) {
		images_forget_sites(images);
		return_freed_memory();
	}
	last_nr_sites = images_count_sites(images);
	return ++releases_running < MAX_RELEASES_RUNNING;
}
