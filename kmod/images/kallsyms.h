/* SPDX-License-Identifier: GPL-2.0 */
/* Asks kallsyms for a name. It takes no lock, so this may run in an NMI. */
#ifndef OPROFILE_IMAGES_KALLSYMS_H
#define OPROFILE_IMAGES_KALLSYMS_H

#include <linux/kallsyms.h>

#include "compat/compat.h"

/* @name holds KSYM_SYMBOL_LEN bytes. @has_owner tells of a module, or the like. */
bool op_ask_kallsyms(unsigned long address, char *name, struct op_span *span, bool *has_owner);

#endif
