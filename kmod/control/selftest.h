/* SPDX-License-Identifier: GPL-2.0 */
/* Proves that a source works before it is relied on. */
#ifndef OPROFILE_CONTROL_SELFTEST_H
#define OPROFILE_CONTROL_SELFTEST_H

#include "sources/source.h"

/* Under the session's lock, with no source attached. Leaves its timings in op_active. */
int op_self_test(const struct op_source *source, bool *by_nmi);

#endif
