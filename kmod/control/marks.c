// SPDX-License-Identifier: GPL-2.0
/* Root may open these files to anyone, so their rates are bounded, and nobody waits for the reader. */
#include <linux/ktime.h>
#include <linux/mutex.h>
#include <linux/string.h>

#include "buffer/metadata.h"
#include "buffer/wakeup.h"
#include "control/marks.h"
#include "state/config.h"

#define MARKS_A_SECOND 10000
#define SNAPSHOTS_A_SECOND 1

struct allowance {
	u64 until_ns;
	unsigned int left;
};

static DEFINE_MUTEX(marks_lock);
static enum op_timeline timeline;
static struct allowance marks, snapshots;
/* The snapshot that no pass has taken up yet, unless its name is empty. */
static char wanted_name[OP_MAX_SNAPSHOT_NAME + 1];
static u64 wanted_ns;

void op_marks_accept(bool accept)
{
	mutex_lock(&marks_lock);
	timeline = accept ? op_active.timeline : OP_TIMELINE_OFF;
	wanted_name[0] = '\0';
	marks.until_ns = 0;
	snapshots.until_ns = 0;
	mutex_unlock(&marks_lock);
}

static bool spend(struct allowance *allowance, unsigned int each_second, u64 now)
{
	if (now >= allowance->until_ns)
		*allowance = (struct allowance){ now + NSEC_PER_SEC, each_second };
	if (!allowance->left)
		return false;
	allowance->left--;
	return true;
}

static int post(enum op_record_type type, u64 ns, const char *text)
{
	struct op_mark_record record = { .ns = ns };

	return op_metadata_post(type, &record, sizeof(record), text);
}

int op_mark(const char *text)
{
	u64 now = ktime_get_ns();
	int error = 0;

	mutex_lock(&marks_lock);
	if (timeline && (!spend(&marks, MARKS_A_SECOND, now) || op_metadata_is_crowded() ||
			 post(OP_RECORD_MARK, now, text)))
		error = -EAGAIN;
	mutex_unlock(&marks_lock);
	return error;
}

int op_snapshot(const char *name)
{
	u64 now = ktime_get_ns();
	int error = 0;

	if (!op_is_snapshot_name(name))
		return -EINVAL;
	mutex_lock(&marks_lock);
	if (timeline != OP_TIMELINE_LATEST) {
		error = -ESRCH;
	} else if (wanted_name[0] || !spend(&snapshots, SNAPSHOTS_A_SECOND, now)) {
		error = -EAGAIN;
	} else {
		strscpy(wanted_name, name, sizeof(wanted_name));
		wanted_ns = now;
		op_request_pass();
	}
	mutex_unlock(&marks_lock);
	return error;
}

bool op_post_snapshot(void)
{
	bool wanted;

	mutex_lock(&marks_lock);
	wanted = wanted_name[0];
	/* If the queue is full, another pass is due anyway, and takes it up. */
	if (wanted && !post(OP_RECORD_SNAPSHOT, wanted_ns, wanted_name))
		wanted_name[0] = '\0';
	mutex_unlock(&marks_lock);
	return wanted;
}
