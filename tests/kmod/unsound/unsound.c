// SPDX-License-Identifier: GPL-2.0
/* The switches of unsound.h, as parameters of the module. */
#include <linux/delay.h>
#include <linux/module.h>

#define UNSOUND_ITSELF
#include "unsound.h"

static unsigned int slowness[] = { 1, 1 };
module_param_array(slowness, uint, NULL, 0644);
MODULE_PARM_DESC(slowness, "By how much the clock is divided, on even and on odd CPUs");

static unsigned int drop_one_in;
module_param(drop_one_in, uint, 0644);
MODULE_PARM_DESC(drop_one_in, "Neither record nor count one sample in so many");

static unsigned int stalled_reading;
module_param(stalled_reading, uint, 0644);
MODULE_PARM_DESC(stalled_reading, "Which reading of each measurement of speed stalls, from 1");

static DEFINE_PER_CPU(unsigned int, overflows);
static DEFINE_PER_CPU(unsigned int, readings);
static u64 (*read_counter)(unsigned int event);

long unsound_slowness(void)
{
	return slowness[smp_processor_id() % ARRAY_SIZE(slowness)];
}

u32 unsound_overflow(struct pt_regs *regs, unsigned int event, u64 overshoot)
{
	const struct op_event_row *row = &op_events->rows[event];

	if (drop_one_in && row->kind == OP_KIND_SAMPLED &&
	    !(this_cpu_inc_return(overflows) % drop_one_in))
		return row->spec.count;
	return op_overflow(regs, event, overshoot);
}

static u64 read_and_stall(unsigned int event)
{
	u64 value = read_counter(event);

	if (this_cpu_inc_return(readings) == stalled_reading)
		udelay(3);
	return value;
}

u32 unsound_time_counter(u64 (*read)(unsigned int event), unsigned int event)
{
	read_counter = read;
	this_cpu_write(readings, 0);
	return op_time_counter(read_and_stall, event);
}
