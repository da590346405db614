// SPDX-License-Identifier: GPL-2.0
/*
 * Resolves a user address to a file and offset in the interrupt, before the mapping can change.
 *
 * The page tables take no lock, and nothing is written that other threads share, so they are
 * asked first wherever a walk is cheap. The VMA is needed to name a new file, for code that has
 * no file, and for pages that are absent. Its lock can only be tried.
 */
#include <linux/irq_work.h>
#include <linux/mm.h>

#include "images/requests.h"
#include "sample/user_address.h"
#include "user_pages.h"

#define MAY_BE_DEVICE (VM_IO | VM_PFNMAP | VM_MIXEDMAP)
/* No vDSO is larger. */
#define VDSO_REACH (4 * PAGE_SIZE)

/* The address space that an NMI locked, until irq_work can unlock it. */
struct deferred_unlock {
	struct mm_struct *mm;
	struct irq_work work;
};

static DEFINE_PER_CPU(struct deferred_unlock, deferred_unlocks);

static bool try_lock(struct op_address_space *space)
{
	/* On PREEMPT_RT even trying takes sleeping locks. */
	if (IS_ENABLED(CONFIG_PREEMPT_RT) || space->tried_lock)
		return space->locked;
	space->tried_lock = true;
	if (in_nmi() && READ_ONCE(this_cpu_ptr(&deferred_unlocks)->mm))
		return false;
	space->locked = down_read_trylock(&space->mm->mmap_lock);
	space->sampler->stats[OP_STAT_LOCKED] += space->locked;
	return space->locked;
}

void op_address_space_unlock(struct op_address_space *space)
{
	if (!in_nmi()) {
		up_read(&space->mm->mmap_lock);
		return;
	}
	/* Unlocking may wake a writer, which an NMI must not do. */
	rwsem_release(&space->mm->mmap_lock.dep_map, _RET_IP_);
	WRITE_ONCE(this_cpu_ptr(&deferred_unlocks)->mm, space->mm);
	irq_work_queue(&this_cpu_ptr(&deferred_unlocks)->work);
}

static void unlock_deferred(struct irq_work *work)
{
	struct deferred_unlock *unlock = container_of(work, struct deferred_unlock, work);
	struct mm_struct *mm = xchg(&unlock->mm, NULL);

	up_read_non_owner(&mm->mmap_lock);
}

void op_user_address_init(void)
{
	unsigned int cpu;

	for_each_possible_cpu(cpu)
		init_irq_work(&per_cpu_ptr(&deferred_unlocks, cpu)->work, unlock_deferred);
}

void op_user_address_sync(unsigned int cpu)
{
	irq_work_sync(&per_cpu_ptr(&deferred_unlocks, cpu)->work);
}

static inline const struct op_region *found_other(struct op_address_space *space,
						  unsigned long start, unsigned long size,
						  enum op_region_kind kind)
{
	space->other.start = start;
	space->other.size = size;
	space->other.kind = kind;
	return &space->other;
}

static inline const struct op_region *found_code(struct op_address_space *space,
						 unsigned long start, unsigned long size,
						 u64 cookie, u64 offset)
{
	if (unlikely(offset + size > OP_OFFSET_MASK))
		return found_other(space, start, size, OP_REGION_NONE);
	space->earlier_code = space->code;
	space->code = (struct op_region){ start, size, cookie, offset, OP_REGION_CODE };
	return &space->code;
}

/* Some programs copy their code to huge pages, and put those in its place. */
static const struct op_region *found_moved(struct op_address_space *space, unsigned long address)
{
	struct mm_struct *mm = space->mm;
	unsigned long start = max(address & PAGE_MASK, mm->start_code);
	struct inode *program = op_program_inode(mm);
	u64 cookie;

	if (!program)
		return found_other(space, address, 1, OP_REGION_BUSY);
	cookie = op_moved_code_cookie(op_file_cookie(program));
	if (!op_cookie_set_has(&space->sampler->requested, cookie))
		op_request_program(space->sampler, cookie, mm, true);
	return found_code(space, start, PAGE_SIZE - offset_in_page(start), cookie,
			  start - mm->start_code);
}

static bool is_in_program(const struct mm_struct *mm, unsigned long address)
{
	return address >= mm->start_code && address < mm->end_code;
}

static const struct op_region *found_anonymous(struct op_address_space *space,
					       unsigned long address, unsigned long start,
					       unsigned long end)
{
	u64 cookie = op_anonymous_cookie(space->task, address);
	unsigned long last = min(end - 1, address | OP_ANON_WINDOW_MASK);

	start = max(start, address & ~OP_ANON_WINDOW_MASK);
	if (!op_cookie_set_has(&space->sampler->requested, cookie))
		op_request_anonymous(space->sampler, cookie, space->task, address);
	return found_code(space, start, last - start + 1, cookie, start & OP_ANON_WINDOW_MASK);
}

