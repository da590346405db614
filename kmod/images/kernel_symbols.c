// SPDX-License-Identifier: GPL-2.0
/*
 * Turns the kernel addresses in the rings into offsets in images, and posts each
 * function's name once. So the session never needs /proc/kallsyms, whatever
 * kptr_restrict says, and a module's names outlive it.
 */
#include <linux/hash.h>
#include <linux/rbtree.h>
#include <linux/sched/task.h>
#include <linux/sizes.h>
#include <linux/slab.h>
#include <linux/utsname.h>

#include "arch/arch.h"
#include "buffer/metadata.h"
#include "buffer/ring.h"
#include "images/generated_text.h"
#include "images/kallsyms.h"
#include "images/kernel_symbols.h"
#include "images/module_list.h"

#define RECENT_BITS 10
#define MAX_FUNCTIONS 65536
/* The wall sampler waits for the lock, and the reader that holds it may get little CPU. */
#define BYTES_PER_LOCKING SZ_8K

struct function {
	struct rb_node node;
	struct op_span span;
	u64 cookie;
	unsigned long base;
};

DEFINE_MUTEX(op_kernel_symbols_lock);
static bool is_open;
static struct rb_root functions;
static unsigned int nr_functions;
static const struct function *recent[1 << RECENT_BITS];

/* The kernel exports no bound of its text, but any exported object will do for an anchor. */
static unsigned long kernel_base(void)
{
	return (unsigned long)&init_task - OP_KERNEL_ANCHOR;
}

static bool holds(struct op_span span, unsigned long address)
{
	return address - span.start < span.size;
}

/* The link that leads to the function at @address, or where one would go. */
static struct rb_node **search(unsigned long address, struct rb_node **parent)
{
	struct rb_node **link = &functions.rb_node;

	*parent = NULL;
	while (*link) {
		struct function *function = rb_entry(*link, struct function, node);

		if (holds(function->span, address))
			break;
		*parent = *link;
		link = address < function->span.start ? &(*link)->rb_left : &(*link)->rb_right;
	}
	return link;
}

static bool ends_module_text(const struct function *function)
{
	unsigned long base;
	u64 cookie;

	return !op_modules_find(function->span.start + function->span.size, &cookie, &base) ||
	       cookie != function->cookie || base != function->base;
}

/*
 * kallsyms takes a module's veneers for more of its last function. This narrows @span
 * to the part at @address, and returns true if that part is veneers.
 */
static bool split_at_veneers(struct op_span *span, unsigned long address)
{
	unsigned long end = span->start + span->size, first = ALIGN(span->start + 1, 4);

	while (first < end && !op_is_veneer(first))
		first += 4;
	if (first >= end)
		return false;
	if (address < first)
		span->size = first - span->start;
	else
		*span = (struct op_span){ first, end - first };
	return address >= first;
}

static int post_symbol(const struct function *function, const char *name)
{
	struct op_symbol_record record = { .cookie = function->cookie,
					   .offset = function->span.start - function->base,
					   .size = function->span.size };

	return op_metadata_post(OP_RECORD_SYMBOL, &record, sizeof(record), name);
}

/* Fills in @found. True if its name has been posted, so that it may be remembered. */
static bool discover(unsigned long address, struct function *found)
{
	static char name[KSYM_SYMBOL_LEN];
	bool in_module = op_modules_find(address, &found->cookie, &found->base);
	bool has_owner = false;
	bool named = op_ask_kallsyms(address, name, &found->span, &has_owner);

	if (in_module && named && ends_module_text(found) &&
	    split_at_veneers(&found->span, address))
		strscpy(name, ".plt", sizeof(name));
	if (!in_module) {
		found->cookie = OP_COOKIE_KERNEL;
		found->base = kernel_base();
		if (has_owner || address - found->base >= 2 * OP_KERNEL_ANCHOR ||
		    (named ? op_is_generated(address, name) : IS_ENABLED(CONFIG_KALLSYMS))) {
			found->cookie = OP_COOKIE_KERNEL_OTHER;
			found->base = address;
			return false;
		}
	}
	return named && nr_functions < MAX_FUNCTIONS && !post_symbol(found, name);
}

