// SPDX-License-Identifier: GPL-2.0
#include <elf.h>
#include <fcntl.h>
#include <string.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

#include "directory.h"
#include "driver/oprofilefs.h"
#include "jit_names.h"
#include "machine.h"
#include "vdso.h"

#define padded(size) (((size_t)(size) + 3) & ~(size_t)3)

static void add_kernel_build_id(struct op_image_facts *facts)
{
	char notes[2048];
	int length = read_text(AT_FDCWD, "/sys/kernel/notes", notes, sizeof(notes));
	Elf32_Nhdr note;

	for (size_t at = 0; length > 0 && at + sizeof(note) <= (size_t)length;) {
		const char *name = notes + at + sizeof(note);

		memcpy(&note, notes + at, sizeof(note));
		if (note.n_namesz > sizeof(notes) || note.n_descsz > sizeof(notes))
			return;
		at += sizeof(note) + padded(note.n_namesz) + padded(note.n_descsz);
		if (at <= (size_t)length && note.n_type == NT_GNU_BUILD_ID && note.n_namesz == 4 &&
		    !memcmp(name, "GNU", 4) && note.n_descsz <= OP_MAX_BUILD_ID) {
			memcpy(facts->build_id, name + 4, note.n_descsz);
			facts->build_id_size = note.n_descsz;
		}
	}
}

int64_t now_ms(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return now.tv_sec * INT64_C(1000) + now.tv_nsec / 1000000;
}

void add_local_facts(struct op_session *session)
{
	for (size_t i = 0; i < session->nr_images; i++) {
		struct op_image *image = &session->images[i];

		if (image->facts.kind == OP_IMAGE_KERNEL && !image->facts.build_id_size)
			add_kernel_build_id(&image->facts);
		else if (image->facts.kind == OP_IMAGE_VDSO && !image->contents)
			add_vdso(session, i);
	}
	name_jit_code(session);
}

/* False if the driver has no such directory. */
static bool copy_stats(int session_directory, const char *path, const char *const names[4])
{
	char value[24], old_value[24];
	int from, to;

	from = op_driver_open(path, O_PATH);
	if (from < 0)
		return false;
	to = open_directory(session_directory, path, true);
	for (size_t i = 0; to >= 0 && i < 4; i++) {
		read_text(from, names[i], value, sizeof(value));
		read_text(to, names[i], old_value, sizeof(old_value));
		if (strcmp(value, old_value))
			replace_file(to, names[i], value);
	}
	if (to >= 0)
		close(to);
	close(from);
	return true;
}

void copy_driver_stats(int session_directory)
{
	static const char *const global[] = { "event_lost_overflow", "sample_lost_no_mm",
					      "sample_lost_no_mapping", "bt_lost_no_mapping" };
	static const char *const per_cpu[] = { "sample_received", "sample_lost_overflow",
					       "backtrace_aborted", "sample_invalid_eip" };
	unsigned int cpu = 0;
	char path[32];

	copy_stats(session_directory, "stats", global);
	do
		snprintf(path, sizeof(path), "stats/cpu%u", cpu++);
	while (copy_stats(session_directory, path, per_cpu));
}
