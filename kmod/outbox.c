// SPDX-License-Identifier: GPL-2.0
/* Holds the records that are not samples, until the reader takes them. */
#include <linux/list.h>
#include <linux/mutex.h>
#include <linux/sizes.h>
#include <linux/slab.h>

#include "core.h"

/* Enough for the opening records, however small buffer_size is. */
#define SMALLEST_LIMIT SZ_64K

struct letter {
	struct list_head link;
	size_t size;
	u64 bytes[];
};

static DEFINE_MUTEX(outbox_lock);
static LIST_HEAD(letters);
/* 0 while closed. */
static size_t limit;
static size_t used;
static unsigned long lost;

void op_outbox_open(size_t bytes)
{
	mutex_lock(&outbox_lock);
	limit = max_t(size_t, bytes, SMALLEST_LIMIT);
	WRITE_ONCE(lost, 0);
	mutex_unlock(&outbox_lock);
}

void op_outbox_close(void)
{
	size_t size;

	mutex_lock(&outbox_lock);
	limit = 0;
	mutex_unlock(&outbox_lock);
	while (op_outbox_peek(&size))
		op_outbox_pop();
}

static struct letter *write_letter(u32 type, const void *fixed, size_t size, const char *text)
{
	size_t text_size = text ? strlen(text) + 1 : 0, total = round_up(size + text_size, 8);
	struct letter *letter = kzalloc(sizeof(*letter) + total, GFP_KERNEL | __GFP_NOWARN);

	if (!letter)
		return NULL;
	letter->size = total;
	memcpy(letter->bytes, fixed, size);
	if (text)
		memcpy((u8 *)letter->bytes + size, text, text_size);
	if (type)
		*(struct op_record *)letter->bytes = (struct op_record){ total, type };
	return letter;
}

int op_outbox_post(u32 type, const void *fixed, size_t size, const char *text)
{
	struct letter *letter = write_letter(type, fixed, size, text);
	int error = 0;

	mutex_lock(&outbox_lock);
	if (letter && used + letter->size <= limit) {
		list_add_tail(&letter->link, &letters);
		used += letter->size;
		if (used > limit / 2)
			op_reader_flush(false);
	} else {
		kfree(letter);
		WRITE_ONCE(lost, lost + !!limit);
		error = -ENOMEM;
	}
	mutex_unlock(&outbox_lock);
	return error;
}

/* Only the reader removes letters, so the answer holds until it does. */
const void *op_outbox_peek(size_t *size)
{
	struct letter *letter;

	mutex_lock(&outbox_lock);
	letter = list_first_entry_or_null(&letters, struct letter, link);
	mutex_unlock(&outbox_lock);
	if (!letter)
		return NULL;
	*size = letter->size;
	return letter->bytes;
}

void op_outbox_pop(void)
{
	struct letter *letter;

	mutex_lock(&outbox_lock);
	letter = list_first_entry(&letters, struct letter, link);
	list_del(&letter->link);
	used -= letter->size;
	mutex_unlock(&outbox_lock);
	kfree(letter);
}

u64 op_outbox_lost(void)
{
	return READ_ONCE(lost);
}
