// SPDX-License-Identifier: GPL-2.0
/* Knows where each module's text is. The kernel's own look-up is not exported. */
#include <linux/rculist.h>
#include <linux/slab.h>
#include <linux/uaccess.h>

#include "buffer/metadata.h"
#include "images/cookie.h"
#include "images/elf_identity.h"
#include "images/generated_text.h"
#include "images/kernel_symbols.h"
#include "images/module_list.h"

/* Under op_kernel_symbols_lock, which also holds up the notifier and so keeps @mod alive. */
struct known_module {
	struct list_head link;
	struct module *mod;
	struct op_span text;
	struct op_span init_text;
	u32 init_entry;
	u64 cookie;
	bool posted;
};

static LIST_HEAD(known_modules);
static u64 next_cookie = OP_COOKIE_FIRST_MODULE;

static bool find_base(const struct known_module *known, unsigned long address, unsigned long *base)
{
	if (address - known->text.start < known->text.size)
		*base = known->text.start;
	else if (address - known->init_text.start < known->init_text.size)
		*base = known->init_text.start - OP_MODULE_INIT;
	else
		return false;
	return true;
}

static u32 entry_of(const struct known_module *known, void *function)
{
	unsigned long base;

	return find_base(known, (unsigned long)function, &base) ?
		       (unsigned long)function - base + 1 :
		       0;
}

static int post_module(const struct known_module *known)
{
	struct op_span rodata = op_module_rodata(known->mod);
	struct op_image_facts facts = { .kind = OP_IMAGE_MODULE,
					.size = known->text.size,
					.base = known->text.start,
					.init_entry = known->init_entry };

#ifdef CONFIG_MODULE_UNLOAD
	facts.exit_entry = entry_of(known, known->mod->exit);
#endif
	op_find_build_id((void *)rodata.start, rodata.size, &facts);
	return op_post_image(known->cookie, &facts, known->mod->name);
}

bool op_modules_find(unsigned long address, u64 *cookie, unsigned long *base)
{
	struct known_module *known;

	list_for_each_entry(known, &known_modules, link) {
		if (!find_base(known, address, base))
			continue;
		if (!known->posted)
			known->posted = !post_module(known);
		*cookie = known->cookie;
		list_move(&known->link, &known_modules);
		return true;
	}
	return false;
}

void op_modules_reset(void)
{
	struct known_module *known;

	list_for_each_entry(known, &known_modules, link)
		known->posted = false;
}

static struct known_module *find_module_entry(const struct module *mod)
{
	struct known_module *known;

	list_for_each_entry(known, &known_modules, link) {
		if (known->mod == mod)
			return known;
	}
	return NULL;
}

/* Without memory, the module's samples go under OP_COOKIE_KERNEL_OTHER. */
static void remember(struct module *mod, bool with_init, gfp_t flags)
{
	struct known_module *known;

	if (find_module_entry(mod))
		return;
	known = kzalloc(sizeof(*known), flags | __GFP_NOWARN);
	if (!known)
		return;
	known->mod = mod;
	known->cookie = next_cookie++;
	known->text = op_module_text(mod);
	if (with_init) {
		known->init_text = op_module_init_text(mod);
		known->init_entry = entry_of(known, mod->init);
	}
	op_add_module_text(known->text);
	list_add(&known->link, &known_modules);
}

static void forget(struct known_module *known)
{
	op_kernel_symbols_forget(known->text);
	op_remove_module_text(known->text);
	list_del(&known->link);
	kfree(known);
}

static int on_module_event(struct notifier_block *block, unsigned long state, void *mod)
{
	struct known_module *known;

	mutex_lock(&op_kernel_symbols_lock);
	/* Samples taken so far mean what their addresses meant until now. */
	op_kernel_symbols_resolve();
	known = find_module_entry(mod);
	if (known) {
		op_kernel_symbols_forget(known->init_text);
		known->init_text.size = 0;
	}
	if (state != MODULE_STATE_GOING)
		remember(mod, state == MODULE_STATE_COMING, GFP_KERNEL);
	else if (known)
		forget(known);
	mutex_unlock(&op_kernel_symbols_lock);
	return NOTIFY_OK;
}

static struct notifier_block module_notifier = { .notifier_call = on_module_event };

#ifdef MODULE
/* The ring of modules includes its head, which is in none. A module contains itself. */
static bool is_live_module(struct module *candidate)
{
	static struct module copy;

	return !copy_from_kernel_nofault(&copy, candidate, sizeof(copy)) &&
	       copy.state == MODULE_STATE_LIVE &&
	       within_module_core((unsigned long)candidate, &copy) &&
	       (!IS_ENABLED(CONFIG_SYSFS) || copy.mkobj.mod == candidate);
}

/* A module that is still coming will be announced when it goes live. */
static void remember_live_modules(void)
{
	struct list_head *start = &THIS_MODULE->list, *link;

	mutex_lock(&op_kernel_symbols_lock);
	rcu_read_lock();
	for (link = rcu_dereference(list_next_rcu(start)); link != start;
	     link = rcu_dereference(list_next_rcu(link))) {
		struct module *mod = list_entry(link, struct module, list);

		if (is_live_module(mod))
			remember(mod, false, GFP_ATOMIC);
	}
	rcu_read_unlock();
	mutex_unlock(&op_kernel_symbols_lock);
}
#else
static void remember_live_modules(void)
{
}
#endif

int op_modules_init(void)
{
	int error = register_module_notifier(&module_notifier);

	if (!error)
		remember_live_modules();
	return error;
}

void op_modules_exit(void)
{
	struct known_module *known, *next;

	unregister_module_notifier(&module_notifier);
	mutex_lock(&op_kernel_symbols_lock);
	list_for_each_entry_safe(known, next, &known_modules, link)
		forget(known);
	mutex_unlock(&op_kernel_symbols_lock);
}
