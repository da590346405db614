/* SPDX-License-Identifier: GPL-2.0 */
/* The second step: gives each recorded image its file, and the name that reports list it under. */
#ifndef OP_IMAGES_H
#define OP_IMAGES_H

#include "profile/recording.h"

/* The tags that choose images, as bits of op_images.named_by. */
#define OP_CHOOSING_TAGS (1U << OP_TAG_IMAGE | 1U << OP_TAG_PATH)

/* What reports list as an image or an application. Several recorded images may be one. */
struct op_object {
	/* A path, or a name such as "/no-vmlinux" or "anon (tgid:7 range:0x1000-0x2000)". */
	char *name;
	/* Points into name. */
	const char *short_name;
	enum op_image_kind kind;
	/* For a script: the specification names it; and if as a file on this machine, its path. */
	bool is_named;
	char *named_file;
};

struct op_images {
	/* By image: its file, which is read on demand; its object; a bit for each tag that names it. */
	struct op_binary **binaries;
	uint32_t *object_of;
	uint32_t *named_by;
	size_t count;
	struct op_object *objects;
	size_t nr_objects;
	/* The kernel and its modules are all "/no-vmlinux". */
	bool hides_kernel;
	/* The specification names a script, which selects the stacks that pass through it. */
	bool names_scripts;
	/* The files on this machine that it names. */
	struct op_words named_files;
	/* The binaries point to this, so it is allocated apart. */
	struct op_search *search;
};

/* Fails if --vmlinux is another kernel. Free @images whatever the result, and before @recording. */
int op_find_images(struct op_images *images, const struct op_recording *recording,
		   const struct op_options *options, const struct op_specification *specification,
		   struct op_error *error);
void op_images_free(struct op_images *images);
/* Fails if a file was rewritten while open. Names and lines are read late, so ask last. */
int op_check_unchanged(const struct op_images *images, struct op_error *error);

/* Takes over @name, and returns the object's number. */
uint32_t op_add_object(struct op_images *images, char *name, const char *short_name,
		       enum op_image_kind kind);
bool op_is_c_library(const struct op_object *object);

static inline struct op_object *op_image_object(const struct op_images *images, uint32_t image)
{
	return &images->objects[images->object_of[image]];
}

/* The name of a context's process or thread, or of its program where those were not recorded. */
const char *op_task_name(const struct op_images *images, const struct op_session *session,
			 const struct op_context *context, enum op_tag process_or_thread);

#endif
