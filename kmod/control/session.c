// SPDX-License-Identifier: GPL-2.0
/* From the opening of the buffer to its closing: set-up, start, stop and tear-down. */
#include <linux/slab.h>
#include <linux/suspend.h>
#include <linux/utsname.h>

#include "buffer/diagnosis.h"
#include "buffer/dump.h"
#include "buffer/metadata.h"
#include "buffer/ring_memory.h"
#include "buffer/wakeup.h"
#include "control/charge.h"
#include "control/counting.h"
#include "control/hotplug.h"
#include "control/marks.h"
#include "control/reader.h"
#include "control/select.h"
#include "control/session.h"
#include "control/turns.h"
#include "images/kernel_symbols.h"
#include "images/python_files.h"
#include "images/requests.h"
#include "sample/family.h"
#include "sample/fp_allowlist.h"
#include "sample/python_stack.h"
#include "sources/software.h"
#include "state/stats.h"
#include "user.h"
#include "wall/sampler.h"

/* Guards op_settings and all below. Taken before the CPU hotplug lock. */
static DEFINE_MUTEX(session_lock);
static struct op_event_table session_events;
static struct pid *reader;
static bool enabled;
static bool counting;
static bool finished;
static bool suspended;
static u64 enabled_at;
static u64 enabled_before;

int op_set(u32 *setting, u32 value)
{
	int error = -EBUSY;

	mutex_lock(&session_lock);
	if (!enabled) {
		WRITE_ONCE(*setting, value);
		error = 0;
	}
	mutex_unlock(&session_lock);
	return error;
}

static void take_up_settings(void)
{
	op_active.depth = op_settings.backtrace_depth;
	op_active.unwind = op_active.depth ? op_settings.unwind : OP_UNWIND_FP;
	op_active.copy_size = round_down(op_settings.stack_copy_size, 8);
	op_active.jitter = op_settings.jitter;
	op_active.cpu_limit = op_settings.cpu_limit;
	op_active.reader_ns = 0;
	op_active.thinning = 0;
	op_active.wall_thinning = 0;
	op_active.discounted_tgid = op_settings.own_waits ? 0 : current->tgid;
	op_active.times_every_sample = READ_ONCE(op_settings.time_every_sample);
	op_active.timeline = op_settings.timeline;
	op_active.python_frames = op_settings.script_frames;
	op_fp_allowlist_reset();
	enabled_before = 0;
	finished = false;
	op_stats_reset();
	op_charge_reset();
	op_periods_reset();
}

static int post_setup(void)
{
	struct op_stream_start start = { .byte_order = OP_BYTE_ORDER_MARK,
					 .version = OP_STREAM_VERSION };
	struct op_setup_record *setup;
	size_t size = struct_size(setup, events, session_events.nr_rows);
	unsigned int row;
	int error;

	setup = kzalloc(size, GFP_KERNEL);
	if (!setup)
		return -ENOMEM;
	memcpy(start.magic, OP_STREAM_MAGIC, sizeof(start.magic));
	strscpy(setup->cpu_type, op_stream_cpu_type(), sizeof(setup->cpu_type));
	strscpy(setup->source, op_active_source(), sizeof(setup->source));
	strscpy(setup->interrupt, op_interrupt_kind(), sizeof(setup->interrupt));
	strscpy(setup->machine, init_utsname()->machine, sizeof(setup->machine));
	setup->user_address_mask = op_user_address_mask();
	setup->pointer_size = sizeof(void *);
	setup->big_endian = IS_ENABLED(CONFIG_CPU_BIG_ENDIAN);
	setup->cpu_khz = op_active.cpu_khz;
	setup->depth = op_active.depth;
	setup->unwind = op_active.unwind;
	setup->nr_events = session_events.nr_rows;
	for (row = 0; row < session_events.nr_rows; row++) {
		setup->events[row] = session_events.rows[row].spec;
		setup->events[row].count *= session_events.rows[row].turns;
	}
	error = op_metadata_post(0, &start, sizeof(start), NULL);
	if (!error)
		error = op_metadata_post(OP_RECORD_SETUP, setup, size, NULL);
	kfree(setup);
	return error ?: op_post_counters() ?: op_diagnosis_post_warnings();
}

static size_t metadata_limit(void)
{
	size_t bytes = op_settings.buffer_size * sizeof(long);

	if (op_settings.buffer_size != OP_DEFAULT_BUFFER_SIZE)
		return bytes;
	return min_t(size_t, bytes, si_mem_available() / OP_MEMORY_SHARE_METADATA * PAGE_SIZE);
}

