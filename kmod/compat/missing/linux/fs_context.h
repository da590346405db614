/* SPDX-License-Identifier: GPL-2.0 */
/* New in 5.1. compat/files.h mounts without it. */
