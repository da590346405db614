// SPDX-License-Identifier: GPL-2.0
/* Reads what identifies an ELF file. Any user may have written it, so nothing in it is trusted. */
#include <linux/elf.h>
#include <linux/highmem.h>
#include <linux/pagemap.h>
#include <linux/sched/signal.h>
#include <linux/sizes.h>
#include <linux/slab.h>

#include "compat/compat.h"
#include "images/elf_identity.h"

#define MAX_SEGMENTS 256
#define MAX_HASHED_BYTES SZ_256M
#define CHUNK SZ_4K
#define NOTE_GNU_BUILD_ID 3

struct elf {
	struct file *file;
	atomic_t *progress;
	u8 *chunk;
	bool wide;
	u64 segments_at;
	unsigned int nr_segments;
};

struct inode *op_data_inode(struct file *file)
{
	struct dentry *dentry = file->f_path.dentry;

	/* A mapping's file is the layer's already, whatever its path. */
	return file_inode(file) == d_inode(dentry) ? d_real_inode(dentry) : file_inode(file);
}

static int read_cached(struct file *file, void *to, size_t size, u64 position)
{
	struct address_space *mapping = op_data_inode(file)->i_mapping;

	while (size) {
		struct page *page = find_get_page(mapping, position >> PAGE_SHIFT);
		size_t at = offset_in_page(position), copied = 0;

		if (!page)
			return -EAGAIN;
		if (PageUptodate(page)) {
			copied = min_t(size_t, size, PAGE_SIZE - at);
			memcpy_from_page(to, page, at, copied);
		}
		put_page(page);
		if (!copied)
			return -EAGAIN;
		to += copied;
		size -= copied;
		position += copied;
	}
	return 0;
}

static int read_at(const struct elf *elf, void *to, size_t size, u64 position)
{
	u64 length = i_size_read(file_inode(elf->file));
	loff_t at = position;

	if (position > length || size > length - position || !(elf->file->f_mode & FMODE_READ))
		return -ENOEXEC;
	if (!elf->progress)
		return read_cached(elf->file, to, size, position);
	if (signal_pending(current))
		return -EINTR;
	atomic_inc(elf->progress);
	return kernel_read(elf->file, to, size, &at) == size ? 0 : -EIO;
}

static size_t segment_size(const struct elf *elf)
{
	return elf->wide ? sizeof(Elf64_Phdr) : sizeof(Elf32_Phdr);
}

static int read_header(struct elf *elf)
{
	union {
		Elf32_Ehdr narrow;
		Elf64_Ehdr wide;
	} header;
	int error = read_at(elf, &header, sizeof(header), 0);

	if (error)
		return error;
	elf->wide = header.wide.e_ident[EI_CLASS] == ELFCLASS64;
	elf->segments_at = elf->wide ? header.wide.e_phoff : header.narrow.e_phoff;
	elf->nr_segments = elf->wide ? header.wide.e_phnum : header.narrow.e_phnum;
	if (memcmp(header.wide.e_ident, ELFMAG, SELFMAG) || elf->nr_segments > MAX_SEGMENTS ||
	    (elf->wide ? header.wide.e_phentsize : header.narrow.e_phentsize) != segment_size(elf))
		return -ENOEXEC;
	return 0;
}

static int read_segment(const struct elf *elf, unsigned int number, Elf64_Phdr *segment)
{
	u64 position = elf->segments_at + number * segment_size(elf);
	Elf32_Phdr narrow = {};
	int error;

	if (elf->wide)
		return read_at(elf, segment, sizeof(*segment), position);
	error = read_at(elf, &narrow, sizeof(narrow), position);
	*segment = (Elf64_Phdr){ .p_type = narrow.p_type,
				 .p_flags = narrow.p_flags,
				 .p_offset = narrow.p_offset,
				 .p_vaddr = narrow.p_vaddr,
				 .p_filesz = narrow.p_filesz };
	return error;
}

/*
 * Searches rather than parses, as a module's note lies somewhere in its read-only
 * data, between variables that KASAN guards. Two notes mean that one is only data.
 */
