/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A session in memory: whole stacks with counts, and what is needed to name them. It is
 * stored as SESSION_DIR/samples/NAME/profile. This folder reads, writes, merges and
 * shrinks sessions, on libc alone, for the daemon and the report tools alike.
 */
#ifndef OP_SESSION_H
#define OP_SESSION_H

#include "base/base.h"
#include "base/index.h"
#include "base/strings.h"
#include "oprofilefs/python.h"
#include "session/counts.h"
#include "session/stacks.h"

#define OP_SESSION_FILE "profile"
#define OP_SESSION_VERSION 2
#define OP_MAX_SESSION_BYTES (256 << 20)
/* The stacks of a session, once in memory. */
#define OP_MAX_STACK_BYTES (1024 << 20)
#define OP_MAX_SESSION_EVENTS 1024
#define OP_MAX_NOTES 64
#define OP_MAX_INTERVALS (1 << 19)
#define OP_MAX_COMMAND_TEXT 4096
/* 2020. An earlier date is that of a clock which had not been set. */
#define OP_EARLIEST_DATE 1577836800
/* Paths and addresses come without end, so a stored session keeps only the commonest. */
#define OP_MAX_WAIT_TEXTS 2048
#define OP_UNLISTED_OBJECTS "(one of many)"
#define OP_AMBIGUOUS_SYMBOL "(ambiguous: address reused)"

/* A tgid, tid or cpu that was not separated. */
#define OP_ALL UINT32_MAX

#define OP_SEPARATE_LIB 1
#define OP_SEPARATE_KERNEL 2
#define OP_SEPARATE_THREAD 4
#define OP_SEPARATE_CPU 8

/* Counts that the daemon adds to those of OP_STATS, in periods. */
#define OP_STAT_NAME_IMAGE_FILTERED "daemon_filtered"
#define OP_STAT_NAME_SHRUNK "daemon_folded"
#define OP_STAT_NAME_DAEMON_LOST "daemon_lost"

/* In a sum of several profiles, their number. */
#define OP_STAT_NAME_PROFILES "merged_profiles"

#define OP_NS_A_SECOND UINT64_C(1000000000)
#define OP_FS_A_MILLISECOND UINT64_C(1000000000000)

/* Whether a run recorded Python's frames, and marked its interpreters with OP_IMAGE_PYTHON. */
enum op_python_role {
	/* Or the release did not say. */
	OP_PYTHON_NOT_RECORDED,
	/* As a part of call graphs. */
	OP_PYTHON_AMONG_NATIVE,
	/* For their own sake, so flat reports show Python's functions. */
	OP_PYTHON_FOREMOST,
	OP_NR_PYTHON_ROLES
};

/* The settings of the latest run. No text is NULL. */
struct op_run {
	char *cpu_type;
	char *cpu_name;
	char *machine;
	/* A path, "none" for --no-vmlinux, or empty. */
	char *vmlinux;
	char *image_filter;
	/* What was profiled, and on which machine. Empty if that is not known. */
	char *command;
	char *host;
	/* Lines of KEY=VALUE, each with its newline. Of two with one key, the first holds. */
	char *labels;
	/* Unix seconds; 0 if that is not known. */
	uint64_t started;
	uint64_t ended;
	/* Under --rotate: its seconds; a number for the boot; and the start by CLOCK_BOOTTIME. */
	uint32_t rotation;
	uint64_t boot;
	uint64_t boot_ms;
	uint32_t cpu_khz;
	uint32_t pointer_size;
	uint32_t separate;
	uint32_t depth;
	uint32_t unwind;
	uint32_t python;
};

/* What an event counts. */
enum op_unit {
	OP_UNIT_UNKNOWN,
	OP_UNIT_EVENTS,
	OP_UNIT_CYCLES,
	OP_UNIT_CPU_TIME,
	OP_UNIT_WALL_TIME,
	/* The wall time of asyncio's tasks, which is no part of their threads'. */
	OP_UNIT_TASK_TIME,
	/* The time for which threads held locks that others waited for. It overlaps their wall time. */
	OP_UNIT_HOLD_TIME,
	OP_NR_UNITS
};

/* Version 1 kept an event's name alone. */
#define OP_EVENT_NUMBER_UNKNOWN UINT32_MAX

/* Events are told apart by name, as one event has different numbers on different cores. */
struct op_event {
	/* "TIMER", with count 0, for the timer source. */
	char *name;
	char *description;
	char *mask_description;
	/* "pmu", "perf" or "timer"; "nmi", "irq" or "timer". */
	char *source;
	char *interrupt;
	uint32_t count;
	uint32_t unit_mask;
	uint32_t kernel;
	uint32_t user;
	/*
	 * The time that one sample stands for; 0 if the event is not time or cycles. For cycles, it
	 * is stored as at the run's cpu_khz, and a profile makes it the mean of its own samples.
	 */
	uint64_t period_ns;
	/* As in op_stream_event. */
	uint32_t number;
	uint32_t extra;
	uint32_t unit;
	/* It had a counter for one turn in so many, of this mean length; or else they are 0. */
	uint32_t turns;
	uint32_t turn_ns;
	/* Only --metrics asked for it, so other reports leave it out unless it is named. */
	uint32_t is_for_metrics;
};

