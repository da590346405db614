// SPDX-License-Identifier: GPL-2.0
/*
 * The entry for every overflow. Most samples are plain: on time, unthrottled, with no
 * callers, in files that are already named, and with room to spare in the ring. Those
 * are taken here, with no call. The rest go to op_weigh_overflow(), untouched.
 */
#include "core.h"
#include "page_tables.h"

/* False unless the program's name has been asked for. */
static __always_inline bool place_program(struct op_cpu *cpu, struct mm_struct *mm, u64 *cookie)
{
	struct inode *inode = op_program_inode(mm);

	*cookie = inode ? op_file_cookie(inode) : OP_COOKIE_KERNEL;
	return !inode || op_cookie_set_has(&cpu->naming.asked, *cookie);
}

static __always_inline bool place_user(struct op_cpu *cpu, struct mm_struct *mm, unsigned long pc,
				       struct op_stream_frame *leaf)
{
	pgoff_t index;

	if (!mm || pc >= op_user_limit() ||
	    op_ask_page(mm, pc, &leaf->cookie, &index) != OP_PAGE_FILE_CODE ||
	    index > OP_OFFSET_MASK >> PAGE_SHIFT)
		return false;
	leaf->place = (u64)index << PAGE_SHIFT | offset_in_page(pc);
	return op_cookie_set_has(&cpu->naming.asked, leaf->cookie);
}

u32 op_overflow(struct pt_regs *regs, unsigned int event, u64 overshoot)
{
	struct op_cpu *cpu = raw_cpu_ptr(op_cpus);
	struct op_pace *pace = &cpu->pace[event];
	struct task_struct *task = current;
	struct mm_struct *mm = task->flags & PF_KTHREAD ? NULL : task->mm;
	struct op_sample_record *sample;
	struct op_stream_frame leaf;
	u64 program;
	bool user;

	if (unlikely(!regs))
		goto not_plain;
	user = user_mode(regs);
	if (unlikely(overshoot >= pace->plain_below[user] || pace->window_left == 1))
		goto not_plain;
	sample = op_ring_reserve_quietly(&cpu->ring);
	leaf = (struct op_stream_frame){ instruction_pointer(regs) };
	if (unlikely(!sample || (user && !place_user(cpu, mm, instruction_pointer(regs), &leaf)) ||
		     !place_program(cpu, mm, &program)))
		goto not_plain;

	*sample = (struct op_sample_record){
		.head = { sizeof(*sample) + sizeof(leaf), OP_RECORD_SAMPLE },
		.application = program,
		.tgid = task->tgid,
		.tid = task->pid,
		.weight = 1,
		.cpu = raw_smp_processor_id(),
		.nr_frames = 1,
		.nr_kernel = !user,
		.event = event,
		.end = OP_END_NOT_WALKED,
	};
	sample->frames[0] = leaf;
	raw_write_seqcount_begin(&cpu->sequence);
	op_ring_commit(&cpu->ring, sizeof(*sample) + sizeof(leaf));
	cpu->stats[OP_STAT_RECEIVED]++;
	cpu->stats[OP_STAT_STORED]++;
	cpu->stats[OP_STAT_INTERRUPTS]++;
	raw_write_seqcount_end(&cpu->sequence);
	pace->window_left--;
	return op_next_period(cpu, pace) - overshoot;

not_plain:
	return op_weigh_overflow(regs, event, overshoot);
}
