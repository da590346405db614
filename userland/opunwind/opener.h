/* SPDX-License-Identifier: GPL-2.0 */
#ifndef OPUNWIND_OPENER_H
#define OPUNWIND_OPENER_H

/* Gives up root, and leaves a small process of root's to open ELF files for us. Dies on failure. */
void leave_opening_to_root(void);

#endif
