/* SPDX-License-Identifier: GPL-2.0 */
/* What is particular to an architecture. See compat.h. */
#ifndef OPROFILE_COMPAT_MACHINES_H
#define OPROFILE_COMPAT_MACHINES_H

#include <linux/elf-em.h>
#include <linux/mm.h>
#include <linux/uaccess.h>

/* Whether a pointer to a function may point to data. The option came in 5.18. */
#define OP_MAY_HAVE_FUNCTION_DESCRIPTORS                 \
	(IS_ENABLED(CONFIG_HAVE_FUNCTION_DESCRIPTORS) || \
	 (OP_BEFORE(5, 18) && IS_ENABLED(CONFIG_PPC64)))

/* Added in 4.20. */
#ifndef EM_RISCV
#define EM_RISCV 243
#endif

#ifdef CONFIG_ARM64
/* Added in 5.10, and in 5.3. */
#ifndef read_sysreg_par
#define read_sysreg_par() read_sysreg(par_el1)
#endif
#ifndef SYS_PAR_EL1_F
#define SYS_PAR_EL1_F BIT(0)
#endif

/* Until 5.2 made it an option, every 32-bit program had that page. */
#if defined(CONFIG_COMPAT) && !defined(CONFIG_KUSER_HELPERS) && OP_BEFORE(5, 2)
#define CONFIG_KUSER_HELPERS 1
#endif

/* Renamed in 5.1. */
#ifndef __raw_get_user
#define __raw_get_user __get_user_err
#endif

/* Before 6.11, unsafe_get_user() there checks its address again for every word. */
static __always_inline bool op_unsafe_get_pair(unsigned long pair[2],
					       const unsigned long __user *from)
{
#if !OP_HAS_GET_USER_LABEL
	int error = 0;

	__raw_get_user(pair[0], from, error);
	__raw_get_user(pair[1], from + 1, error);
	return !error;
#else
	if (!user_access_begin(from, 2 * sizeof(*from)))
		return false;
	unsafe_get_user(pair[0], from, failed);
	unsafe_get_user(pair[1], from + 1, failed);
	user_access_end();
	return true;
failed:
	user_access_end();
	return false;
#endif
}
#endif

/* __get_user() for an address that is known to be the user's, which arm64's checks again. */
#if defined(CONFIG_ARM64) && !OP_HAS_GET_USER_LABEL
#define op_get_checked_user(value, from)            \
	({                                          \
		int error = 0;                      \
		__raw_get_user(value, from, error); \
		error;                              \
	})
#else
#define op_get_checked_user __get_user
#endif

#ifdef CONFIG_ARM
/* Added in 5.6. */
#ifndef pmd_leaf
#define pmd_leaf pmd_large
#endif

/* Older kernels have it only with LPAE. */
#ifndef pmd_pfn
#define pmd_pfn(pmd) __phys_to_pfn(pmd_val(pmd) & PHYS_MASK)
#endif

/* From 5.16, the unwinder looks up the return addresses that a task's kretprobes replaced. */
#if OP_HAS_STACKFRAME_TASK
#define op_set_stackframe_task(frame, task) ((frame)->tsk = (task))
#else
#define op_set_stackframe_task(frame, task) ((void)(task))
#endif

/* Defines walk_stackframe()'s callback around "bool step(void *data)"; true goes on. */
#if !OP_HAS_WALK_BY_ADDRESS
#define OP_ARM_WALK_CALLBACK(name, step)                      \
	static int name(struct stackframe *frame, void *data) \
	{                                                     \
		return !step(data);                           \
	}
#else
#define OP_ARM_WALK_CALLBACK(name, step)               \
	static bool name(void *data, unsigned long pc) \
	{                                              \
		return step(data);                     \
	}
#endif
#endif

#ifdef CONFIG_X86
#include <asm/cpuid/api.h>
#include <asm/msr.h>

#if !OP_HAS_RDMSRQ && !defined(rdmsrq_safe)
#define rdmsrq_safe rdmsrl_safe
#define wrmsrq_safe wrmsrl_safe
#endif
#endif

#endif
