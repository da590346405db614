/* SPDX-License-Identifier: GPL-2.0 */
/* Which /tmp/perf-PID.map files may name a process's generated code. */
#ifndef OPROFILED_JIT_NAMES_H
#define OPROFILED_JIT_NAMES_H

#include "session/session.h"

/*
 * Replaces the symbols of each anonymous image that the session's stacks use. A map that is
 * there and cannot be used gets a note in the session.
 */
void name_jit_code(struct op_session *session);

/*
 * A container's /tmp can be reached only through a live process. So the maps of an anonymous
 * image's process are held open, from when each appears until the first save after its exit.
 */
void hold_container(const struct op_image_facts *facts);
void hold_new_maps(void);
void release_ended_containers(void);

#endif
