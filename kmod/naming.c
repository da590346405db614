// SPDX-License-Identifier: GPL-2.0
/* Carries requests for names from the sample path to a worker. */
#include <linux/cred.h>
#include <linux/file.h>
#include <linux/sched/mm.h>
#include <linux/wait.h>
#include <linux/workqueue.h>

#include "core.h"

#define FLUSH_TIMEOUT (2 * HZ)

static struct workqueue_struct *queue;
static DECLARE_WAIT_QUEUE_HEAD(progress);
/* The worker's: what it has explained, on behalf of any CPU. */
static struct op_cookie_set explained;
static int forget_explained;

void op_cookie_set_add(struct op_cookie_set *set, u64 cookie)
{
	unsigned int slot = cookie % OP_COOKIE_SET_SIZE;

	if (op_cookie_set_has(set, cookie))
		return;
	if (READ_ONCE(set->slots[slot]))
		WRITE_ONCE(set->slots[slot ^ 1], set->slots[slot]);
	WRITE_ONCE(set->slots[slot], cookie);
}

void op_cookie_set_remove(struct op_cookie_set *set, u64 cookie)
{
	unsigned int slot = cookie % OP_COOKIE_SET_SIZE;

	if (READ_ONCE(set->slots[slot]) == cookie)
		WRITE_ONCE(set->slots[slot], 0);
	if (READ_ONCE(set->slots[slot ^ 1]) == cookie)
		WRITE_ONCE(set->slots[slot ^ 1], 0);
}

static struct op_name_request *begin_request(struct op_cpu_naming *naming, u64 cookie)
{
	struct op_name_request *request = &naming->requests[naming->head % OP_NAME_REQUESTS];

	/* Pairs with serve_cpu(): the worker is done with the slot. */
	if (naming->head - smp_load_acquire(&naming->tail) == OP_NAME_REQUESTS) {
		container_of(naming, struct op_cpu, naming)->stats[OP_STAT_NAMES_LOST]++;
		return NULL;
	}
	*request = (struct op_name_request){ .cookie = cookie };
	return request;
}

static void send_request(struct op_cpu_naming *naming, struct op_name_request *request)
{
	if (request->file) {
		struct timespec64 modified = op_inode_mtime(file_inode(request->file));

		request->time_ns = timespec64_to_ns(&modified);
	}
	op_cookie_set_add(&naming->asked, request->cookie);
	/* Pairs with serve_cpu(). */
	smp_store_release(&naming->head, naming->head + 1);
	irq_work_queue(&naming->wake_worker);
}

void op_ask_file(struct op_cpu_naming *naming, u64 cookie, struct file *file)
{
	struct op_name_request *request = begin_request(naming, cookie);

	if (!request)
		return;
	request->file = get_file(file);
	send_request(naming, request);
}

void op_ask_program(struct op_cpu_naming *naming, u64 cookie, struct mm_struct *mm)
{
	struct op_name_request *request = begin_request(naming, cookie);

	if (!request)
		return;
	request->file = op_get_exe_file(mm);
	if (request->file)
		send_request(naming, request);
}

void op_ask_address(struct op_cpu_naming *naming, u64 cookie, unsigned long address)
{
	struct op_name_request *request = begin_request(naming, cookie);

	if (!request)
		return;
	mmgrab(current->mm);
	request->mm = current->mm;
	request->address = address;
	send_request(naming, request);
}

void op_ask_anonymous(struct op_cpu_naming *naming, u64 cookie, unsigned long address)
{
	struct op_name_request *request = begin_request(naming, cookie);

	if (!request)
		return;
	request->address = address;
	request->time_ns = current->group_leader->start_boottime;
	request->tgid = current->tgid;
	request->inner_tgid = task_tgid_vnr(current);
	request->uid = __kuid_val(current_uid());
	send_request(naming, request);
}

static void serve(struct op_cpu_naming *naming, const struct op_name_request *request)
{
	bool anonymous = request->cookie & OP_COOKIE_ANONYMOUS;

	if (xchg(&forget_explained, false))
		memset(&explained, 0, sizeof(explained));
	if (op_cookie_set_has(&explained, request->cookie))
		return;
	if (anonymous ? op_name_anonymous(request) : op_name_file(request)) {
		op_cookie_set_remove(&naming->asked, request->cookie);
		return;
	}
	op_cookie_set_add(&explained, request->cookie);
	/* The reader may want the process's map, or the file's tables, while they last. */
	if (anonymous || READ_ONCE(op_active.unwind) != OP_UNWIND_FP)
		op_reader_flush(false);
}

static void serve_cpu(struct op_cpu_naming *naming)
{
	/* Pairs with send_request(). */
	unsigned int head = smp_load_acquire(&naming->head);

	while (naming->tail != head) {
		const struct op_name_request *request =
			&naming->requests[naming->tail % OP_NAME_REQUESTS];

		serve(naming, request);
		if (request->file)
			fput(request->file);
		if (request->mm)
			mmdrop(request->mm);
		/* Pairs with begin_request(), and tells a flush that the name is posted. */
		smp_store_release(&naming->tail, naming->tail + 1);
	}
}

static void serve_all(struct work_struct *work)
{
	unsigned int cpu;

	for_each_possible_cpu(cpu)
		serve_cpu(&op_cpu(cpu)->naming);
	wake_up(&progress);
}

static DECLARE_WORK(worker, serve_all);

void op_naming_wake_work(struct irq_work *work)
{
	queue_work(queue, &worker);
}

static bool is_flushed(void)
{
	unsigned int cpu;

	for_each_possible_cpu(cpu) {
		struct op_cpu_naming *naming = &op_cpu(cpu)->naming;

		/* Pairs with serve_cpu(). */
		if ((int)(smp_load_acquire(&naming->tail) - naming->flush_to) < 0)
			return false;
	}
	return true;
}

void op_naming_flush(void)
{
	unsigned int cpu;

	for_each_possible_cpu(cpu)
		op_cpu(cpu)->naming.flush_to = READ_ONCE(op_cpu(cpu)->naming.head);
	if (is_flushed())
		return;
	queue_work(queue, &worker);
	wait_event_timeout(progress, is_flushed(), FLUSH_TIMEOUT);
}

void op_naming_forget(void)
{
	unsigned int cpu;

	/* First, or the worker could turn down a request that this brings about. */
	smp_store_mb(forget_explained, true);
	for_each_possible_cpu(cpu)
		memset(&op_cpu(cpu)->naming.asked, 0, sizeof(struct op_cookie_set));
}

int op_naming_open(void)
{
	struct op_image_facts vdso = { .kind = OP_IMAGE_VDSO };
	int error = op_post_image(OP_COOKIE_VDSO, &vdso, "[vdso]");

	vdso.flags = OP_IMAGE_COMPAT;
	if (!error && IS_ENABLED(CONFIG_COMPAT))
		error = op_post_image(OP_COOKIE_COMPAT_VDSO, &vdso, "[vdso]");
	if (error)
		return error;
	op_naming_forget();
	/* High priority, to name a file before a short-lived process takes it away. */
	queue = alloc_ordered_workqueue("oprofile", WQ_HIGHPRI);
	return queue ? 0 : -ENOMEM;
}

void op_naming_close(void)
{
	/* Requests hold references, which only serving them drops. */
	queue_work(queue, &worker);
	destroy_workqueue(queue);
}
