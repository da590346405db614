// SPDX-License-Identifier: GPL-2.0
#include <linux/mm.h>
#include <linux/sched/mm.h>
#include <linux/sched/signal.h>
#include <linux/sched/task.h>

#include "images/cookie.h"
#include "images/python_files.h"
#include "images/requests.h"

static bool looks_like_python(const struct file *file)
{
	const char *name;
	bool result;

	/* A rename frees a long name through RCU. */
	rcu_read_lock();
	name = READ_ONCE(file->f_path.dentry->d_name.name);
	result = str_has_prefix(name, "python") || str_has_prefix(name, "libpython");
	rcu_read_unlock();
	return result;
}

static void name_files_of(struct mm_struct *mm)
{
	OP_VMA_ITERATOR(iterator, mm);
	struct vm_area_struct *vma;
	u64 cookie;

	/* A process that has hung may keep its lock for ever. Its samples will name its files. */
	if (!mmap_read_trylock(mm))
		return;
	op_for_each_vma(iterator, vma) {
		cond_resched();
		if (!(vma->vm_flags & VM_EXEC) || !vma->vm_file ||
		    !S_ISREG(vma->vm_file->f_mapping->host->i_mode) ||
		    !looks_like_python(vma->vm_file))
			continue;
		preempt_disable();
		cookie = op_file_cookie(vma->vm_file->f_mapping->host);
		if (!op_cookie_set_has(&op_wall_sampler.requested, cookie))
			op_request_file(&op_wall_sampler, cookie, vma->vm_file);
		preempt_enable();
	}
	mmap_read_unlock(mm);
}

void op_name_python_files(void)
{
	struct task_struct *process;
	struct mm_struct *mm;
	bool is_listed;

	rcu_read_lock();
	for_each_process(process) {
		mm = get_task_mm(process);
		if (!mm)
			continue;
		get_task_struct(process);
		rcu_read_unlock();
		name_files_of(mm);
		op_mmput_async(mm);
		rcu_read_lock();
		is_listed = pid_alive(process);
		put_task_struct(process);
		if (!is_listed)
			break;
	}
	rcu_read_unlock();
	/* The reader has mapped those that are installed, and must not be missed by that break. */
	name_files_of(current->mm);
	op_requests_sync(&op_wall_sampler);
}
