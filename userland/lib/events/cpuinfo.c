// SPDX-License-Identifier: GPL-2.0
#include "events/cpuinfo.h"

#include <stdlib.h>
#include <string.h>

#include "base/ranges.h"

#define IMPLEMENTER_ARM 0x41
#define IMPLEMENTER_APPLE 0x61
/* Arm's own part numbers are from this one for Armv8, and from 0xc00 for ARMv7. */
#define FIRST_ARMV8_PART 0xd00
#define FIRST_ARMV7_PART 0xc00
#define AMD_FAMILY_ZEN 0x17

#define ARM_CORE(implementer, part, cpu_type) { implementer, part, cpu_type },

static const struct {
	uint16_t implementer;
	uint16_t part;
	const char *cpu_type;
} arm_cores[] = {
#include "kmod/sources/arm/cores.def"
};

struct identity {
	unsigned int implementer;
	unsigned int architecture;
	unsigned int part;
	char vendor[13];
	unsigned int family;
};

static void read_identity(FILE *file, const char *cpus, struct identity *id)
{
	bool wanted = false;
	char *line = NULL;
	size_t size = 0;
	int number;

	while (getline(&line, &size, file) > 0) {
		if (sscanf(line, "processor : %d", &number) == 1) {
			if (wanted)
				break;
			wanted = !cpus || op_ranges_have(cpus, number);
		}
		if (wanted && sscanf(line, "CPU implementer : %x", &id->implementer) != 1 &&
		    sscanf(line, "CPU architecture : %u", &id->architecture) != 1 &&
		    sscanf(line, "CPU part : %x", &id->part) != 1 &&
		    sscanf(line, "vendor_id : %12s", id->vendor) != 1)
			sscanf(line, "cpu family : %u", &id->family);
	}
	free(line);
}

static const char *arm_type(const struct identity *id)
{
	bool by_arm = id->implementer == IMPLEMENTER_ARM;

	for (size_t i = 0; i < ARRAY_SIZE(arm_cores); i++)
		if (arm_cores[i].implementer == id->implementer && arm_cores[i].part == id->part)
			return arm_cores[i].cpu_type;
	if (id->implementer == IMPLEMENTER_APPLE || id->architecture < 7 ||
	    (by_arm && id->part < FIRST_ARMV7_PART))
		return NULL;
	/* A 32-bit kernel calls an Armv8 core architecture 7. */
	if (id->architecture > 7 || (by_arm && id->part >= FIRST_ARMV8_PART))
		return "arm/armv8";
	return "arm/armv7-generic";
}

static const char *amd_type(unsigned int family)
{
	static const char *const types[AMD_FAMILY_ZEN] = {
		[0x0f] = "x86-64/hammer",    [0x10] = "x86-64/family10",
		[0x11] = "x86-64/family11h", [0x12] = "x86-64/family12h",
		[0x14] = "x86-64/family14h", [0x15] = "x86-64/family15h",
	};

	return family >= AMD_FAMILY_ZEN ? "x86-64/zen" : types[family] ?: "x86-64/generic";
}

const char *op_cpuinfo_type(const char *cpus)
{
	FILE *file = fopen("/proc/cpuinfo", "re");
	struct identity id = {};

	if (!file)
		return NULL;
	read_identity(file, cpus, &id);
	fclose(file);
	if (id.implementer)
		return arm_type(&id);
	if (!strcmp(id.vendor, "AuthenticAMD") || !strcmp(id.vendor, "HygonGenuine"))
		return amd_type(id.family);
	return strcmp(id.vendor, "GenuineIntel") ? NULL : "i386/arch_perfmon";
}
