/* SPDX-License-Identifier: GPL-2.0 */
/* What the profiler offers oprofilefs, all of it for process context. */
#ifndef OPROFILE_H
#define OPROFILE_H

#include "buffer/diagnosis.h"
#include "buffer/dump.h"
#include "control/charge.h"
#include "control/counting.h"
#include "control/marks.h"
#include "control/reader.h"
#include "control/select.h"
#include "control/session.h"
#include "sources/pmu_info.h"
#include "state/config.h"
#include "state/stats.h"

/* What oprofilefs offers in return, for main.c alone. */
int oprofilefs_register(void);
void oprofilefs_unregister(void);

#endif
