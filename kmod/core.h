/* SPDX-License-Identifier: GPL-2.0 */
/* State and calls that the parts of the profiler share. */
#ifndef OPROFILE_CORE_H
#define OPROFILE_CORE_H

#include <linux/irq_work.h>
#include <linux/percpu.h>
#include <linux/seqlock.h>
#include <linux/timer.h>

#include "naming.h"
#include "oprofile.h"
#include "ring.h"
#include "source.h"

/* The settings in force, for the sample path to read. */
struct op_active {
	u32 depth;
	u32 unwind;
	u32 copy_size;
	u32 jitter;
	u32 cpu_limit;
	pid_t only_tgid;
	/* What an interrupt costs outside op_overflow(), as the self-test timed it. */
	u32 interrupt_ns;
	u32 cpu_khz;
	/* Non-zero during the self-test, whose overflows are counted and not recorded. */
	u32 test_period;
};

/* How one event is being sampled on one CPU. */
struct op_pace {
	/* Periods are drawn from the "choices" values that begin at "shortest". */
	u32 shortest;
	u32 choices;
	/* For kernel and user mode: any overshoot below this leaves a sample plain. */
	u32 plain_below[2];
	/* Each sample stands for this many periods. */
	u32 factor;
	u32 window_left;
	u32 sample_ns;
	u64 window_start;
};

struct op_cpu {
	/* Lets a reader take stats and the ring's head as of one moment. */
	seqcount_t sequence;
	u32 random;
	u64 stats[OP_NR_STATS];
	u32 longest_sample_ns;
	struct op_ring ring;
	struct op_pace pace[OP_MAX_EVENTS];
	struct irq_work wake_reader;

	/* The address space that an NMI locked and could not unlock. */
	struct mm_struct *locked_mm;
	struct irq_work unlock_mm;

	struct op_cpu_naming naming;

	struct op_pmu_info pmu;
	int claim_error;
	bool claimed;
	bool running;
	unsigned int strikes;
	struct timer_list watchdog;
	unsigned int test_overflows;
	bool test_saw_nmi;
};

extern struct op_cpu __percpu *op_cpus;
extern struct op_active op_active;

static inline struct op_cpu *op_cpu(unsigned int cpu)
{
	return per_cpu_ptr(op_cpus, cpu);
}

/* session.c */
int op_session_init(void);
void op_session_exit(void);
u64 op_enabled_ns(void);

/* select.c, under the session's lock. A source that it picks is left attached. */
void op_identify_machine(bool force_timer);
int op_select_source(void);
const char *op_stream_cpu_type(void);

/* selftest.c */
int op_self_test(const struct op_source *source, bool *by_nmi);

/* diagnosis.c. Findings gather until a verdict turns them into a line. */
enum op_verdict {
	OP_VERDICT_OK,
	OP_VERDICT_WARNING,
	OP_VERDICT_ERROR,
};

void op_diagnosis_clear(void);
__printf(2, 3) void op_verdict(enum op_verdict verdict, const char *format, ...);
int op_diagnosis_post_warnings(void);

/* cpus.c, under the session's lock. */
int op_cpus_init(void);
void op_cpus_exit(void);
int op_cpus_attach(const struct op_source *source);
void op_cpus_detach(void);
void op_cpus_run(bool on);

/* pace.c */
void op_pace_reset(struct op_cpu *cpu);
/* op_overflow(), for any sample at all. */
u32 op_weigh_overflow(struct pt_regs *regs, unsigned int event, u64 overshoot);

/* 0 to @limit - 1, from the high bits of a linear congruential generator. */
static inline u32 op_random_below(struct op_cpu *cpu, u32 limit)
{
	cpu->random = cpu->random * 1664525 + 1013904223;
	return (u64)cpu->random * limit >> 32;
}

static inline u32 op_next_period(struct op_cpu *cpu, const struct op_pace *pace)
{
	return pace->shortest + op_random_below(cpu, pace->choices);
}

/* sample.c. Returns the count that the sample belongs under. */
enum op_stat op_take_sample(struct op_cpu *cpu, struct pt_regs *regs, unsigned int event,
			    u32 weight);

/* outbox.c: the records that are not samples. Process context. */
void op_outbox_open(size_t limit);
void op_outbox_close(void);
/* @text follows the @size fixed bytes, which start with an op_record unless @type is 0. */
int op_outbox_post(u32 type, const void *fixed, size_t size, const char *text);
const void *op_outbox_peek(size_t *size);
void op_outbox_pop(void);
u64 op_outbox_lost(void);

/* reader.c */
extern bool op_reader_sleeps;
void op_reader_open(bool answers);
void op_reader_wake_work(struct irq_work *work);
/* Have the reader take everything now; with @last, end the stream after that. */
void op_reader_flush(bool last);

/* dump.c */
void op_dump_set_reader(bool present);
u64 op_dump_latest(void);
void op_dump_done(u64 number, int status);

#endif
