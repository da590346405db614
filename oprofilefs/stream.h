/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The bytes of /dev/oprofile/buffer, for the module and its readers alike.
 * Documentation/internals/formats.md is the prose companion.
 *
 * A stream is one op_stream_start, then records. Numbers are in the writer's
 * byte order. Every record starts with op_record, and its size is a multiple
 * of 8.
 *
 * The format grows without a new version: add a record type, an attachment type,
 * a statistic, a value at the end of an enumeration, a flag, or a field at the end
 * of a sample's header. Readers pass over what they do not know.
 */
#ifndef OPROFILE_STREAM_H
#define OPROFILE_STREAM_H

#ifdef __KERNEL__
#include <linux/types.h>
#else
#include <stddef.h>
#include <stdint.h>
#endif

#define OP_STREAM_MAGIC "OPSTREAM"
#define OP_STREAM_VERSION 2
#define OP_BYTE_ORDER_MARK 0x01020304

#define OP_MAX_EVENTS 32
#define OP_MAX_DEPTH 256
/* The leaf, its callers, and room for link-register candidates. */
#define OP_MAX_FRAMES (OP_MAX_DEPTH + 16)
#define OP_MAX_KERNEL_FRAMES 255
#define OP_MAX_STACK_COPY 65536
#define OP_MAX_COPY_MAPPINGS 64
#define OP_MAX_BUILD_ID 32
/* A read of at least this size returns whole records only. */
#define OP_MAX_RECORD (OP_MAX_STACK_COPY + 12288)

/*
 * Left at its defaults, each part takes at most one part in so many of the memory that is
 * available as it starts. Together that is under an eighth.
 */
#define OP_MEMORY_SHARE_RINGS 32
#define OP_MEMORY_SHARE_METADATA 256
#define OP_MEMORY_SHARE_DAEMON 24
#define OP_MEMORY_SHARE_UNWINDER 24
/* On top of that, when threads that wait are sampled. */
#define OP_MEMORY_SHARE_WAITS 64

struct op_stream_start {
	char magic[8];
	uint32_t byte_order;
	uint32_t version;
};

enum op_record_type {
	OP_RECORD_SETUP = 1,
	OP_RECORD_SAMPLE,
	OP_RECORD_IMAGE,
	OP_RECORD_SYMBOL,
	OP_RECORD_STATS,
	OP_RECORD_NOTE,
	/* The rest are not in version 1. */
	OP_RECORD_TASK,
	OP_RECORD_MARK,
	OP_RECORD_SNAPSHOT,
	/* See python.h. */
	OP_RECORD_CODE,
	OP_RECORD_CHARGE,
	OP_RECORD_SPEEDS,
	/* See python.h. */
	OP_RECORD_THREAD_NAME,
	OP_RECORD_COUNTERS,
};

struct op_record {
	uint32_t size;
	uint32_t type;
};

enum op_unwind_method {
	OP_UNWIND_FP,
	/* Frame pointers through images on the allowlist, a stack copy from there on. */
	OP_UNWIND_AUTO,
	OP_UNWIND_TABLES,
	OP_UNWIND_UNKNOWN,
};

/* The number of the event that samples threads by elapsed time. Its count is in nanoseconds. */
#define OP_EVENT_WALL 0xfffffffeU

/* The kernel's own events, each with its directory in oprofilefs. The scheduler's come last. */
#define OP_SOFTWARE_EVENTS(X)                                        \
	X(PAGE_FAULTS, "page-faults", "Page faults")                 \
	X(MAJOR_FAULTS, "major-faults", "Page faults that need I/O") \
	X(CONTEXT_SWITCHES, "context-switches", "Context switches")  \
	X(CPU_MIGRATIONS, "cpu-migrations", "Moves to another CPU")

#define OP_SOFTWARE_ENUM(id, directory, text) OP_SOFTWARE_##id,
#define OP_SOFTWARE_DIRECTORY(id, directory, text) directory,
enum op_software_event {
	OP_SOFTWARE_EVENTS(OP_SOFTWARE_ENUM) OP_NR_SOFTWARE_EVENTS
};

