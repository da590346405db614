// SPDX-License-Identifier: GPL-2.0
/* Reads the few kinds of kernel instruction that call, return or move the stack pointer. */
#include <linux/bitops.h>
#include <linux/mm.h>
#include <linux/uaccess.h>
#include <asm/opcodes.h>

#include "arch/arm/prologue.h"
#include "compat/compat.h"

/* A compiler mixes other work into a prologue or an epilogue, but seldom more than this. */
#define MAX_INSTRUCTIONS 24

#define ALWAYS 0xe
#define REGISTER_FP BIT(11)
#define REGISTER_LR BIT(14)
#define REGISTER_PC BIT(15)

#define PUSH_LR 0xe52de004
#define POP_LR 0xe8bd4000
#define DROP_WORD 0xe28dd004
#define MOV_PC_LR 0xe1a0f00e

#define IS_CALL(code) (((code)&0x0f000000) == 0x0b000000 || ((code)&0x0ffffff0) == 0x012fff30)
#define IS_BRANCH(code) (((code)&0x0f000000) == 0x0a000000)
#define IS_BX(code) (((code)&0x0ffffff0) == 0x012fff10)
#define IS_ADD_TO_SP(code) (((code)&0x0ffff000) == 0x028dd000)
#define IS_SUB_FROM_SP(code) (((code)&0x0ffff000) == 0x024dd000)
#define IS_UNDEFINED(code) (((code)&0x0ff000f0) == 0x07f000f0)
#define LOADS_PC_IN_LIST(code) (((code)&0x0e108000) == 0x08108000)
/* Most instructions have their destination in this field. A false match only ends the reading. */
#define MAY_WRITE_SP_OR_PC(code) (((code)&0xd000) == 0xd000)

/* Even a read that cannot fault may clear a device's status, or raise an external abort. */
static bool is_text_or_ram(unsigned long address)
{
	pmd_t *pmd;
	pte_t pte;

	if (address < MODULES_VADDR)
		return false;
	if (virt_addr_valid((void *)address))
		return true;
	/* Modules are mapped by pages, and devices are never executable. */
	pmd = pmd_off(current->active_mm, address);
	if (!pmd_present(*pmd) || pmd_leaf(*pmd))
		return false;
	pte = READ_ONCE(*pte_offset_kernel(pmd, address));
	return pte_present(pte) && !(pte_val(pte) & L_PTE_XN);
}

/* @page is the last one that was found safe to read, or 0. */
static bool read_code(void *code, size_t size, unsigned long address, unsigned long *page)
{
	if (*page != (address | ~PAGE_MASK) && !is_text_or_ram(address))
		return false;
	*page = address | ~PAGE_MASK;
	return IS_ALIGNED(address, size) && !copy_from_kernel_nofault(code, (void *)address, size);
}

static bool read_a32(u32 *code, unsigned long address, unsigned long *page)
{
	if (!read_code(code, sizeof(*code), address, page))
		return false;
	*code = __mem_to_opcode_arm(*code);
	return true;
}

static bool follows_thumb_call(unsigned long address)
{
	unsigned long page = 0;
	u16 first, second;

	if (!read_code(&first, sizeof(first), address - 4, &page) ||
	    !read_code(&second, sizeof(second), address - 2, &page))
		return false;
	first = __mem_to_opcode_thumb16(first);
	second = __mem_to_opcode_thumb16(second);
	/* BLX by register, or BL. */
	return (second & 0xff87) == 0x4780 ||
	       ((first & 0xf800) == 0xf000 && (second & 0xc000) == 0xc000);
}

bool op_arm_follows_call(unsigned long address)
{
	unsigned long page = 0;
	u32 code;

	if (IS_ENABLED(CONFIG_THUMB2_KERNEL))
		return follows_thumb_call(address & ~1UL);
	return read_a32(&code, address - 4, &page) && IS_CALL(code);
}

/* Both give a bit for each register, or 0 for another kind of instruction. */
static u16 pushed_registers(u32 code)
{
	if ((code & 0x0fff0fff) == 0x052d0004)
		return BIT(code >> 12 & 15);
	return (code & 0x0fff0000) == 0x092d0000 ? code : 0;
}

static u16 popped_registers(u32 code)
{
	if ((code & 0x0fff0fff) == 0x049d0004)
		return BIT(code >> 12 & 15);
	return (code & 0x0fff0000) == 0x08bd0000 ? code : 0;
}

static u32 immediate(u32 code)
{
	return ror32(code & 0xff, code >> 7 & 30);
}

/* After its prologue, a function pushes lr again to call the tracer, or to drop it at once. */
static bool calls_tracer(u32 code, unsigned long address, unsigned long *page)
{
	u32 next;

	return code == PUSH_LR && read_a32(&next, address + 4, page) &&
	       (next == DROP_WORD || next == POP_LR || IS_CALL(next));
}

/* Registers lie on the stack in the order of their numbers. A popped pc is left in lr. */
static bool pop(struct stackframe *frame, u16 registers, unsigned long stack_end)
{
	const unsigned long *words = (unsigned long *)frame->sp;
	unsigned int count = hweight16(registers);

	if (stack_end - frame->sp > THREAD_SIZE || stack_end - frame->sp < count * sizeof(long))
		return false;
	if (registers & REGISTER_FP)
		frame->fp = READ_ONCE_NOCHECK(words[hweight16(registers & (REGISTER_FP - 1))]);
	if (registers & (REGISTER_LR | REGISTER_PC))
		frame->lr = READ_ONCE_NOCHECK(words[count - 1]);
	frame->sp += count * sizeof(long);
	return true;
}

static bool return_to_caller(struct stackframe *frame)
{
	frame->pc = frame->lr;
	return true;
}

bool op_arm_skip_to_body(struct stackframe *frame)
{
	const unsigned long stack_end = ALIGN(frame->sp, THREAD_SIZE);
	/* What a variadic function sets aside before it saves lr. */
	unsigned long reserved = 0;
	unsigned long page = 0;
	unsigned int left;
	u32 code;

	if (IS_ENABLED(CONFIG_THUMB2_KERNEL))
		return false;
	for (left = MAX_INSTRUCTIONS; left && read_a32(&code, frame->pc, &page); left--) {
		u16 pushed = pushed_registers(code), popped = popped_registers(code);
		unsigned long next = frame->pc + 4;

		if (code >> 28 != ALWAYS) {
			/* Whether or not it runs, the frame is the same at the next instruction. */
		} else if (calls_tracer(code, frame->pc, &page)) {
			next += 4;
		} else if (pushed & REGISTER_LR) {
			frame->sp += reserved;
			return return_to_caller(frame);
		} else if (pushed || IS_SUB_FROM_SP(code)) {
			u32 size = pushed ? hweight16(pushed) * sizeof(long) : immediate(code);

			frame->sp -= size;
			reserved += size;
		} else if (IS_ADD_TO_SP(code)) {
			frame->sp += immediate(code);
			reserved = 0;
		} else if (popped) {
			if (!pop(frame, popped, stack_end))
				break;
			if (popped & REGISTER_PC)
				return return_to_caller(frame);
			reserved = 0;
		} else if (IS_BX(code) || code == MOV_PC_LR) {
			/* A return or a tail call: either way, lr leads to the caller. */
			return return_to_caller(frame);
		} else if (IS_BRANCH(code)) {
			next += 4 + sign_extend32(code, 23) * 4;
		} else if (IS_CALL(code) || MAY_WRITE_SP_OR_PC(code) || LOADS_PC_IN_LIST(code) ||
			   IS_UNDEFINED(code)) {
			break;
		}
		frame->pc = next;
	}
	return false;
}
