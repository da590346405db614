/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The sample path leaves kernel frames as bare addresses, in the cookie field. They become
 * offsets in images here, in the rings, before they are read and before any module's text
 * is freed. Process context. generated_text.h has the one exception.
 */
#ifndef OPROFILE_IMAGES_KERNEL_SYMBOLS_H
#define OPROFILE_IMAGES_KERNEL_SYMBOLS_H

#include <linux/mutex.h>

#include "compat/compat.h"
#include "state/sampler.h"

extern struct mutex op_kernel_symbols_lock;
int op_kernel_symbols_open(void);
void op_kernel_symbols_close(void);
/* For the reader. */
void op_kernel_symbols_resolve_to_limit(struct op_ring *ring);

/* Under op_kernel_symbols_lock. */
void op_kernel_symbols_resolve(void);
/* For a sample that is in no CPU's ring. */
void op_kernel_symbols_resolve_sample(struct op_sample_record *sample);
void op_kernel_symbols_forget(struct op_span text);

#endif
