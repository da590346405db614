/* SPDX-License-Identifier: GPL-2.0 */
/* The choice of a source, and what is known of the machine. */
#ifndef OPROFILE_CONTROL_SELECT_H
#define OPROFILE_CONTROL_SELECT_H

#include "sources/source.h"

/* Once, at load. */
void op_identify_machine(bool force_timer);
/* Under the session's lock. Fills in @events from the settings. */
int op_gather_events(struct op_event_table *events);
/* The same. The source that it picks is left attached to @events. */
int op_select_source(struct op_event_table *events);

/* Fixed at load. */
const char *op_cpu_type(void);
unsigned int op_nr_counters(void);
/* NULL unless the PMU driver has recognised the CPU. */
const struct op_source *op_identified_pmu(void);

/* As the latest choice left them. */
const char *op_active_source(void);
const char *op_interrupt_kind(void);
const char *op_stream_cpu_type(void);

#endif
