// SPDX-License-Identifier: GPL-2.0
/*
 * A model of the x86 counter registers, for a QEMU that has none. It stands in
 * for kmod/sources/x86/access.c, and takes its register numbers from the kernel's
 * headers, so that they check the driver's own. Misuse gives a kernel warning.
 *
 * The local APIC's timer is both its clock, at one cycle a nanosecond, and the
 * source of its NMIs: QEMU honours a delivery mode in that entry. Boot with
 * noapictimer. User and kernel mode are counted alike.
 */
#include <linux/module.h>
#include <linux/timekeeping.h>
#include <asm/apic.h>
#include <asm/nmi.h>
#include <asm/perf_event.h>

#include "sources/x86/pmu.h"

/* Older kernels cannot check these. */
#ifndef MSR_AMD64_PERF_CNTR_GLOBAL_CTL
#define MSR_AMD64_PERF_CNTR_GLOBAL_STATUS 0xc0000300
#define MSR_AMD64_PERF_CNTR_GLOBAL_CTL 0xc0000301
#define MSR_AMD64_PERF_CNTR_GLOBAL_STATUS_CLR 0xc0000302
#endif
#ifndef EXT_PERFMON_DEBUG_FEATURES
#define EXT_PERFMON_DEBUG_FEATURES 0x80000022
#endif
#ifndef X86_FEATURE_RTM_ALWAYS_ABORT
#define X86_FEATURE_RTM_ALWAYS_ABORT 11
#endif

#define MAX_COUNTERS 8
#define FIXED_COUNTERS 3
#define LONGEST_TIMER 0xffffffffU
#define NEVER U64_MAX

struct variant {
	const char *name;
	/* Zero for Intel. */
	unsigned int family;
	/* Intel: its version. AMD: 0 legacy, 1 core, 2 PerfMonV2. */
	unsigned int version;
	unsigned int nr_counters;
	unsigned int width;
	/* Intel: the architectural events that it lacks. */
	u32 absent;
};

static const struct variant variants[] = {
	{ "intel-v1", 0, 1, 2, 40, 0 },	   { "intel-v2", 0, 2, 2, 40, BIT(2) | BIT(6) },
	{ "intel-v4", 0, 4, 8, 48, 0 },	   { "amd-legacy", 0x10, 0, 4, 48, 0 },
	{ "amd-core", 0x15, 1, 6, 48, 0 }, { "amd-v2", 0x19, 2, 6, 48, 0 },
	{ "intel-v6", 0, 6, 8, 48, 0 },
};

struct registers {
	u64 select[MAX_COUNTERS];
	u64 counter[MAX_COUNTERS];
	u64 control;
	u64 status;
	u64 fixed_control;
	u32 lvt;
};

struct model {
	struct registers regs;
	u64 now;
	u64 nmi_at;
	u32 timer;
	u64 timer_began;
	unsigned int nmis;
	/* Those that a counter has counted. */
	u64 cycles;
};

static DEFINE_PER_CPU(struct model, models);
static const struct variant *variant;

static char *variant_name = "intel-v4";
module_param_named(variant, variant_name, charp, 0444);
static unsigned int latency = 100;
module_param(latency, uint, 0644);
MODULE_PARM_DESC(latency, "Cycles from an overflow to its NMI");

static bool perf_acknowledges;
module_param(perf_acknowledges, bool, 0644);
MODULE_PARM_DESC(perf_acknowledges, "Clear the status first, as perf's handler does with Intel PT");

static unsigned int tsx_microcode;
module_param(tsx_microcode, uint, 0444);
MODULE_PARM_DESC(tsx_microcode, "1: transactions may use counter 3. 2: they always abort");

static bool is_amd(void)
{
	return variant->family;
}

static bool has_global_control(void)
{
	return variant->version >= 2;
}

static u64 counter_mask(void)
{
	return GENMASK_ULL(variant->width - 1, 0);
}

/* Zero if counter @i is not counting. */
static unsigned int cycles_per_event(const struct registers *regs, unsigned int i)
{
	u64 event = regs->select[i] & (AMD64_EVENTSEL_EVENT | ARCH_PERFMON_EVENTSEL_UMASK);

	if (!(regs->select[i] & ARCH_PERFMON_EVENTSEL_ENABLE) ||
	    (has_global_control() && !(regs->control & BIT_ULL(i))))
		return 0;
	if (event == 0xc0)
		return 2;
	if (!is_amd())
		return event == 0x3c;
	return event == 0x76 && (variant->family != 0x15 || i < 3);
}