static int check_settings(void)
{
	if (op_settings.buffer_watershed >= op_settings.buffer_size) {
		op_verdict(OP_VERDICT_ERROR, "buffer_watershed (%u) must be below buffer_size (%u)",
			   op_settings.buffer_watershed, op_settings.buffer_size);
		return -EINVAL;
	}
	return 0;
}

static int set_up(bool answers)
{
	int error = check_settings() ?: op_gather_events(&session_events);

	if (error)
		return error;
	take_up_settings();
	error = op_rings_alloc(&session_events);
	if (error)
		return error;
	error = op_wall_open(&session_events);
	if (error) {
		op_verdict(OP_VERDICT_ERROR, "cannot start the thread that samples wall time");
		goto free_rings;
	}
	error = op_software_open(&session_events) ?: op_select_source(&session_events);
	if (error)
		goto close_wall;
	op_warn_of_architecture(op_active.depth);
	op_metadata_open(metadata_limit());
	error = post_setup();
	if (error)
		goto close_metadata;
	error = op_requests_open();
	if (error)
		goto close_metadata;
	error = op_kernel_symbols_open();
	if (error)
		goto close_requests;
	op_marks_accept(true);
	op_reader_open(answers);
	op_dump_set_reader(true);
	return 0;

close_requests:
	op_requests_close();
close_metadata:
	op_verdict(OP_VERDICT_ERROR, "out of memory");
	op_cpus_detach();
	op_metadata_close();
close_wall:
	op_software_close();
	op_wall_close();
free_rings:
	op_rings_free();
	return error;
}

static void tear_down(void)
{
	op_dump_set_reader(false);
	op_marks_accept(false);
	/* First, so that nothing below is still being fed. */
	op_cpus_detach();
	op_software_close();
	op_wall_close();
	op_python_close();
	op_kernel_symbols_close();
	op_requests_close();
	op_metadata_close();
	op_rings_free();
}

int op_session_open(bool answers)
{
	int error = -EBUSY;

	mutex_lock(&session_lock);
	if (counting) {
		op_diagnosis_clear();
		op_verdict(OP_VERDICT_ERROR, "the counters are in use by ocount");
	} else if (!reader) {
		op_diagnosis_clear();
		error = set_up(answers);
		if (!error)
			reader = get_pid(task_tgid(current));
	}
	mutex_unlock(&session_lock);
	return error;
}

static int take_up_filter(void)
{
	pid_t process = READ_ONCE(op_settings.pid_filter), root = 0;
	pid_t wanted = process ?: READ_ONCE(op_settings.parent_filter);
	struct op_sampler *sampler;

	if (wanted) {
		struct pid *pid = find_get_pid(wanted);

		if (!pid)
			return -ESRCH;
		root = pid_nr(pid);
		put_pid(pid);
		/* From now on, a task that has a slot is one that the filter let through. */
		op_for_each_sampler(sampler)
			op_forget_tasks(sampler);
	}
	/* Orphans stay in the profile across a pause. */
	if (root != op_active.root_tgid)
		op_forget_family();
	op_active.root_tgid = root;
	op_active.samples_root = process;
	return 0;
}

static int start(void)
{
	int error;

	if (!reader || finished)
		return -EINVAL;
	if (enabled)
		return 0;
	error = take_up_filter();
	if (error)
		return error;
	op_wall_start();
	WRITE_ONCE(enabled, true);
	enabled_at = ktime_get_ns();
	op_request_pass();
	op_cpus_run(!suspended);
	op_charge_start();
	return 0;
}

static void stop(void)
{
	if (!enabled)
		return;
	op_charge_stop();
	op_cpus_run(false);
	op_wall_stop();
	WRITE_ONCE(enabled, false);
	enabled_before += ktime_get_ns() - enabled_at;
	op_request_pass();
}

void op_session_close(void)
{
	mutex_lock(&session_lock);
	stop();
	tear_down();
	/* Left behind, these would quietly empty the next profile. */
	op_settings.pid_filter = 0;
	op_settings.parent_filter = 0;
	op_active.root_tgid = 0;
	/* And a next reader that has not asked for these would pay for them. */
	op_settings.timeline = OP_TIMELINE_OFF;
	op_settings.wall_rate = 0;
	op_settings.script_frames = OP_PYTHON_FRAMES_OFF;
	put_pid(reader);
	reader = NULL;
	mutex_unlock(&session_lock);
}

int op_enable(bool on)
{
	int error = 0;

	mutex_lock(&session_lock);
	if (on)
		error = start();
	else
		stop();
	mutex_unlock(&session_lock);
	return error;
}

bool op_is_enabled(void)
{
	return READ_ONCE(enabled);
}