/* The number of the first of them. */
#define OP_EVENT_SOFTWARE 0xffffff00U

struct op_stream_event {
	uint32_t number;
	uint32_t unit_mask;
	uint32_t extra;
	/* Events per sample; nanoseconds for the timer. */
	uint32_t count;
	uint32_t kernel;
	uint32_t user;
};

/* The first record. Text fields are NUL-terminated. */
struct op_setup_record {
	struct op_record head;
	char cpu_type[32];
	char source[8];
	char interrupt[8];
	char machine[32];
	/* The bits of a user return address that remain once its signature is stripped. */
	uint64_t user_address_mask;
	uint32_t pointer_size;
	/* Of the profiled machine, and so of the bytes in stack copies. */
	uint32_t big_endian;
	uint32_t cpu_khz;
	uint32_t depth;
	uint32_t unwind;
	uint32_t nr_events;
	struct op_stream_event events[];
};

#define OP_MAX_DESCRIBED_CPUS 2048

struct op_stream_cpu {
	/* The lowest CPU of the same kind. */
	uint64_t first_alike;
	/* Empty if it has no PMU that the module knows, or has never been online. */
	char type[24];
};

/* Follows the setup, if that has several events of the PMU. They are its first nr_counters. */
struct op_counters_record {
	struct op_record head;
	uint32_t nr_counters;
	/* The mean length of a turn, or 0. */
	uint32_t turn_ns;
	/* By event: it has a counter for one turn in so many. Its count allows for that already. */
	uint8_t turns[OP_MAX_EVENTS];
	/* By CPU, to the end of the record. */
	struct op_stream_cpu cpus[];
};

/*
 * A cookie stands for one image. An OP_RECORD_IMAGE explains it, normally before
 * the first sample that uses it, and perhaps more than once. Several cookies
 * may stand for the same file. These few need no explanation, or come first:
 */
enum op_fixed_cookie {
	OP_COOKIE_NONE,
	OP_COOKIE_KERNEL,
	/* Kernel code outside the kernel and its modules, which kallsyms did not name in time. */
	OP_COOKIE_KERNEL_OTHER,
	/* The address space was being changed, and the page tables had no answer. */
	OP_COOKIE_BUSY,
	OP_COOKIE_FIRST_DYNAMIC = 16,
};

/*
 * A frame holds an offset in its image, and flags in the bits above that:
 *   file, vDSO  the file offset
 *   anonymous   the address less the image's base
 *   kernel      the address less the image's base; init_task is at OP_KERNEL_ANCHOR
 *   module      the offset in its text, or OP_MODULE_INIT plus that in its init text
 *   script      the function's first line times OP_SCRIPT_LINES, plus the line, or 0 for none
 * A caller's offset is its return address less one, without a Thumb or MIPS16 bit, so that
 * every offset lies inside the instruction that it stands for.
 */
#define OP_OFFSET_BITS 40
#define OP_OFFSET_MASK ((1ULL << OP_OFFSET_BITS) - 1)
#define OP_KERNEL_ANCHOR 0x40000000UL
#define OP_KERNEL_ANCHOR_SYMBOL "init_task"
#define OP_MODULE_INIT 0x40000000UL
#define OP_SCRIPT_LINES (1UL << 20)

/*
 * A candidate is a caller only if the frame before it had no frame record at
 * that moment, which takes symbols or unwind tables to tell. It comes from the
 * link register; on x86 from the top word of the stack, or from the word after.
 * OP_FRAME_SECOND_WORD alone marks the return address in the first A32 record,
 * which is no frame if the leaf's record is gcc's, of one word.
 */
#define OP_FRAME_CANDIDATE 1
#define OP_FRAME_SECOND_WORD 2
/* In a session, on a frame in a script: no interpreted frame is missing beyond this one. */
#define OP_FRAME_OUTERMOST 1

struct op_stream_frame {
	uint64_t cookie;
	uint64_t offset;
};

