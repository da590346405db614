// SPDX-License-Identifier: GPL-2.0
/* Carries requests for names from the sample path to a worker. */
#include <linux/cred.h>
#include <linux/file.h>
#include <linux/irq_work.h>
#include <linux/pid_namespace.h>
#include <linux/slab.h>
#include <linux/sched/mm.h>
#include <linux/wait.h>
#include <linux/workqueue.h>

#include "buffer/wakeup.h"
#include "images/cookie.h"
#include "images/requests.h"
#include "images/user_images.h"
#include "oprofilefs/python.h"
#include "state/config.h"

#define FLUSH_TIMEOUT (4 * HZ)
#define QUEUE_SIZE 64

/* One sampler's requests. The sample path moves head, and the worker moves tail. */
struct op_request_queue {
	unsigned int head;
	unsigned int tail;
	unsigned int flush_to;
	struct irq_work wake_worker;
	struct op_name_request requests[QUEUE_SIZE];
};

static struct workqueue_struct *workqueue;
static DECLARE_WAIT_QUEUE_HEAD(progress);
/* The worker's: what it has explained, on behalf of any CPU. */
static struct op_cookie_set explained;
static int forget_explained;
static bool closing;

static struct op_name_request *begin_request(struct op_sampler *sampler, u64 cookie)
{
	struct op_request_queue *queue = sampler->requests;
	struct op_name_request *request = &queue->requests[queue->head % QUEUE_SIZE];

	/* Pairs with serve_queue(): the worker is done with the slot. */
	if (queue->head - smp_load_acquire(&queue->tail) == QUEUE_SIZE) {
		sampler->stats[OP_STAT_NAMES_LOST]++;
		return NULL;
	}
	*request = (struct op_name_request){ .cookie = cookie };
	return request;
}

static void send_request(struct op_sampler *sampler, struct op_name_request *request)
{
	struct op_request_queue *queue = sampler->requests;

	if (request->file) {
		struct timespec64 modified = op_inode_mtime(file_inode(request->file));

		request->time_ns = timespec64_to_ns(&modified);
	}
	op_cookie_set_add(&sampler->requested, request->cookie);
	/* Pairs with serve_queue(). */
	smp_store_release(&queue->head, queue->head + 1);
	irq_work_queue(&queue->wake_worker);
}

void op_request_file(struct op_sampler *sampler, u64 cookie, struct file *file)
{
	struct op_name_request *request = begin_request(sampler, cookie);

	if (!request)
		return;
	request->file = get_file(file);
	send_request(sampler, request);
}

void op_request_program(struct op_sampler *sampler, u64 cookie, struct mm_struct *mm, bool moved)
{
	struct op_name_request *request = begin_request(sampler, cookie);

	if (!request)
		return;
	request->moved = moved;
	request->file = op_get_exe_file(mm);
	if (request->file)
		send_request(sampler, request);
}

void op_request_address(struct op_sampler *sampler, u64 cookie, struct mm_struct *mm,
			unsigned long address)
{
	struct op_name_request *request = begin_request(sampler, cookie);

	if (!request)
		return;
	mmgrab(mm);
	request->mm = mm;
	request->address = address;
	send_request(sampler, request);
}

/* A task's exec ID is its parent's, plus one for each exec since. */
static struct task_struct *forked_from(struct task_struct *task)
{
	struct task_struct *leader = task->group_leader, *parent;

	if (!pid_alive(task) || !(leader->flags & PF_FORKNOEXEC))
		return NULL;
	parent = rcu_dereference_raw(leader->real_parent);
	return pid_alive(parent) && parent->self_exec_id == task->self_exec_id ? parent : NULL;
}

void op_request_anonymous(struct op_sampler *sampler, u64 cookie, struct task_struct *task,
			  unsigned long address)
{
	struct op_name_request *request = begin_request(sampler, cookie);
	struct task_struct *parent;

	if (!request)
		return;
	request->address = address;
	request->time_ns = task->group_leader->start_boottime;
	request->tgid = task->tgid;
	request->inner_tgid = task_tgid_nr_ns(task, task_active_pid_ns(task));
	parent = forked_from(task);
	if (parent) {
		request->parent_tgid = task_tgid_nr_ns(parent, task_active_pid_ns(task));
		request->parent_time_ns = parent->group_leader->start_boottime;
	}
	request->uid = __kuid_val(task_uid(task));
	send_request(sampler, request);
}

void op_forget_tasks(struct op_sampler *sampler)
{
	unsigned int slot;

	/* After the change to the "requested" set that is to be noticed. */
	smp_wmb();
	for (slot = 0; slot < OP_TASK_SLOTS; slot++)
		WRITE_ONCE(sampler->tasks[slot].key, 0);
}