static u64 next_overflow(const struct model *model, unsigned int i)
{
	unsigned int pace = cycles_per_event(&model->regs, i);

	if (!pace)
		return NEVER;
	return (model->now / pace + counter_mask() + 1 - model->regs.counter[i]) * pace;
}

static bool interrupts(const struct registers *regs, unsigned int i)
{
	return regs->select[i] & ARCH_PERFMON_EVENTSEL_INT && regs->lvt == APIC_DM_NMI;
}

static void count_until(struct model *model, u64 then)
{
	struct registers *regs = &model->regs;
	bool raised = false;
	unsigned int i;

	for (i = 0; i < variant->nr_counters; i++) {
		unsigned int pace = cycles_per_event(regs, i);
		u64 overflow = next_overflow(model, i);

		if (!pace)
			continue;
		if (pace == 1)
			model->cycles += then - model->now;
		regs->counter[i] += then / pace - model->now / pace;
		regs->counter[i] &= counter_mask();
		if (overflow > then)
			continue;
		if (has_global_control())
			regs->status |= BIT_ULL(i);
		if (interrupts(regs, i)) {
			model->nmi_at = min(model->nmi_at, overflow + latency);
			raised = true;
		}
	}
	if (raised && !is_amd())
		regs->lvt |= APIC_LVT_MASKED;
	model->now = then;
}

/* Time stands still, and no NMI comes, from here until resume(). */
static struct model *freeze(unsigned long *flags)
{
	struct model *model;
	u64 elapsed;
	u32 left;

	local_irq_save(*flags);
	model = this_cpu_ptr(&models);
	apic->write(APIC_LVTT, APIC_LVT_MASKED);
	left = apic->read(APIC_TMCCT);
	apic->write(APIC_TMICT, 0);
	elapsed = model->timer - left;
	if (!left)
		elapsed = max(elapsed, ktime_get_mono_fast_ns() - model->timer_began);
	count_until(model, model->now + elapsed);
	return model;
}

static void resume(struct model *model, unsigned long flags)
{
	u64 next = model->nmi_at;
	unsigned int i;
	bool near;

	for (i = 0; i < variant->nr_counters; i++)
		if (cycles_per_event(&model->regs, i) && interrupts(&model->regs, i))
			next = min(next, next_overflow(model, i) + latency);
	next = max(next, model->now + 1) - model->now;
	near = next <= LONGEST_TIMER;

	model->timer = near ? next : LONGEST_TIMER;
	model->timer_began = ktime_get_mono_fast_ns();
	apic->write(APIC_TDCR, APIC_TDR_DIV_1);
	apic->write(APIC_LVTT, near ? APIC_DM_NMI : APIC_LVT_MASKED);
	apic->write(APIC_TMICT, model->timer);
	local_irq_restore(flags);
}

/* Only takes note: claiming the NMI is the driver's job. */
static int note_nmi(unsigned int type, struct pt_regs *regs)
{
	unsigned long flags;
	struct model *model = freeze(&flags);

	if (model->nmi_at <= model->now) {
		model->nmi_at = NEVER;
		model->nmis++;
		if (perf_acknowledges)
			model->regs.status = 0;
	}
	resume(model, flags);
	return NMI_DONE;
}

enum kind {
	ABSENT,
	SELECT,
	COUNTER,
	FIXED_CONTROL,
	CONTROL,
	STATUS,
	CLEAR
};

static enum kind decode(u32 msr, unsigned int *index)
{
	static const u32 global[][3] = {
		{ MSR_CORE_PERF_GLOBAL_CTRL, MSR_CORE_PERF_GLOBAL_STATUS,
		  MSR_CORE_PERF_GLOBAL_OVF_CTRL },
		{ MSR_AMD64_PERF_CNTR_GLOBAL_CTL, MSR_AMD64_PERF_CNTR_GLOBAL_STATUS,
		  MSR_AMD64_PERF_CNTR_GLOBAL_STATUS_CLR },
	};
	u32 select = MSR_ARCH_PERFMON_EVENTSEL0, counter = MSR_ARCH_PERFMON_PERFCTR0;
	unsigned int i, stride = is_amd() && variant->version ? 2 : 1;

