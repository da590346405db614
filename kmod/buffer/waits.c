// SPDX-License-Identifier: GPL-2.0
/* Queues the wall-clock sampler's records, and bounds their memory. */
#include <linux/mm.h>
#include <linux/sizes.h>
#include <linux/slab.h>
#include <linux/spinlock.h>

#include "buffer/waits.h"
#include "buffer/wakeup.h"

#define SMALLEST_LIMIT SZ_256K
#define WAKE_LEVEL SZ_64K

static long limit;
static atomic_long_t used;

static DEFINE_SPINLOCK(queue_lock);
static LIST_HEAD(queued);
static size_t queued_bytes;
/* The reader's own. */
static LIST_HEAD(in_pass);

void op_waits_open(void)
{
	limit = max_t(long, si_mem_available() / OP_MEMORY_SHARE_WAITS * PAGE_SIZE, SMALLEST_LIMIT);
}

void op_waits_close(void)
{
	op_waits_begin_pass();
	while (!list_empty(&in_pass))
		op_waits_pop();
}

struct op_wait_record *op_wait_record_new(const struct op_record *record)
{
	size_t size = max_t(size_t, record->size, sizeof(struct op_sample_record));
	struct op_wait_record *copy;

	if (atomic_long_read(&used) > limit)
		return NULL;
	/* The sampler has a real-time priority, and must not spend it on reclaim. */
	copy = kmalloc(offsetof(struct op_wait_record, head) + size, GFP_NOWAIT | __GFP_NOWARN);
	if (!copy)
		return NULL;
	atomic_long_add(record->size, &used);
	memcpy((u8 *)copy + offsetof(struct op_wait_record, head), record, record->size);
	return copy;
}

bool op_waits_may_hold(void)
{
	return atomic_long_read(&used) < limit / 2;
}

void op_waits_queue(struct op_wait_record *record)
{
	bool wake;

	spin_lock(&queue_lock);
	list_add_tail(&record->link, &queued);
	wake = queued_bytes < WAKE_LEVEL && queued_bytes + record->head.size >= WAKE_LEVEL;
	queued_bytes += record->head.size;
	spin_unlock(&queue_lock);
	if (wake)
		op_request_pass();
}

void op_waits_begin_pass(void)
{
	spin_lock(&queue_lock);
	list_splice_tail_init(&queued, &in_pass);
	queued_bytes = 0;
	spin_unlock(&queue_lock);
}

const void *op_waits_peek(size_t *size)
{
	struct op_wait_record *record = list_first_entry_or_null(&in_pass, typeof(*record), link);

	if (!record)
		return NULL;
	*size = record->head.size;
	return (u8 *)record + offsetof(struct op_wait_record, head);
}

void op_waits_pop(void)
{
	struct op_wait_record *record = list_first_entry(&in_pass, typeof(*record), link);

	list_del(&record->link);
	atomic_long_sub(record->head.size, &used);
	kfree(record);
}
