/* SPDX-License-Identifier: GPL-2.0 */
/* Names the CPU as the driver would, from /proc/cpuinfo. */
#ifndef OP_CPUINFO_H
#define OP_CPUINFO_H

/*
 * The cpu_type of the first online CPU among @cpus, a list such as "4-7", or of the first of
 * all for NULL. Returns NULL for a CPU whose counters the driver does not program.
 */
const char *op_cpuinfo_type(const char *cpus);

#endif
