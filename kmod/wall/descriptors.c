// SPDX-License-Identifier: GPL-2.0
/*
 * A descriptor can be closed and reused while a thread sleeps in it, so the table alone proves
 * nothing. A socket or a pipe is named only if the thread is on its wait queue. Any other file is
 * named only if it is the one file that the thread's kernel stack can be holding.
 *
 * The table's lock keeps the file open meanwhile. No reference is taken, so the last close, and
 * an unmount, never come down to us.
 */
#include <linux/fdtable.h>
#include <linux/net.h>
#include <linux/nospec.h>
#include <linux/pipe_fs_i.h>
#include <linux/sched/signal.h>
#include <linux/sched/task_stack.h>
#ifdef CONFIG_NET
#include <net/sock.h>
#endif

#include "compat/compat.h"
#include "oprofilefs/stream.h"
#include "wall/descriptors.h"

/* These bound the time under the lock. Past any of them, a file goes unnamed. */
#define MOST_WAITERS 512
#define MOST_STACK_WORDS 768
#define MOST_DESCRIPTORS 1024
#define MOST_OTHER_FILES 4
/* The kernel keeps flags in these bits of a pointer to a file that a call holds. */
#define FD_FLAGS 3UL

/* A sleeper's entry is on its stack, as are the first few of poll(). */
static bool is_on_queue(struct task_struct *task, struct wait_queue_head *queue)
{
	unsigned long stack = (unsigned long)task_stack_page(task);
	unsigned int left = MOST_WAITERS;
	struct list_head *link;
	bool found = false;

	spin_lock_irq(&queue->lock);
	for (link = queue->head.next; link != &queue->head && !found && left--; link = link->next)
		found = (unsigned long)link - stack < THREAD_SIZE;
	spin_unlock_irq(&queue->lock);
	return found;
}

static bool name_socket(struct task_struct *task, struct socket *socket, char *text)
{
#ifdef CONFIG_NET
	struct sock *sk = socket->sk;
	const char *format = "socket %s";
	unsigned int port = 0;

	if (!sk || !is_on_queue(task, sk_sleep(sk)))
		return false;
	/* The port that names the service. An accepted socket inherits its listener's backlog. */
	if (sk->sk_family == AF_INET || sk->sk_family == AF_INET6) {
		bool is_client = sk->sk_dport && !sk->sk_max_ack_backlog;

		format = is_client ? "socket %s to port %u" : "socket %s on port %u";
		port = is_client ? ntohs(sk->sk_dport) : sk->sk_num;
	}
	snprintf(text, OP_MAX_WAIT_TEXT, format, sk->sk_prot_creator->name, port);
#endif
	return IS_ENABLED(CONFIG_NET);
}

/* @from is any value at all. */
static noinline bool read_from_slab(void *to, const void *from, size_t size)
{
	return virt_addr_valid(from) && PageSlab(virt_to_head_page(from)) &&
	       !copy_from_kernel_nofault(to, from, size);
}

/* True of every open file that has another name than @known, and of some that have been freed. */
static bool looks_like_other_file(const struct file *file, const struct file *known)
{
	struct inode *inode, *dentrys_inode;
	struct super_block *sb, *dentrys_sb;
	struct dentry *dentry;

	return IS_ALIGNED((unsigned long)file, sizeof(long)) &&
	       read_from_slab(&dentry, &file->f_path.dentry, sizeof(dentry)) &&
	       dentry != known->f_path.dentry &&
	       read_from_slab(&dentrys_inode, &dentry->d_inode, sizeof(inode)) &&
	       read_from_slab(&inode, &file->f_inode, sizeof(inode)) && inode == dentrys_inode &&
	       read_from_slab(&sb, &inode->i_sb, sizeof(sb)) &&
	       read_from_slab(&dentrys_sb, &dentry->d_sb, sizeof(sb)) && sb && sb == dentrys_sb;
}

