/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What the sample path must know of the architecture.
 *
 * The build picks one folder here, and puts it on the include path. Its .c files define the
 * functions below. Its user.h defines these inline:
 *
 *   op_user_abi()                   the conventions of the code that a task runs; NULL if unknown
 *   op_user_frame(), op_user_call(), op_dwarf_registers()   the registers of a user task
 *   op_thread_pointer()             of a task, current or off its CPU; 0 if it is not known
 *   op_user_address_mask(), op_user_limit()                 which bits and values are addresses
 *   op_user_memory_is_current()     whether user addresses mean those of this mm just now
 *   op_get_user_pair()              reads two words, with page faults already disabled
 *   op_vdso_start()                 the address of a process's vDSO, or 0
 *
 * Its user_pages.h gives what arch/page_tables.h describes, and a row of
 * oprofilefs/architectures.h tells users what it can do.
 *
 * All of it runs with interrupts off, except op_is_veneer() and op_warn_of_architecture().
 */
#ifndef OPROFILE_ARCH_ARCH_H
#define OPROFILE_ARCH_ARCH_H

#include <linux/compat.h>
#include <linux/ptrace.h>
#include <linux/sched/task_stack.h>
#include <linux/sizes.h>
#include <linux/uaccess.h>

#include "buffer/frames.h"
#include "compat/compat.h"

/* A MIPS frame pointer marks the bottom of its frame, and leads to no other. */
#define OP_HAS_FRAME_RECORDS (!IS_ENABLED(CONFIG_MIPS))
/* RISC-V's points just past its record. There, gcc gives a leaf only the record's second word. */
#define OP_RECORD_BELOW_FP (IS_ENABLED(CONFIG_RISCV) ? 2 * sizeof(long) : 0)
/* MIPS keeps the instruction set in the pc, even of a task that was interrupted. */
#define OP_PC_MODE_BIT (IS_ENABLED(CONFIG_MIPS) ? 1UL : 0)

static inline unsigned long op_pc_of(struct pt_regs *regs)
{
	return instruction_pointer(regs) & ~OP_PC_MODE_BIT;
}

struct op_record_reader;

/* How the programs of one instruction set use their stacks, and call the kernel. */
struct op_user_abi {
	/* An op_abi, and the OP_COPY_ flags, for a stack copy. */
	u8 id;
	u8 copy_flags;
	u8 word_size;
	/* DWARF numbers. */
	u8 sp_register;
	u8 fp_register;
	/* The bits that are 0 in every return address. */
	u8 code_misalignment;
	/* The bits of a return address that choose an instruction set, and this one's value. */
	u8 mode_mask;
	u8 mode;
	/* How far below the stack pointer the innermost frame record may lie. */
	u8 record_depth;
	/* A function's locals lie above its frame record, and not below. */
	bool record_is_lowest;
	/* A call puts its return address on the stack, and not in a link register. */
	bool pushes_return_address;
	/* The size of the instruction that makes a system call, and the numbers of three. */
	u8 call_size;
	u16 exit_call;
	u16 exit_group_call;
	u16 clone_call;
	/* NULL where a frame record is always the saved frame pointer and then the return address. */
	bool (*read_record)(struct op_record_reader *reader, bool innermost);
};

struct op_user_frame {
	const struct op_user_abi *abi;
	unsigned long pc;
	unsigned long sp;
	unsigned long fp;
	unsigned long lr;
};

/* The registers of a system call, which a new thread still holds for a moment after it. */
struct op_user_call {
	unsigned long number;
	unsigned long result;
	unsigned long first_argument;
	unsigned long second_argument;
	/* For a task in the kernel: it came in by a system call, and not by a fault or an interrupt. */
	bool entered;
};

/* What op_user_abi.read_record() works with. It reads the record at frame.fp, and may move that. */
struct op_record_reader {
	struct op_user_frame frame;
	/* The caller's frame pointer and the return address, and the flags for that frame. */
	unsigned long record[2];
	unsigned int flags;
	bool (*read)(struct op_record_reader *reader, void *to, unsigned long address, size_t size);
	bool (*is_return_address)(struct op_record_reader *reader, unsigned long address);
};

enum op_page_answer {
	OP_PAGE_UNKNOWN,
	OP_PAGE_DATA,
	OP_PAGE_FILE_CODE,
	OP_PAGE_ANONYMOUS_CODE,
	/* Code that the kernel supplies, such as the vDSO. */
	OP_PAGE_SPECIAL_CODE,
};

/* Process context. Adds to the diagnosis. */
void op_warn_of_architecture(bool wants_stacks);

/* A function of the kernel's that programs call at a fixed address, in a page with no file. */
struct op_user_helper {
	const char *name;
	u16 offset;
	u16 size;
};

#define OP_HELPERS_START 0xffff0000UL
#define OP_HELPERS_SIZE SZ_4K

#ifdef CONFIG_KUSER_HELPERS
/* It ends with a row that has no name. */
extern const struct op_user_helper op_user_helper_table[];
#define op_user_helpers() (&op_user_helper_table[0])

static inline bool op_is_user_helper(struct task_struct *task, unsigned long address)
{
#ifdef CONFIG_ARM64
	return address - OP_HELPERS_START < OP_HELPERS_SIZE && compat_user_mode(task_pt_regs(task));
#else
	return address - OP_HELPERS_START < OP_HELPERS_SIZE;
#endif
}
#else
#define op_user_helpers() NULL

static inline bool op_is_user_helper(struct task_struct *task, unsigned long address)
{
	return false;
}
#endif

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
