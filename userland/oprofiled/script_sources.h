/* SPDX-License-Identifier: GPL-2.0 */
#ifndef OPROFILED_SCRIPT_SOURCES_H
#define OPROFILED_SCRIPT_SOURCES_H

#include "session/session.h"

/*
 * Gives each new script of @session the length and checksum of its source, so that a report can
 * tell if that has changed since. Libraries are left out: they are many, and seldom edited.
 */
void identify_script_sources(struct op_session *session);

#endif
