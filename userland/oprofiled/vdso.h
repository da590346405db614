/* SPDX-License-Identifier: GPL-2.0 */
/* The vDSO has no file, so the session keeps its bytes. */
#ifndef OPROFILED_VDSO_H
#define OPROFILED_VDSO_H

#include "session/session.h"

/* Gives one of the session's vDSO images its contents, if they can be had. */
void add_vdso(struct op_session *session, uint32_t image);

#endif
