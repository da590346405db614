// SPDX-License-Identifier: GPL-2.0
/* Loading and unloading. */
#define pr_fmt(format) "oprofile: " format

#include <linux/module.h>
#include <linux/string.h>

#include "buffer/wakeup.h"
#include "compat/compat.h"
#include "control/hotplug.h"
#include "images/cookie.h"
#include "images/generated_text.h"
#include "images/module_list.h"
#include "images/requests.h"
#include "oprofile.h"
#include "sample/scratch.h"
#include "sample/user_address.h"
#include "state/config.h"

static bool timer;
module_param(timer, bool, 0644);
MODULE_PARM_DESC(timer, "Sample by timer and offer no counters");

static char *source = "auto";
module_param(source, charp, 0444);
MODULE_PARM_DESC(source, "Where samples come from: auto, pmu, perf or timer");

module_param_named(time_every_sample, op_settings.time_every_sample, bool, 0644);
MODULE_PARM_DESC(time_every_sample, "Make stats/longest_sample_ns cover every sample, at a cost");

static int take_parameters(void)
{
	int choice = match_string(op_source_names, OP_NR_SOURCE_CHOICES, source);

	if (choice < 0) {
		pr_err("source must be auto, pmu, perf or timer\n");
		return choice;
	}
	op_settings.source = timer ? OP_SOURCE_TIMER : choice;
	return 0;
}

static int __init oprofile_init(void)
{
	int error = take_parameters();

	if (error)
		return error;
	op_wakeup_init();
	op_user_address_init();
	op_inode_numbers_init();
	error = op_samplers_init();
	if (error)
		return error;
	error = op_generated_text_init();
	if (error)
		goto exit_samplers;
	error = op_scratch_init();
	if (error)
		goto exit_generated_text;
	error = op_pmu_info_init();
	if (error)
		goto exit_scratch;
	error = op_requests_init();
	if (error)
		goto exit_pmu_info;
	error = op_hotplug_init();
	if (error)
		goto exit_requests;
	error = op_modules_init();
	if (error)
		goto exit_hotplug;
	op_identify_machine(timer);
	error = op_session_init();
	if (error)
		goto exit_modules;
	error = oprofilefs_register();
	if (error)
		goto exit_session;
	return 0;

exit_session:
	op_session_exit();
exit_modules:
	op_modules_exit();
exit_hotplug:
	op_hotplug_exit();
exit_requests:
	op_requests_exit();
exit_pmu_info:
	op_pmu_info_exit();
exit_scratch:
	op_scratch_exit();
exit_generated_text:
	op_generated_text_exit();
exit_samplers:
	op_samplers_exit();
	return error;
}

static void __exit oprofile_exit(void)
{
	oprofilefs_unregister();
	op_session_exit();
	op_modules_exit();
	op_hotplug_exit();
	op_requests_exit();
	op_pmu_info_exit();
	op_scratch_exit();
	op_generated_text_exit();
	op_samplers_exit();
}

/* When built in, the kernel's own PMU driver must have had its turn. */
late_initcall_sync(oprofile_init);
module_exit(oprofile_exit);

MODULE_DESCRIPTION("System-wide sampling profiler");
MODULE_LICENSE("GPL");
MODULE_ALIAS_FS(OP_FILESYSTEM);
OP_IMPORT_ANDROID_VFS;
