/* SPDX-License-Identifier: GPL-2.0 */
/* The CPUs' PMUs that the kernel's perf drives, as sysfs shows them: one for each kind of core. */
#ifndef OP_PERF_PMUS_H
#define OP_PERF_PMUS_H

#include "base/base.h"

struct op_perf_pmu {
	char *directory;
	/* For perf_event_attr. */
	uint32_t type;
	/* As in base/ranges.h. */
	char *cpus;
};

/* Looked for once, and kept. */
const struct op_perf_pmu *op_perf_pmus(size_t *count);
/* Whether the kernel lists an event of this name, in lower case. */
bool op_perf_pmu_lists(const struct op_perf_pmu *pmu, const char *name);

/* As in base/ranges.h. */
const char *op_online_cpus(void);

#endif
