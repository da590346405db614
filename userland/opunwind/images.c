// SPDX-License-Identifier: GPL-2.0
#include <link.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>

#include "base/paths.h"
#include "images.h"
#include "unwind/waypoints.h"

#define SAMPLES_TO_ALLOW 16
/* Every image has some assembly. It may cut one stack in this many, or two in quick succession. */
#define SAMPLES_PER_LACK 200
#define MAX_DOUBT (2 * SAMPLES_PER_LACK)
#define MAX_SITES (1 << 17)
#define MAX_OPEN_IMAGES 128

/* A live kernel gives us the vDSO that it gives to every process of our own word size. */
static void borrow_vdso(struct op_image *image)
{
	ElfW(Ehdr) *header = (ElfW(Ehdr) *)getauxval(AT_SYSINFO_EHDR);

	if (header) {
		image->contents = (uint8_t *)header;
		image->contents_size = header->e_shoff + header->e_shnum * header->e_shentsize;
	}
}

static struct image *new_image(struct images *images, uint64_t cookie,
			       const struct op_image_facts *facts, const char *name)
{
	struct image *image = op_calloc(1, sizeof(*image));

	image->cookie = cookie;
	/* Under --python=off, the daemon does not look. -X perf may be in use all the same. */
	image->is_python = facts->flags & OP_IMAGE_PYTHON || strstr(op_base_name(name), "python");
	image->recorded.facts = *facts;
	image->recorded.name = op_strdup(name);
	if (facts->kind == OP_IMAGE_VDSO && images->live &&
	    !(facts->flags & OP_IMAGE_COMPAT) == !images->compat)
		borrow_vdso(&image->recorded);
	op_code_init(&image->code, op_binary_new(&image->recorded, &images->search));
	return image;
}

static void free_image(struct image *image)
{
	op_code_free(&image->code);
	op_binary_free(image->code.binary);
	free(image->recorded.name);
	free(image);
}

void images_init(struct images *images)
{
	const struct op_image_facts facts = { .kind = OP_IMAGE_UNKNOWN };

	images->unknown = new_image(images, OP_COOKIE_NONE, &facts, "unknown");
	images->unknown->fp = FP_FORBIDDEN;
}

void images_forget(struct images *images)
{
	while (images->count)
		free_image(images->items[--images->count]);
	op_index_free(&images->index);
}

void images_free(struct images *images)
{
	images_forget(images);
	free_image(images->unknown);
	free(images->items);
}

static bool has_cookie(const void *owner, uint32_t item, const void *key)
{
	return ((const struct images *)owner)->items[item]->cookie == *(const uint64_t *)key;
}

static uint64_t hash_image(const void *owner, uint32_t item)
{
	return op_hash_word(0, ((const struct images *)owner)->items[item]->cookie);
}

struct image *images_find(struct images *images, uint64_t cookie)
{
	uint32_t item =
		op_index_find(&images->index, op_hash_word(0, cookie), has_cookie, images, &cookie);

	if (item == OP_NOT_FOUND)
		return images->unknown;
	images->items[item]->is_in_use = true;
	return images->items[item];
}

void images_add(struct images *images, const struct op_image_record *record)
{
	struct image *known = images_find(images, record->cookie);

	if (known != images->unknown)
		known->is_python |= !!(record->facts.flags & OP_IMAGE_PYTHON);
	if (known != images->unknown || images->count == OP_MAX_IMAGES)
		return;
	*op_append(images->items, images->count) =
		new_image(images, record->cookie, &record->facts, record->name);
	op_index_add(&images->index, images->count - 1, hash_image, images);
}

static void forbid_fp(struct images *images, struct image *image)
{
	/* Even if undecided: it may have been allowed before images_forget(). */
	images->send_command(OP_COMMAND_FORBID_FP, image->cookie);
	image->fp = FP_FORBIDDEN;
}

static void allow_fp(struct images *images, struct image *image)
{
	image->fp = FP_ALLOWED;
	images->send_command(OP_COMMAND_ALLOW_FP, image->cookie);
}

static bool can_be_walked(struct op_code *code)
{
	return op_code_keeps_records(code) &&
	       !(code->isa && code->isa->target->has_poor_frame_pointers);
}

void images_blame(struct images *images, struct image *image)
{
	image->doubt += SAMPLES_PER_LACK;
	if (images->send_command && image->fp != FP_FORBIDDEN && image->doubt > MAX_DOUBT)
		forbid_fp(images, image);
}

void images_pass(struct images *images, struct image *image)
{
	if (image->last_sample == images->sample_number)
		return;
	image->last_sample = images->sample_number;
	image->nr_samples++;
	image->doubt -= !!image->doubt;
}

void images_observe(struct images *images, struct image *image, const struct op_site *site)
{
	if (!images->send_command || site->role == OP_SITE_ANONYMOUS)
		return;
	images_pass(images, image);
	if (site->role == OP_SITE_ORDINARY &&
	    (site->fp_use == OP_FP_LACKING || site->fp_use == OP_FP_BORROWED))
		images_blame(images, image);
	if (image->fp != FP_UNDECIDED)
		return;

	/* A copy is no use without the file, and a report that has it can check the walk. */
	if (site->role == OP_SITE_NO_FILE) {
		allow_fp(images, image);
	} else if (image->nr_samples >= SAMPLES_TO_ALLOW && !image->doubt) {
		if (can_be_walked(&image->code))
			allow_fp(images, image);
		else
			forbid_fp(images, image);
	}
}

static void close_files(struct images *images, struct image *image)
{
	op_code_close(&image->code);
	op_binary_free(image->code.binary);
	image->code.binary = op_binary_new(&image->recorded, &images->search);
}

size_t images_count_sites(const struct images *images)
{
	size_t count = 0;

	for (size_t i = 0; i < images->count; i++)
		count += images->items[i]->code.nr_sites;
	return count;
}

void images_forget_sites(struct images *images)
{
	for (size_t i = 0; i < images->count; i++)
		op_code_forget_sites(&images->items[i]->code);
}

void images_close_files(struct images *images)
{
	for (size_t i = 0; i < images->count; i++) {
		if (images->items[i]->code.opened)
			close_files(images, images->items[i]);
	}
	op_forget_waypoints();
}

bool images_tidy(struct images *images)
{
	size_t nr_sites = 0, nr_open = 0;

	for (size_t i = 0; i < images->count; i++) {
		struct image *image = images->items[i];

		if (image->code.opened && (!image->is_in_use || nr_open == MAX_OPEN_IMAGES))
			close_files(images, image);
		image->is_in_use = false;
		nr_open += image->code.opened;
		if (nr_sites + image->code.nr_sites > MAX_SITES)
			op_code_forget_sites(&image->code);
		nr_sites += image->code.nr_sites;
	}
	return nr_open;
}
