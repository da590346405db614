// SPDX-License-Identifier: GPL-2.0
#include "profile/images.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "base/paths.h"

/* The part of an address space that one anonymous image stands for. */
#define ANON_WINDOW (1ULL << 32)

static char *name_of(const struct op_images *images, const struct op_image *image)
{
	const struct op_image_facts *facts = &image->facts;

	if (op_is_kernel_kind(facts->kind) && images->hides_kernel)
		return op_strdup("/no-vmlinux");
	switch (facts->kind) {
	case OP_IMAGE_KERNEL:
		return op_strdup(images->search->recorded_vmlinux ?: "/vmlinux");
	case OP_IMAGE_MODULE:
		return op_format("/%s", image->name);
	case OP_IMAGE_VDSO:
		return op_strdup(facts->flags & OP_IMAGE_COMPAT ? "[vdso32]" : "[vdso]");
	case OP_IMAGE_ANON:
		return op_format("anon (tgid:%" PRIu32 " range:0x%" PRIx64 "-0x%" PRIx64 ")",
				 facts->tgid, facts->base, (uint64_t)(facts->base + ANON_WINDOW));
	}
	return op_strdup(image->name);
}

uint32_t op_add_object(struct op_images *images, char *name, const char *short_name,
		       enum op_image_kind kind)
{
	*op_append(images->objects, images->nr_objects) =
		(struct op_object){ name, short_name, .kind = kind };
	return images->nr_objects - 1;
}

static void make_objects(struct op_images *images, const struct op_session *session)
{
	struct op_strings names = { 0 };

	for (size_t i = 0; i < images->count; i++) {
		char *name = name_of(images, &session->images[i]);

		images->object_of[i] = op_strings_add(&names, name);
		if (images->object_of[i] < images->nr_objects)
			free(name);
		else
			op_add_object(images, name, *name == '/' ? op_base_name(name) : name,
				      session->images[i].facts.kind);
	}
	op_strings_free(&names);
}

static bool is_namesake(const char *path, const struct op_image *image)
{
	struct stat status;

	return image->facts.kind == OP_IMAGE_FILE &&
	       !strcmp(op_base_name(path), op_base_name(image->name)) && !stat(path, &status) &&
	       S_ISREG(status.st_mode);
}

/* Scripts have no identity. So a file here is taken for the one script of its name, if any. */
static struct op_object *script_called(const struct op_images *images, const char *path)
{
	struct op_object *found = NULL;
	size_t count = 0;

	for (struct op_object *object = images->objects;
	     object < images->objects + images->nr_objects; object++) {
		if (object->kind == OP_IMAGE_SCRIPT &&
		    !strcmp(op_base_name(object->name), op_base_name(path))) {
			found = object;
			count++;
		}
	}
	return count == 1 ? found : NULL;
}

/* A word that is a file here names that file's image, wherever the board kept it. */
static void mark_file(struct op_images *images, const struct op_session *session, enum op_tag tag,
		      const char *word)
{
	char *path = realpath(word, NULL);
	struct op_object *script = path ? script_called(images, word) : NULL;

	if (script && !script->named_file)
		script->named_file = op_strdup(path);
	for (size_t i = 0; path && i < session->nr_images; i++) {
		const struct op_image *image = &session->images[i];
		bool is_image = op_file_is_image(path, image);

		if (is_image || !strcmp(path, image->name) || op_image_object(images, i) == script)
			images->named_by[i] |= 1 << tag;
		/* Another build of the same name is listed too, so that a warning names it. */
		if ((is_image || is_namesake(path, image)) &&
		    !op_words_have(&images->named_files, path))
			op_words_add(&images->named_files, path);
	}
	free(path);
}

static void mark_images(struct op_images *images, const struct op_session *session, enum op_tag tag,
			const struct op_words *words)
{
	for (size_t i = 0; i < words->count; i++)
		mark_file(images, session, tag, words->items[i]);
	for (size_t i = 0; words->count && i < images->count; i++) {
		struct op_object *object = op_image_object(images, i);
		char *module_file = op_format("%s.ko", object->name);

		if (op_words_match_path(words, object->name) ||
		    (object->kind == OP_IMAGE_MODULE && op_words_match_path(words, module_file)))
			images->named_by[i] |= 1 << tag;
		if (session->images[i].facts.kind == OP_IMAGE_SCRIPT &&
		    images->named_by[i] & OP_CHOOSING_TAGS)
			images->names_scripts = object->is_named = true;
		free(module_file);
	}
}

