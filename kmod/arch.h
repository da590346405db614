/* SPDX-License-Identifier: GPL-2.0 */
/* What the sample path must know of user registers, user memory and page tables. */
#ifndef OPROFILE_ARCH_H
#define OPROFILE_ARCH_H

#include <linux/compat.h>
#include <linux/ptrace.h>
#include <linux/sched/task_stack.h>
#include <linux/uaccess.h>

#include "../oprofilefs/stream.h"
#include "compat.h"

struct op_user_frame {
	unsigned long pc;
	unsigned long sp;
	unsigned long fp;
	unsigned long lr;
	enum op_abi abi;
	bool thumb;
};

#if defined(CONFIG_ARM64)

#include <asm/mmu_context.h>

#define OP_PTE_IS_CODE(pte) pte_user_exec(pte)

static inline enum op_abi op_user_abi(struct pt_regs *regs)
{
	return compat_user_mode(regs) ? OP_ABI_ARM : OP_ABI_ARM64;
}

static inline void op_user_frame(struct pt_regs *regs, struct op_user_frame *frame)
{
	frame->abi = op_user_abi(regs);
	frame->pc = regs->pc;
	frame->thumb = frame->abi == OP_ABI_ARM && compat_thumb_mode(regs);
	if (frame->abi == OP_ABI_ARM) {
		frame->sp = (u32)regs->regs[13];
		frame->fp = (u32)regs->regs[frame->thumb ? 7 : 11];
		frame->lr = (u32)regs->regs[14];
	} else {
		frame->sp = regs->sp;
		frame->fp = regs->regs[29];
		frame->lr = regs->regs[30];
	}
}

static inline void op_dwarf_registers(struct pt_regs *regs, u64 *values)
{
	int i;

	if (op_user_abi(regs) == OP_ABI_ARM) {
		for (i = 0; i < 15; i++)
			values[i] = (u32)regs->regs[i];
		values[15] = regs->pc;
	} else {
		memcpy(values, regs->regs, sizeof(regs->regs));
		values[31] = regs->sp;
	}
}

/* A pointer-authentication code sits above the bits that address memory. */
static inline u64 op_user_address_mask(void)
{
	return TASK_SIZE_64 - 1;
}

static inline unsigned long op_user_limit(void)
{
	return TASK_SIZE_64;
}

/* An NMI can land in a context switch, when memory is already the next task's. */
static inline bool op_user_memory_is_current(struct mm_struct *mm)
{
	return !in_nmi() || system_uses_ttbr0_pan() ||
	       (read_sysreg(ttbr0_el1) & GENMASK_ULL(47, 1)) == phys_to_ttbr(virt_to_phys(mm->pgd));
}

#elif defined(CONFIG_ARM)

static inline enum op_abi op_user_abi(struct pt_regs *regs)
{
	return OP_ABI_ARM;
}

static inline void op_user_frame(struct pt_regs *regs, struct op_user_frame *frame)
{
	frame->abi = OP_ABI_ARM;
	frame->thumb = thumb_mode(regs);
	frame->pc = regs->ARM_pc;
	frame->sp = regs->ARM_sp;
	frame->fp = frame->thumb ? regs->ARM_r7 : regs->ARM_fp;
	frame->lr = regs->ARM_lr;
}

static inline void op_dwarf_registers(struct pt_regs *regs, u64 *values)
{
	int i;

	for (i = 0; i < 16; i++)
		values[i] = regs->uregs[i];
}

#elif defined(CONFIG_X86_64)

#define OP_PTE_IS_CODE(pte) pte_exec(pte)

static inline enum op_abi op_user_abi(struct pt_regs *regs)
{
	return user_64bit_mode(regs) ? OP_ABI_X86_64 : OP_ABI_I386;
}

static inline void op_user_frame(struct pt_regs *regs, struct op_user_frame *frame)
{
	unsigned long mask = user_64bit_mode(regs) ? ULONG_MAX : U32_MAX;

	*frame = (struct op_user_frame){ .abi = op_user_abi(regs),
					 .pc = regs->ip,
					 .sp = regs->sp & mask,
					 .fp = regs->bp & mask };
}

static inline void op_dwarf_registers(struct pt_regs *regs, u64 *values)
{
	const u64 wide[] = { regs->ax,	regs->dx,  regs->cx,  regs->bx,	 regs->si,  regs->di,
			     regs->bp,	regs->sp,  regs->r8,  regs->r9,	 regs->r10, regs->r11,
			     regs->r12, regs->r13, regs->r14, regs->r15, regs->ip };
	const u32 narrow[] = { regs->ax, regs->cx, regs->dx, regs->bx, regs->sp,
			       regs->bp, regs->si, regs->di, regs->ip };
	int i;

	if (user_64bit_mode(regs))
		memcpy(values, wide, sizeof(wide));
	else
		for (i = 0; i < ARRAY_SIZE(narrow); i++)
			values[i] = narrow[i];
}

#else

static inline enum op_abi op_user_abi(struct pt_regs *regs)
{
	return OP_ABI_NONE;
}

static inline void op_user_frame(struct pt_regs *regs, struct op_user_frame *frame)
{
	*frame = (struct op_user_frame){ .abi = OP_ABI_NONE };
}

static inline void op_dwarf_registers(struct pt_regs *regs, u64 *values)
{
}

#endif

#ifndef CONFIG_ARM64
static inline u64 op_user_address_mask(void)
{
	return ULONG_MAX;
}

static inline unsigned long op_user_limit(void)
{
	return TASK_SIZE;
}

/* x86 checks this as it copies; the rest take no NMI, or walk no user stack. */
static inline bool op_user_memory_is_current(struct mm_struct *mm)
{
	return true;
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

/* The same for two words, with page faults already disabled. */
static __always_inline bool op_get_user_pair(unsigned long pair[2], unsigned long address)
{
#ifdef CONFIG_ARM64
	return op_unsafe_get_pair(pair, (const unsigned long __user *)address);
#else
	return op_copy_from_user(pair, address, 2 * sizeof(long));
#endif
}

#endif
