// SPDX-License-Identifier: GPL-2.0
/*
 * The kernel's own unwinder needs kallsyms, which a small router lacks, and is wrong in epilogues.
 * This needs no symbols. At a call, the frame is what the nearest prologue before it made.
 * Anywhere else, the instructions are followed to the next call or return.
 */
#include <linux/hash.h>
#include <linux/mm.h>
#include <linux/sched/task.h>
#include <linux/vmalloc.h>
#include <asm/inst.h>

#include "arch/arch.h"
#include "arch/mips/frame.h"

#define MAX_FUNCTION_SIZE SZ_16K
#define MAX_STEPS 512
#define MAX_BRANCHES 24
#define RULE_BITS 10

/* The upper halves of instructions. */
#define ADD_TO_SP 0x27bd
#define LOAD_AT_SP 0x8fa0
#define STORE_AT_SP 0xafa0
#define BRANCH_ALWAYS 0x1000

/* gcc makes every tail call through this register, and jumps through a table with others. */
#define T9 25
/* memset() jumps through this one, into the run of stores that follows. */
#define T1 9

static const u8 kept_registers[] = {
	[OP_KEPT_RA] = OP_MIPS_RA,
	[OP_KEPT_FP] = OP_MIPS_FP,
	[OP_KEPT_S1] = OP_MIPS_S1,
};

/* In words: the frame's size, and how far below its top each register is saved, or 0. */
union rule {
	struct {
		u32 size : 14;
		u32 depths : 18;
	};
	u32 all;
};

#define DEPTH_BITS 6

/* All CPUs share these with no lock. A pair that is torn, or for other code, fails its check. */
static struct known_rule {
	u32 check;
	u32 rule;
} known_rules[1 << RULE_BITS];

/* Modules lie among the mappings of devices or, under OpenWrt, anywhere in low memory. */
static bool is_ram(unsigned long address)
{
	struct page *page = NULL;

	if (is_vmalloc_addr((void *)address))
		page = vmalloc_to_page((void *)address);
	else if (virt_addr_valid((void *)address))
		page = virt_to_page((void *)address);
	return page && pfn_valid(page_to_pfn(page)) && !PageReserved(page);
}

bool op_mips_read_code(struct op_mips_frame *frame, unsigned long address, u32 *word)
{
	if (address % sizeof(*word))
		return false;
	/* The kernel's text comes before its data. */
	if (likely(address >= PAGE_OFFSET && address < (unsigned long)&init_task)) {
		*word = *(u32 *)address;
		return true;
	}
	if ((address | ~PAGE_MASK) != frame->ram_page && !is_ram(address))
		return false;
	frame->ram_page = address | ~PAGE_MASK;
	return !copy_from_kernel_nofault(word, (void *)address, sizeof(*word));
}

bool op_mips_read_stack(const struct op_mips_frame *frame, unsigned long address,
			unsigned long *word)
{
	if (address % sizeof(*word) || (address - frame->stacks[0] >= THREAD_SIZE &&
					address - frame->stacks[1] >= THREAD_SIZE))
		return false;
	*word = READ_ONCE_NOCHECK(*(unsigned long *)address);
	return true;
}

/* Which kept register @word moves, if it is that kind of transfer; or -1. */
static int kept_in(u32 word, u32 transfer)
{
	int i;

	for (i = 0; word >> 21 == transfer >> 5 && i < OP_MIPS_NR_KEPT; i++) {
		if (word >> 16 == (transfer | kept_registers[i]))
			return i;
	}
	return -1;
}