/*
 * Over the time that some code ran, the relative variance that turns add to its count. That is the
 * worst case: it ran in whole turns, each of which was its event's by chance. 13/12 is the mean
 * square of a turn's length, over the square of its mean.
 */
static inline double op_turn_spread_ns(const struct op_event *event)
{
	return event->turns > 1 ? 13.0 / 12 * (event->turns - 1) * event->turn_ns : 0;
}

static inline bool op_is_cpu_time(const struct op_event *event)
{
	return event->unit == OP_UNIT_CYCLES || event->unit == OP_UNIT_CPU_TIME;
}

/* Its samples have states, each stands for a stretch of time, and no counter took them. */
static inline bool op_is_elapsed_time(const struct op_event *event)
{
	return event->unit == OP_UNIT_WALL_TIME || event->unit == OP_UNIT_TASK_TIME ||
	       event->unit == OP_UNIT_HOLD_TIME;
}

static inline bool op_is_kernel_kind(enum op_image_kind kind)
{
	return kind == OP_IMAGE_KERNEL || kind == OP_IMAGE_MODULE;
}

/* Untrusted text, from kallsyms or a JIT map. */
struct op_saved_symbol {
	uint64_t offset;
	uint64_t size;
	char *name;
};

struct op_image {
	struct op_image_facts facts;
	/* As op_image_record's name. */
	char *name;
	/* After loading: in order of offset, and not overlapping. */
	struct op_saved_symbol *symbols;
	size_t nr_symbols;
	/* vDSO: the ELF image itself, where the daemon could get it. */
	uint8_t *contents;
	size_t contents_size;
};

/* Something that can be waited for: see op_wait_attachment. Zeroed, it is nothing. */
struct op_wait_object {
	/* See op_session_wait_text(). */
	uint32_t text;
	/* The number of the image whose data holds it, plus one; or 0. */
	uint32_t image;
};

/* What an object is to a thread, in the order of the stream's attachments. */
enum op_object_role {
	OP_AWAITED,
	OP_HELD,
	OP_NR_OBJECT_ROLES
};

struct op_context {
	uint32_t event;
	/* An image number. */
	uint32_t application;
	uint32_t tgid;
	uint32_t tid;
	uint32_t cpu;
	/* Numbers of task names; 0 where the name is not known. */
	uint32_t process_name;
	uint32_t thread_name;
	/* An op_task_state. */
	uint32_t state;
	/* The process's ancestors from the outermost, as one task name with separators between. */
	uint32_t ancestors;
	/*
	 * Where several events were counted together, a task name that lists, with commas between:
	 * the CPU's type, the lowest CPU of its kind, and the names of those events. Otherwise 0.
	 */
	uint32_t counters;
	/* An op_python_gap. */
	uint32_t python_gap;
	/* To keep to the CPU budget, one sample was taken for each 2^thinning that are counted. */
	uint32_t thinning;
	struct op_wait_object objects[OP_NR_OBJECT_ROLES];
};

/* How fast the CPUs ran for a context's samples. Zeroed, that was not measured. */
struct op_pace {
	uint64_t periods;
	/* The sum, over those periods, of the length of a cycle in femtoseconds. */
	uint64_t cycle_fs;
};

static inline void op_pace_add(struct op_pace *pace, uint64_t periods, uint32_t cycle_fs)
{
	pace->periods += cycle_fs ? periods : 0;
	pace->cycle_fs += periods * cycle_fs;
}

static inline uint32_t op_mean_cycle_fs(const struct op_pace *pace)
{
	return pace->periods ? pace->cycle_fs / pace->periods : 0;
}

#define OP_ANCESTOR_SEPARATOR "\x1f"

struct op_named_count {
	char *name;
	uint64_t value;
};

struct op_session {
	struct op_run run;
	struct op_event *events;
	size_t nr_events;
	struct op_image *images;
	size_t nr_images;
	struct op_context *contexts;
	/* One for each context. */
	struct op_pace *paces;
	size_t nr_contexts;
	/* See op_session_task_name(). */
	struct op_strings task_names;
	struct op_strings wait_texts;
	struct op_stack_table stacks;
	struct op_named_count *stats;
	size_t nr_stats;
	/* In the session of a timeline, in place of statistics. In order of time. */
	struct op_interval *intervals;
	size_t nr_intervals;
	/* Fallbacks and the like, a line each. */
	char **notes;
	size_t nr_notes;
	/* What could not be read from a damaged file; NULL if it was whole. */
	char *damage;

