/* SPDX-License-Identifier: GPL-2.0 */
/* Modules and their layout. See compat.h. */
#ifndef OPROFILE_COMPAT_MODULES_H
#define OPROFILE_COMPAT_MODULES_H

#include <linux/module.h>

/* Renamed in 5.17, and then in the stable series. */
#ifndef module_put_and_kthread_exit
#define module_put_and_kthread_exit module_put_and_exit
#endif

/*
 * Android's trees, and vendors' that derive from them, keep kernel_read() in a namespace.
 * MODULE_IMPORT_NS() came in 5.4, and takes a string only from 6.13.
 */
#define OP_IMPORT_ANDROID_VFS \
	MODULE_INFO(import_ns, "VFS_internal_I_am_really_a_filesystem_and_am_NOT_a_driver")

struct op_span {
	unsigned long start;
	unsigned long size;
};

#ifdef CONFIG_MODULES
#if !OP_HAS_MODULE_MEMORY
static inline struct op_span op_layout_span(const struct module_layout *layout, unsigned int from,
					    unsigned int to)
{
	return (struct op_span){ (unsigned long)layout->base + from, to - from };
}

#define op_module_text(mod) op_layout_span(&(mod)->core_layout, 0, (mod)->core_layout.text_size)
#define op_module_init_text(mod) \
	op_layout_span(&(mod)->init_layout, 0, (mod)->init_layout.text_size)
#ifdef CONFIG_ARCH_WANTS_MODULES_DATA_IN_VMALLOC
#define op_module_rodata(mod) op_layout_span(&(mod)->data_layout, 0, (mod)->data_layout.ro_size)
#else
#define op_module_rodata(mod)                                             \
	op_layout_span(&(mod)->core_layout, (mod)->core_layout.text_size, \
		       (mod)->core_layout.ro_size)
#endif
#else
static inline struct op_span op_memory_span(const struct module *mod, enum mod_mem_type type)
{
	return (struct op_span){ (unsigned long)mod->mem[type].base, mod->mem[type].size };
}

#define op_module_text(mod) op_memory_span(mod, MOD_TEXT)
#define op_module_init_text(mod) op_memory_span(mod, MOD_INIT_TEXT)
#define op_module_rodata(mod) op_memory_span(mod, MOD_RODATA)
#endif
#endif

#endif