__no_sanitize_address bool op_find_build_id(const void *memory, size_t size,
					    struct op_image_facts *facts)
{
	const u8 *at = PTR_ALIGN(memory, 4), *end = memory + size;
	const size_t header = sizeof(Elf32_Nhdr) + sizeof("GNU");
	unsigned int found = 0, i;

	for (; at + header < end; at += 4) {
		const Elf32_Nhdr *note = (const void *)at;
		const u8 *name = at + sizeof(*note);

		if (note->n_namesz != sizeof("GNU") || note->n_type != NOTE_GNU_BUILD_ID ||
		    name[0] != 'G' || name[1] != 'N' || name[2] != 'U' || !note->n_descsz ||
		    note->n_descsz > min_t(size_t, OP_MAX_BUILD_ID, end - at - header))
			continue;
		found++;
		facts->build_id_size = note->n_descsz;
		for (i = 0; i < note->n_descsz; i++)
			facts->build_id[i] = READ_ONCE(at[header + i]);
	}
	if (found != 1)
		facts->build_id_size = 0;
	return found == 1;
}

static bool is_code(const Elf64_Phdr *segment)
{
	return segment->p_type == PT_LOAD && (segment->p_flags & PF_X);
}

static int read_base_and_build_id(const struct elf *elf, struct op_image_facts *facts)
{
	Elf64_Phdr segment;
	unsigned int i;

	for (i = 0; i < elf->nr_segments; i++) {
		int error = read_segment(elf, i, &segment);
		size_t size;

		if (error)
			return error;
		if (is_code(&segment) && !(facts->flags & OP_IMAGE_HAS_BASE)) {
			facts->base = segment.p_vaddr -
				      (facts->flags & OP_IMAGE_MOVED ? 0 : segment.p_offset);
			facts->flags |= OP_IMAGE_HAS_BASE;
		}
		size = min_t(u64, segment.p_filesz, CHUNK);
		if (segment.p_type != PT_NOTE || facts->build_id_size)
			continue;
		error = read_at(elf, elf->chunk, size, segment.p_offset);
		if (!error)
			op_find_build_id(elf->chunk, size, facts);
		/* A note that lies outside the file is no reason to give up on it. */
		else if (error != -ENOEXEC)
			return error;
	}
	return 0;
}

static int hash_range(const struct elf *elf, u64 at, u64 end, u64 *hash)
{
	for (; at < end; at += CHUNK) {
		size_t size = min_t(u64, end - at, CHUNK);
		int error = read_at(elf, elf->chunk, size, at);

		if (error)
			return error;
		*hash = op_text_hash(*hash, elf->chunk, size);
		cond_resched();
	}
	return 0;
}

static int hash_text(const struct elf *elf, u64 *hash)
{
	u64 headers_end = elf->segments_at + elf->nr_segments * segment_size(elf);
	u64 allowed = MAX_HASHED_BYTES;
	Elf64_Phdr segment;
	unsigned int i;
	int error = 0;

	*hash = OP_TEXT_HASH_SEED;
	for (i = 0; i < elf->nr_segments && !error; i++) {
		error = read_segment(elf, i, &segment);
		if (error || !is_code(&segment))
			continue;
		if (segment.p_filesz > allowed)
			return -EFBIG;
		allowed -= segment.p_filesz;
		error = hash_range(elf, max_t(u64, segment.p_offset, headers_end),
				   segment.p_offset + segment.p_filesz, hash);
	}
	return error;
}

int op_elf_identify(struct file *file, struct op_image_facts *facts, atomic_t *progress)
{
	struct elf elf = { .file = file,
			   .progress = progress,
			   .chunk = kmalloc(CHUNK, GFP_KERNEL | __GFP_NOWARN) };
	int error = elf.chunk ? read_header(&elf) : -ENOMEM;

	if (!error)
		error = read_base_and_build_id(&elf, facts);
	if (!error && !facts->build_id_size)
		error = hash_text(&elf, &facts->text_hash);
	kfree(elf.chunk);
	return error;
}
