// SPDX-License-Identifier: GPL-2.0
/* Carries requests for names from the sample path to a worker. */
#include <linux/cred.h>
#include <linux/file.h>
#include <linux/irq_work.h>
#include <linux/sched/mm.h>
#include <linux/wait.h>
#include <linux/workqueue.h>

#include "buffer/metadata.h"
#include "buffer/wakeup.h"
#include "images/cookie.h"
#include "images/requests.h"
#include "images/user_images.h"
#include "state/config.h"

#define FLUSH_TIMEOUT (4 * HZ)
#define QUEUE_SIZE 64

/* One CPU's requests. Its overflow handler moves head, and the worker moves tail. */
struct cpu_requests {
	unsigned int head;
	unsigned int tail;
	unsigned int flush_to;
	struct irq_work wake_worker;
	struct op_name_request requests[QUEUE_SIZE];
};

static struct cpu_requests __percpu *queues;
static struct workqueue_struct *workqueue;
static DECLARE_WAIT_QUEUE_HEAD(progress);
/* The worker's: what it has explained, on behalf of any CPU. */
static struct op_cookie_set explained;
static int forget_explained;
static bool closing;

static struct op_name_request *begin_request(u64 cookie)
{
	struct cpu_requests *queue = this_cpu_ptr(queues);
	struct op_name_request *request = &queue->requests[queue->head % QUEUE_SIZE];

	/* Pairs with serve_cpu(): the worker is done with the slot. */
	if (queue->head - smp_load_acquire(&queue->tail) == QUEUE_SIZE) {
		this_cpu_ptr(op_cpus)->stats[OP_STAT_NAMES_LOST]++;
		return NULL;
	}
	*request = (struct op_name_request){ .cookie = cookie };
	return request;
}

static void send_request(struct op_name_request *request)
{
	struct cpu_requests *queue = this_cpu_ptr(queues);

	if (request->file) {
		struct timespec64 modified = op_inode_mtime(file_inode(request->file));

		request->time_ns = timespec64_to_ns(&modified);
	}
	op_cookie_set_add(&this_cpu_ptr(op_cpus)->requested, request->cookie);
	/* Pairs with serve_cpu(). */
	smp_store_release(&queue->head, queue->head + 1);
	irq_work_queue(&queue->wake_worker);
}

void op_request_file(u64 cookie, struct file *file)
{
	struct op_name_request *request = begin_request(cookie);

	if (!request)
		return;
	request->file = get_file(file);
	send_request(request);
}

void op_request_program(u64 cookie, struct mm_struct *mm)
{
	struct op_name_request *request = begin_request(cookie);

	if (!request)
		return;
	request->file = op_get_exe_file(mm);
	if (request->file)
		send_request(request);
}

void op_request_address(u64 cookie, unsigned long address)
{
	struct op_name_request *request = begin_request(cookie);

	if (!request)
		return;
	mmgrab(current->mm);
	request->mm = current->mm;
	request->address = address;
	send_request(request);
}

void op_request_anonymous(u64 cookie, unsigned long address)
{
	struct op_name_request *request = begin_request(cookie);

	if (!request)
		return;
	request->address = address;
	request->time_ns = current->group_leader->start_boottime;
	request->tgid = current->tgid;
	request->inner_tgid = task_tgid_vnr(current);
	request->uid = __kuid_val(current_uid());
	send_request(request);
}

static void serve(unsigned int cpu, const struct op_name_request *request)
{
	bool anonymous = request->cookie & OP_COOKIE_ANONYMOUS;

	if (xchg(&forget_explained, false))
		memset(&explained, 0, sizeof(explained));
	if (READ_ONCE(closing) || op_cookie_set_has(&explained, request->cookie))
		return;
	if (anonymous ? op_name_anonymous(request) : op_name_file(request)) {
		op_cookie_set_remove(&op_cpu(cpu)->requested, request->cookie);
		return;
	}
	op_cookie_set_add(&explained, request->cookie);
	/* The reader may want the process's map, or the file's tables, while they last. */
	if (anonymous || READ_ONCE(op_active.unwind) != OP_UNWIND_FP)
		op_request_pass();
}

static void serve_cpu(unsigned int cpu)
{
	struct cpu_requests *queue = per_cpu_ptr(queues, cpu);
	/* Pairs with send_request(). */
	unsigned int head = smp_load_acquire(&queue->head);

	while (queue->tail != head) {
		const struct op_name_request *request = &queue->requests[queue->tail % QUEUE_SIZE];

		serve(cpu, request);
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
	unsigned int cpu;

	for_each_possible_cpu(cpu)
		serve_cpu(cpu);
	wake_up(&progress);
}

static DECLARE_WORK(worker, serve_all);

static void wake_worker(struct irq_work *work)
{
	queue_work(workqueue, &worker);
}

static bool is_flushed(void)
{
	unsigned int cpu;

	for_each_possible_cpu(cpu) {
		struct cpu_requests *queue = per_cpu_ptr(queues, cpu);

		/* Pairs with serve_cpu(). */
		if ((int)(smp_load_acquire(&queue->tail) - queue->flush_to) < 0)
			return false;
	}
	return true;
}

void op_requests_flush(void)
{
	unsigned int cpu;

	for_each_possible_cpu(cpu)
		per_cpu_ptr(queues, cpu)->flush_to = READ_ONCE(per_cpu_ptr(queues, cpu)->head);
	if (is_flushed())
		return;
	queue_work(workqueue, &worker);
	wait_event_timeout(progress, is_flushed(), FLUSH_TIMEOUT);
}

void op_requests_forget(void)
{
	unsigned int cpu;

	/* First, or the worker could turn down a request that this brings about. */
	smp_store_mb(forget_explained, true);
	for_each_possible_cpu(cpu)
		memset(&op_cpu(cpu)->requested, 0, sizeof(struct op_cookie_set));
}

int op_requests_open(void)
{
	struct op_image_facts vdso = { .kind = OP_IMAGE_VDSO };
	int error = op_post_image(OP_COOKIE_VDSO, &vdso, "[vdso]");

	vdso.flags = OP_IMAGE_COMPAT;
	if (!error && IS_ENABLED(CONFIG_COMPAT))
		error = op_post_image(OP_COOKIE_COMPAT_VDSO, &vdso, "[vdso]");
	if (error)
		return error;
	op_requests_forget();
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

void op_requests_sync(unsigned int cpu)
{
	irq_work_sync(&per_cpu_ptr(queues, cpu)->wake_worker);
}

int op_requests_init(void)
{
	unsigned int cpu;

	queues = alloc_percpu(struct cpu_requests);
	if (!queues)
		return -ENOMEM;
	for_each_possible_cpu(cpu)
		init_irq_work(&per_cpu_ptr(queues, cpu)->wake_worker, wake_worker);
	return 0;
}

void op_requests_exit(void)
{
	free_percpu(queues);
}