/* A register's first store after the frame is made is its saving, and so the last that is met. */
static noinline union rule find_prologue(struct op_mips_frame *frame, unsigned long pc)
{
	int slots[OP_MIPS_NR_KEPT] = { -1, -1, -1 }, size, i;
	union rule rule = {};
	unsigned long at = pc;
	u32 word;

	do {
		at -= sizeof(word);
		if (pc - at > MAX_FUNCTION_SIZE || !op_mips_read_code(frame, at, &word))
			return rule;
		i = kept_in(word, STORE_AT_SP);
		if (i >= 0)
			slots[i] = (s16)word;
	} while (word >> 16 != ADD_TO_SP || (s16)word >= 0 || slots[OP_KEPT_RA] < 0);

	size = -(s16)word;
	for (i = 0; i < OP_MIPS_NR_KEPT; i++) {
		unsigned int depth = slots[i] < 0 ? 0 : (size - slots[i]) / 4;

		if (depth >= BIT(DEPTH_BITS) || (i == OP_KEPT_RA && !depth))
			return (union rule){};
		rule.depths |= depth << DEPTH_BITS * i;
	}
	rule.size = size / 4;
	return rule;
}

/* All zeros if there is none. A module may take another's place, so the code is part of the key. */
static union rule rule_at(struct op_mips_frame *frame, unsigned long pc)
{
	struct known_rule *known = &known_rules[hash_32(pc, RULE_BITS)];
	union rule rule = { .all = READ_ONCE(known->rule) };
	u32 call, slot, key;

	if (!op_mips_read_code(frame, pc - 8, &call) || !op_mips_read_code(frame, pc - 4, &slot))
		return (union rule){};
	key = __hash_32(__hash_32(call) + slot) + pc;
	if (likely(READ_ONCE(known->check) == (key ^ rule.all)))
		return rule;
	rule = find_prologue(frame, pc);
	WRITE_ONCE(known->rule, rule.all);
	WRITE_ONCE(known->check, key ^ rule.all);
	return rule;
}

/* One way on from an interrupted instruction. What it stores is not on the stack yet. */
struct code_path {
	unsigned long pc;
	unsigned long sp;
	/* Where each register's value is, or 0 if it is still in the register. */
	unsigned long loaded_from[OP_MIPS_NR_KEPT];
	/* Where it first stored each, or 0. */
	unsigned long stored_at[OP_MIPS_NR_KEPT];
};

static void load(struct code_path *path, int kept, unsigned long address)
{
	path->loaded_from[kept] = address == path->stored_at[kept] ? 0 : address;
}

static bool finish(struct op_mips_frame *frame, const struct code_path *path)
{
	int i;

	for (i = 0; i < OP_MIPS_NR_KEPT; i++) {
		if (path->loaded_from[i] &&
		    !op_mips_read_stack(frame, path->loaded_from[i], &frame->kept[i]))
			return false;
	}
	frame->pc = frame->kept[OP_KEPT_RA];
	frame->sp = path->sp;
	return true;
}

static bool finish_at_call(struct op_mips_frame *frame, struct code_path *path)
{
	union rule rule = rule_at(frame, path->pc);
	int i;

	path->sp += 4 * rule.size;
	for (i = 0; i < OP_MIPS_NR_KEPT; i++) {
		unsigned int depth = rule.depths >> DEPTH_BITS * i & (BIT(DEPTH_BITS) - 1);

		if (depth)
			load(path, i, path->sp - 4 * depth);
	}
	return rule.all && finish(frame, path);
}

bool op_mips_leave_caller(struct op_mips_frame *frame)
{
	struct code_path path = { frame->pc, frame->sp };

	return finish_at_call(frame, &path);
}

static void execute(struct code_path *path, u32 word)
{
	int stored = kept_in(word, STORE_AT_SP), loaded = kept_in(word, LOAD_AT_SP);

	if (word >> 16 == ADD_TO_SP)
		path->sp += (s16)word;
	else if (loaded >= 0)
		load(path, loaded, path->sp + (s16)word);
	else if (stored >= 0 && !path->stored_at[stored] && !path->loaded_from[stored])
		path->stored_at[stored] = path->sp + (s16)word;
}

enum flow {
	FLOW_ON,
	FLOW_BRANCH,
	/* Its delay slot runs only if it is taken. */
	FLOW_BRANCH_LIKELY,
	FLOW_JUMP,
	FLOW_CALL,
	FLOW_RETURN,
	FLOW_UNKNOWN,
};

