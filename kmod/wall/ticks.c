// SPDX-License-Identifier: GPL-2.0
/*
 * Every CPU has its own timer, as an IPI does not give the interrupted registers on x86. The
 * first to fire plans the next tick for all. No CPU waits for another, or for the worker.
 */
#include <linux/math64.h>
#include <linux/prandom.h>
#include <linux/random.h>
#include <linux/smp.h>
#include <asm/irq_regs.h>

#include "compat/compat.h"
#include "sample/record.h"
#include "state/stats.h"
#include "wall/loop_list.h"
#include "wall/ticks.h"
#include "wall/worker.h"

/* Hard, or PREEMPT_RT would run it in a thread, far from the code that it interrupted. */
#define TIMER_MODE HRTIMER_MODE_ABS_PINNED_HARD
#define MAX_SIGHTINGS 32
/* cpu_limit holds over this long, so one costly round does not thin out the next. */
#define CREDIT_NS (200 * NSEC_PER_MSEC)
/* In interrupts: what a sample is taken to cost the reader, until it says. */
#define GUESSED_READER_COST 16

struct sighting {
	pid_t pid;
	u32 periods;
};

struct ticking_cpu {
	struct hrtimer timer;
	/* As of its last tick. */
	u64 periods;
	u64 shared_cost_ns;
	/* When cpu_limit will have allowed for all that the profiler has spent here. */
	u64 paid_at;
	/* The periods that are not to count as waits for this CPU: so far, and in this round. */
	u32 discount;
	u32 round_discount;
	unsigned int nr_sightings;
	struct sighting sightings[MAX_SIGHTINGS];
};

static struct ticking_cpu __percpu *ticking_cpus;
static unsigned int wall_event;
static u32 period_ns;

/* Guards the schedule and the sightings. */
static DEFINE_RAW_SPINLOCK(tick_lock);
static struct {
	/* When period 0 would have begun, had sampling never paused. It may have wrapped. */
	u64 origin_ns;
	struct op_tick latest;
	u64 next_ns;
	/* Our own, as get_random_u32() may sleep on PREEMPT_RT. */
	struct rnd_state random;
	/* The latest of the CPUs' paid_at. */
	u64 paid_at;
	/* What waiting threads have cost so far, to the worker and the reader. */
	u64 shared_cost_ns;
	u64 worker_runtime;
	u32 worker_samples;
} plan;

static u32 reader_cost(void)
{
	return READ_ONCE(op_active.reader_ns) ?: GUESSED_READER_COST * op_active.interrupt_ns;
}

static void add_shared_cost(void)
{
	u32 samples = READ_ONCE(op_wall_sampler.stats[OP_STAT_WALL_SAMPLES]);
	u64 runtime = op_worker_runtime();

	plan.shared_cost_ns += runtime - plan.worker_runtime;
	plan.shared_cost_ns += (u64)(samples - plan.worker_samples) * reader_cost();
	plan.worker_runtime = runtime;
	plan.worker_samples = samples;
}

/*
 * The counters' samples are paid for too. Once half the credit is used, they keep to their own
 * parts of the limit, and wall time has what they leave. The worker and the reader may run
 * anywhere, so every CPU pays for them.
 */
static void pay(struct ticking_cpu *cpu, struct op_sampler *sampler, u64 now)
{
	u64 cost = sampler->unpaid_ns + plan.shared_cost_ns - cpu->shared_cost_ns;

	sampler->unpaid_ns = 0;
	cpu->shared_cost_ns = plan.shared_cost_ns;
	cpu->paid_at = max(cpu->paid_at + div_u64(cost * 100, op_active.cpu_limit),
			   now - min_t(u64, now, CREDIT_NS));
	sampler->shares_limit = cpu->paid_at + CREDIT_NS / 2 > now;
	plan.paid_at = max(plan.paid_at, cpu->paid_at);
}

