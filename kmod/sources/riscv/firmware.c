// SPDX-License-Identifier: GPL-2.0
/* Asks the firmware which counters there are, and what each can count. */
#include <asm/cpufeature.h>
#include <asm/hwcap.h>
#include <asm/sbi.h>

#include "sources/riscv/firmware.h"

#define EVENT_CYCLES 1
#define EVENT_CACHE 0x10000
#define EVENT_RAW 0x20000
#define LAST_GENERAL_EVENT 10
/* Each cache has three operations, each with two results. */
#define NR_CACHES 7

#define NOT_USER BIT(5)
#define NOT_KERNEL BIT(6)

#define INFO_CSR GENMASK(11, 0)
#define CSR_OF_TIME 1
#define NR_FIXED_CSRS 3

bool op_riscv_can_interrupt(void)
{
	/* Kernels that lack this name do not say. */
#ifdef RISCV_ISA_EXT_SSCOFPMF
	return riscv_isa_extension_available(NULL, SSCOFPMF);
#else
	return false;
#endif
}

void op_riscv_find_counters(struct op_riscv_counters *counters)
{
	unsigned int i;

	*counters = (struct op_riscv_counters){};
	/* The firmware's own counters of software events read as negative, as errors do. */
	for (i = 0; i < OP_RISCV_MAX_COUNTERS; i++) {
		long info = op_sbi_pmu(OP_SBI_COUNTER_INFO, i, 0, 0, 0, 0);
		unsigned int csr = (info & INFO_CSR) - CSR_CYCLE;

		if (info < 0 || csr >= OP_RISCV_MAX_COUNTERS || csr == CSR_OF_TIME)
			continue;
		counters->present |= BIT(i);
		counters->fixed |= csr < NR_FIXED_CSRS ? BIT(i) : 0;
		counters->csr[i] = csr;
	}
}

long op_riscv_configure(u32 mask, const struct op_stream_event *event)
{
	unsigned long flags = (event->user ? 0 : NOT_USER) | (event->kernel ? 0 : NOT_KERNEL);
	unsigned long code = event->number, selector = 0;

	if (event->unit_mask == OP_RISCV_CACHE) {
		code |= EVENT_CACHE;
	} else if (!event->unit_mask) {
		code = event->number ? EVENT_RAW : EVENT_CYCLES;
		selector = event->number;
	}
	return op_sbi_pmu(OP_SBI_CONFIGURE, 0, mask, flags, code, selector);
}

/* Gives the counter that the firmware would choose, as a bit; or 0. A fixed one must go on running. */
static u32 try_counters(const struct op_riscv_counters *counters, u32 mask,
			const struct op_stream_event *event)
{
	long chosen = op_riscv_configure(mask, event);

	if (chosen < 0 || chosen >= OP_RISCV_MAX_COUNTERS)
		return 0;
	if (!(counters->fixed & BIT(chosen)))
		op_sbi_pmu(OP_SBI_STOP, chosen, 1, OP_SBI_RELEASE, 0, 0);
	return BIT(chosen);
}

u32 op_riscv_suitable(const struct op_riscv_counters *counters, const struct op_stream_event *event)
{
	u32 suitable = 0, found;

	while (counters->present & ~suitable &&
	       (found = try_counters(counters, counters->present & ~suitable, event) & ~suitable))
		suitable |= found;
	return suitable;
}

static void note_if_absent(struct op_pmu_info *info, const struct op_riscv_counters *counters,
			   u32 number, u32 unit_mask)
{
	struct op_stream_event event = { number, unit_mask, .kernel = 1, .user = 1 };

	if (!try_counters(counters, counters->present, &event))
		info->absent[info->nr_absent++] = OP_EVENT_KEY(number, unit_mask);
}

bool op_riscv_identify(struct op_pmu_info *info)
{
	struct op_riscv_counters counters;
	u32 code;

	if (sbi_probe_extension(OP_SBI_PMU) <= 0)
		return false;
	op_riscv_find_counters(&counters);
	info->cpu_type = "riscv/sbi";
	info->nr_counters = hweight32(counters.present);
	for (code = EVENT_CYCLES + 1; code <= LAST_GENERAL_EVENT; code++)
		note_if_absent(info, &counters, code, OP_RISCV_GENERAL);
	for (code = 0; code < NR_CACHES << 3; code++) {
		if ((code & 6) != 6)
			note_if_absent(info, &counters, code, OP_RISCV_CACHE);
	}
	return counters.present;
}
