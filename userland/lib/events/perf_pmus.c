// SPDX-License-Identifier: GPL-2.0
#include "events/perf_pmus.h"

#include <ctype.h>
#include <glob.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/paths.h"

/* A new string, or NULL if there is no such file. */
static char *first_line(const char *directory, const char *name)
{
	char *path = op_format("%s/%s", directory, name), line[4096];
	FILE *file = fopen(path, "re");
	bool found = file && fgets(line, sizeof(line), file);

	free(path);
	if (file)
		fclose(file);
	return found ? op_format("%.*s", (int)strcspn(line, "\n"), line) : NULL;
}

const char *op_online_cpus(void)
{
	static char *cpus;

	if (!cpus)
		cpus = first_line("/sys/devices/system/cpu", "online");
	if (!cpus)
		cpus = op_format("0-%ld", sysconf(_SC_NPROCESSORS_ONLN) - 1);
	return cpus;
}

/* A core's PMU has a "cpus" file, or is called "cpu" and serves them all. Others have neither. */
static bool describe(const char *directory, struct op_perf_pmu *pmu)
{
	char *type;

	pmu->cpus = first_line(directory, "cpus");
	if (!pmu->cpus && !strcmp(op_base_name(directory), "cpu"))
		pmu->cpus = op_strdup(op_online_cpus());
	if (!pmu->cpus)
		return false;
	pmu->directory = op_strdup(directory);
	type = first_line(directory, "type");
	pmu->type = strtoul(type ?: "", NULL, 10);
	free(type);
	return true;
}

const struct op_perf_pmu *op_perf_pmus(size_t *count)
{
	static struct op_perf_pmu *pmus;
	static size_t nr_pmus;
	struct op_perf_pmu pmu;
	glob_t found;

	if (!pmus && !glob("/sys/bus/event_source/devices/*", 0, NULL, &found)) {
		for (size_t i = 0; i < found.gl_pathc; i++)
			if (describe(found.gl_pathv[i], &pmu))
				*op_append(pmus, nr_pmus) = pmu;
		globfree(&found);
	}
	*count = nr_pmus;
	return pmus;
}

bool op_perf_pmu_lists(const struct op_perf_pmu *pmu, const char *name)
{
	char *path = op_format("%s/events/%s", pmu->directory, name);
	bool listed;

	for (char *letter = strrchr(path, '/'); *letter; letter++)
		*letter = tolower((unsigned char)*letter);
	listed = !access(path, F_OK);
	free(path);
	return listed;
}
