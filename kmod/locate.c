// SPDX-License-Identifier: GPL-2.0
/*
 * Ties a user address to its file while the sampled task still stands on it.
 *
 * The page tables are asked first: that takes no lock, and writes nothing that other
 * threads share. The VMA is needed to name a new file, for code that has no file, and
 * for pages that are absent. Its lock can only be tried.
 */
#include <linux/mm.h>
#include <linux/mmap_lock.h>

#include "page_tables.h"
#include "sample.h"

static bool try_lock(struct op_space *space)
{
	/* On PREEMPT_RT even trying takes sleeping locks. */
	if (IS_ENABLED(CONFIG_PREEMPT_RT) || space->tried_lock)
		return space->locked;
	space->tried_lock = true;
	if (in_nmi() && READ_ONCE(space->cpu->locked_mm))
		return false;
	space->locked = down_read_trylock(&space->mm->mmap_lock);
	space->cpu->stats[OP_STAT_LOCKED] += space->locked;
	return space->locked;
}

void op_space_unlock(struct op_space *space)
{
	if (!in_nmi()) {
		up_read(&space->mm->mmap_lock);
		return;
	}
	/* Unlocking may wake a writer, which an NMI must not do. */
	rwsem_release(&space->mm->mmap_lock.dep_map, _RET_IP_);
	WRITE_ONCE(space->cpu->locked_mm, space->mm);
	irq_work_queue(&space->cpu->unlock_mm);
}

void op_space_unlock_work(struct irq_work *work)
{
	struct op_cpu *cpu = container_of(work, struct op_cpu, unlock_mm);
	struct mm_struct *mm = xchg(&cpu->locked_mm, NULL);

	up_read_non_owner(&mm->mmap_lock);
}

static inline const struct op_place *found_other(struct op_space *space, unsigned long start,
						 unsigned long size, enum op_place_kind kind)
{
	space->other.start = start;
	space->other.size = size;
	space->other.kind = kind;
	return &space->other;
}

static inline const struct op_place *found_code(struct op_space *space, unsigned long start,
						unsigned long size, u64 cookie, u64 offset)
{
	if (unlikely(offset + size > OP_OFFSET_MASK))
		return found_other(space, start, size, OP_PLACE_NONE);
	space->earlier_code = space->code;
	space->code = (struct op_place){ start, size, cookie, offset, OP_PLACE_CODE };
	return &space->code;
}

static const struct op_place *found_anonymous(struct op_space *space, unsigned long address,
					      unsigned long start, unsigned long end)
{
	u64 cookie = op_anonymous_cookie(address);
	unsigned long last = min(end - 1, address | OP_ANON_WINDOW_MASK);

	start = max(start, address & ~OP_ANON_WINDOW_MASK);
	if (!op_cookie_set_has(&space->cpu->naming.asked, cookie))
		op_ask_anonymous(&space->cpu->naming, cookie, address);
	return found_code(space, start, last - start + 1, cookie, start & OP_ANON_WINDOW_MASK);
}

static bool is_vdso(struct vm_area_struct *vma)
{
	const char *name = vma->vm_ops && vma->vm_ops->name ? vma->vm_ops->name(vma) : NULL;

	return name && !strcmp(name, "[vdso]");
}

static u64 vdso_cookie(void)
{
	enum op_abi abi = op_user_abi(task_pt_regs(current));
	bool compat = IS_ENABLED(CONFIG_64BIT) && (abi == OP_ABI_ARM || abi == OP_ABI_I386);

	return compat ? OP_COOKIE_COMPAT_VDSO : OP_COOKIE_VDSO;
}

/* JITs keep their code in /dev/zero, or in a shared file that has no name. */
static bool has_code_file(const struct vm_area_struct *vma)
{
	const struct inode *inode = vma->vm_file ? file_inode(vma->vm_file) : NULL;

	return inode && S_ISREG(inode->i_mode) && !((vma->vm_flags & VM_SHARED) && !inode->i_nlink);
}

static const struct op_place *ask_vma(struct op_space *space, unsigned long address)
{
	struct vm_area_struct *vma = find_vma(space->mm, address);
	unsigned long size;
	u64 cookie;

	if (!vma || address < vma->vm_start)
		return found_other(space, address,
				   (vma ? vma->vm_start : op_user_limit()) - address,
				   OP_PLACE_NONE);
	size = vma->vm_end - vma->vm_start;
	if (!(vma->vm_flags & VM_EXEC))
		return found_other(space, vma->vm_start, size,
				   vma->vm_flags & (VM_IO | VM_PFNMAP | VM_MIXEDMAP) ?
					   OP_PLACE_NONE :
					   OP_PLACE_DATA);
	if (!has_code_file(vma)) {
		if (is_vdso(vma))
			return found_code(space, vma->vm_start, size, vdso_cookie(), 0);
		if (vma->vm_flags & (VM_IO | VM_PFNMAP))
			return found_other(space, vma->vm_start, size, OP_PLACE_NONE);
		return found_anonymous(space, address, vma->vm_start, vma->vm_end);
	}
	cookie = op_file_cookie(vma->vm_file->f_mapping->host);
	if (!op_cookie_set_has(&space->cpu->naming.asked, cookie))
		op_ask_file(&space->cpu->naming, cookie, vma->vm_file);
	return found_code(space, vma->vm_start, size, cookie, (u64)vma->vm_pgoff << PAGE_SHIFT);
}

static noinline const struct op_place *look_further(struct op_space *space, unsigned long address,
						    enum op_page_answer answer, u64 cookie,
						    pgoff_t index)
{
	unsigned long page = address & PAGE_MASK;

	if (try_lock(space))
		return ask_vma(space, address);
	if (answer == OP_PAGE_ANONYMOUS_CODE)
		return found_anonymous(space, address, page, page + PAGE_SIZE);
	if (answer != OP_PAGE_FILE_CODE)
		return found_other(space, page, PAGE_SIZE, OP_PLACE_BUSY);
	/* The file is certain; only its name has to wait for the lock. */
	op_ask_address(&space->cpu->naming, cookie, address);
	return found_code(space, page, PAGE_SIZE, cookie, (u64)index << PAGE_SHIFT);
}

const struct op_place *op_space_look_up(struct op_space *space, unsigned long address)
{
	unsigned long page = address & PAGE_MASK;
	enum op_page_answer answer;
	pgoff_t index = 0;
	u64 cookie = 0;

	if (unlikely(address >= op_user_limit()))
		return found_other(space, address, 1, OP_PLACE_NONE);
	answer = op_ask_page(space->mm, address, &cookie, &index);
	if (answer == OP_PAGE_FILE_CODE && op_cookie_set_has(&space->cpu->naming.asked, cookie))
		return found_code(space, page, PAGE_SIZE, cookie, (u64)index << PAGE_SHIFT);
	if (answer == OP_PAGE_DATA)
		return found_other(space, page, PAGE_SIZE, OP_PLACE_DATA);
	return look_further(space, address, answer, cookie, index);
}
