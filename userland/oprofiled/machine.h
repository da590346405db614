/* SPDX-License-Identifier: GPL-2.0 */
/* What only the profiled machine can add to a session. */
#ifndef OPROFILED_MACHINE_H
#define OPROFILED_MACHINE_H

#include "session/session.h"

/* CLOCK_MONOTONIC. */
int64_t now_ms(void);

/* The kernel's build ID, the vDSO's bytes, and the names of generated code. */
void add_local_facts(struct op_session *session);

/* Copies the classic files of stats/ into the session's directory, for scripts. */
void copy_driver_stats(int session_directory);

#endif
