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

#include "sample.h"

enum page_answer {
	PAGE_UNKNOWN,
	PAGE_DATA,
	PAGE_FILE_CODE,
	PAGE_ANONYMOUS_CODE,
};

#if defined(OP_HAVE_LOCKLESS_PAGE_TABLES) && defined(OP_PTE_IS_CODE)
/* As in fast GUP, tables cannot be freed while interrupts are off. */
static inline pte_t *find_pte(struct mm_struct *mm, unsigned long address)
{
	pgd_t *pgdp = pgd_offset(mm, address), pgd = READ_ONCE(*pgdp);
	p4d_t *p4dp, p4d;
	pud_t *pudp, pud;
	pmd_t pmd;

	if (pgd_none(pgd))
		return NULL;
	p4dp = p4d_offset_lockless(pgdp, pgd, address);
	p4d = READ_ONCE(*p4dp);
	if (!p4d_present(p4d))
		return NULL;
	pudp = pud_offset_lockless(p4dp, p4d, address);
	pud = READ_ONCE(*pudp);
	if (!pud_present(pud) || pud_leaf(pud))
		return NULL;
	pmd = READ_ONCE(*pmd_offset_lockless(pudp, pud, address));
	if (!pmd_present(pmd) || pmd_leaf(pmd))
		return NULL;
	return pte_offset_kernel(&pmd, address);
}

static inline enum page_answer ask_page(struct mm_struct *mm, unsigned long address, u64 *cookie,
					pgoff_t *index)
{
	pte_t *ptep = find_pte(mm, address), pte;
	unsigned long mapping;

	if (!ptep)
		return PAGE_UNKNOWN;
	pte = READ_ONCE(*ptep);
	if (!pte_present(pte) || pte_special(pte) || pte_protnone(pte))
		return PAGE_UNKNOWN;
	if (!OP_PTE_IS_CODE(pte))
		return PAGE_DATA;

	mapping = op_page_mapping(pte_page(pte), index);
	/* No reference is held: what was read counts only if the page stayed mapped. */
	smp_rmb();
	if (pte_val(READ_ONCE(*ptep)) != pte_val(pte) || !mapping)
		return PAGE_UNKNOWN;
	if (mapping & OP_MAPPING_FLAGS)
		return PAGE_ANONYMOUS_CODE;
	/* The inode was alive just now, and is freed through RCU. */
	*cookie = op_file_cookie(((struct address_space *)mapping)->host);
	return PAGE_FILE_CODE;
}
#else
static inline enum page_answer ask_page(struct mm_struct *mm, unsigned long address, u64 *cookie,
					pgoff_t *index)
{
	return PAGE_UNKNOWN;
}
#endif

static bool try_lock(struct op_space *space)
{
	/* On PREEMPT_RT even trying takes sleeping locks. */
	if (IS_ENABLED(CONFIG_PREEMPT_RT) || space->tried_lock)
		return space->locked;
	space->tried_lock = true;
	if (in_nmi() && READ_ONCE(space->cpu->locked_mm))
		return false;
	space->locked = down_read_trylock(&space->mm->mmap_lock);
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

static inline const struct op_place *found_code(struct op_space *space, unsigned long start,
						unsigned long size, u64 cookie, u64 offset)
{
	if (unlikely(offset + size > OP_OFFSET_MASK)) {
		space->other = (struct op_place){ start, size, .kind = OP_PLACE_NONE };
		return &space->other;
	}
	space->code = (struct op_place){ start, size, cookie, offset, OP_PLACE_CODE };
	return &space->code;
}

static inline const struct op_place *found_other(struct op_space *space, unsigned long start,
						 unsigned long size, enum op_place_kind kind)
{
	space->other = (struct op_place){ start, size, .kind = kind };
	return &space->other;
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
						    enum page_answer answer, u64 cookie,
						    pgoff_t index)
{
	unsigned long page = address & PAGE_MASK;

	if (try_lock(space))
		return ask_vma(space, address);
	if (answer == PAGE_ANONYMOUS_CODE)
		return found_anonymous(space, address, page, page + PAGE_SIZE);
	if (answer != PAGE_FILE_CODE)
		return found_other(space, page, PAGE_SIZE, OP_PLACE_BUSY);
	/* The file is certain; only its name has to wait for the lock. */
	op_ask_address(&space->cpu->naming, cookie, address);
	return found_code(space, page, PAGE_SIZE, cookie, (u64)index << PAGE_SHIFT);
}

const struct op_place *op_space_look_up(struct op_space *space, unsigned long address)
{
	unsigned long page = address & PAGE_MASK;
	enum page_answer answer;
	pgoff_t index = 0;
	u64 cookie = 0;

	if (unlikely(address >= op_user_limit()))
		return found_other(space, address, 1, OP_PLACE_NONE);
	answer = ask_page(space->mm, address, &cookie, &index);
	if (answer == PAGE_FILE_CODE && op_cookie_set_has(&space->cpu->naming.asked, cookie))
		return found_code(space, page, PAGE_SIZE, cookie, (u64)index << PAGE_SHIFT);
	if (answer == PAGE_DATA)
		return found_other(space, page, PAGE_SIZE, OP_PLACE_DATA);
	return look_further(space, address, answer, cookie, index);
}
