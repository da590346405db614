/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Every difference between kernels, from 4.19 on. Other files are written for the newest
 * kernel, or against a helper here, and never test a version.
 *
 * Stable, enterprise and vendors' trees take new interfaces and keep their old number. So a shim
 * goes by #ifdef, or by an OP_HAS_ macro from probes.def, which also says when it can go.
 * OP_BEFORE() is only for an old way that still works on every later kernel. The folder "missing"
 * is searched after the kernel's own headers, and stands in for those that it lacks.
 */
#ifndef OPROFILE_COMPAT_H
#define OPROFILE_COMPAT_H

#include <linux/version.h>

#define OP_BEFORE(major, minor) (LINUX_VERSION_CODE < KERNEL_VERSION(major, minor, 0))

#if OP_BEFORE(4, 19)
#error "oprofile needs Linux 4.19 or later"
#endif

#include "probed.h"

#include "compat/files.h"
#include "compat/library.h"
#include "compat/machines.h"
#include "compat/memory.h"
#include "compat/modules.h"
#include "compat/tasks.h"

#endif