/* Why a stack stops where it does. */
enum op_stack_end {
	OP_END_WHOLE,
	OP_END_NOT_WALKED,
	OP_END_DEPTH,
	/* A frame pointer that leads nowhere, or a return address that is not code. */
	OP_END_BAD_FRAME,
	/* The stack was not in memory, or the address space was being changed. */
	OP_END_UNREADABLE,
	OP_END_KERNEL_UNWINDER,
	/* The last frame's function keeps no frame pointer. */
	OP_END_NO_FRAME_POINTER,
	OP_END_NO_TABLES,
	OP_END_NO_FILE,
	OP_END_COPY_TOO_SHORT,
	OP_END_NO_UNWINDER,
	OP_END_SIGNAL,
	/* The session reached its size limit, and callers were dropped. */
	OP_END_SHRUNK,
	/* How a reader takes a value from a later release. */
	OP_END_UNKNOWN,
	/* The unwinder was behind, so the stack was not copied, or its copy was dropped. */
	OP_END_UNWINDER_BUSY,
	/* An interpreter's frames could not be read, or not be placed among the native ones. */
	OP_END_INTERPRETER,
	/* The outermost frame was being overwritten, to resume at an exception's handler. */
	OP_END_EXCEPTION,
	/* Stacks are not walked on this architecture: see architectures.h. */
	OP_END_ARCHITECTURE,
	OP_NR_STACK_ENDS
};

/* What the sampled thread was doing. An overflow always finds it running. */
enum op_task_state {
	OP_STATE_RUNNING,
	OP_STATE_UNKNOWN,
	OP_STATE_WAITING_FOR_CPU,
	OP_STATE_ASLEEP,
	OP_STATE_WAITING_FOR_IO,
	/* Asleep for nine tenths of the recording. Reports judge this; earlier modules did. */
	OP_STATE_DORMANT,
	/*
	 * Asleep, in one wait that has so far lasted for half of the recording, and for nine tenths
	 * of the thread's time in it. A session keeps the tid, so that a report can add these up.
	 */
	OP_STATE_LONG_SLEEP,
	/* Only in a session: see OP_PYTHON_AWAITS_GIL. */
	OP_STATE_WAITING_FOR_GIL,
	/* Of an asyncio task. */
	OP_STATE_SUSPENDED,
	OP_NR_TASK_STATES
};

/* Version 1 has no attachments: an op_stack_copy follows the frames directly. */
#define OP_SAMPLE_BARE_COPY 1
/* The user frames need no checking: they came from unwind tables, or a thread has just one. */
#define OP_SAMPLE_UNWOUND 2
/* The top bits of the flags hold its thinning: see OP_COMMAND_THIN. Its weight includes that. */
#define OP_THINNING_SHIFT 5
#define OP_MAX_THINNING 7

/*
 * A header, frames, and then attachments up to the record's end. Frames run from the
 * leaf outwards: nr_kernel kernel frames, then user frames.
 */
struct op_sample_record {
	struct op_record head;
	/* The cookie of an op_task_record. In version 1, that of the program itself. */
	uint64_t application;
	uint32_t tgid;
	uint32_t tid;
	/* How many periods this stands for: above 1 when thinned, throttled or late. */
	uint32_t weight;
	uint32_t cpu;
	uint16_t nr_frames;
	uint8_t nr_kernel;
	uint8_t event;
	uint8_t end;
	uint8_t flags;
	uint8_t state;
	/* Where the frames start: a multiple of 8, or in version 1 perhaps 0, for 40. */
	uint8_t header_size;
	struct op_stream_frame frames[];
};

/* An attachment starts with an op_record, whose size covers both and is a multiple of 8. */
enum op_attachment_type {
	/* An op_stack_copy. */
	OP_ATTACHMENT_STACK_COPY = 1,
	OP_ATTACHMENT_TIME,
	/* See python.h. */
	OP_ATTACHMENT_PYTHON,
	/* An op_wait_attachment: what the thread waits for. */
	OP_ATTACHMENT_WAIT,
	/*
	 * Another: a mutex that the thread holds and that others wait for. The sample stands for the
	 * time that this lasted, and is no part of the thread's wall time, which has its own samples.
	 */
	OP_ATTACHMENT_HELD_LOCK,
};

