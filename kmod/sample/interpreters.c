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
#include "sample/user_memory.h"

#define MAX_INTERPRETERS 16
#define NR_BINDINGS 32
#define MAPPINGS_A_SAMPLE 24

static struct op_interpreter interpreters[MAX_INTERPRETERS];
static unsigned int nr_interpreters;
static unsigned long fewest_code_pages;

static struct binding {
	u64 cookie;
	const struct op_interpreter *interpreter;
	/* Where a process last had it, which any CPU may write. A fork has it there too. */
	unsigned long last_base;
} bindings[NR_BINDINGS];
/* Also makes every search that found nothing begin again. */
static unsigned int nr_bound;

static bool is_valid(const struct op_python_layout *layout)
{
	const u16 words[] = { layout->frame_caller,    layout->frame_code,  layout->frame_position,
			      layout->object_type,     layout->code_flags,  layout->code_length,
			      layout->code_first_line, layout->code_name,   layout->code_file,
			      layout->code_lines,      layout->text_length, layout->text_hash,
			      layout->bytes_length };
	unsigned int i;

	for (i = 0; i < ARRAY_SIZE(words); i++) {
		if (words[i] >= OP_MAX_PYTHON_FIELD || words[i] % sizeof(u32))
			return false;
	}
	return (layout->word_size == sizeof(u32) || layout->word_size == sizeof(long)) &&
	       layout->grouping < OP_NR_GROUPINGS && layout->frame_kind < OP_MAX_PYTHON_FIELD &&
	       layout->text_state < OP_MAX_PYTHON_FIELD && layout->text_width_shift < BITS_PER_BYTE;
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
	/* Publish the description before its cookie. */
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

unsigned int op_interpreters_generation(void)
{
	/* Pairs with op_interpreters_add(). */
	return smp_load_acquire(&nr_bound);
}

static struct binding *end_of_bindings(void)
{
	return bindings + min_t(unsigned int, op_interpreters_generation(), NR_BINDINGS);
}

/* NULL unless @binding is @cookie's. */
static const struct op_interpreter *bound_to(const struct binding *binding, u64 cookie)
{
	const struct op_interpreter *interpreter;

	if (READ_ONCE(binding->cookie) != cookie)
		return NULL;
	/* Between two readings of the cookie: see op_interpreters_add(). */
	smp_rmb();
	/* As above. */
	interpreter = smp_load_acquire(&binding->interpreter);
	return READ_ONCE(binding->cookie) == cookie ? interpreter : NULL;
}

static const struct op_interpreter *look_up(u64 cookie, struct binding **binding)
{
	const struct op_interpreter *interpreter = NULL;

	for (*binding = end_of_bindings(); !interpreter && *binding > bindings;)
		interpreter = bound_to(--*binding, cookie);
	return interpreter;
}

static void adopt(struct op_python_process *process, const struct op_interpreter *interpreter,
		  u64 cookie, unsigned long base)
{
	process->interpreter = interpreter;
	process->image = cookie;
	process->base = base;
	process->code_type = base + interpreter->code_type;
}

/* 0 if it cannot be read. Only little-endian interpreters are described. */
static unsigned long word_at(struct op_address_space *space, const struct op_python_layout *layout,
			     unsigned long address)
{
	unsigned long word = 0;

	return op_read_user(space, &word, address, layout->word_size) ? word : 0;
}

/*
 * A library's code may be mapped a second time, as libffi does for its trampolines. Only the copy
 * that was loaded has types in their places: they share a type, and point back to their names.
 */
static bool is_loaded_at(struct op_address_space *space, const struct op_interpreter *interpreter,
			 unsigned long base)
{
	const struct op_python_layout *layout = &interpreter->layout;
	unsigned long code = base + interpreter->code_type;
	unsigned long type = word_at(space, layout, code + layout->object_type);

	return type && word_at(space, layout, type + layout->object_type) == type &&
	       word_at(space, layout, base + interpreter->coroutine_type + layout->object_type) ==
		       type &&
	       word_at(space, layout, code + layout->type_name) - base < interpreter->code_type;
}

static bool try_region(struct op_python_process *process, struct op_address_space *space,
		       struct op_region region)
{
	unsigned long base = region.start - region.offset;
	const struct op_interpreter *interpreter;
	struct binding *binding;

	interpreter = region.kind == OP_REGION_CODE ? look_up(region.cookie, &binding) : NULL;
	if (!interpreter)
		return false;
	if (process->interpreter == interpreter && process->base == base)
		return true;
	if (!is_loaded_at(space, interpreter, base)) {
		process->has_candidate = true;
		return false;
	}
	WRITE_ONCE(binding->last_base, base);
	adopt(process, interpreter, region.cookie, base);
	return true;
}

static bool try_program(struct op_python_process *process, struct mm_struct *mm)
{
	struct inode *program = op_program_inode(mm);
	const struct op_interpreter *interpreter;
	struct binding *binding;
	u64 cookie;

	if (!program)
		return false;
	cookie = op_file_cookie(program);
	interpreter = look_up(cookie, &binding);
	if (interpreter)
		adopt(process, interpreter, cookie, mm->start_code - interpreter->text);
	return interpreter;
}

/* This and try_last_bases() need no lock, and so are the only ways to a library on PREEMPT_RT. */
bool op_find_interpreter_at_pc(struct op_python_process *process, struct op_address_space *space)
{
	return try_region(process, space,
			  *op_find_region(space, instruction_pointer(task_pt_regs(space->task))));
}

static bool try_last_bases(struct op_python_process *process, struct op_address_space *space)
{
	const struct binding *binding, *end = end_of_bindings();

	for (binding = bindings; binding < end; binding++) {
		unsigned long base = READ_ONCE(binding->last_base);
		const struct op_interpreter *interpreter =
			base ? bound_to(binding, READ_ONCE(binding->cookie)) : NULL;

		if (interpreter &&
		    try_region(process, space,
			       *op_find_region(space, base + interpreter->evaluator)))
			return true;
	}
	return false;
}

static void try_mappings(struct op_python_process *process, struct op_address_space *space)
{
	struct op_region region;
	unsigned int left;

	for (left = MAPPINGS_A_SAMPLE; left; left--) {
		if (!op_next_mapping(space, process->search_from, &region) ||
		    try_region(process, space, region))
			return;
		if (!region.size) {
			process->search_from = process->has_candidate ? 0 : ULONG_MAX;
			process->has_candidate = false;
			return;
		}
		process->search_from = region.start + region.size;
	}
}

void op_find_interpreter(struct op_python_process *process, struct op_address_space *space)
{
	unsigned long code_pages = READ_ONCE(space->mm->exec_vm);
	unsigned long situation = code_pages * NR_BINDINGS + op_interpreters_generation();

	if (process->searched_for != situation) {
		process->searched_for = situation;
		process->search_from = code_pages < READ_ONCE(fewest_code_pages) ? ULONG_MAX : 0;
	}
	if (op_is_searching(process) && !try_program(process, space->mm) &&
	    !op_find_interpreter_at_pc(process, space) && !try_last_bases(process, space))
		try_mappings(process, space);
}
