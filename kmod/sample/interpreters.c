// SPDX-License-Identifier: GPL-2.0
/*
 * A description never changes once it is published, so the sample path reads it with no lock.
 * Bindings of cookies to descriptions are reused, as a file gets a new cookie whenever its
 * inode is read in again.
 */
#include <linux/mm.h>
#include <linux/sched/task_stack.h>

#include "images/cookie.h"
#include "sample/interpreters.h"

#define MAX_INTERPRETERS 16
#define NR_BINDINGS 32
#define MAPPINGS_A_SAMPLE 24

static struct op_interpreter interpreters[MAX_INTERPRETERS];
static unsigned int nr_interpreters;
static unsigned long fewest_code_pages;

static struct binding {
	u64 cookie;
	const struct op_interpreter *interpreter;
} bindings[NR_BINDINGS];
/* Also makes every search that found nothing begin again. */
static unsigned int nr_bound;

static bool is_valid(const struct op_script_layout *layout)
{
	const u16 words[] = { layout->frame_caller, layout->frame_code,	 layout->frame_position,
			      layout->code_type,    layout->code_length, layout->code_first_line,
			      layout->code_name,    layout->code_file,	 layout->code_lines,
			      layout->text_length,  layout->text_hash,	 layout->bytes_length };
	unsigned int i;

	for (i = 0; i < ARRAY_SIZE(words); i++) {
		if (words[i] >= OP_MAX_SCRIPT_FIELD || words[i] % sizeof(u32))
			return false;
	}
	return (layout->word_size == sizeof(u32) || layout->word_size == sizeof(long)) &&
	       layout->grouping < OP_NR_GROUPINGS && layout->frame_kind < OP_MAX_SCRIPT_FIELD &&
	       layout->text_state < OP_MAX_SCRIPT_FIELD && layout->text_width_shift < BITS_PER_BYTE;
}

int op_interpreters_add(u64 cookie, const struct op_interpreter *interpreter)
{
	struct binding *binding = &bindings[nr_bound % NR_BINDINGS];
	unsigned long pages = interpreter->text_size >> PAGE_SHIFT;
	struct op_interpreter *kept = interpreters;

	if (!cookie || !is_valid(&interpreter->layout))
		return -EINVAL;
	while (kept < interpreters + nr_interpreters && memcmp(kept, interpreter, sizeof(*kept)))
		kept++;
	if (kept == interpreters + MAX_INTERPRETERS)
		return -ENOSPC;
	if (kept == interpreters + nr_interpreters) {
		*kept = *interpreter;
		if (!nr_interpreters++ || pages < fewest_code_pages)
			WRITE_ONCE(fewest_code_pages, pages);
	}

	WRITE_ONCE(binding->cookie, OP_COOKIE_NONE);
	/* Pairs with bound_to(), which must not match the old cookie with the new description. */
	smp_store_release(&binding->interpreter, kept);
	/* And the other way about. */
	smp_wmb();
	WRITE_ONCE(binding->cookie, cookie);
	/* Pairs with op_find_interpreter(). */
	smp_store_release(&nr_bound, nr_bound + 1);
	return 0;
}

void op_interpreters_clear(void)
{
	memset(bindings, 0, sizeof(bindings));
	nr_interpreters = 0;
	nr_bound = 0;
}

static const struct op_interpreter *bound_to(u64 cookie)
{
	const struct binding *binding = bindings + min_t(unsigned int, nr_bound, NR_BINDINGS);
	const struct op_interpreter *interpreter;

	while (binding-- > bindings) {
		if (READ_ONCE(binding->cookie) != cookie)
			continue;
		/* Between two readings of the cookie: see op_interpreters_add(). */
		smp_rmb();
		/* As above. */
		interpreter = smp_load_acquire(&binding->interpreter);
		return READ_ONCE(binding->cookie) == cookie ? interpreter : NULL;
	}
	return NULL;
}

static bool try_code(struct op_script_thread *thread, u64 cookie, unsigned long base)
{
	thread->interpreter = bound_to(cookie);
	thread->image = cookie;
	thread->base = base;
	return thread->interpreter;
}

static bool try_program(struct op_script_thread *thread, struct mm_struct *mm)
{
	struct inode *program = op_program_inode(mm);

	if (!program || !try_code(thread, op_file_cookie(program), mm->start_code))
		return false;
	thread->base -= thread->interpreter->text;
	return true;
}

/* The one way to find a library that needs no lock, and so the only one on PREEMPT_RT. */
static bool try_pc(struct op_script_thread *thread, struct op_address_space *space)
{
	const struct op_region *region =
		op_find_region(space, instruction_pointer(task_pt_regs(space->task)));

	return region->kind == OP_REGION_CODE &&
	       try_code(thread, region->cookie, region->start - region->offset);
}

static void try_mappings(struct op_script_thread *thread, struct op_address_space *space)
{
	unsigned int left;

	for (left = MAPPINGS_A_SAMPLE; left && thread->search_from != ULONG_MAX; left--) {
		struct op_region region;

		if (!op_next_mapping(space, thread->search_from, &region))
			return;
		if (region.kind == OP_REGION_CODE &&
		    try_code(thread, region.cookie, region.start - region.offset))
			return;
		thread->search_from = region.size ? region.start + region.size : ULONG_MAX;
	}
}

void op_find_interpreter(struct op_script_thread *thread, struct op_address_space *space)
{
	unsigned long code_pages = READ_ONCE(space->mm->exec_vm);
	/* Pairs with op_interpreters_add(). */
	unsigned long situation = code_pages * NR_BINDINGS + smp_load_acquire(&nr_bound);

	if (thread->searched_for != situation) {
		thread->searched_for = situation;
		thread->search_from = code_pages < READ_ONCE(fewest_code_pages) ? ULONG_MAX : 0;
	}
	if (thread->search_from != ULONG_MAX && !try_program(thread, space->mm) &&
	    !try_pc(thread, space))
		try_mappings(thread, space);
}
