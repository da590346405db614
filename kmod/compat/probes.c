// SPDX-License-Identifier: GPL-2.0
/* For probe.sh alone. It is no part of the module. */
#include <linux/fs.h>
#include <linux/fs_context.h>
#include <linux/highmem.h>
#include <linux/hrtimer.h>
#include <linux/irq.h>
#include <linux/irq_work.h>
#include <linux/kthread.h>
#include <linux/mm.h>
#include <linux/module.h>
#include <linux/pagemap.h>
#include <linux/pipe_fs_i.h>
#include <linux/sched.h>
#include <linux/timer.h>
#include <linux/uaccess.h>
#include <linux/vmalloc.h>
#ifdef CONFIG_PERF_EVENTS
#include <linux/perf_event.h>
#endif
#ifdef CONFIG_ARM
#include <asm/stacktrace.h>
#endif
#ifdef CONFIG_X86
#include <asm/msr.h>
#endif

#define PROBE(name, ...)        \
	void probe_##name(void) \
	{                       \
		__VA_ARGS__;    \
	}

/* A call of an unknown function would be a mere warning. */
#define EXISTS(name) ((void)sizeof(name))
#define MEMBER(type, name) EXISTS(((struct type *)0)->name)
#define TYPE_IS(name, type) _Static_assert(__builtin_types_compatible_p(typeof(name), type), "")

#ifdef RUN_PROBES
#include "probes.def"
#endif
