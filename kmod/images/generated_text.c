// SPDX-License-Identifier: GPL-2.0
/* Each generated function is an image of its own, whose cookie is a hash of its name. */
#include <linux/ctype.h>
#include <linux/sizes.h>
#include <linux/slab.h>

#include "buffer/ring.h"
#include "images/cookie.h"
#include "images/generated_text.h"
#include "images/kallsyms.h"

#define MAX_MODULES 256
#define MAX_NEW_NAMES 4
#define MAX_NAME 128
#define MAX_CORE_TEXT SZ_128M

struct op_span op_core_text __read_mostly = { 0, ULONG_MAX };

/*
 * Read with no lock. A torn or missing entry only has kallsyms asked in vain, or leaves a
 * frame to the reader, which does not name generated text.
 */
static struct op_span module_texts[MAX_MODULES];
static unsigned int nr_module_texts;

struct op_naming {
	char symbol[KSYM_SYMBOL_LEN];
	unsigned int last_module;
	unsigned int nr_new;
	struct new_name {
		u64 cookie;
		unsigned long size;
		char name[MAX_NAME];
	} new[MAX_NEW_NAMES];
};

void op_add_module_text(struct op_span text)
{
	if (nr_module_texts == MAX_MODULES)
		return;
	module_texts[nr_module_texts] = text;
	WRITE_ONCE(nr_module_texts, nr_module_texts + 1);
}

void op_remove_module_text(struct op_span text)
{
	unsigned int i;

	for (i = 0; i < nr_module_texts; i++) {
		if (module_texts[i].start != text.start)
			continue;
		module_texts[i] = module_texts[nr_module_texts - 1];
		WRITE_ONCE(nr_module_texts, nr_module_texts - 1);
	}
}

static bool is_in_text_of(unsigned int module, unsigned long address)
{
	return address - READ_ONCE(module_texts[module].start) <
	       READ_ONCE(module_texts[module].size);
}

static bool is_in_module(struct op_naming *naming, unsigned long address)
{
	unsigned int count = READ_ONCE(nr_module_texts), i;

	if (naming->last_module < count && is_in_text_of(naming->last_module, address))
		return true;
	for (i = 0; i < count; i++) {
		if (is_in_text_of(i, address)) {
			naming->last_module = i;
			return true;
		}
	}
	return false;
}

bool op_is_generated(unsigned long address, const char *name)
{
	return op_may_be_generated(address) && strstarts(name, "bpf_");
}

/* The kernel has functions of its own with names like these, but with no number. */
static bool has_generated_name(const char *name)
{
	return (strstarts(name, "bpf_prog_") &&
		strspn(name + strlen("bpf_prog_"), "0123456789abcdef") == 16) ||
	       (strstarts(name, "bpf_trampoline_") && isdigit(name[strlen("bpf_trampoline_")]));
}

static bool is_core_text(unsigned long address)
{
	static char name[KSYM_SYMBOL_LEN];
	struct op_span span;
	bool has_owner;

	return op_ask_kallsyms(address, name, &span, &has_owner) && !has_owner &&
	       !has_generated_name(name);
}

/* The kernel exports no bound of its text, so each is found by halving. */
static unsigned long find_edge(unsigned long inside, long direction)
{
	unsigned long step;

	for (step = MAX_CORE_TEXT / 2; step; step /= 2) {
		if (is_core_text(inside + direction * step))
			inside += direction * step;
	}
	return inside;
}

int op_generated_text_init(void)
{
	unsigned long inside = (unsigned long)schedule, first;
	struct op_sampler *sampler;

	op_for_each_sampler(sampler) {
		sampler->naming = kzalloc(sizeof(*sampler->naming), GFP_KERNEL);
		if (!sampler->naming) {
			op_generated_text_exit();
			return -ENOMEM;
		}
	}
	if (!OP_HAS_GENERATED_TEXT || OP_MAY_HAVE_FUNCTION_DESCRIPTORS || !is_core_text(inside))
		return 0;
	first = find_edge(inside, -1);
	op_core_text = (struct op_span){ first, find_edge(inside, 1) - first + 1 };
	return 0;
}

void op_generated_text_exit(void)
{
	struct op_sampler *sampler;

	op_for_each_sampler(sampler)
		kfree(sampler->naming);
}

static void name_frame(struct op_sampler *sampler, struct op_naming *naming,
		       struct op_stream_frame *frame)
{
	unsigned long address = frame->cookie;
	struct op_span span;
	bool has_owner;
	u64 cookie;

	if (!op_ask_kallsyms(address, naming->symbol, &span, &has_owner) ||
	    !op_is_generated(address, naming->symbol))
		return;
	cookie = op_text_hash(span.size, naming->symbol, strlen(naming->symbol)) | OP_COOKIE_HASHED;
	frame->cookie = cookie;
	frame->offset |= OP_GENERATED_TEXT_START + address - span.start;
	if (op_cookie_set_has(&sampler->requested, cookie) || naming->nr_new == MAX_NEW_NAMES)
		return;
	naming->new[naming->nr_new].cookie = cookie;
	naming->new[naming->nr_new].size = span.size;
	strscpy(naming->new[naming->nr_new++].name, naming->symbol, MAX_NAME);
}

bool op_name_generated_frames(struct op_sampler *sampler, struct op_sample_record *sample)
{
	struct op_naming *naming = sampler->naming;
	unsigned int i;

	naming->nr_new = 0;
	for (i = 0; i < sample->nr_kernel; i++) {
		unsigned long address = sample->frames[i].cookie;

		if (op_may_be_generated(address) && !is_in_module(naming, address))
			name_frame(sampler, naming, &sample->frames[i]);
	}
	return naming->nr_new;
}

/* Ends the record at @head with @name, and commits it. */
static void commit_with_name(struct op_ring *ring, struct op_record *head, size_t fixed_size,
			     const char *name)
{
	head->size = ALIGN(fixed_size + strlen(name) + 1, 8);
	strscpy_pad((char *)head + fixed_size, name, head->size - fixed_size);
	op_ring_commit(ring, head->size);
}

/* Neither record is larger than a task's, for which a ring always reserves room. */
static void post_name(struct op_sampler *sampler, const struct new_name *new)
{
	struct op_image_record *image = op_ring_reserve(&sampler->ring);
	struct op_symbol_record *symbol;

	if (!image)
		return;
	*image = (struct op_image_record){ .head.type = OP_RECORD_IMAGE,
					   .cookie = new->cookie,
					   .facts = { .kind = OP_IMAGE_MODULE,
						      .flags = OP_IMAGE_NO_IDENTITY,
						      .text_hash = new->cookie } };
	commit_with_name(&sampler->ring, &image->head, sizeof(*image), "bpf");
	symbol = op_ring_reserve(&sampler->ring);
	if (!symbol)
		return;
	*symbol = (struct op_symbol_record){ .head.type = OP_RECORD_SYMBOL,
					     .cookie = new->cookie,
					     .offset = OP_GENERATED_TEXT_START,
					     .size = new->size };
	commit_with_name(&sampler->ring, &symbol->head, sizeof(*symbol), new->name);
	op_cookie_set_add(&sampler->requested, new->cookie);
}

void op_post_generated_names(struct op_sampler *sampler)
{
	const struct op_naming *naming = sampler->naming;
	unsigned int i;

	for (i = 0; i < naming->nr_new; i++)
		post_name(sampler, &naming->new[i]);
}