/* The kernel names the mappings that it makes itself. */
static const char *name_of_special(struct vm_area_struct *vma)
{
	return vma->vm_ops && vma->vm_ops->name ? vma->vm_ops->name(vma) : NULL;
}

static bool is_vdso(struct vm_area_struct *vma)
{
	const char *name = name_of_special(vma);

	return name && !strcmp(name, "[vdso]");
}

static u64 vdso_cookie(struct task_struct *task)
{
	const struct op_user_abi *abi = op_user_abi(task_pt_regs(task));

	return abi && abi->word_size < sizeof(long) ? OP_COOKIE_COMPAT_VDSO : OP_COOKIE_VDSO;
}

/* JITs keep their code in /dev/zero, or in a file that they can write to, or one that is not ELF. */
static bool has_code_file(const struct vm_area_struct *vma)
{
	const struct inode *inode = vma->vm_file ? vma->vm_file->f_mapping->host : NULL;

	return inode && S_ISREG(inode->i_mode) && !(vma->vm_flags & VM_SHARED) &&
	       !op_cookie_set_has(&op_jit_files, op_inode_cookie(inode));
}

static u64 address_of_file_start(const struct vm_area_struct *vma)
{
	return vma->vm_start - ((u64)vma->vm_pgoff << PAGE_SHIFT);
}

/* If @vma has replaced the middle of a library's code, the mapping of the part before it. */
static struct vm_area_struct *find_replaced(struct mm_struct *mm, const struct vm_area_struct *vma)
{
	struct vm_area_struct *before = op_find_vma(mm, vma->vm_start - 1), *after;

	if (!before || before->vm_end != vma->vm_start || !(before->vm_flags & VM_EXEC) ||
	    !has_code_file(before))
		return NULL;
	after = op_find_vma(mm, vma->vm_end);
	if (!after || after->vm_start != vma->vm_end || !(after->vm_flags & VM_EXEC) ||
	    after->vm_file != before->vm_file)
		return NULL;
	return address_of_file_start(after) == address_of_file_start(before) ? before : NULL;
}

/* @vma holds the code of @origin's file, in line with @origin. */
static const struct op_region *found_file(struct op_address_space *space,
					  const struct vm_area_struct *vma,
					  const struct vm_area_struct *origin)
{
	u64 cookie = op_file_cookie(origin->vm_file->f_mapping->host);

	if (!op_cookie_set_has(&space->sampler->requested, cookie))
		op_request_file(space->sampler, cookie, origin->vm_file);
	return found_code(space, vma->vm_start, vma->vm_end - vma->vm_start, cookie,
			  vma->vm_start - address_of_file_start(origin));
}

static const struct op_region *ask_vma(struct op_address_space *space, unsigned long address)
{
	struct vm_area_struct *vma = op_find_vma(space->mm, address), *replaced;
	unsigned long size;

	if (!vma || address < vma->vm_start)
		return found_other(space, address,
				   (vma ? vma->vm_start : op_user_limit()) - address,
				   OP_REGION_NONE);
	size = vma->vm_end - vma->vm_start;
	if (!(vma->vm_flags & VM_EXEC))
		return found_other(space, vma->vm_start, size,
				   (vma->vm_flags & (VM_READ | MAY_BE_DEVICE)) == VM_READ ?
					   OP_REGION_DATA :
					   OP_REGION_NONE);
	if (has_code_file(vma))
		return found_file(space, vma, vma);
	if (is_vdso(vma))
		return found_code(space, vma->vm_start, size, vdso_cookie(space->task), 0);
	if (vma->vm_flags & MAY_BE_DEVICE)
		return found_other(space, vma->vm_start, size, OP_REGION_NONE);
	if (is_in_program(space->mm, address))
		return found_moved(space, address);
	replaced = find_replaced(space->mm, vma);
	return replaced ? found_file(space, vma, replaced) :
			  found_anonymous(space, address, vma->vm_start, vma->vm_end);
}

/* Without the lock, the page tables have to do. */
static noinline const struct op_region *ask_tables_alone(struct op_address_space *space,
							 unsigned long address)
{
	unsigned long page = address & PAGE_MASK, vdso = op_vdso_start(space->mm);
	struct inode *inode;
	pgoff_t index = 0;
	u64 cookie;

	switch (op_look_up_page(space->mm, address, &inode, &index)) {
	case OP_PAGE_FILE_CODE:
		cookie = op_file_cookie(inode);
		/* The file is certain; only its name has to wait for the lock. */
		if (!op_cookie_set_has(&space->sampler->requested, cookie))
			op_request_address(space->sampler, cookie, space->mm, address);
		return found_code(space, page, PAGE_SIZE, cookie, (u64)index << PAGE_SHIFT);
	case OP_PAGE_ANONYMOUS_CODE:
		if (is_in_program(space->mm, address))
			return found_moved(space, address);
		return found_anonymous(space, address, page, page + PAGE_SIZE);
	case OP_PAGE_SPECIAL_CODE:
		if (vdso && page - vdso < VDSO_REACH)
			return found_code(space, page, PAGE_SIZE, vdso_cookie(space->task),
					  page - vdso);
		break;
	case OP_PAGE_DATA:
		return found_other(space, page, PAGE_SIZE, OP_REGION_DATA);
	case OP_PAGE_UNKNOWN:
		if (op_is_data_page(space->mm, address))
			return found_other(space, page, PAGE_SIZE, OP_REGION_DATA);
		break;
	}
	return found_other(space, page, PAGE_SIZE, OP_REGION_BUSY);
}

