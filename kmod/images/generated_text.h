/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Kernel text that is made at run time: BPF programs and their trampolines. Nothing announces that
 * it goes, and another may take its place. So unlike other kernel code, it is named in the
 * sample path, while it is known to be there.
 */
#ifndef OPROFILE_IMAGES_GENERATED_TEXT_H
#define OPROFILE_IMAGES_GENERATED_TEXT_H

#include "compat/compat.h"
#include "state/sampler.h"

#define OP_HAS_GENERATED_TEXT (IS_ENABLED(CONFIG_KALLSYMS) && IS_ENABLED(CONFIG_BPF_JIT))

/* The kernel's own text, less its init text. All of memory if that cannot be told. */
extern struct op_span op_core_text;

static __always_inline bool op_may_be_generated(unsigned long address)
{
	return OP_HAS_GENERATED_TEXT && address - op_core_text.start >= op_core_text.size;
}

/* Process context. */
int op_generated_text_init(void);
void op_generated_text_exit(void);
/* Under op_kernel_symbols_lock. Spares the sample path a search of a module's symbols. */
void op_add_module_text(struct op_span text);
void op_remove_module_text(struct op_span text);

/* Whether a symbol that belongs to no module is one of these. */
bool op_is_generated(unsigned long address, const char *name);

/*
 * From the sample path, before @sample is committed: gives its generated frames their cookies.
 * True if op_post_generated_names() has work to do, once it has been.
 */
bool op_name_generated_frames(struct op_sampler *sampler, struct op_sample_record *sample);
void op_post_generated_names(struct op_sampler *sampler);

/* A frame that has yet to be resolved has no offset, so these start above 0. */
#define OP_GENERATED_TEXT_START 16

#endif
