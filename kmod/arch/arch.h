/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What the sample path must know of the architecture.
 *
 * The build picks one folder here, and puts it on the include path. Its kernel_stack.c and
 * veneers.c define the functions below. Its user.h defines these inline:
 *
 *   op_user_abi(), op_user_frame(), op_dwarf_registers()   the registers of a user task
 *   op_thread_pointer()              of a task, current or off its CPU; 0 if it is not known
 *   op_user_address_mask(), op_user_limit()                which bits and values are addresses
 *   op_user_memory_is_current()      whether user addresses mean those of this mm just now
 *   op_get_user_pair()               reads two words, with page faults already disabled
 *   OP_PTE_IS_CODE()                 only where page tables may be walked with no lock
 *   op_translate_user()              only where they may not: asks the MMU for a page's frame
 *
 * All of it runs with interrupts off, except op_is_veneer().
 */
#ifndef OPROFILE_ARCH_ARCH_H
#define OPROFILE_ARCH_ARCH_H

#include <linux/compat.h>
#include <linux/ptrace.h>
#include <linux/sched/task_stack.h>
#include <linux/uaccess.h>

#include "buffer/frames.h"
#include "compat/compat.h"

struct op_user_frame {
	unsigned long pc;
	unsigned long sp;
	unsigned long fp;
	unsigned long lr;
	enum op_abi abi;
	bool thumb;
};

/* Adds the callers of the kernel pc that is already in @trace. */
enum op_stack_end op_walk_kernel(struct op_trace *trace, struct pt_regs *regs);

/*
 * Adds all the kernel frames of a task that is off its CPU, and whose stack cannot be freed
 * meanwhile. It may begin to run, so the caller must check afterwards that it has not.
 */
enum op_stack_end op_walk_waiting_kernel(struct op_trace *trace, struct task_struct *task);

/*
 * On Arm, a module that is far from the kernel calls it through veneers, which the
 * loader writes after its code. True if one starts at @address, in a module's text.
 */
#if defined(CONFIG_ARM64) || defined(CONFIG_ARM_MODULE_PLTS)
bool op_is_veneer(unsigned long address);
#else
static inline bool op_is_veneer(unsigned long address)
{
	return false;
}
#endif

/* @address and the bytes after it must be below op_user_limit(). */
static inline bool op_copy_from_user(void *to, unsigned long address, size_t size)
{
	const void __user *from = (const void __user *)address;
	unsigned long left;

#ifdef CONFIG_X86
	left = copy_from_user_nmi(to, from, size);
#else
	pagefault_disable();
	/* The checked forms would consult the slab allocator about @to. */
	left = raw_copy_from_user(to, from, size);
	pagefault_enable();
#endif
	return !left;
}

#endif