static noinline const struct op_region *look_further(struct op_address_space *space,
						     unsigned long address)
{
	if (op_is_user_helper(space->task, address))
		return found_code(space, OP_HELPERS_START, OP_HELPERS_SIZE, OP_COOKIE_HELPERS, 0);
	if (address >= op_user_limit())
		return found_other(space, address, 1, OP_REGION_NONE);
	return try_lock(space) ? ask_vma(space, address) : ask_tables_alone(space, address);
}

const struct op_region *op_address_space_look_up(struct op_address_space *space,
						 unsigned long address)
{
	unsigned long page = address & PAGE_MASK;
	enum op_page_answer answer;
	struct inode *inode;
	pgoff_t index = 0;
	u64 cookie;

	if (!OP_TABLES_BEFORE_VMA || unlikely(address >= op_user_limit()))
		return look_further(space, address);
	answer = op_look_up_page(space->mm, address, &inode, &index);
	if (answer == OP_PAGE_DATA)
		return found_other(space, page, PAGE_SIZE, OP_REGION_DATA);
	if (answer != OP_PAGE_FILE_CODE)
		return look_further(space, address);
	cookie = op_file_cookie(inode);
	if (!op_cookie_set_has(&space->sampler->requested, cookie))
		return look_further(space, address);
	return found_code(space, page, PAGE_SIZE, cookie, (u64)index << PAGE_SHIFT);
}

bool op_next_mapping(struct op_address_space *space, unsigned long from, struct op_region *region)
{
	struct vm_area_struct *vma;

	if (!try_lock(space))
		return false;
	vma = op_find_vma(space->mm, from);
	*region = (struct op_region){ .kind = OP_REGION_NONE };
	if (!vma)
		return true;
	region->start = vma->vm_start;
	region->size = vma->vm_end - vma->vm_start;
	if (vma->vm_flags & VM_EXEC && has_code_file(vma)) {
		region->kind = OP_REGION_CODE;
		region->cookie = op_file_cookie(vma->vm_file->f_mapping->host);
		region->offset = (u64)vma->vm_pgoff << PAGE_SHIFT;
	}
	return true;
}

/* False unless @vma is a file's code or the vDSO. */
static bool describe_code(struct op_address_space *space, struct vm_area_struct *vma,
			  struct op_copy_mapping *mapping)
{
	const struct op_region *region;

	if (has_code_file(vma))
		region = found_file(space, vma, vma);
	else if (is_vdso(vma))
		region = found_code(space, vma->vm_start, vma->vm_end - vma->vm_start,
				    vdso_cookie(space->task), 0);
	else
		return false;
	*mapping = (struct op_copy_mapping){ vma->vm_start, vma->vm_end, region->cookie,
					     region->offset };
	return region->kind == OP_REGION_CODE;
}

static unsigned int list_all(struct op_address_space *space, struct op_copy_mapping *mappings,
			     unsigned long *starts)
{
	OP_VMA_ITERATOR(iterator, space->mm);
	struct vm_area_struct *vma;
	unsigned int count = 0;

	op_for_each_vma(iterator, vma) {
		if (!(vma->vm_flags & VM_EXEC))
			continue;
		if (count == OP_MAX_LISTED)
			return 0;
		if (describe_code(space, vma, &mappings[count]))
			starts[count++] = vma->vm_start;
		/* Such as 32-bit ARM's page of signal returns, which makes no calls. */
		else if (!name_of_special(vma))
			return 0;
	}
	return count;
}

static bool list_again(struct op_address_space *space, struct op_copy_mapping *mappings,
		       const struct op_code_list *list)
{
	unsigned int i;

	for (i = 0; i < list->count; i++) {
		struct vm_area_struct *vma = op_find_vma(space->mm, list->starts[i]);

		if (!vma || vma->vm_start != list->starts[i] || !(vma->vm_flags & VM_EXEC) ||
		    !describe_code(space, vma, &mappings[i]))
			return false;
	}
	return list->count;
}

unsigned int op_list_code(struct op_address_space *space, struct op_copy_mapping *mappings,
			  struct op_code_list *list)
{
	if (!try_lock(space))
		return 0;
	if (list->map_count != space->mm->map_count || !list_again(space, mappings, list)) {
		list->map_count = space->mm->map_count;
		list->count = list_all(space, mappings, list->starts);
	}
	return list->count;
}