#define OP_MAX_WAIT_TEXT 512
#define OP_MAX_WAIT_SIZE (sizeof(struct op_wait_attachment) + OP_MAX_WAIT_TEXT)

/*
 * The text is a kind, and perhaps a space and a name, which is untrusted:
 *   futex ADDRESS    in hex. With a cookie, it is an offset in that image, reckoned as for its code
 *   file PATH | pipe [PATH] | socket [PROTOCOL [on|to port N]]
 *   descriptor N     when it is not certain which file the thread has by that number
 *   child [NAME] | thread NAME | poll | epoll | sleep | signal
 */
struct op_wait_attachment {
	struct op_record head;
	uint64_t cookie;
	char text[];
};

/* CLOCK_MONOTONIC. For OP_EVENT_WALL, the end of the periods that the sample stands for. */
struct op_time_attachment {
	struct op_record head;
	uint64_t ns;
};

#define OP_TASK_NAME_SIZE 16
#define OP_MAX_TASK_NAMES 16

/*
 * Who a task is, by name: all tasks that are alike in this have one cookie. It comes
 * before the first sample that uses it, and perhaps more than once.
 */
struct op_task_record {
	struct op_record head;
	uint64_t cookie;
	/* The program's cookie; OP_COOKIE_KERNEL for a task that has none. */
	uint64_t program;
	uint64_t nr_names;
	/*
	 * The thread, its process, and then that one's ancestors from the nearest, less any
	 * that has the name of its child. Each ends in NUL.
	 */
	char names[][OP_TASK_NAME_SIZE];
};

#define OP_MAX_MARK 255
#define OP_MAX_SNAPSHOT_NAME 63

/* What a program wrote to the mark or snapshot file, which is untrusted, and when. */
struct op_mark_record {
	struct op_record head;
	uint64_t ns;
	char text[];
};

/* It becomes a directory's name, so this is checked by the module and by its reader. */
static inline int op_is_snapshot_name(const char *name)
{
	size_t i;

	for (i = 0; name[i]; i++) {
		char letter = name[i] | 0x20;

		if (!(letter >= 'a' && letter <= 'z') && !(name[i] >= '0' && name[i] <= '9') &&
		    name[i] != '_' && !(i && (name[i] == '.' || name[i] == '-')))
			return 0;
	}
	return i && i <= OP_MAX_SNAPSHOT_NAME;
}

enum op_abi {
	OP_ABI_NONE,
	OP_ABI_ARM64,
	OP_ABI_ARM,
	OP_ABI_X86_64,
	OP_ABI_I386,
	OP_ABI_MIPS32,
	OP_ABI_RISCV64,
};

/*
 * The copy takes over where a frame-pointer walk met an image that is not on
 * the allowlist. The last frame is in that image, pc is its return address, the stack
 * pointer holds the address of the frame record that gave it, the frame pointer
 * holds the value saved there, and the other registers are unknown. Without this
 * flag, the registers are the user task's own and the last frame is its pc.
 */
#define OP_COPY_CONTINUES 1
/* The task was running Thumb or MIPS16 code. */
#define OP_COPY_COMPACT 2
/* Every byte of a page that could not be read, such as the untouched part of a large array. */
#define OP_COPY_FILLER 0xff

/* Followed by size bytes of stack, padded to 8, then by the mappings. */
struct op_stack_copy {
	/* By DWARF register number. */
	uint64_t regs[32];
	uint64_t pc;
	uint64_t address;
	uint32_t size;
	uint16_t nr_mappings;
	uint8_t abi;
	uint8_t flags;
};

/* Code that a register or a word of the copy pointed into when it was taken. */
struct op_copy_mapping {
	uint64_t start;
	uint64_t end;
	uint64_t cookie;
	uint64_t offset;
};