	if (is_amd()) {
		select = variant->version ? MSR_F15H_PERF_CTL : MSR_K7_EVNTSEL0;
		counter = variant->version ? MSR_F15H_PERF_CTR : MSR_K7_PERFCTR0;
	}
	for (*index = 0; *index < variant->nr_counters; ++*index) {
		if (msr == select + *index * stride)
			return SELECT;
		if (msr == counter + *index * stride)
			return COUNTER;
	}
	for (i = 0; has_global_control() && i < ARRAY_SIZE(global[0]); i++)
		if (msr == global[is_amd()][i])
			return CONTROL + i;
	if (msr == MSR_CORE_PERF_FIXED_CTR_CTRL && !is_amd() && has_global_control())
		return FIXED_CONTROL;
	return ABSENT;
}

int op_x86_read_msr(u32 msr, u64 *value)
{
	unsigned long flags;
	struct model *model = freeze(&flags);
	unsigned int i;
	int err = 0;

	switch (decode(msr, &i)) {
	case SELECT:
		*value = model->regs.select[i];
		break;
	case COUNTER:
		*value = model->regs.counter[i];
		break;
	case CONTROL:
		*value = model->regs.control;
		break;
	case FIXED_CONTROL:
		*value = model->regs.fixed_control;
		break;
	case STATUS:
		*value = model->regs.status;
		break;
	default:
		err = -EIO;
	}
	resume(model, flags);
	WARN_ONCE(err, "read of MSR %#x", msr);
	return err;
}
EXPORT_SYMBOL_GPL(op_x86_read_msr);

static bool write_register(struct registers *regs, u32 msr, u64 value)
{
	u64 counters = BIT_ULL(variant->nr_counters) - 1;
	u64 select_bits = (is_amd() ? AMD64_RAW_EVENT_MASK : X86_RAW_EVENT_MASK) |
			  ARCH_PERFMON_EVENTSEL_USR | ARCH_PERFMON_EVENTSEL_OS |
			  ARCH_PERFMON_EVENTSEL_INT | ARCH_PERFMON_EVENTSEL_ENABLE;
	unsigned int i;

	switch (decode(msr, &i)) {
	case SELECT:
		regs->select[i] = value;
		return !(value & ~select_bits);
	case COUNTER:
		regs->counter[i] = (is_amd() ? value : (u64)(s32)value) & counter_mask();
		return !(value & ~counter_mask());
	case CONTROL:
		regs->control = value;
		return !(value & ~counters);
	case CLEAR:
		regs->status &= ~value;
		return !(value & ~(counters | (is_amd() ? 0 : GLOBAL_STATUS_COND_CHG)));
	default:
		return false;
	}
}

int op_x86_write_msr(u32 msr, u64 value)
{
	unsigned long flags;
	struct model *model = freeze(&flags);
	bool valid = write_register(&model->regs, msr, value);

	resume(model, flags);
	return WARN_ONCE(!valid, "write of %#llx to MSR %#x", value, msr) ? -EIO : 0;
}
EXPORT_SYMBOL_GPL(op_x86_write_msr);

u32 op_x86_read_lvt(void)
{
	unsigned long flags;
	struct model *model = freeze(&flags);
	u32 value = model->regs.lvt;

	resume(model, flags);
	return value;
}
EXPORT_SYMBOL_GPL(op_x86_read_lvt);

void op_x86_write_lvt(u32 value)
{
	unsigned long flags;
	struct model *model = freeze(&flags);

	model->regs.lvt = value;
	resume(model, flags);
}
EXPORT_SYMBOL_GPL(op_x86_write_lvt);

static u32 intel_perfmon_leaf(void)
{
	union cpuid10_eax eax = { .split = { .version_id = variant->version,
					     .num_counters = variant->nr_counters,
					     .bit_width = variant->width,
					     .mask_length = ARCH_PERFMON_EVENTS_COUNT } };

	return eax.full;
}

#define FEATURE_BIT(feature) BIT((feature) % 32)

struct op_x86_cpuid op_x86_cpuid(u32 leaf)
{
	struct op_x86_cpuid id = {};

