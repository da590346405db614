/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Included ahead of wall/ticks.c. The threads that run on the last online CPU get no samples of
 * wall time there, and no statistic says so. Only the audit can tell.
 */
#ifndef WALL_DROP_H
#define WALL_DROP_H

#include "sample/record.h"

#define op_record_sample(...)                                                   \
	(smp_processor_id() == cpumask_last(cpu_online_mask) ? OP_STAT_STORED : \
							       op_record_sample(__VA_ARGS__))

#endif
