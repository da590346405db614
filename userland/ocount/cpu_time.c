// SPDX-License-Identifier: GPL-2.0
#include "cpu_time.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

double busy_seconds(const struct counters *counters)
{
	unsigned long long user, nice, system, irq, softirq, ticks = 0;
	FILE *file = fopen("/proc/stat", "re");
	char line[256];
	int cpu;

	while (file && fgets(line, sizeof(line), file) && !strncmp(line, "cpu", 3)) {
		if (!isdigit((unsigned char)line[3]) ||
		    sscanf(line, "cpu%d %llu %llu %llu %*u %*u %llu %llu", &cpu, &user, &nice,
			   &system, &irq, &softirq) != 6)
			continue;
		for (size_t i = 0; i < counters->nr_scopes; i++)
			if (counters->scopes[i].cpu == cpu)
				ticks += user + nice + system + irq + softirq;
	}
	if (file)
		fclose(file);
	return (double)ticks / sysconf(_SC_CLK_TCK);
}

bool task_is_alive(pid_t id, bool whole_process, double *seconds)
{
	char *path = whole_process ? op_format("/proc/%d/stat", id) :
				     op_format("/proc/%d/task/%d/stat", id, id);
	unsigned long long user, system, children_user, children_system;
	FILE *file = fopen(path, "re");
	char text[512] = "", state;
	const char *after_name;
	int threads;

	free(path);
	if (!file)
		return false;
	text[fread(text, 1, sizeof(text) - 1, file)] = '\0';
	fclose(file);
	/* The name may hold anything, brackets too. */
	after_name = strrchr(text, ')');
	if (!after_name ||
	    sscanf(after_name,
		   ") %c %*s %*s %*s %*s %*s %*s %*s %*s %*s %*s %llu %llu %llu %llu %*s %*s %d",
		   &state, &user, &system, &children_user, &children_system, &threads) != 6)
		return false;
	*seconds = (double)(user + system + (whole_process ? children_user + children_system : 0)) /
		   sysconf(_SC_CLK_TCK);
	/* A process whose first thread has ended shows as a zombie. */
	return state != 'Z' || (whole_process && threads > 1);
}