static enum flow flow_of(u32 word, unsigned long pc, unsigned long *target)
{
	union mips_instruction instruction = { .word = word };
	unsigned int rs = instruction.r_format.rs, rt = instruction.r_format.rt;

	*target = pc + 4 + 4 * (s16)word;
	switch (instruction.r_format.opcode) {
	case spec_op:
		*target = pc + 8;
		if (instruction.r_format.func == jr_op && rs == T1)
			return FLOW_JUMP;
		if (instruction.r_format.func == jr_op)
			return rs == OP_MIPS_RA || rs == T9 ? FLOW_RETURN : FLOW_UNKNOWN;
		if (instruction.r_format.func == break_op)
			return FLOW_UNKNOWN;
		return instruction.r_format.func == jalr_op ? FLOW_CALL : FLOW_ON;
	case bcond_op:
		if (rt >= bltzal_op && rt <= bgezall_op)
			return FLOW_CALL;
		return rt <= bgez_op ? FLOW_BRANCH : rt <= bgezl_op ? FLOW_BRANCH_LIKELY : FLOW_ON;
	case j_op:
		*target = ((pc + 4) & 0xf0000000) | instruction.j_format.target << 2;
		return FLOW_JUMP;
	case jal_op:
		return FLOW_CALL;
	case beq_op ... bgtz_op:
		return word >> 16 == BRANCH_ALWAYS ? FLOW_JUMP : FLOW_BRANCH;
	case beql_op ... bgtzl_op:
		return FLOW_BRANCH_LIKELY;
	}
	return FLOW_ON;
}

struct search {
	/* Where each branch that was met leads. Those from "next" on have yet to be followed. */
	struct code_path branches[MAX_BRANCHES];
	unsigned int count;
	unsigned int next;
};

/* Too large for the interrupt stack. */
static DEFINE_PER_CPU(struct search, searches);

static void note_branch(struct search *search, const struct code_path *path, unsigned long target)
{
	unsigned int i;

	for (i = 0; i < search->count; i++) {
		if (search->branches[i].pc == target)
			return;
	}
	if (search->count == MAX_BRANCHES)
		return;
	search->branches[search->count] = *path;
	search->branches[search->count++].pc = target;
}

/* Runs one instruction, with its delay slot. A jump is noted, and ends this path. */
static enum flow step(struct op_mips_frame *frame, struct search *search, struct code_path *path)
{
	unsigned long target;
	struct code_path skipping;
	enum flow flow;
	u32 word;

	if (!op_mips_read_code(frame, path->pc, &word))
		return FLOW_UNKNOWN;
	flow = flow_of(word, path->pc, &target);
	if (flow != FLOW_ON && !op_mips_read_code(frame, path->pc + 4, &word))
		return FLOW_UNKNOWN;
	path->pc += flow == FLOW_ON ? 4 : 8;
	if (flow == FLOW_BRANCH_LIKELY)
		skipping = *path;
	execute(path, word);
	if (flow >= FLOW_BRANCH && flow <= FLOW_JUMP)
		note_branch(search, path, target);
	if (flow == FLOW_BRANCH_LIKELY)
		*path = skipping;
	return flow;
}

bool op_mips_leave_interrupted(struct op_mips_frame *frame)
{
	struct search *search = this_cpu_ptr(&searches);
	struct code_path path = { frame->pc, frame->sp };
	unsigned int steps;

	search->count = 0;
	search->next = 0;
	for (steps = 0; steps < MAX_STEPS; steps++) {
		enum flow flow = step(frame, search, &path);

		if (flow == FLOW_CALL)
			return finish_at_call(frame, &path);
		if (flow == FLOW_RETURN)
			return finish(frame, &path);
		if (flow != FLOW_JUMP && flow != FLOW_UNKNOWN)
			continue;
		if (search->next == search->count)
			break;
		path = search->branches[search->next++];
	}
	return false;
}