/* Whether @file has a reference beyond those of @table. A call takes one if the table is shared. */
static bool may_be_held(const struct fdtable *table, const struct file *file)
{
	unsigned int fd = min_t(unsigned int, table->max_fds, MOST_DESCRIPTORS);
	unsigned long descriptors = 0;
	struct file copy;

	while (fd--)
		descriptors += rcu_access_pointer(table->fd[fd]) == file;
	/* The flag marks the kernel's own files, such as those beneath overlayfs. */
	return read_from_slab(&copy, file, sizeof(copy)) && !(copy.f_mode & FMODE_NOACCOUNT) &&
	       file_count(&copy) > descriptors;
}

/* Whether no other thread is there, or ever was: the end of each one writes under stats_lock. */
static bool was_always_alone(struct task_struct *task)
{
	return atomic_read(&task->files->count) == 1 && get_nr_threads(task) == 1 &&
	       !raw_read_seqcount(&task->signal->stats_lock.seqcount);
}

/*
 * The call will put its file when it ends, so that one is on the stack. But the stack's unused
 * slots have pointers from earlier calls, and @file could be among those. So it must have no rival.
 */
static bool is_held_by_call(struct task_struct *task, const struct op_blocked_call *call,
			    const struct fdtable *table, const struct file *file)
{
	const unsigned long *word = (void *)call->kernel_sp, *end = (void *)task_pt_regs(task);
	bool is_alone = was_always_alone(task), found = false;
	unsigned int others_left = MOST_OTHER_FILES;
	const struct file *cleared = NULL;

	if ((unsigned long)end - call->kernel_sp > MOST_STACK_WORDS * sizeof(*word))
		return false;
	for (; word < end; word++) {
		const struct file *other = (void *)(READ_ONCE_NOCHECK(*word) & ~FD_FLAGS);

		if (other == file) {
			found = true;
		} else if (!is_alone && other != cleared && (unsigned long)other >= PAGE_OFFSET &&
			   looks_like_other_file(other, file)) {
			if (!others_left-- || may_be_held(table, other))
				return false;
			cleared = other;
		}
	}
	return found && (atomic_read(&task->files->count) == 1 || may_be_held(table, file));
}

static void name_by_path(const char *kind, struct file *file, char *text)
{
	static char buffer[OP_MAX_WAIT_TEXT - sizeof("file ")];
	const char *path = d_path(&file->f_path, buffer, sizeof(buffer));

	if (IS_ERR(path))
		snprintf(text, OP_MAX_WAIT_TEXT, "%s .../%pD", kind, file);
	/* The rest is a number, which would differ from run to run. */
	else if (!strncmp(path, "pipe:", strlen("pipe:")))
		strscpy(text, kind, OP_MAX_WAIT_TEXT);
	else
		snprintf(text, OP_MAX_WAIT_TEXT, "%s %s", kind, path);
}

static bool name_file(struct task_struct *task, const struct op_blocked_call *call,
		      const struct fdtable *table, struct file *file, char *text)
{
	umode_t mode = file_inode(file)->i_mode;
	bool is_pipe = S_ISFIFO(mode);
	struct pipe_inode_info *pipe = file->private_data;

	if (file->f_mode & FMODE_PATH)
		return false;
	if (S_ISSOCK(mode))
		return name_socket(task, file->private_data, text);
	if (is_pipe ? !is_on_queue(task, op_pipe_queue(pipe, rd_wait)) &&
			      !is_on_queue(task, op_pipe_queue(pipe, wr_wait)) :
		      call->kind == OP_CALL_SOCKET || !is_held_by_call(task, call, table, file))
		return false;
	name_by_path(is_pipe ? "pipe" : "file", file, text);
	return true;
}

bool op_name_descriptor(struct task_struct *task, const struct op_blocked_call *call,
			unsigned int fd, char *text)
{
	struct files_struct *files = task->files;
	struct file *file = NULL;
	struct fdtable *table;
	bool is_named;

	if (!files)
		return false;
	spin_lock(&files->file_lock);
	table = files_fdtable(files);
	if (fd < table->max_fds)
		file = rcu_dereference_raw(table->fd[array_index_nospec(fd, table->max_fds)]);
	is_named = file && name_file(task, call, table, file, text);
	spin_unlock(&files->file_lock);
	return is_named;
}
