// SPDX-License-Identifier: GPL-2.0
/* Asks an Arm core what PMU it has. */
#include <linux/bitfield.h>
#include <asm/cputype.h>

#include "sources/arm/parts.h"
#include "sources/arm/registers.h"

#define ARMV7_CYCLES 0xff
#define ARMV8_CYCLES 0x11

/* The implementer and part number of the main ID register. */
#define CORE_MASK 0xff00fff0
#define CORE(implementer, part) ((implementer) << 24 | (part) << 4)
#define CORTEX(part) CORE(0x41, part)
#define CORTEX_A8 CORTEX(0xc08)
#define CORTEX_A9 CORTEX(0xc09)
#define NVIDIA_OLYMPUS CORE(0x4e, 0x010)

/* In a version field: a PMU that follows no Arm architecture. */
#define VERSION_OTHER 0xf

#define ARM_CORE(implementer, part, cpu_type) { CORE(implementer, part), cpu_type },

static const struct {
	u32 core;
	const char *cpu_type;
} cores[] = {
#include "sources/arm/cores.def"
};

#ifdef CONFIG_ARM64
enum op_arm_version op_arm_version(void)
{
	unsigned int version = FIELD_GET(GENMASK(11, 8), read_sysreg(id_aa64dfr0_el1));

	if (!version || version == VERSION_OTHER)
		return OP_ARM_NO_PMU;
	return version == 1 ? OP_ARM_PMU_V3 : OP_ARM_PMU_V3P1;
}
#else
enum op_arm_version op_arm_version(void)
{
	u32 id = read_cpuid_id();
	unsigned int version;

	/* These two are older than the field that would tell. */
	if ((id & CORE_MASK) == CORTEX_A8 || (id & CORE_MASK) == CORTEX_A9)
		return OP_ARM_PMU_V1;
	/* Cores from before the feature registers have another architecture number. */
	if (FIELD_GET(GENMASK(19, 16), id) != 0xf)
		return OP_ARM_NO_PMU;
	version = FIELD_GET(GENMASK(27, 24), read_cpuid_ext(CPUID_EXT_DFR0));
	if (version == VERSION_OTHER)
		return OP_ARM_NO_PMU;
	return min_t(unsigned int, version, OP_ARM_PMU_V3P1);
}
#endif

/* Every revision of each core is taken to have its quirk. */
unsigned int op_arm_quirks(void)
{
	switch (read_cpuid_id() & CORE_MASK) {
	case CORTEX_A8:
		return OP_ARM_LOSES_ANY_OVERFLOW;
	case CORTEX_A9:
		return OP_ARM_LOSES_EVENT_OVERFLOWS;
	case NVIDIA_OLYMPUS:
		return OP_ARM_COUNTS_IDLE_CYCLES;
	default:
		return 0;
	}
}

static void list_absent_events(struct op_pmu_info *info)
{
	u64 present = (u64)pmu_read_events_high() << 32 | (u32)pmu_read_events_low();
	unsigned int event;

	for (event = 0; event < 64; event++) {
		if (!(present & BIT_ULL(event)) && event != ARMV8_CYCLES)
			info->absent[info->nr_absent++] = OP_EVENT_KEY(event, 0);
	}
}

bool op_arm_identify(struct op_pmu_info *info)
{
	enum op_arm_version version = op_arm_version();
	bool armv8 = version >= OP_ARM_PMU_V3;
	unsigned int i;

	if (version == OP_ARM_NO_PMU)
		return false;
	info->cpu_type = armv8 ? "arm/armv8" : "arm/armv7-generic";
	for (i = 0; i < ARRAY_SIZE(cores); i++) {
		if (cores[i].core == (read_cpuid_id() & CORE_MASK))
			info->cpu_type = cores[i].cpu_type;
	}
	info->variant = read_cpuid_id() & CORE_MASK;
	info->cycles_event = armv8 ? ARMV8_CYCLES : ARMV7_CYCLES;
	info->nr_counters = FIELD_GET(PMCR_COUNTERS, pmu_read_control()) + 1;
	if (armv8)
		list_absent_events(info);
	return true;
}

/* Other things are called a PMU too: power management, and the counters of buses. */
bool op_arm_is_cpu_pmu(const struct device_node *node)
{
	static const char *const families[] = {
		"arm,armv8-",	  "arm,cortex-",  "arm,neoverse-",   "arm,c1-",
		"apm,potenza-",	  "brcm,vulcan-", "cavium,thunder-", "nvidia,carmel-",
		"nvidia,denver-", "qcom,krait-",  "qcom,scorpion-",
	};
	const char *compatible;
	unsigned int i, family;

	for (i = 0; !of_property_read_string_index(node, "compatible", i, &compatible); i++) {
		for (family = 0; family < ARRAY_SIZE(families); family++) {
			if (strstarts(compatible, families[family]) && strstr(compatible, "-pmu"))
				return of_device_is_available(node);
		}
	}
	return false;
}
