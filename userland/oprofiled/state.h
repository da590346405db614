/* SPDX-License-Identifier: GPL-2.0 */
/* What outlasts one run of a script, until reboot: its lock, and a note of the latest daemon. */
#ifndef OPROFILED_STATE_H
#define OPROFILED_STATE_H

#include "base/base.h"

/* In the session directory, with the daemon's pid. Only a sudden death leaves it behind. */
#define LOCK_FILE "lock"

/* In /run/oprofile, or else in /dev/.oprofile. */
char *state_path(const char *name);
/* Replaces @path in one step. Returns 0 or -1. */
int store_text(const char *path, const char *text);

/* Process @pid holds the lock until it ends. Returns 0, or the holder's pid after @seconds. */
int take_lock(const char *name, int pid, int seconds);
/* The last act of the operf that has @pid and the lock. The directory goes too, if that empties it. */
void remove_locks(int pid);

struct daemon_note {
	int pid;
	/* perf_event_max_sample_rate before the daemon started, or 0. */
	int perf_rate;
	char session_dir[4096];
};

int read_perf_rate(void);
void write_daemon_note(int perf_rate, const char *session_dir);
bool read_daemon_note(struct daemon_note *note);
/* Drops the note. Under the perf source, perf lowers its limit for time that was ours: undoes that. */
void forget_daemon(void);

/* A sentence on how the daemon of @session_dir, or if that is NULL of the note, died; or NULL. */
char *cause_of_death(const char *session_dir);

#endif