static bool may_hold_python(const struct op_name_request *request)
{
	return op_active.python_frames &&
	       (!request->file || i_size_read(file_inode(request->file)) >= OP_SMALLEST_PYTHON);
}

static void serve(struct op_sampler *sampler, const struct op_name_request *request)
{
	bool anonymous = request->cookie & OP_COOKIE_ANONYMOUS;

	if (xchg(&forget_explained, false))
		memset(&explained, 0, sizeof(explained));
	if (READ_ONCE(closing) || op_cookie_set_has(&explained, request->cookie))
		return;
	if (anonymous ? op_name_anonymous(request) : op_name_file(request)) {
		op_cookie_set_remove(&sampler->requested, request->cookie);
		op_forget_tasks(sampler);
		return;
	}
	/* The page tables would go on giving this cookie, where the VMA now knows better. */
	if (request->file &&
	    op_cookie_set_has(&op_jit_files, op_inode_cookie(request->file->f_mapping->host))) {
		op_cookie_set_remove(&sampler->requested, request->cookie);
		return;
	}
	op_cookie_set_add(&explained, request->cookie);
	/* The reader may want the process's map, or to look into the file, while they last. */
	if (anonymous || may_hold_python(request) || READ_ONCE(op_active.unwind) != OP_UNWIND_FP)
		op_request_pass();
}

static void serve_queue(struct op_sampler *sampler)
{
	struct op_request_queue *queue = sampler->requests;
	/* Pairs with send_request(). */
	unsigned int head = smp_load_acquire(&queue->head);

	while (queue->tail != head) {
		const struct op_name_request *request = &queue->requests[queue->tail % QUEUE_SIZE];

		serve(sampler, request);
		if (request->file)
			fput(request->file);
		if (request->mm)
			mmdrop(request->mm);
		/* Pairs with begin_request(), and tells a flush that the name is posted. */
		smp_store_release(&queue->tail, queue->tail + 1);
	}
}

static void serve_all(struct work_struct *work)
{
	struct op_sampler *sampler;

	op_for_each_sampler(sampler)
		serve_queue(sampler);
	wake_up(&progress);
}

static DECLARE_WORK(worker, serve_all);

static void wake_worker(struct irq_work *work)
{
	queue_work(workqueue, &worker);
}

static bool is_flushed(void)
{
	struct op_sampler *sampler;

	op_for_each_sampler(sampler) {
		struct op_request_queue *queue = sampler->requests;

		/* Pairs with serve_queue(). */
		if ((int)(smp_load_acquire(&queue->tail) - queue->flush_to) < 0)
			return false;
	}
	return true;
}

void op_requests_flush(void)
{
	struct op_sampler *sampler;

	op_for_each_sampler(sampler)
		sampler->requests->flush_to = READ_ONCE(sampler->requests->head);
	if (is_flushed())
		return;
	queue_work(workqueue, &worker);
	wait_event_timeout(progress, is_flushed(), FLUSH_TIMEOUT);
}

void op_requests_forget(void)
{
	struct op_sampler *sampler;

	/* First, or the worker could turn down a request that this brings about. */
	smp_store_mb(forget_explained, true);
	op_for_each_sampler(sampler) {
		memset(&sampler->requested, 0, sizeof(struct op_cookie_set));
		op_forget_tasks(sampler);
	}
}

int op_requests_open(void)
{
	int error = op_name_fixed_images();

	if (error)
		return error;
	op_requests_forget();
	memset(&op_jit_files, 0, sizeof(op_jit_files));
	closing = false;
	/* High priority, to name a file before a short-lived process takes it away. */
	workqueue = alloc_ordered_workqueue("oprofile", WQ_HIGHPRI);
	return workqueue ? 0 : -ENOMEM;
}

void op_requests_close(void)
{
	WRITE_ONCE(closing, true);
	/* Requests hold references, which only serving them drops. */
	queue_work(workqueue, &worker);
	destroy_workqueue(workqueue);
}

void op_requests_sync(struct op_sampler *sampler)
{
	irq_work_sync(&sampler->requests->wake_worker);
}

int op_requests_init(void)
{
	struct op_sampler *sampler;

	op_for_each_sampler(sampler) {
		sampler->requests = kzalloc(sizeof(*sampler->requests), GFP_KERNEL);
		if (!sampler->requests) {
			op_requests_exit();
			return -ENOMEM;
		}
		init_irq_work(&sampler->requests->wake_worker, wake_worker);
	}
	return 0;
}

void op_requests_exit(void)
{
	struct op_sampler *sampler;

	op_for_each_sampler(sampler)
		kfree(sampler->requests);
}