u64 op_enabled_ns(void)
{
	u64 total;

	mutex_lock(&session_lock);
	total = enabled_before + (enabled ? ktime_get_ns() - enabled_at : 0);
	mutex_unlock(&session_lock);
	return total;
}

pid_t op_session_reader(void)
{
	pid_t pid;

	mutex_lock(&session_lock);
	pid = pid_vnr(reader);
	mutex_unlock(&session_lock);
	return pid;
}

static int add_interpreter(const struct op_interpreter_command *command)
{
	int error;

	mutex_lock(&session_lock);
	error = op_python_add_interpreter(command->command.argument, &command->interpreter);
	mutex_unlock(&session_lock);
	return error;
}

static int name_pythons(void)
{
	int error = -EBUSY;

	mutex_lock(&session_lock);
	if (!enabled && !enabled_before) {
		op_name_python_files();
		error = 0;
	}
	mutex_unlock(&session_lock);
	return error;
}

static int thin_counters(u64 thinning)
{
	unsigned int row;

	if (thinning > OP_MAX_THINNING)
		return -EINVAL;
	for (row = 0; row < session_events.nr_counters; row++) {
		if (session_events.rows[row].spec.count > OP_MAX_PERIOD >> thinning)
			return -EINVAL;
	}
	WRITE_ONCE(op_active.thinning, thinning);
	op_rings_pace(thinning);
	return 0;
}

int op_session_command(const struct op_interpreter_command *whole)
{
	const struct op_command *command = &whole->command;

	if (command->type == OP_COMMAND_INTERPRETER)
		return add_interpreter(whole);
	if (memchr_inv(&whole->interpreter, 0, sizeof(whole->interpreter)))
		return -E2BIG;
	switch (command->type) {
	case OP_COMMAND_DUMP_DONE:
		if (command->status > MAX_ERRNO || command->argument > op_dump_latest())
			return -EINVAL;
		op_dump_done(command->argument, command->status, command->bytes);
		return 0;
	case OP_COMMAND_ALLOW_FP:
	case OP_COMMAND_FORBID_FP:
		op_fp_allowlist_set(command->argument, command->type == OP_COMMAND_ALLOW_FP);
		return 0;
	case OP_COMMAND_STOP_COPYING:
		WRITE_ONCE(op_active.unwind, OP_UNWIND_FP);
		op_requests_forget();
		op_request_pass();
		return 0;
	case OP_COMMAND_READER_COST:
		op_note_reader_cost(command->argument);
		return 0;
	case OP_COMMAND_THIN:
		return thin_counters(command->argument);
	case OP_COMMAND_THIN_WALL:
		if (command->argument > OP_MAX_THINNING)
			return -EINVAL;
		WRITE_ONCE(op_active.wall_thinning, command->argument);
		return 0;
	case OP_COMMAND_NAME_PYTHONS:
		return name_pythons();
	case OP_COMMAND_DUMP:
		return op_dump_request();
	case OP_COMMAND_FORGET:
		op_requests_forget();
		op_python_forget();
		return 0;
	case OP_COMMAND_FINISH:
		mutex_lock(&session_lock);
		stop();
		finished = true;
		op_request_last_pass();
		mutex_unlock(&session_lock);
		return 0;
	default:
		return -EINVAL;
	}
}

int op_session_start_counting(const struct op_stream_event *events, unsigned int nr_events)
{
	int error = -EBUSY;

	mutex_lock(&session_lock);
	if (!reader && !counting) {
		op_diagnosis_clear();
		error = op_counting_attach(events, nr_events);
		counting = !error;
		if (counting)
			op_cpus_run(!suspended);
	}
	mutex_unlock(&session_lock);
	return error;
}

void op_session_stop_counting(void)
{
	mutex_lock(&session_lock);
	op_counting_detach();
	counting = false;
	mutex_unlock(&session_lock);
}

/* Sleep wipes the counters of the boot CPU, which no hotplug callback covers. */
static int on_power_event(struct notifier_block *block, unsigned long event, void *unused)
{
	mutex_lock(&session_lock);
	suspended = event == PM_SUSPEND_PREPARE || event == PM_HIBERNATION_PREPARE ||
		    event == PM_RESTORE_PREPARE;
	if (enabled || counting)
		op_cpus_run(!suspended);
	mutex_unlock(&session_lock);
	return NOTIFY_OK;
}

static struct notifier_block power_notifier = { .notifier_call = on_power_event };

int op_session_init(void)
{
	return register_pm_notifier(&power_notifier);
}

void op_session_exit(void)
{
	unregister_pm_notifier(&power_notifier);
}