static void set_latest(u64 now, u64 periods)
{
	plan.latest = (struct op_tick){
		.ns = now,
		.periods = periods,
		.end_ns = plan.origin_ns + periods * period_ns,
		.weight = min_t(u64, periods - plan.latest.periods, U32_MAX),
	};
}

static u64 random_below(u64 limit)
{
	return mul_u64_u32_shr(limit, prandom_u32_state(&plan.random), 32);
}

static void plan_next(u64 from_ns)
{
	u64 debt = plan.paid_at > from_ns ? plan.paid_at - from_ns : 0;
	/* A pause of fixed length could keep in step with periodic work. */
	u64 skipped = debt ? div_u64(debt / 2 + random_below(debt), period_ns) : 0;

	/* With the next period itself, that is 2^wall_thinning periods on average. */
	skipped += random_below((2U << READ_ONCE(op_active.wall_thinning)) - 1);
	plan.next_ns = from_ns + skipped * period_ns + random_below(period_ns);
}

/* If the list is full, the worker counts these periods again, as a wait. */
static void add_sighting(struct ticking_cpu *cpu, u32 periods)
{
	unsigned int i = 0;

	while (i < cpu->nr_sightings && cpu->sightings[i].pid != current->pid)
		i++;
	if (i == MAX_SIGHTINGS)
		return;
	if (i == cpu->nr_sightings)
		cpu->sightings[cpu->nr_sightings++] = (struct sighting){ current->pid };
	cpu->sightings[i].periods += periods;
}

static void sample_current(struct op_sampler *sampler, u32 weight, u64 end_ns)
{
	if (op_record_sample(sampler, get_irq_regs(), wall_event, weight, end_ns) != OP_STAT_STORED)
		sampler->stats[OP_STAT_WALL_LOST] += weight;
	else
		op_note_event_loop(sampler, current);
	sampler->stats[OP_STAT_WALL_SAMPLES]++;
	sampler->unpaid_ns += reader_cost();
}

/* The worker cannot look at a thread in its exit, but freeing its memory may keep it running long. */
static bool has_running_time(const struct task_struct *task)
{
	return op_has_wall_time(task) || (task->flags & (PF_KTHREAD | PF_EXITING)) == PF_EXITING;
}

static bool is_discounted(struct task_struct *task)
{
	return op_active.discounted_tgid && op_task_descends_from(task, op_active.discounted_tgid);
}

static enum hrtimer_restart on_timer(struct hrtimer *timer)
{
	struct ticking_cpu *cpu = container_of(timer, struct ticking_cpu, timer);
	struct op_sampler *sampler = this_cpu_ptr(op_cpu_samplers);
	bool is_chosen = has_running_time(current) && op_task_passes_filter(current);
	u64 now = ktime_get_ns(), end_ns, took;
	bool is_first;
	u32 weight;

	WRITE_ONCE(sampler->in_tick, true);
	/* An overflow's NMI leaves the sampler alone from here on. */
	barrier();

	raw_spin_lock(&tick_lock);
	is_first = now >= plan.next_ns;
	if (is_first)
		add_shared_cost();
	pay(cpu, sampler, now);
	if (is_first) {
		set_latest(now, div_u64(now - plan.origin_ns, period_ns) + 1);
		plan_next(plan.latest.end_ns);
	}
	hrtimer_set_expires(timer, ns_to_ktime(plan.next_ns));
	weight = min_t(u64, plan.latest.periods - cpu->periods, U32_MAX);
	cpu->periods = plan.latest.periods;
	end_ns = plan.latest.end_ns;
	if (is_chosen)
		add_sighting(cpu, weight);
	else if (is_discounted(current))
		cpu->discount += weight;
	raw_spin_unlock(&tick_lock);

	op_begin_update(sampler);
	if (is_chosen && weight)
		sample_current(sampler, weight, end_ns);
	took = ktime_get_ns() - now + op_active.interrupt_ns;
	sampler->stats[OP_STAT_WALL_NS] += took;
	sampler->unpaid_ns += took;
	op_end_update(sampler);

