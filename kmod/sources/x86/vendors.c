// SPDX-License-Identifier: GPL-2.0
/* Where Intel and AMD keep their counters, and what each counter may count. */
#include <linux/bitops.h>
#include <linux/kernel.h>

#include "sources/x86/pmu.h"

/* The first four letters of each vendor's name in CPUID leaf 0. */
#define VENDOR_INTEL 0x756e6547
#define VENDOR_AMD 0x68747541
#define VENDOR_HYGON 0x6f677948

#define LEAF_VERSION 0x01
#define LEAF_FEATURES 0x07
#define LEAF_INTEL_PERFMON 0x0a
#define LEAF_INTEL_CORE_TYPE 0x1a
#define LEAF_AMD_FEATURES 0x80000001
#define LEAF_AMD_PERFMON 0x80000022

#define VERSION_EDX_APIC BIT(9)
#define FEATURES_EBX_INVPCID BIT(10)
#define FEATURES_ECX_GFNI BIT(8)
#define FEATURES_EDX_RTM_ALWAYS_ABORT BIT(11)
#define FEATURES_EDX_TSX_FORCE_ABORT BIT(13)
#define FEATURES_EDX_HYBRID BIT(15)
#define CORE_TYPE_ATOM 0x20
#define AMD_FEATURES_ECX_CORE_COUNTERS BIT(23)
#define AMD_PERFMON_EAX_V2 BIT(0)

#define INTEL_COUNTER 0xc1
#define INTEL_SELECT 0x186
#define INTEL_FIXED_CONTROL 0x38d
#define INTEL_GLOBAL_STATUS 0x38e
#define INTEL_GLOBAL_CONTROL 0x38f
#define INTEL_GLOBAL_CLEAR 0x390
#define INTEL_CONDITION_CHANGED BIT_ULL(63)

#define AMD_LEGACY_SELECT 0xc0010000
#define AMD_LEGACY_COUNTER 0xc0010004
#define AMD_CORE_SELECT 0xc0010200
#define AMD_CORE_COUNTER 0xc0010201
#define AMD_GLOBAL_STATUS 0xc0000300
#define AMD_GLOBAL_CONTROL 0xc0000301
#define AMD_GLOBAL_CLEAR 0xc0000302
#define AMD_FAMILY_ZEN 0x17

/* In the order of the bits by which CPUID denies them. */
static const u32 intel_events[] = {
	OP_EVENT_KEY(0x3c, 0x00), OP_EVENT_KEY(0xc0, 0x00), OP_EVENT_KEY(0x3c, 0x01),
	OP_EVENT_KEY(0x2e, 0x4f), OP_EVENT_KEY(0x2e, 0x41), OP_EVENT_KEY(0xc4, 0x00),
	OP_EVENT_KEY(0xc5, 0x00),
};

/*
 * The kernel's driver goes by a list of models. Two features mark the same
 * generations: INVPCID came with Haswell, and GFNI reached the Atoms with Tremont.
 */
static enum op_x86_unmask intel_unmask_point(void)
{
	struct op_x86_cpuid features = op_x86_cpuid(LEAF_FEATURES);

	if (features.ebx & FEATURES_EBX_INVPCID)
		return op_x86_cpuid(LEAF_INTEL_CORE_TYPE).eax >> 24 == CORE_TYPE_ATOM ?
			       OP_UNMASK_BEFORE_RESUME :
			       OP_UNMASK_LAST;
	return features.ecx & FEATURES_ECX_GFNI ? OP_UNMASK_LAST : OP_UNMASK_FIRST;
}

/*
 * With the microcode for Skylake's TSX erratum, transactions corrupt counter 3, unless they are
 * all made to abort. Later microcode does that by itself.
 */
static unsigned long intel_unsafe_counters(void)
{
	u32 features = op_x86_cpuid(LEAF_FEATURES).edx;

	if (features & FEATURES_EDX_TSX_FORCE_ABORT && !(features & FEATURES_EDX_RTM_ALWAYS_ABORT))
		return BIT(3);
	return 0;
}

static bool identify_intel(struct op_x86_layout *layout, struct op_pmu_info *info)
{
	struct op_x86_cpuid perfmon = op_x86_cpuid(LEAF_INTEL_PERFMON);
	unsigned int version = perfmon.eax & 0xff, known_events = perfmon.eax >> 24, i;

	layout->nr_counters = perfmon.eax >> 8 & 0xff;
	layout->width = perfmon.eax >> 16 & 0xff;
	if (!version || layout->width < 32 || layout->width > 64)
		return false;

	layout->select = INTEL_SELECT;
	layout->counter = INTEL_COUNTER;
	layout->stride = 1;
	if (version >= 2) {
		layout->global_control = INTEL_GLOBAL_CONTROL;
		layout->global_status = INTEL_GLOBAL_STATUS;
		layout->global_clear = INTEL_GLOBAL_CLEAR;
		layout->also_clear = INTEL_CONDITION_CHANGED;
		layout->unmask = intel_unmask_point();
		layout->fixed_control = INTEL_FIXED_CONTROL;
		layout->nr_fixed = perfmon.edx & 0x1f;
	}
	layout->unreservable = version >= 6;
	layout->unsafe_counters = intel_unsafe_counters();

	info->cpu_type = "i386/arch_perfmon";
	info->cycles_event = 0x3c;
	if (op_x86_cpuid(LEAF_FEATURES).edx & FEATURES_EDX_HYBRID)
		info->variant = op_x86_cpuid(LEAF_INTEL_CORE_TYPE).eax;
	info->nr_absent = 0;
	for (i = 0; i < ARRAY_SIZE(intel_events); i++)
		if (i >= known_events || perfmon.ebx & BIT(i))
			info->absent[info->nr_absent++] = intel_events[i];
	return true;
}

