/* SPDX-License-Identifier: GPL-2.0 */
/* CPU time as /proc gives it, in seconds. It is only as fine as the kernel's tick. */
#ifndef OCOUNT_CPU_TIME_H
#define OCOUNT_CPU_TIME_H

#include "counters.h"

/* How long the CPUs of @counters have been busy since boot. */
double busy_seconds(const struct counters *counters);

/* False, with @seconds as it was, if the task is gone. A zombie gives its time and false. */
bool task_is_alive(pid_t id, bool whole_process, double *seconds);

#endif
