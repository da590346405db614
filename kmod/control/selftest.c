// SPDX-License-Identifier: GPL-2.0
/* Proves on each CPU that a source counts and interrupts, and times both. */
#include <linux/cpu.h>
#include <linux/delay.h>
#include <linux/sched.h>
#include <linux/ktime.h>

#include "control/hotplug.h"
#include "control/selftest.h"

#define TEST_PERIOD 100000
/* More than one, to prove that the counter is armed again. */
#define TEST_OVERFLOWS 6
/* The first CPU to fail ends a test, and two sources may fail within a second. */
#define TEST_TIMEOUT_NS (450 * NSEC_PER_MSEC)
#define SPEED_TEST_US 250
#define INTERRUPT_NS_FLOOR 500
#define INTERRUPT_NS_CEILING 100000

struct test {
	const struct op_source *source;
	u32 interrupt_ns;
	bool by_nmi;
};

static void switch_source(const struct op_source *source, void (*start_or_stop)(void))
{
	if (source->start_may_sleep) {
		start_or_stop();
		return;
	}
	local_irq_disable();
	start_or_stop();
	local_irq_enable();
}

static int test_counting(const struct op_source *source)
{
	u64 began, elapsed;
	u32 cycles;

	op_active.test_period = OP_MAX_PERIOD;
	local_irq_disable();
	source->start_cpu();
	began = ktime_get_mono_fast_ns();
	cycles = source->read_counter(0);
	udelay(SPEED_TEST_US);
	elapsed = ktime_get_mono_fast_ns() - began;
	cycles = source->read_counter(0) - cycles;
	source->stop_cpu();
	local_irq_enable();

	if (!cycles) {
		op_finding(
			"the cycle counter of CPU %d does not count; firmware or a hypervisor may be withholding it",
			raw_smp_processor_id());
		return -EIO;
	}
	if (elapsed) {
		u32 mhz = DIV64_U64_ROUND_CLOSEST((u64)cycles * NSEC_PER_USEC, elapsed);

		op_active.cpu_khz = max(op_active.cpu_khz, mhz * 1000);
	}
	return 0;
}

/* Spins, as counters stop in idle. Returns the shortest gap that an overflow made. */
static u64 await_overflows(struct op_cpu *cpu)
{
	u64 shortest = INTERRUPT_NS_CEILING, earlier = ktime_get_mono_fast_ns(), before = earlier;
	u64 deadline = before + TEST_TIMEOUT_NS;
	unsigned int seen = 0;

	while (seen < TEST_OVERFLOWS && before < deadline) {
		unsigned int count = READ_ONCE(cpu->test_overflows);
		u64 now = ktime_get_mono_fast_ns();

		/* It came since the previous look at the count, which was after "earlier". */
		if (count != seen)
			shortest = min(shortest, now - earlier);
		seen = count;
		earlier = before;
		before = now;
		cond_resched();
	}
	return shortest;
}

static int test_interrupts(struct test *test)
{
	struct op_cpu *cpu = op_cpu(raw_smp_processor_id());
	u64 gap;

	op_active.test_period = TEST_PERIOD;
	cpu->test_overflows = 0;
	cpu->test_saw_nmi = false;
	switch_source(test->source, test->source->start_cpu);
	gap = await_overflows(cpu);
	switch_source(test->source, test->source->stop_cpu);

	if (cpu->test_overflows < 2) {
		op_finding(
			"CPU %d %s, but its overflow interrupt %s; check %s",
			raw_smp_processor_id(),
			test->source->read_counter ? "counts" : "has a counter",
			cpu->test_overflows ? "came only once" : "never came",
			IS_ENABLED(CONFIG_X86) ?
				"the local APIC and the hypervisor's PMU settings" :
				"the interrupts and interrupt-affinity of the device tree's PMU node");
		return -EIO;
	}
	test->interrupt_ns = max_t(u32, test->interrupt_ns, gap);
	test->by_nmi &= cpu->test_saw_nmi;
	return 0;
}

static int test_cpu(void *argument)
{
	struct test *test = argument;
	int error = test->source->read_counter ? test_counting(test->source) : 0;

	return error ?: test_interrupts(test);
}

int op_self_test(const struct op_source *source, bool *by_nmi)
{
	struct test test = { .source = source, .interrupt_ns = INTERRUPT_NS_FLOOR, .by_nmi = true };
	unsigned int cpu;
	int error;

	error = op_cpus_attach(source);
	if (error)
		return error;
	cpus_read_lock();
	for_each_online_cpu(cpu) {
		if (!error && op_cpu_is_claimed(cpu))
			error = smp_call_on_cpu(cpu, test_cpu, &test, false);
	}
	cpus_read_unlock();
	op_cpus_detach();
	op_active.test_period = 0;
	op_active.interrupt_ns = test.interrupt_ns;
	*by_nmi = test.by_nmi;
	return error;
}