enum op_image_kind {
	OP_IMAGE_FILE,
	OP_IMAGE_KERNEL,
	OP_IMAGE_MODULE,
	OP_IMAGE_VDSO,
	OP_IMAGE_ANON,
	/* The name says why, in words. Also how a reader takes a kind from a later release. */
	OP_IMAGE_UNKNOWN,
	/* Interpreted functions of one name, which its symbols have. Its own is their file's. */
	OP_IMAGE_SCRIPT,
	/* 32-bit ARM's page of user helpers. It has a base and symbols, and no file. */
	OP_IMAGE_HELPERS,
	OP_NR_IMAGE_KINDS
};

#define OP_IMAGE_DELETED 1
/* Unreadable, or rewritten before it was read: no file can be shown to match. */
#define OP_IMAGE_NO_IDENTITY 2
/* The vDSO of a 32-bit process on a 64-bit kernel. */
#define OP_IMAGE_COMPAT 4
/* A file whose base is known. */
#define OP_IMAGE_HAS_BASE 8
/* A program's code in other memory. Offsets count from its first executable segment. */
#define OP_IMAGE_MOVED 16
/* The daemon adds these two. A file that holds CPython, and a script whose source it has sought. */
#define OP_IMAGE_PYTHON 32
#define OP_IMAGE_SOURCE_SOUGHT 64

/* What identifies and places an image. Fields that do not apply are zero. */
struct op_image_facts {
	uint32_t kind;
	uint32_t flags;
	union {
		/* File: its length. Module: that of its text. Script: that of its source, or 0. */
		uint64_t size;
		/* Anonymous: as "time", for parent_tgid. */
		uint64_t parent_time;
	};
	/* File: when it was modified. Anonymous: when the process began. Unix seconds. */
	uint64_t time;
	/* File without a build ID: see op_text_hash(). Script: a hash of the functions' name. */
	uint64_t text_hash;
	/*
	 * Kernel, module, anonymous: the address of offset 0. File: p_vaddr less
	 * p_offset of its first executable segment, which a debug file alone lacks.
	 */
	uint64_t base;
	union {
		/* Module: the offsets of its init and exit functions, plus one; 0 for none. */
		uint32_t init_entry;
		/* Anonymous: the inner_tgid of the process that this is a fork of, or 0. */
		uint32_t parent_tgid;
		/* CPython: why its frames cannot be read, as an op_python_obstacle. */
		uint32_t obstacle;
		/* Script: the CRC-32 of its source. */
		uint32_t source_crc;
	};
	union {
		uint32_t exit_entry;
		/* CPython: what its obstacle is about. */
		uint32_t obstacle_detail;
	};
	/* Anonymous: the process, its number in its own pid namespace, its user. Script: who first ran it. */
	uint32_t tgid;
	uint32_t inner_tgid;
	uint32_t uid;
	uint32_t build_id_size;
	uint8_t build_id[OP_MAX_BUILD_ID];
};

struct op_image_record {
	struct op_record head;
	uint64_t cookie;
	struct op_image_facts facts;
	/* File: its path. Module: its name. Kernel: "RELEASE VERSION", as in uname. */
	char name[];
};

/* A kernel or module function that a sample touched, from kallsyms. */
struct op_symbol_record {
	struct op_record head;
	uint64_t cookie;
	uint32_t offset;
	uint32_t size;
	char name[];
};

/*
 * Counts are in periods, so a sample adds its weight. Exactly:
 * received = stored + filtered + the sum of the lost. Samples of OP_EVENT_WALL are in
 * none of those. HANDLER_NS and WALL_NS are estimates of the profiler's own time.
 * THREAD_NS is how long the threads that OP_EVENT_WALL covers have lived, from the kernel's
 * list of tasks. Its samples and WALL_LOST should come to as much.
 */
