// SPDX-License-Identifier: GPL-2.0
/* Holds the records that are not samples, until the reader takes them. */
#include <linux/list.h>
#include <linux/mutex.h>
#include <linux/sizes.h>
#include <linux/slab.h>

#include "buffer/metadata.h"
#include "buffer/wakeup.h"
#include "state/stats.h"

/* Enough for the opening records, however small buffer_size is. */
#define SMALLEST_LIMIT SZ_64K

struct entry {
	struct list_head link;
	size_t size;
	u64 bytes[];
};

static DEFINE_MUTEX(queue_lock);
static LIST_HEAD(entries);
/* 0 while closed. */
static size_t limit;
static size_t used;

void op_metadata_open(size_t bytes)
{
	mutex_lock(&queue_lock);
	limit = max_t(size_t, bytes, SMALLEST_LIMIT);
	mutex_unlock(&queue_lock);
}

void op_metadata_close(void)
{
	size_t size;

	mutex_lock(&queue_lock);
	limit = 0;
	mutex_unlock(&queue_lock);
	while (op_metadata_peek(&size))
		op_metadata_pop();
}

static struct entry *new_entry(u32 type, const void *fixed, size_t size, const char *text)
{
	size_t text_size = text ? strlen(text) + 1 : 0, total = round_up(size + text_size, 8);
	struct entry *entry = kzalloc(sizeof(*entry) + total, GFP_KERNEL | __GFP_NOWARN);

	if (!entry)
		return NULL;
	entry->size = total;
	memcpy(entry->bytes, fixed, size);
	if (text)
		memcpy((u8 *)entry->bytes + size, text, text_size);
	if (type)
		*(struct op_record *)entry->bytes = (struct op_record){ total, type };
	return entry;
}

int op_metadata_post(u32 type, const void *fixed, size_t size, const char *text)
{
	struct entry *entry = new_entry(type, fixed, size, text);
	int error = 0;

	mutex_lock(&queue_lock);
	if (entry && used + entry->size <= limit) {
		list_add_tail(&entry->link, &entries);
		used += entry->size;
		if (used > limit / 2)
			op_request_pass();
	} else {
		kfree(entry);
		if (limit)
			op_count_shared(OP_STAT_NAMES_LOST, 1);
		error = -ENOMEM;
	}
	mutex_unlock(&queue_lock);
	return error;
}

int op_post_image(u64 cookie, const struct op_image_facts *facts, const char *name)
{
	struct op_image_record record = { .cookie = cookie, .facts = *facts };

	return op_metadata_post(OP_RECORD_IMAGE, &record, sizeof(record), name);
}

bool op_metadata_is_crowded(void)
{
	return READ_ONCE(used) > READ_ONCE(limit) / 4 * 3;
}

/* Only the reader removes entries, so the answer holds until it does. */
const void *op_metadata_peek(size_t *size)
{
	struct entry *entry;

	mutex_lock(&queue_lock);
	entry = list_first_entry_or_null(&entries, struct entry, link);
	mutex_unlock(&queue_lock);
	if (!entry)
		return NULL;
	*size = entry->size;
	return entry->bytes;
}

void op_metadata_pop(void)
{
	struct entry *entry;

	mutex_lock(&queue_lock);
	entry = list_first_entry(&entries, struct entry, link);
	list_del(&entry->link);
	used -= entry->size;
	mutex_unlock(&queue_lock);
	kfree(entry);
}
