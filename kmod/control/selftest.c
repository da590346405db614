// SPDX-License-Identifier: GPL-2.0
/*
 * Proves on each CPU that a source counts and interrupts, and times both on the caller's.
 *
 * Counters stop in idle, so the CPU under test is kept busy: another CPU by brief IPIs, as a
 * real-time task there might never let a thread of ours run, or finish.
 */
#include <linux/cpu.h>
#include <linux/sched.h>
#include <linux/ktime.h>

#include "control/hotplug.h"
#include "control/selftest.h"

#define TEST_PERIOD 100000
/* More than one, to prove that the counter is armed again. */
#define TEST_OVERFLOWS 6
/* The first CPU to fail ends a test, and two sources may fail within a second. */
#define TEST_TIMEOUT_NS (450 * NSEC_PER_MSEC)
#define SPEED_TEST_NS NSEC_PER_MSEC
/* A test that was held up for longer may have seen the counter wrap. */
#define SPEED_TEST_LIMIT_NS (100 * NSEC_PER_MSEC)
/* An IPI lasts about 10 us at 1 GHz, and then leaves its CPU alone for longer. */
#define IPI_TURNS 8192
#define IPI_PAUSE_NS (50 * NSEC_PER_USEC)
#define INTERRUPT_NS_FLOOR 500
#define INTERRUPT_NS_CEILING 100000

static struct op_event_table test_events;

struct test {
	const struct op_source *source;
	u32 interrupt_ns;
	bool by_nmi;
};

struct reading {
	const struct op_source *source;
	u64 ns;
	u32 cycles;
};

static void start_here(void *test)
{
	((struct test *)test)->source->start_cpu();
}

static void stop_here(void *test)
{
	((struct test *)test)->source->stop_cpu();
}

static void switch_source(struct test *test, unsigned int cpu, bool on)
{
	if (test->source->switch_cpu)
		test->source->switch_cpu(cpu, on);
	else
		smp_call_function_single(cpu, on ? start_here : stop_here, test, true);
}

static void read_here(void *argument)
{
	struct reading *reading = argument;

	reading->ns = ktime_get_mono_fast_ns();
	reading->cycles = reading->source->read_counter(0);
}

/* Not udelay(), in which an arm64 core sleeps and its counter stops. Ends as the clock steps. */
static void spin_for(u64 ns)
{
	u64 end = ktime_get_mono_fast_ns() + ns;

	while (ktime_get_mono_fast_ns() < end)
		barrier();
}

/* By turns and not by the clock, which may stand still while interrupts are off. */
static void spin_here(void *unused)
{
	unsigned int turn;

	for (turn = 0; turn < IPI_TURNS; turn++)
		barrier();
}

/* False if @cpu is the caller's, which is busy as it is. */
static bool keep_busy(unsigned int cpu)
{
	if (cpu == raw_smp_processor_id())
		return false;
	smp_call_function_single(cpu, spin_here, NULL, true);
	spin_for(IPI_PAUSE_NS);
	return true;
}

static int test_counting(struct test *test, unsigned int cpu)
{
	struct reading first = { .source = test->source }, last = first;
	u64 elapsed;
	u32 cycles;
	bool ours;

	test_events.rows[0].spec.count = OP_MAX_PERIOD;
	switch_source(test, cpu, true);
	/* From one step of the clock to another, so that a coarse clock is good enough. */
	spin_for(1);
	smp_call_function_single(cpu, read_here, &first, true);
	ours = !keep_busy(cpu);
	if (ours)
		spin_for(SPEED_TEST_NS);
	smp_call_function_single(cpu, read_here, &last, true);
	switch_source(test, cpu, false);

	cycles = last.cycles - first.cycles;
	elapsed = last.ns - first.ns;
	if (!cycles) {
		op_finding(
			"the cycle counter of CPU %u does not count; firmware or a hypervisor may be withholding it",
			cpu);
		return -EIO;
	}
	if (ours && elapsed < SPEED_TEST_LIMIT_NS) {
		u32 mhz = DIV64_U64_ROUND_CLOSEST((u64)cycles * NSEC_PER_USEC, elapsed);

		op_active.cpu_khz = max(op_active.cpu_khz, mhz * 1000);
	}
	return 0;
}

/* Returns the shortest gap that an overflow made in this loop, or 0 if it ran on another CPU. */
static u64 await_overflows(unsigned int cpu)
{
	u64 shortest = INTERRUPT_NS_CEILING, earlier = ktime_get_mono_fast_ns(), before = earlier;
	u64 deadline = before + TEST_TIMEOUT_NS;
	unsigned int seen = 0, gaps = 0;

	/* Any number of overflows while another task had this CPU make one gap, and a false one. */
	while (gaps < TEST_OVERFLOWS && before < deadline) {
		unsigned int count = READ_ONCE(op_cpu_sampler(cpu)->test_overflows);
		u64 now = ktime_get_mono_fast_ns();

		/* It came since the previous look at the count, which was after "earlier". */
		if (count != seen) {
			shortest = min(shortest, now - earlier);
			gaps++;
		}
		if (keep_busy(cpu))
			shortest = 0;
		seen = count;
		earlier = before;
		before = now;
		cond_resched();
	}
	return shortest;
}

static int test_interrupts(struct test *test, unsigned int number)
{
	struct op_sampler *sampler = op_cpu_sampler(number);
	u64 gap;

	test_events.rows[0].spec.count = TEST_PERIOD;
	sampler->test_overflows = 0;
	sampler->test_saw_nmi = false;
	switch_source(test, number, true);
	gap = await_overflows(number);
	switch_source(test, number, false);

	if (sampler->test_overflows < 2) {
		op_finding("CPU %u %s, but its overflow interrupt %s; check %s", number,
			   test->source->read_counter ? "counts" : "has a counter",
			   sampler->test_overflows ? "came only once" : "never came",
			   OP_INTERRUPT_SUSPECTS);
		return -EIO;
	}
	test->interrupt_ns = max_t(u32, test->interrupt_ns, gap);
	test->by_nmi &= sampler->test_saw_nmi;
	return 0;
}

static int test_cpu(struct test *test, unsigned int cpu)
{
	int error = test->source->read_counter ? test_counting(test, cpu) : 0;

	return error ?: test_interrupts(test, cpu);
}

int op_self_test(const struct op_source *source, bool *by_nmi)
{
	struct test test = { .source = source, .interrupt_ns = INTERRUPT_NS_FLOOR, .by_nmi = true };
	unsigned int cpu, ours;
	int error;

	op_events_clear(&test_events);
	op_events_add(&test_events, OP_KIND_SELF_TEST, op_cycles_spec(TEST_PERIOD));
	error = op_cpus_attach(source, &test_events);
	if (error)
		return error;
	cpus_read_lock();
	/* Ours first, before the scheduler has had time to move us. */
	ours = raw_smp_processor_id();
	for_each_cpu_wrap(cpu, cpu_online_mask, ours) {
		if (!error && op_cpu_is_claimed(cpu))
			error = test_cpu(&test, cpu);
	}
	cpus_read_unlock();
	op_cpus_detach();
	op_active.interrupt_ns = test.interrupt_ns;
	*by_nmi = test.by_nmi;
	return error;
}