static int check_vmlinux(const char *vmlinux, const struct op_session *session,
			 struct op_error *error)
{
	const struct op_image *kernel = NULL;

	for (size_t i = 0; vmlinux && i < session->nr_images; i++) {
		if (session->images[i].facts.kind != OP_IMAGE_KERNEL)
			continue;
		kernel = &session->images[i];
		if (op_file_is_image(vmlinux, kernel))
			return 0;
	}
	if (!kernel)
		return 0;
	return op_fail(error, "%s does not match the kernel that was profiled, %s: its %s differs",
		       vmlinux, kernel->name,
		       kernel->facts.build_id_size ? "build ID" : "version banner");
}

int op_find_images(struct op_images *images, const struct op_recording *recording,
		   const struct op_options *options, const struct op_specification *specification,
		   struct op_error *error)
{
	static const enum op_tag tags[] = { OP_TAG_IMAGE, OP_TAG_IMAGE_EXCLUDE, OP_TAG_LIB_IMAGE,
					    OP_TAG_PATH };
	const struct op_session *session = &recording->session;
	struct op_search *search = op_calloc(1, sizeof(*search));
	bool no_vmlinux = !strcmp(session->run.vmlinux, "none");

	*search = options->search;
	search->archives = recording->archives.items;
	search->nr_archives = recording->archives.count;
	search->only_archives = recording->is_archive;
	if (*session->run.vmlinux && !no_vmlinux)
		search->recorded_vmlinux = session->run.vmlinux;
	*images = (struct op_images){
		.binaries = op_calloc(session->nr_images, sizeof(struct op_binary *)),
		.object_of = op_calloc(session->nr_images, sizeof(uint32_t)),
		.named_by = op_calloc(session->nr_images, sizeof(uint32_t)),
		.count = session->nr_images,
		.hides_kernel = no_vmlinux && !search->vmlinux && !options->kallsyms,
		.search = search,
	};
	make_objects(images, session);
	for (size_t i = 0; i < ARRAY_SIZE(tags); i++)
		mark_images(images, session, tags[i], &specification->values[tags[i]]);
	search->files = images->named_files.items;
	search->nr_files = images->named_files.count;
	for (size_t i = 0; i < images->count; i++)
		images->binaries[i] = op_binary_new(&session->images[i], search);
	return check_vmlinux(search->vmlinux, session, error);
}

void op_images_free(struct op_images *images)
{
	for (size_t i = 0; i < images->count; i++)
		op_binary_free(images->binaries[i]);
	for (size_t i = 0; i < images->nr_objects; i++) {
		free(images->objects[i].name);
		free(images->objects[i].named_file);
	}
	op_words_free(&images->named_files);
	free(images->binaries);
	free(images->object_of);
	free(images->named_by);
	free(images->objects);
	free(images->search);
}

int op_check_unchanged(const struct op_images *images, struct op_error *error)
{
	for (size_t i = 0; i < images->count; i++) {
		const char *path = op_binary_changed_path(images->binaries[i]);

		if (path)
			return op_fail(error, "%s changed while it was being read: run this again",
				       path);
	}
	return 0;
}

bool op_is_c_library(const struct op_object *object)
{
	static const char *const prefixes[] = { "libc.so", "libc-",	 "libm.so",
						"libm-",   "libpthread", "ld-" };

	for (size_t i = 0; i < ARRAY_SIZE(prefixes); i++) {
		if (!strncmp(object->short_name, prefixes[i], strlen(prefixes[i])))
			return true;
	}
	return false;
}

const char *op_task_name(const struct op_images *images, const struct op_session *session,
			 const struct op_context *context, enum op_tag process_or_thread)
{
	uint32_t name = process_or_thread == OP_TAG_THREAD && context->thread_name ?
				context->thread_name :
				context->process_name;

	return name ? op_session_task_name(session, name) :
		      op_image_object(images, context->application)->short_name;
}
