// SPDX-License-Identifier: GPL-2.0
/* Numbers the dumps that are asked for, and lets anyone wait for the reader's answer. */
#include <linux/capability.h>
#include <linux/math64.h>
#include <linux/mutex.h>
#include <linux/sched/signal.h>
#include <linux/sizes.h>
#include <linux/spinlock.h>
#include <linux/wait.h>

#include "buffer/dump.h"
#include "buffer/wakeup.h"

#define DUMP_TIMEOUT (60 * HZ)
/*
 * Anyone may ask for a dump, and each one wears the flash. So those of unprivileged users
 * come at most once a second, and once they have written a burst, at a bounded rate.
 */
#define UNPRIVILEGED_INTERVAL HZ
#define UNPRIVILEGED_BURST SZ_16M
#define UNPRIVILEGED_BYTES_PER_SECOND SZ_16K

struct dumps {
	/* Counts opens and closes, so it is odd while there is a reader. */
	unsigned int generation;
	u64 requested;
	u64 done;
	int status;
	/* The latest that an unprivileged user asked for. */
	u64 unprivileged;
};

static DEFINE_SPINLOCK(dump_lock);
static struct dumps dumps;
/* In jiffies: when the unprivileged dumps so far will have been paid for, at that rate. */
static u64 paid_at;
static DECLARE_WAIT_QUEUE_HEAD(answered);

static struct dumps snapshot(void)
{
	struct dumps copy;

	spin_lock(&dump_lock);
	copy = dumps;
	spin_unlock(&dump_lock);
	return copy;
}

void op_dump_set_reader(bool present)
{
	spin_lock(&dump_lock);
	dumps.generation++;
	if (present)
		dumps = (struct dumps){ .generation = dumps.generation };
	spin_unlock(&dump_lock);
	wake_up_all(&answered);
}

u64 op_dump_latest(void)
{
	return snapshot().requested;
}

static u64 jiffies_to_pay_for(u64 bytes)
{
	return div_u64(min_t(u64, bytes, SZ_1G) * HZ, UNPRIVILEGED_BYTES_PER_SECOND);
}

void op_dump_done(u64 number, int status, u64 bytes)
{
	spin_lock(&dump_lock);
	if (number > dumps.done) {
		if (dumps.unprivileged > dumps.done)
			paid_at = max(paid_at, get_jiffies_64()) + jiffies_to_pay_for(bytes);
		dumps.done = number;
		dumps.status = status;
	}
	spin_unlock(&dump_lock);
	wake_up_all(&answered);
}

static int wait_for_turn(void)
{
	static DEFINE_MUTEX(turn_lock);
	static u64 next_turn;
	u64 now;

	if (mutex_lock_interruptible(&turn_lock))
		return -ERESTARTSYS;
	now = get_jiffies_64();
	if (now < next_turn)
		schedule_timeout_interruptible(next_turn - now);
	if (!signal_pending(current))
		next_turn = get_jiffies_64() + UNPRIVILEGED_INTERVAL;
	mutex_unlock(&turn_lock);
	return signal_pending(current) ? -ERESTARTSYS : 0;
}

int op_dump_request(void)
{
	bool privileged = ns_capable_noaudit(&init_user_ns, CAP_SYS_ADMIN);
	int error = privileged ? 0 : wait_for_turn();

	if (error)
		return error;
	spin_lock(&dump_lock);
	if (privileged)
		dumps.requested++;
	else if (time_before_eq64(paid_at,
				  get_jiffies_64() + jiffies_to_pay_for(UNPRIVILEGED_BURST)))
		dumps.unprivileged = ++dumps.requested;
	else
		error = -EAGAIN;
	spin_unlock(&dump_lock);
	if (!error)
		op_request_pass();
	return error;
}

static bool is_settled(const struct dumps *asked, int *status)
{
	struct dumps now = snapshot();
	bool done = now.generation - asked->generation <= 1 && now.done >= asked->requested;

	*status = done ? now.status : ESRCH;
	return done || now.generation != asked->generation;
}

int op_dump_wait(void)
{
	struct dumps asked = snapshot();
	int status = ESRCH;
	long left;

	if (!(asked.generation & 1))
		return status;
	left = wait_event_interruptible_timeout(answered, is_settled(&asked, &status),
						DUMP_TIMEOUT);
	return left > 0 ? status : left ?: ETIMEDOUT;
}