#define OP_STATS(X)                                  \
	X(RECEIVED, "sample_received")               \
	X(STORED, "sample_stored")                   \
	X(FILTERED, "sample_filtered")               \
	X(LOST_OVERFLOW, "sample_lost_overflow")     \
	X(LOST_NO_MM, "sample_lost_no_mm")           \
	X(LOST_NO_MAPPING, "sample_lost_no_mapping") \
	X(LOST_INVALID_PC, "sample_invalid_eip")     \
	X(INTERRUPTS, "interrupts")                  \
	X(THROTTLED, "sample_throttled")             \
	X(LATE, "sample_late")                       \
	X(MISSED, "period_missed")                   \
	X(REARMED, "counter_rearmed")                \
	X(BACKTRACE_ABORTED, "backtrace_aborted")    \
	X(BT_LOST_NO_MAPPING, "bt_lost_no_mapping")  \
	X(LOCKED, "address_space_locked")            \
	X(NAMES_LOST, "event_lost_overflow")         \
	X(WALL_LOST, "wall_lost")                    \
	X(HANDLER_NS, "handler_ns")                  \
	X(THREAD_NS, "thread_ns")                    \
	X(WALL_SAMPLES, "wall_samples")              \
	X(WALL_THROTTLED, "wall_throttled")          \
	X(WALL_NS, "wall_ns")                        \
	X(DETACHED, "sample_detached")

#define OP_STAT_ENUM(id, name) OP_STAT_##id,
enum op_stat {
	OP_STATS(OP_STAT_ENUM) OP_NR_STATS
};

/*
 * Totals since the buffer was opened, matching the samples before this record.
 * Its size tells how many values it has.
 */
struct op_stats_record {
	struct op_record head;
	/* The number of dumps asked for so far, all of which this record completes. */
	uint64_t dump;
	uint64_t enabled_ns;
	/* 1 while sampling is on. Every start and stop is followed by one of these records. */
	uint64_t enabled;
	uint64_t values[OP_NR_STATS];
};

/* The scheduler's own figures for some tasks. */
struct op_task_times {
	uint64_t run_ns;
	/* Most kernels count these two in whole ticks, so their sum is only about run_ns. */
	uint64_t user_ns;
	uint64_t system_ns;
	uint64_t sleeps;
};

/* Precedes the samples of a pass. Its totals run from the opening of the buffer. */
struct op_charge_record {
	struct op_record head;
	/* Now: CLOCK_MONOTONIC, and Unix seconds. */
	uint64_t ns;
	uint64_t date;
	uint64_t tick_ns;
	/* The most run time that the scheduler has yet to charge, at any moment. */
	uint64_t lag_ns;
	/* The stretches of sampling that "times" covers. */
	uint64_t starts;
	/* Of the profiled tasks, which the idle task is not. They may be too low. */
	struct op_task_times times;
};

/* Precedes the samples of a pass, while cycles are sampled. */
struct op_speeds_record {
	struct op_record head;
	/* By CPU: its mean speed while busy, since the last such record; 0 if that is not known. */
	uint64_t khz[];
};

/* One line on how far to trust the profile, for reports to repeat. */
struct op_note_record {
	struct op_record head;
	char text[];
};

#define OP_TEXT_HASH_SEED 0x6f70726f66696c65ULL

/*
 * The identity of a file with no build ID: this hash, chained from the seed over
 * the file bytes of each executable PT_LOAD segment in header order, less any
 * part that lies before the end of the program headers. Stripping and copying
 * keep it. Feed a segment in multiples of 8 bytes, except for its last piece.
 */
static inline uint64_t op_text_hash(uint64_t hash, const uint8_t *bytes, size_t size)
{
	while (size) {
		size_t i, piece = size < 8 ? size : 8;
		uint64_t word = 0;

		if (piece == 8)
			__builtin_memcpy(&word, bytes, 8);
		else
			for (i = 0; i < piece; i++)
				((uint8_t *)&word)[i] = bytes[i];
#if __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__
		word = __builtin_bswap64(word);
#endif
		hash = (hash ^ word) * 0x9e3779b97f4a7c15ULL;
		hash ^= hash >> 29;
		bytes += piece;
		size -= piece;
	}
	return hash;
}

#endif
