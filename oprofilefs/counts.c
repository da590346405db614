// SPDX-License-Identifier: GPL-2.0
/*
 * The counts file. One write of an array of struct op_stream_event starts counting, each read
 * from offset 0 gives the totals so far, and closing stops it.
 */
#include <linux/capability.h>
#include <linux/slab.h>
#include <linux/string.h>

#include "files.h"

/* The seq_file's private pointer is set once this open file is the one that counts. */
static int counts_show(struct seq_file *out, void *unused)
{
	/* Pairs with the store in counts_write(). */
	if (smp_load_acquire(&out->private))
		op_show_counts(out);
	return 0;
}

static int counts_open(struct inode *inode, struct file *file)
{
	return capable(CAP_SYS_ADMIN) ? single_open(file, counts_show, NULL) : -EPERM;
}

static bool are_valid(const struct op_stream_event *events, unsigned int nr_events)
{
	for (; nr_events; nr_events--, events++) {
		if ((events->kernel | events->user) != 1 || events->unit_mask > U8_MAX ||
		    (events->extra && !__is_defined(OP_HAVE_EXTRA_BITS)))
			return false;
	}
	return true;
}

static ssize_t counts_write(struct file *file, const char __user *from, size_t size,
			    loff_t *position)
{
	struct seq_file *out = file->private_data;
	struct op_stream_event *events;
	size_t nr_events = size / sizeof(*events);
	int error;

	if (!nr_events || nr_events > OP_MAX_EVENTS || size % sizeof(*events))
		return -EINVAL;
	events = memdup_user(from, size);
	if (IS_ERR(events))
		return PTR_ERR(events);
	error = are_valid(events, nr_events) ? op_session_start_counting(events, nr_events) :
					       -EINVAL;
	kfree(events);
	if (error)
		return error;
	/* A read that sees this must see the counters set up. */
	smp_store_release(&out->private, file);
	return size;
}

static int counts_release(struct inode *inode, struct file *file)
{
	const struct seq_file *out = file->private_data;

	if (out->private)
		op_session_stop_counting();
	return single_release(inode, file);
}

static const struct file_operations counts_operations = {
	.owner = THIS_MODULE,
	.open = counts_open,
	.release = counts_release,
	.read = seq_read,
	.write = counts_write,
	.llseek = seq_lseek,
};

void op_add_counts_file(struct op_directory root)
{
	op_add_file(root, "counts", 0600, &counts_operations, NULL);
}