static noinline const struct function *look_up(unsigned long address, const struct function **slot)
{
	static struct function unremembered;
	struct rb_node *parent, **link = search(address, &parent);
	struct function *function;

	if (*link) {
		*slot = rb_entry(*link, struct function, node);
		return *slot;
	}
	/* kallsyms is slow, and a real-time task must not wait for several such questions. */
	cond_resched();
	if (!discover(address, &unremembered))
		return &unremembered;
	function = kmemdup(&unremembered, sizeof(*function), GFP_KERNEL | __GFP_NOWARN);
	if (!function)
		return &unremembered;
	rb_link_node(&function->node, parent, link);
	rb_insert_color(&function->node, &functions);
	nr_functions++;
	return function;
}

static inline void resolve_frame(struct op_stream_frame *frame)
{
	unsigned long address = frame->cookie;
	const struct function **slot = &recent[hash_32(address >> 5, RECENT_BITS)];
	const struct function *function = *slot;

	/* Generated text was resolved as it was sampled. */
	if (OP_HAS_GENERATED_TEXT && unlikely(frame->offset & OP_OFFSET_MASK))
		return;
	if (!function || !holds(function->span, address))
		function = look_up(address, slot);
	frame->cookie = function->cookie;
	frame->offset |= address - function->base;
}

void op_kernel_symbols_resolve_sample(struct op_sample_record *sample)
{
	unsigned int i;

	for (i = 0; i < sample->nr_kernel; i++)
		resolve_frame(&sample->frames[i]);
}

static bool is_before(unsigned long position, unsigned long other)
{
	return (long)(other - position) > 0;
}

/* The records that start before @end. */
static void resolve_ring(struct op_ring *ring, unsigned long end)
{
	unsigned long position = ring->resolved;

	while (is_before(position, end)) {
		struct op_sample_record *sample = op_ring_at(ring, position);

		if (likely(sample->head.type == OP_RECORD_SAMPLE) && sample->nr_kernel)
			op_kernel_symbols_resolve_sample(sample);
		position += sample->head.size;
	}
	ring->resolved = position;
}

void op_kernel_symbols_resolve(void)
{
	unsigned int cpu;

	lockdep_assert_held(&op_kernel_symbols_lock);
	if (!is_open)
		return;
	for_each_possible_cpu(cpu) {
		struct op_ring *ring = &op_cpu_sampler(cpu)->ring;

		resolve_ring(ring, op_ring_head(ring));
		cond_resched();
	}
}

void op_kernel_symbols_resolve_to_limit(struct op_ring *ring)
{
	unsigned long end = ring->tail;

	while (end != ring->limit) {
		end += min_t(unsigned long, ring->limit - end, BYTES_PER_LOCKING);
		mutex_lock(&op_kernel_symbols_lock);
		if (is_open)
			resolve_ring(ring, end);
		mutex_unlock(&op_kernel_symbols_lock);
		cond_resched();
	}
}

void op_kernel_symbols_forget(struct op_span text)
{
	struct rb_node *node, *next;

	lockdep_assert_held(&op_kernel_symbols_lock);
	memset(recent, 0, sizeof(recent));
	for (node = rb_first(&functions); node; node = next) {
		struct function *function = rb_entry(node, struct function, node);

		next = rb_next(node);
		if (holds(text, function->span.start)) {
			rb_erase(node, &functions);
			kfree(function);
			nr_functions--;
		}
	}
}

int op_kernel_symbols_open(void)
{
	struct op_image_facts facts = { .kind = OP_IMAGE_KERNEL, .base = kernel_base() };
	char name[2 * (__NEW_UTS_LEN + 1)];
	int error;

	snprintf(name, sizeof(name), "%s %s", init_utsname()->release, init_utsname()->version);
	error = op_post_image(OP_COOKIE_KERNEL, &facts, name);
	if (error)
		return error;
	mutex_lock(&op_kernel_symbols_lock);
	op_modules_reset();
	is_open = true;
	mutex_unlock(&op_kernel_symbols_lock);
	return 0;
}

void op_kernel_symbols_close(void)
{
	mutex_lock(&op_kernel_symbols_lock);
	is_open = false;
	op_kernel_symbols_forget((struct op_span){ 0, ULONG_MAX });
	mutex_unlock(&op_kernel_symbols_lock);
}
