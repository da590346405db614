// SPDX-License-Identifier: GPL-2.0
/* Writes the image records of user code. Runs in the naming worker. */
#include <linux/delay.h>
#include <linux/file.h>
#include <linux/sched/mm.h>
#include <linux/slab.h>

#include "arch/arch.h"
#include "buffer/metadata.h"
#include "images/cookie.h"
#include "images/file_identity.h"
#include "images/user_images.h"

#define DELETED_SUFFIX " (deleted)"
/* A process can keep its own lock for ever, and must not keep the worker with it. */
#define LOCK_ATTEMPTS 20

static u64 unix_seconds(u64 since_boot_ns)
{
	return div_u64(ktime_get_real_ns() - ktime_get_boottime_ns() + since_boot_ns, NSEC_PER_SEC);
}

int op_name_anonymous(const struct op_name_request *request)
{
	struct op_image_facts facts = {
		.kind = OP_IMAGE_ANON,
		.time = unix_seconds(request->time_ns),
		.parent_time = request->parent_tgid ? unix_seconds(request->parent_time_ns) : 0,
		.base = request->address & ~OP_ANON_WINDOW_MASK,
		.tgid = request->tgid,
		.inner_tgid = request->inner_tgid,
		.parent_tgid = request->parent_tgid,
		.uid = request->uid,
	};

	return op_post_image(request->cookie, &facts, "anon");
}

static int name_helpers(const struct op_user_helper *helper)
{
	struct op_image_facts facts = { .kind = OP_IMAGE_HELPERS, .base = OP_HELPERS_START };
	int error = op_post_image(OP_COOKIE_HELPERS, &facts, "[vectors]");

	for (; !error && helper->name; helper++) {
		struct op_symbol_record symbol = { .cookie = OP_COOKIE_HELPERS,
						   .offset = helper->offset,
						   .size = helper->size };

		error = op_metadata_post(OP_RECORD_SYMBOL, &symbol, sizeof(symbol), helper->name);
	}
	return error;
}

int op_name_fixed_images(void)
{
	const struct op_user_helper *helpers = op_user_helpers();
	struct op_image_facts vdso = { .kind = OP_IMAGE_VDSO };
	int error = op_post_image(OP_COOKIE_VDSO, &vdso, "[vdso]");

	vdso.flags = OP_IMAGE_COMPAT;
	if (!error && IS_ENABLED(CONFIG_COMPAT))
		error = op_post_image(OP_COOKIE_COMPAT_VDSO, &vdso, "[vdso]");
	return !error && helpers ? name_helpers(helpers) : error;
}

static const char *path_of(struct file *file, char *buffer, struct op_image_facts *facts)
{
	const struct path *path = op_file_path(file);
	char *name = d_path(path, buffer, PATH_MAX);
	size_t length, suffix = strlen(DELETED_SUFFIX);

	if (IS_ERR(name))
		return "(path too long)";
	length = strlen(name);
	/* A file with no directory, such as a memfd, is marked without being unlinked. */
	if ((d_unlinked(path->dentry) || !file_inode(file)->i_nlink) && length > suffix &&
	    !strcmp(name + length - suffix, DELETED_SUFFIX)) {
		name[length - suffix] = '\0';
		facts->flags |= OP_IMAGE_DELETED;
	}
	return name;
}

static u64 modified_ns(struct file *file)
{
	struct timespec64 modified = op_inode_mtime(file_inode(file));

	return timespec64_to_ns(&modified);
}

static int post_file(u64 cookie, struct file *file, u64 sampled_ns, bool moved)
{
	struct op_image_facts facts = { .kind = OP_IMAGE_FILE,
					.flags = moved ? OP_IMAGE_MOVED : 0 };
	char *buffer = kmalloc(PATH_MAX, GFP_KERNEL | __GFP_NOWARN);
	int error = buffer ? op_identify_file(file, &facts) : -ENOMEM;

	if (error == -ENOEXEC && modified_ns(file) == sampled_ns)
		op_cookie_set_add(&op_jit_files, op_inode_cookie(file->f_mapping->host));
	if (error != -ENOMEM) {
		/* Checked after reading: a rewritten file must not lend the old samples its ID. */
		if (error || modified_ns(file) != sampled_ns)
			facts = (struct op_image_facts){ .kind = OP_IMAGE_FILE,
							 .flags = OP_IMAGE_NO_IDENTITY };
		facts.size = i_size_read(file_inode(file));
		facts.time = div_u64(sampled_ns, NSEC_PER_SEC);
		error = op_post_image(cookie, &facts, path_of(file, buffer, &facts));
	}
	kfree(buffer);
	return error;
}

static bool lock_patiently(struct mm_struct *mm)
{
	int attempt;

	for (attempt = 0; attempt < LOCK_ATTEMPTS; attempt++) {
		if (mmap_read_trylock(mm))
			return true;
		usleep_range(100, 500);
	}
	return false;
}

/* The file at the address, if it is still the one that the cookie stands for. */
static struct file *find_file(const struct op_name_request *request)
{
	struct vm_area_struct *vma;
	struct file *file = NULL;

	if (!mmget_not_zero(request->mm))
		return NULL;
	if (lock_patiently(request->mm)) {
		vma = find_vma(request->mm, request->address);
		if (vma && vma->vm_file &&
		    op_file_cookie(vma->vm_file->f_mapping->host) == request->cookie)
			file = get_file(vma->vm_file);
		mmap_read_unlock(request->mm);
	}
	op_mmput_async(request->mm);
	return file;
}

int op_name_file(const struct op_name_request *request)
{
	struct file *file;
	int error;

	if (request->file)
		return post_file(request->cookie, request->file, request->time_ns, request->moved);
	file = find_file(request);
	if (!file)
		return -ESTALE;
	error = post_file(request->cookie, file, modified_ns(file), false);
	fput(file);
	return error;
}
