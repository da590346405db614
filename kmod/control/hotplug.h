/* SPDX-License-Identifier: GPL-2.0 */
/* Keeps one source on every online CPU. Under the session's lock. */
#ifndef OPROFILE_CONTROL_HOTPLUG_H
#define OPROFILE_CONTROL_HOTPLUG_H

#include "sources/source.h"

/* Also identifies each CPU's PMU, now or when it first comes online. */
int op_hotplug_init(void);
void op_hotplug_exit(void);

/* Claims @source for @events on every CPU, and on those that come online later. */
int op_cpus_attach(const struct op_source *source, struct op_event_table *events);
void op_cpus_detach(void);
/* Starts or stops the attached source on every CPU. */
void op_cpus_run(bool on);
/* Under the CPU hotplug lock. */
bool op_cpu_is_claimed(unsigned int cpu);

#endif