static const char *amd_cpu_type(unsigned int family)
{
	switch (family) {
	case 0x0f:
		return "x86-64/hammer";
	case 0x10:
		return "x86-64/family10";
	case 0x11:
		return "x86-64/family11h";
	case 0x12:
		return "x86-64/family12h";
	case 0x14:
		return "x86-64/family14h";
	case 0x15:
		return "x86-64/family15h";
	default:
		return family >= AMD_FAMILY_ZEN ? "x86-64/zen" : "x86-64/generic";
	}
}

static bool identify_amd(struct op_x86_layout *layout, struct op_pmu_info *info)
{
	struct op_x86_cpuid perfmon = op_x86_cpuid(LEAF_AMD_PERFMON);
	bool core = op_x86_cpuid(LEAF_AMD_FEATURES).ecx & AMD_FEATURES_ECX_CORE_COUNTERS;
	u32 version = op_x86_cpuid(LEAF_VERSION).eax;

	if ((version >> 8 & 0xf) != 0xf)
		return false;
	layout->amd_family = 0xf + (version >> 20 & 0xff);
	layout->width = 48;
	layout->nr_counters = core ? 6 : 4;
	layout->select = core ? AMD_CORE_SELECT : AMD_LEGACY_SELECT;
	layout->counter = core ? AMD_CORE_COUNTER : AMD_LEGACY_COUNTER;
	layout->stride = core ? 2 : 1;
	if (core && perfmon.eax & AMD_PERFMON_EAX_V2) {
		layout->nr_counters = perfmon.ebx & 0xf;
		layout->global_control = AMD_GLOBAL_CONTROL;
		layout->global_status = AMD_GLOBAL_STATUS;
		layout->global_clear = AMD_GLOBAL_CLEAR;
	}

	info->cpu_type = amd_cpu_type(layout->amd_family);
	info->cycles_event = 0x76;
	info->nr_absent = 0;
	return true;
}

bool op_x86_identify(struct op_x86_layout *layout, struct op_pmu_info *info)
{
	u32 vendor = op_x86_cpuid(0).ebx;
	bool found = false;

	*layout = (struct op_x86_layout){ .unmask = OP_UNMASK_FIRST };
	if (vendor == VENDOR_INTEL)
		found = identify_intel(layout, info);
	else if (vendor == VENDOR_AMD || vendor == VENDOR_HYGON)
		found = identify_amd(layout, info);
	if (!found || !(op_x86_cpuid(LEAF_VERSION).edx & VERSION_EDX_APIC))
		layout->nr_counters = 0;

	layout->nr_counters = min_t(unsigned int, layout->nr_counters, OP_X86_MAX_COUNTERS);
	info->nr_counters = layout->nr_counters;
	return layout->nr_counters;
}

/* Family 15h wires each unit of the core to some of the counters only. */
static unsigned long amd_15h_counters(u32 number, u32 unit_mask)
{
	switch (number) {
	case 0x000:
		return unit_mask & 0xf0 && unit_mask & 0x0f ? 0x08 : 0x38;
	case 0x004:
		return hweight32(unit_mask) > 1 ? 0x08 : 0x38;
	case 0x031:
		return hweight32(unit_mask) > 1 ? 0 : 0x07;
	case 0x003:
	case 0x00b:
	case 0x00d:
	case 0x02d:
		return 0x08;
	case 0x02e:
		return 0x09;
	case 0x023:
	case 0x043:
	case 0x045 ... 0x046:
	case 0x054 ... 0x055:
		return 0x07;
	case 0x08f:
	case 0x187 ... 0x188:
		return 0x01;
	case 0x0db ... 0x0df:
	case 0x1d6:
	case 0x1d8:
		return 0x3f;
	case 0x1c0:
		return 0x38;
	}

	switch (number & 0xff) {
	case 0x00 ... 0x1f:
		return 0x38;
	case 0x20 ... 0x5f:
	case 0xc0 ... 0xcf:
		return 0x3f;
	case 0x60 ... 0x9f:
	case 0xd0 ... 0xdf:
		return 0x07;
	default:
		return 0;
	}
}

unsigned long op_x86_usable_counters(const struct op_x86_layout *layout,
				     const struct op_stream_event *event)
{
	unsigned long all = (BIT(layout->nr_counters) - 1) & ~layout->unsafe_counters;

	if (event->number > (layout->amd_family ? 0xfff : 0xff) || event->unit_mask > 0xff)
		return 0;
	if (!layout->amd_family)
		return all;
	/* This one outruns a single counter, and needs two merged. */
	if (layout->amd_family >= AMD_FAMILY_ZEN)
		return event->number == 0x003 ? 0 : all;
	if (layout->amd_family == 0x15 && layout->nr_counters == 6)
		return amd_15h_counters(event->number, event->unit_mask);
	/* Northbridge events belong to no core, so a sample of one names no culprit. */
	return (event->number & 0xe0) == 0xe0 ? 0 : all;
}

u32 op_x86_safe_period(const struct op_x86_layout *layout, const struct op_stream_event *event,
		       u32 period)
{
	/* Errata HSW11 and BDM11: INST_RETIRED.ALL wants 128 or more, in steps of 64. */
	if (!layout->amd_family && event->number == 0xc0 && event->unit_mask == 0x01)
		return round_up(clamp(period, 128U, OP_MAX_PERIOD - 63), 64);
	/* Nehalem and Haswell can loop in the handler on less. */
	return max(period, 32U);
}