	if (leaf == 0) {
		memcpy(&id.ebx, is_amd() ? "Auth" : "Genu", sizeof(id.ebx));
	} else if (leaf == 1) {
		id.eax = is_amd() ? 0xf00 | (variant->family - 0xf) << 20 : 0x600;
		id.edx = FEATURE_BIT(X86_FEATURE_APIC);
	} else if (leaf == 7 && variant->version == 4) {
		id.ebx = FEATURE_BIT(X86_FEATURE_INVPCID);
		id.edx = (tsx_microcode >= 1 ? FEATURE_BIT(X86_FEATURE_TSX_FORCE_ABORT) : 0) |
			 (tsx_microcode >= 2 ? FEATURE_BIT(X86_FEATURE_RTM_ALWAYS_ABORT) : 0);
	} else if (leaf == 0xa && !is_amd()) {
		id.eax = intel_perfmon_leaf();
		id.ebx = variant->absent;
		id.edx = FIXED_COUNTERS;
	} else if (leaf == 0x80000001 && is_amd() && variant->version) {
		id.ecx = FEATURE_BIT(X86_FEATURE_PERFCTR_CORE);
	} else if (leaf == EXT_PERFMON_DEBUG_FEATURES && is_amd() && has_global_control()) {
		id.eax = 1;
		id.ebx = variant->nr_counters;
	}
	return id;
}
EXPORT_SYMBOL_GPL(op_x86_cpuid);

static int show_registers(char *text, const struct kernel_param *param)
{
	unsigned long flags;
	struct model *model = freeze(&flags);
	struct registers regs = model->regs;
	int length = 0;
	unsigned int i;

	resume(model, flags);
	for (i = 0; i < variant->nr_counters; i++)
		length += sprintf(text + length, "%#llx=%#llx ", regs.select[i], regs.counter[i]);
	return length + sprintf(text + length, "control=%#llx status=%#llx lvt=%#x\n", regs.control,
				regs.status, regs.lvt);
}

static int show_nmis(char *text, const struct kernel_param *param)
{
	return sprintf(text, "%u\n", this_cpu_read(models.nmis));
}

static int show_cycles(char *text, const struct kernel_param *param)
{
	return sprintf(text, "%llu\n", this_cpu_read(models.cycles));
}

static u32 first_counter(void)
{
	return is_amd() ? MSR_K7_PERFCTR0 : MSR_ARCH_PERFMON_PERFCTR0;
}

/* Things that happen to a PMU behind its driver's back, on the writer's CPU. */
static int inject(const char *what, const struct kernel_param *param)
{
	unsigned long flags;
	struct model *model = freeze(&flags);
	int err = 0;

	if (sysfs_streq(what, "wipe"))
		model->regs = (struct registers){ .lvt = APIC_LVT_MASKED };
	else if (sysfs_streq(what, "firmware"))
		model->regs.select[1] ^= ARCH_PERFMON_EVENTSEL_ENABLE;
	else if (sysfs_streq(what, "firmware-fixed"))
		model->regs.fixed_control ^= 0x30;
	else if (sysfs_streq(what, "reserve"))
		err = reserve_perfctr_nmi(first_counter() + 1) ? 0 : -EBUSY;
	else if (sysfs_streq(what, "release"))
		release_perfctr_nmi(first_counter() + 1);
	else if (sysfs_streq(what, "stray-nmi"))
		model->nmi_at = model->now + NSEC_PER_USEC;
	else
		err = -EINVAL;
	resume(model, flags);
	return err;
}

static const struct kernel_param_ops registers_ops = { .get = show_registers };
static const struct kernel_param_ops nmis_ops = { .get = show_nmis };
static const struct kernel_param_ops cycles_ops = { .get = show_cycles };
static const struct kernel_param_ops inject_ops = { .set = inject };
module_param_cb(registers, &registers_ops, NULL, 0444);
module_param_cb(nmis, &nmis_ops, NULL, 0444);
module_param_cb(cycles, &cycles_ops, NULL, 0444);
module_param_cb(inject, &inject_ops, NULL, 0200);

static int __init model_init(void)
{
	unsigned int i;

	for (i = 0; i < ARRAY_SIZE(variants); i++)
		if (!strcmp(variants[i].name, variant_name))
			variant = &variants[i];
	if (!variant)
		return -EINVAL;

	/* Values that a driver must put back. */
	for_each_possible_cpu(i) {
		struct model *model = per_cpu_ptr(&models, i);

		model->nmi_at = NEVER;
		model->regs.lvt = APIC_LVT_MASKED | APIC_DM_NMI;
		model->regs.select[0] = 0x1234;
		model->regs.counter[0] = 0x5678;
		model->regs.control = has_global_control() ? BIT(1) : 0;
	}
	return register_nmi_handler(NMI_LOCAL, note_nmi, NMI_FLAG_FIRST, KBUILD_MODNAME);
}

static void __exit model_exit(void)
{
	unregister_nmi_handler(NMI_LOCAL, KBUILD_MODNAME);
}

module_init(model_init);
module_exit(model_exit);
MODULE_DESCRIPTION("x86 counter registers for testing OProfile");
MODULE_LICENSE("GPL");
