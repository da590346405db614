// SPDX-License-Identifier: GPL-2.0
/*
 * Reads a system call from saved registers. asm/syscall.h will not do for another task: ARM, MIPS
 * and RISC-V go on giving the last call's number during a fault, ARM before 5.15 gives it only
 * under ptrace, and MIPS reads arguments from the memory of the current task.
 */
#include <linux/ptrace.h>
#include <linux/sched/task_stack.h>

#include "arch/blocked_call.h"

#define NONE 0xfff
#define NO_CALL ULONG_MAX

/*
 * Each architecture picks its columns of the table, and defines read_registers(). That gives the
 * call's number or NO_CALL, and sets @column and all of @call but its kind.
 */
#if defined(CONFIG_ARM64)

#define NR_COLUMNS 2
#define COLUMNS(generic, x86_64, i386, arm, o32, n32, n64) generic, arm

static unsigned long read_registers(struct task_struct *task, struct pt_regs *regs,
				    struct op_blocked_call *call, unsigned int *column)
{
	*column = compat_user_mode(regs);
	*call = (struct op_blocked_call){
		.arguments = { regs->orig_x0, regs->regs[1], regs->regs[2] },
		.is_narrow = *column,
		.kernel_sp = thread_saved_sp(task),
	};
	return regs->syscallno;
}

#elif defined(CONFIG_ARM)

#define NR_COLUMNS 1
#define COLUMNS(generic, x86_64, i386, arm, o32, n32, n64) arm

static unsigned long read_registers(struct task_struct *task, struct pt_regs *regs,
				    struct op_blocked_call *call, unsigned int *column)
{
	*call = (struct op_blocked_call){
		.arguments = { regs->ARM_ORIG_r0, regs->ARM_r1, regs->ARM_r2 },
		.is_narrow = true,
		.kernel_sp = thread_saved_sp(task),
	};
	/* A call has its first argument in both. A fault or an interrupt stores -1 in the second. */
	return IS_ENABLED(CONFIG_AEABI) && regs->ARM_r0 == regs->ARM_ORIG_r0 ? regs->ARM_r7 :
									       NO_CALL;
}

#elif defined(CONFIG_X86)

#define NR_COLUMNS 2
#define COLUMNS(generic, x86_64, i386, arm, o32, n32, n64) x86_64, i386

static unsigned long read_registers(struct task_struct *task, struct pt_regs *regs,
				    struct op_blocked_call *call, unsigned int *column)
{
	bool is_i386 = IS_ENABLED(CONFIG_X86_32) || task->thread_info.status & TS_COMPAT;

	*column = is_i386;
	*call = (struct op_blocked_call){
		.arguments = { is_i386 ? regs->bx : regs->di, is_i386 ? regs->cx : regs->si,
			       regs->dx },
		.is_narrow = is_i386,
		.kernel_sp = task->thread.sp,
	};
	return regs->orig_ax;
}

#elif defined(CONFIG_MIPS)

#define NR_COLUMNS 3
#define COLUMNS(generic, x86_64, i386, arm, o32, n32, n64) o32, n64, n32
#define FIRST_NUMBER 4000
#define NUMBERS_AN_ABI 1000

static unsigned long read_registers(struct task_struct *task, struct pt_regs *regs,
				    struct op_blocked_call *call, unsigned int *column)
{
	const unsigned long *arguments = &regs->regs[4];
	/* The first of all is syscall(), whose first argument is the real number. */
	unsigned long number = regs->regs[2] == FIRST_NUMBER ? *arguments++ : regs->regs[2];

	number -= FIRST_NUMBER;
	*column = number / NUMBERS_AN_ABI % NR_COLUMNS;
	*call = (struct op_blocked_call){
		.arguments = { arguments[0], arguments[1], arguments[2] },
		.is_narrow = *column != 1,
		.kernel_sp = task->thread.reg29,
	};
	if ((regs->cp0_cause & CAUSEF_EXCCODE) >> CAUSEB_EXCCODE != EXCCODE_SYS)
		return NO_CALL;
	return number - *column * NUMBERS_AN_ABI;
}

#elif defined(CONFIG_RISCV)

#define NR_COLUMNS 1
#define COLUMNS(generic, x86_64, i386, arm, o32, n32, n64) generic

static unsigned long read_registers(struct task_struct *task, struct pt_regs *regs,
				    struct op_blocked_call *call, unsigned int *column)
{
	*call = (struct op_blocked_call){
		.arguments = { regs->orig_a0, regs->a1, regs->a2 },
		.is_narrow = !IS_ENABLED(CONFIG_64BIT),
		.kernel_sp = task->thread.sp,
	};
#ifdef CONFIG_COMPAT
	call->is_narrow = test_tsk_thread_flag(task, TIF_32BIT);
#endif
	return regs->cause == EXC_SYSCALL ? regs->a7 : NO_CALL;
}

#else

#define NR_COLUMNS 1
#define COLUMNS(...) NONE

static unsigned long read_registers(struct task_struct *task, struct pt_regs *regs,
				    struct op_blocked_call *call, unsigned int *column)
{
	*call = (struct op_blocked_call){};
	return NO_CALL;
}

#endif

static const struct {
	u16 kind;
	u16 numbers[NR_COLUMNS];
} blocking_calls[] = {
#define CALL(kind, name, ...) { OP_CALL_##kind, { COLUMNS(__VA_ARGS__) } },
#include "arch/blocking_calls.def"
};

void op_read_blocked_call(struct task_struct *task, struct op_blocked_call *call)
{
	unsigned int column = 0, i;
	unsigned long number = read_registers(task, task_pt_regs(task), call, &column);

	for (i = 0; call->is_narrow && i < ARRAY_SIZE(call->arguments); i++)
		call->arguments[i] &= U32_MAX;
	for (i = 0; number < NONE && !call->kind && i < ARRAY_SIZE(blocking_calls); i++) {
		if (blocking_calls[i].numbers[column] == number)
			call->kind = blocking_calls[i].kind;
	}
}