	barrier();
	WRITE_ONCE(sampler->in_tick, false);
	op_worker_tick();
	return HRTIMER_RESTART;
}

static void start_here(void *unused)
{
	struct ticking_cpu *cpu = this_cpu_ptr(ticking_cpus);
	u64 next_ns;

	raw_spin_lock(&tick_lock);
	cpu->periods = plan.latest.periods;
	cpu->shared_cost_ns = plan.shared_cost_ns;
	next_ns = plan.next_ns;
	raw_spin_unlock(&tick_lock);
	hrtimer_start(&cpu->timer, ns_to_ktime(next_ns), TIMER_MODE);
}

void op_ticks_switch_cpu(unsigned int cpu, bool on)
{
	if (on)
		smp_call_function_single(cpu, start_here, NULL, true);
	else
		hrtimer_cancel(&per_cpu_ptr(ticking_cpus, cpu)->timer);
}

void op_ticks_start(void)
{
	u64 now = ktime_get_ns();

	raw_spin_lock_irq(&tick_lock);
	plan.origin_ns = now - plan.latest.periods * period_ns;
	plan_next(now);
	raw_spin_unlock_irq(&tick_lock);
}

void op_ticks_stop(void)
{
	u64 now = ktime_get_ns(), periods;

	raw_spin_lock_irq(&tick_lock);
	periods = div_u64(now - plan.origin_ns, period_ns);
	if (periods > plan.latest.periods) {
		set_latest(now, periods);
		plan.latest.is_final = true;
	}
	raw_spin_unlock_irq(&tick_lock);
}

u32 op_wall_period_ns(void)
{
	return period_ns;
}

struct op_tick op_latest_tick(void)
{
	struct op_tick tick;

	raw_spin_lock_irq(&tick_lock);
	tick = plan.latest;
	raw_spin_unlock_irq(&tick_lock);
	return tick;
}

void op_take_sightings(void (*take)(pid_t pid, u32 periods))
{
	unsigned int number;

	for_each_possible_cpu(number) {
		struct ticking_cpu *cpu = per_cpu_ptr(ticking_cpus, number);

		/* Only the worker makes the list shorter. */
		while (READ_ONCE(cpu->nr_sightings)) {
			struct sighting sighting;

			raw_spin_lock_irq(&tick_lock);
			sighting = cpu->sightings[--cpu->nr_sightings];
			raw_spin_unlock_irq(&tick_lock);
			take(sighting.pid, sighting.periods);
		}
	}
}

bool op_take_discounts(void)
{
	unsigned int number;
	bool any = false;

	if (!op_active.discounted_tgid)
		return false;
	for_each_possible_cpu(number) {
		struct ticking_cpu *cpu = per_cpu_ptr(ticking_cpus, number);

		raw_spin_lock_irq(&tick_lock);
		cpu->round_discount = cpu->discount;
		cpu->discount = 0;
		raw_spin_unlock_irq(&tick_lock);
		any |= !!cpu->round_discount;
	}
	return any;
}

u32 op_discount_on(unsigned int cpu)
{
	return per_cpu_ptr(ticking_cpus, cpu)->round_discount;
}

int op_ticks_open(const struct op_event_table *events, unsigned int event)
{
	unsigned int cpu;

	ticking_cpus = alloc_percpu(struct ticking_cpu);
	if (!ticking_cpus)
		return -ENOMEM;
	for_each_possible_cpu(cpu)
		op_hrtimer_setup(&per_cpu_ptr(ticking_cpus, cpu)->timer, on_timer, TIMER_MODE);
	wall_event = event;
	period_ns = events->rows[event].spec.count;
	memset(&plan, 0, sizeof(plan));
	prandom_seed_state(&plan.random, get_random_u64());
	return 0;
}

void op_ticks_close(void)
{
	free_percpu(ticking_cpus);
}
