// SPDX-License-Identifier: GPL-2.0
/*
 * The page cache usually holds all that is needed. If not, the file is read by a thread of
 * its own, since any filesystem can stop answering: NFS, or one on a loop device or a network
 * disk. A thread that makes no progress is killed. One that cannot be killed is left behind,
 * and keeps the module loaded until its read returns.
 */
#include <linux/completion.h>
#include <linux/file.h>
#include <linux/kref.h>
#include <linux/kthread.h>
#include <linux/sched/signal.h>
#include <linux/sched/task.h>
#include <linux/slab.h>

#include "compat/compat.h"
#include "images/elf_identity.h"
#include "images/file_identity.h"

#define FUSE_MAGIC 0x65735546
/* A stall is noticed within two of these, which is less than a pass waits for names. */
#define STALL_TIMEOUT (3 * HZ / 2)
#define KILL_TIMEOUT (HZ / 4)
/* How long a filesystem that stalled is left alone. */
#define QUARANTINE (30 * HZ)
#define MAX_THREADS 4

struct job {
	struct kref users;
	struct file *file;
	struct op_image_facts facts;
	atomic_t progress;
	int error;
	struct completion done;
};

static atomic_t nr_threads;
/* Only ever compared: it may be gone. */
static const struct super_block *stalled;
static unsigned long stalled_at;

static void free_job(struct kref *users)
{
	struct job *job = container_of(users, struct job, users);

	fput(job->file);
	kfree(job);
}

static int run_job(void *argument)
{
	struct job *job = argument;

	allow_signal(SIGKILL);
	job->error = op_elf_identify(job->file, &job->facts, &job->progress);
	atomic_dec(&nr_threads);
	complete(&job->done);
	kref_put(&job->users, free_job);
	module_put_and_kthread_exit(0);
}

static bool wait_while_it_progresses(struct job *job)
{
	int progress;

	do {
		progress = atomic_read(&job->progress);
		if (wait_for_completion_timeout(&job->done, STALL_TIMEOUT))
			return true;
	} while (progress != atomic_read(&job->progress));
	return false;
}

static int supervise(struct job *job)
{
	struct task_struct *thread = kthread_create(run_job, job, "oprofile-read");
	bool in_time;

	if (IS_ERR(thread))
		return -ENOMEM;
	get_task_struct(thread);
	kref_get(&job->users);
	__module_get(THIS_MODULE);
	atomic_inc(&nr_threads);
	wake_up_process(thread);

	in_time = wait_while_it_progresses(job);
	if (!in_time)
		send_sig(SIGKILL, thread, 1);
	/* Waits until it has let go of the module, so that unloading can follow at once. */
	if (in_time || wait_for_completion_timeout(&job->done, KILL_TIMEOUT))
		kthread_stop(thread);
	put_task_struct(thread);
	return in_time ? job->error : -ETIMEDOUT;
}

static int identify_in_thread(struct file *file, struct op_image_facts *facts)
{
	struct job *job = kzalloc(sizeof(*job), GFP_KERNEL | __GFP_NOWARN);
	int error;

	if (!job)
		return -ENOMEM;
	kref_init(&job->users);
	init_completion(&job->done);
	job->file = get_file(file);
	job->facts = *facts;
	error = supervise(job);
	if (!error)
		*facts = job->facts;
	kref_put(&job->users, free_job);
	return error;
}

int op_identify_file(struct file *file, struct op_image_facts *facts)
{
	const struct super_block *sb = op_data_inode(file)->i_sb;
	int error = op_elf_identify(file, facts, NULL);

	/* Any user can run a FUSE server, and must not be able to pin the module with it. */
	if (error != -EAGAIN || sb->s_magic == FUSE_MAGIC)
		return error;
	if (atomic_read(&nr_threads) >= MAX_THREADS ||
	    (sb == stalled && time_in_range(jiffies, stalled_at, stalled_at + QUARANTINE)))
		return -ETIMEDOUT;
	error = identify_in_thread(file, facts);
	if (error == -ETIMEDOUT) {
		stalled = sb;
		stalled_at = jiffies;
	}
	return error;
}