	struct op_index image_index;
	struct op_index context_index;
};

void op_session_init(struct op_session *session);
void op_session_free(struct op_session *session);
/* Text that is NULL in @from becomes empty. */
void op_run_copy(struct op_run *to, const struct op_run *from);
void op_image_free(struct op_image *image);

/* Each returns the number of an equal item, adding a copy if there is none. */
uint32_t op_session_add_event(struct op_session *session, const struct op_event *event);
uint32_t op_session_add_image(struct op_session *session, const struct op_image_facts *facts,
			      const char *name);
uint32_t op_session_add_context(struct op_session *session, const struct op_context *context);
/* The empty name is always number 0. */
uint32_t op_session_add_task_name(struct op_session *session, const char *name);
const char *op_session_task_name(const struct op_session *session, uint32_t number);

/* The same for the text of an op_wait_object. */
uint32_t op_session_add_wait_text(struct op_session *session, const char *text);
const char *op_session_wait_text(const struct op_session *session, uint32_t number);
/* The object that stands for all of the same kind as @text, where there is no room for names. */
struct op_wait_object op_session_add_wait_kind(struct op_session *session, const char *text);

/* Counts through each context's objects in turn. */
static inline struct op_wait_object *op_nth_object(const struct op_session *session, size_t nth)
{
	return &session->contexts[nth / OP_NR_OBJECT_ROLES].objects[nth % OP_NR_OBJECT_ROLES];
}

/* Whether it is that of an idle CPU. */
bool op_is_idle(const struct op_session *session, const struct op_context *context);
bool op_has_wall_time(const struct op_session *session);

/* The time that one of a context's samples stands for; 0 if that is not known. */
double op_context_period_ns(const struct op_session *session, uint32_t context);

/* Symbols are added in any order, then sorted before they are looked up. */
void op_image_add_symbol(struct op_image *image, uint64_t offset, uint64_t size, const char *name);
void op_image_sort_symbols(struct op_image *image);
const struct op_saved_symbol *op_image_find_symbol(const struct op_image *image, uint64_t offset);

/*
 * Adds @from's stacks to @to, with the images and symbols that they use, and its statistics,
 * intervals and notes. Its symbols must be sorted, and the two may hold at most OP_MAX_IMAGES. Unless
 * @filter is empty, a stack's leaf or program must be among the paths that it lists, with
 * commas between. Returns the sum of the counts left out. Unless @words is NULL, it gets
 * the first word in @to of each stack that was added, by its op_stack_id() in @from; neither may pack.
 */
uint64_t op_session_merge_listed(struct op_session *to, const struct op_session *from,
				 const char *filter, uint32_t *words);

static inline void op_session_merge(struct op_session *to, const struct op_session *from)
{
	op_session_merge_listed(to, from, "", NULL);
}

void op_session_add_note(struct op_session *session, const char *text);
void op_session_add_stat(struct op_session *session, const char *name, uint64_t value);
/* 0 for a name that the session lacks. */
uint64_t op_session_stat(const struct op_session *session, const char *name);

/*
 * These initialise @session, even when they fail by returning -1. A file that is
 * damaged in part loads with session->damage set.
 */
int op_session_read_within(struct op_session *session, size_t table_limit, int fd,
			   struct op_error *error);
int op_session_decode_within(struct op_session *session, size_t table_limit, const uint8_t *bytes,
			     size_t size, struct op_error *error);

static inline int op_session_read(struct op_session *session, int fd, struct op_error *error)
{
	return op_session_read_within(session, 0, fd, error);
}

static inline int op_session_decode(struct op_session *session, const uint8_t *bytes, size_t size,
				    struct op_error *error)
{
	return op_session_decode_within(session, 0, bytes, size, error);
}

/* The bytes of the file, for the caller to free. Images' symbols must be sorted. */
uint8_t *op_session_encode(const struct op_session *session, size_t *size);

/* These keep the unpacked stacks alone, word for word, so that op_stack_id()s hold. */
uint8_t *op_session_encode_in_order(const struct op_session *session, size_t *size);
int op_session_decode_in_order(struct op_session *session, const uint8_t *bytes, size_t size,
			       struct op_error *error);

/* The bytes of a file of up to OP_MAX_SESSION_BYTES, for the caller to free, or NULL. */
uint8_t *op_read_whole(int fd, size_t *size, struct op_error *error);

/* Replaces the file in @directory_fd atomically and durably, with mode 0600. */
int op_session_store(const uint8_t *bytes, size_t size, int directory_fd, struct op_error *error);
int op_session_save(const struct op_session *session, int directory_fd, struct op_error *error);

#endif
