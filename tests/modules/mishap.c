// SPDX-License-Identifier: GPL-2.0
/* Does to an arm64 PMU what real boards do and QEMU does not. Write a name to "cause". */
#include <linux/cpu_pm.h>
#include <linux/module.h>
#include <linux/smp.h>
#include <asm/sysreg.h>

/* As a core that lost power. */
static void wipe(void *unused)
{
	write_sysreg(0, pmcr_el0);
	write_sysreg(U32_MAX, pmcntenclr_el0);
	write_sysreg(U32_MAX, pmintenclr_el1);
	write_sysreg(U32_MAX, pmovsclr_el0);
	write_sysreg(0, pmccntr_el0);
	isb();
}

/* The same, in an idle state that the kernel knows of. */
static void deep_idle(void *unused)
{
	if (cpu_pm_enter())
		return;
	wipe(NULL);
	cpu_pm_exit();
}

/* The counter is past its overflow, and the interrupt is gone. */
static void swallow(void *unused)
{
	write_sysreg(1, pmccntr_el0);
	write_sysreg(U32_MAX, pmovsclr_el0);
	isb();
}

static int cause(const char *name, const struct kernel_param *parameter)
{
	static const char *const names[] = { "wipe", "deep_idle", "swallow" };
	static const smp_call_func_t mishaps[] = { wipe, deep_idle, swallow };
	int which = sysfs_match_string(names, name);

	if (which < 0)
		return which;
	on_each_cpu(mishaps[which], NULL, true);
	return 0;
}

module_param_call(cause, cause, NULL, NULL, 0200);
MODULE_DESCRIPTION("Injects losses of PMU state");
MODULE_LICENSE("GPL");
