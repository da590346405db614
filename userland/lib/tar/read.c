// SPDX-License-Identifier: GPL-2.0
/* Parsing a tar as GNU tar, bsdtar and busybox write it. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <tar.h>
#include <unistd.h>
#include <zlib.h>

#include "base/paths.h"
#include "tar/format.h"

#define MAX_KEYWORD_BYTES (64 << 10)
#define GZIP_MAGIC "\x1f\x8b"
#define FOREIGN "is not a profile: operf -o and oparchive --file make those"

struct reader {
	gzFile in;
	int out;
	uint64_t nr_read;
	uint64_t nr_written;
	size_t nr_headers;
	/* For the next member, in place of the name and the link's target in its header. */
	char *long_name;
	char *long_link;
	struct op_error *error;
};

static int explain_failure(struct reader *reader)
{
	int cause;

	gzerror(reader->in, &cause);
	if (cause == Z_ERRNO)
		return op_fail(reader->error, "cannot be read: %s", strerror(errno));
	if (cause != Z_OK && cause != Z_BUF_ERROR)
		return op_fail(reader->error, "is corrupt: copy it again, as binary data");
	if (cause == Z_OK && !reader->nr_headers)
		return op_fail(reader->error, gztell(reader->in) ? FOREIGN : "is empty");
	return op_fail(reader->error, "is truncated: copy it again");
}

static int check_room(struct reader *reader, uint64_t size)
{
	if (size > OP_MAX_TAR_BYTES - reader->nr_read)
		return op_fail(reader->error, "unpacks to more than the limit of %llu GB",
			       OP_MAX_TAR_BYTES >> 30);
	return 0;
}

static int take(struct reader *reader, void *bytes, size_t size)
{
	if (check_room(reader, size))
		return -1;
	reader->nr_read += size;
	return gzread(reader->in, bytes, size) == (int)size ? 0 : explain_failure(reader);
}

static int pass(struct reader *reader, uint64_t size, bool keeps)
{
	static char buffer[1 << 16];

	if (check_room(reader, size))
		return -1;
	for (size_t step; size; size -= step) {
		step = size < sizeof(buffer) ? size : sizeof(buffer);
		if (take(reader, buffer, step))
			return -1;
		if (keeps && op_write_all(reader->out, buffer, step))
			return op_fail(reader->error, "cannot be unpacked: %s. Set TMPDIR",
				       strerror(errno));
		reader->nr_written += keeps ? step : 0;
	}
	return 0;
}

/* UINT64_MAX for GNU's binary form, which only numbers past our limits need. */
static uint64_t number_in(const char *field, size_t size)
{
	char text[16] = "";

	return *field & 0x80 ? UINT64_MAX : strtoull(memcpy(text, field, size), NULL, 8);
}

#define NUMBER_IN(field) number_in(field, sizeof(field))

static bool is_header(const struct op_tar_header *header)
{
#ifndef FUZZING_BUILD_MODE_UNSAFE_FOR_PRODUCTION
	if (NUMBER_IN(header->checksum) != op_tar_checksum(header))
		return false;
#endif
	return !memcmp(header->magic, TMAGIC, strlen(TMAGIC));
}

static void set_text(char **text, const char *value, size_t length)
{
	free(*text);
	*text = op_format("%.*s", (int)length, value);
}

/* Each record is "LENGTH KEYWORD=VALUE\n". @keyword has the space and the equals sign. */
static void find_keyword(char **value, const char *keyword, char *text, size_t size)
{
	size_t skipped = strlen(keyword);

	for (char *end = text + size, *rest; text < end;) {
		unsigned long length = strtoul(text, &rest, 10);

		if (!length || length > (size_t)(end - text))
			return;
		text += length;
		if (!strncmp(rest, keyword, skipped) && rest + skipped < text)
			set_text(value, rest + skipped, text - rest - skipped - 1);
	}
}

static int read_description(struct reader *reader, char type, uint64_t size)
{
	char *text;
	int result;

	if (size > MAX_KEYWORD_BYTES)
		return op_fail(reader->error, "has a header of more than %d bytes",
			       MAX_KEYWORD_BYTES);
	text = op_calloc(size + 1, 1);
	result = take(reader, text, size);
	if (type == OP_TAR_KEYWORDS) {
		find_keyword(&reader->long_name, " path=", text, size);
		find_keyword(&reader->long_link, " linkpath=", text, size);
	} else {
		set_text(type == OP_TAR_LONG_NAME ? &reader->long_name : &reader->long_link, text,
			 size);
	}
	free(text);
	return result;
}

static char *take_name(struct reader *reader, const struct op_tar_header *header)
{
	/* GNU's format has a space after the magic, and other things where the prefix would be. */
	bool has_prefix = !header->magic[strlen(TMAGIC)] && *header->prefix;
	char *name, *clean;

	name = reader->long_name ?:
		       op_format("%.*s%s%.*s", has_prefix ? (int)sizeof(header->prefix) : 0,
				 header->prefix, has_prefix ? "/" : "", (int)sizeof(header->name),
				 header->name);
	reader->long_name = NULL;
	clean = op_clean_path(name);
	free(name);
	return clean;
}

/* As in tar, the later of two members with one name wins. */
static void add_member(struct op_tar_contents *contents, const char *name,
		       const struct op_tar_member *member)
{
	size_t count = contents->names.count;
	uint32_t number = op_strings_add(&contents->names, name);

	if (number == count)
		contents->members = op_grow(contents->members, count, sizeof(*member));
	contents->members[number] = *member;
}

/* tar stores a file's second name as a link to the first. Only earlier members are found. */
static bool follow_hard_link(const struct reader *reader, const struct op_tar_contents *contents,
			     const struct op_tar_header *header, struct op_tar_member *member)
{
	char *short_link = op_format("%.*s", (int)sizeof(header->link), header->link);
	char *target = op_clean_path(reader->long_link ?: short_link);
	uint32_t number = op_strings_find(&contents->names, target);

	free(target);
	free(short_link);
	if (number != OP_NOT_FOUND)
		*member = contents->members[number];
	return number != OP_NOT_FOUND;
}

static int read_member(struct reader *reader, struct op_tar_contents *contents,
		       const struct op_tar_header *header)
{
	struct op_tar_member member = { reader->nr_written, NUMBER_IN(header->size),
					NUMBER_IN(header->modified) };
	bool is_regular = header->type == REGTYPE || header->type == AREGTYPE;
	char *name;
	int result;

	if (header->type == OP_TAR_LONG_NAME || header->type == OP_TAR_LONG_LINK ||
	    header->type == OP_TAR_KEYWORDS)
		return read_description(reader, header->type, member.size);
	name = take_name(reader, header);
	if (strlen(name) > OP_MAX_TAR_NAME)
		result = op_fail(reader->error, "holds a name of more than %d bytes",
				 OP_MAX_TAR_NAME);
	else if (*name == '/' || !strncmp(name, "../", 3))
		result = op_fail(reader->error, "is not a profile: it holds the path %s", name);
	else
		result = pass(reader, member.size, is_regular);
	if (!result && (is_regular || (header->type == LNKTYPE &&
				       follow_hard_link(reader, contents, header, &member))))
		add_member(contents, name, &member);
	free(reader->long_link);
	reader->long_link = NULL;
	free(name);
	return result;
}

/* gzip's checksum comes last. Padding may precede it, but a second tar would go unread. */
static int read_to_end(struct reader *reader)
{
	struct op_tar_header block;
	int got, cause;

	while ((got = gzread(reader->in, &block, sizeof(block))) > 0) {
		if (check_room(reader, got))
			return -1;
		if ((got == sizeof(block) && is_header(&block)) ||
		    (got > 2 && !memcmp(&block, GZIP_MAGIC, strlen(GZIP_MAGIC))))
			return op_fail(
				reader->error,
				"holds several profiles end to end, as >> leaves them: write each to a file of its own. GNU tar unpacks the first, or with -i the last");
		reader->nr_read += got;
	}
	gzerror(reader->in, &cause);
	return cause == Z_OK ? 0 : explain_failure(reader);
}

static int read_members(struct reader *reader, struct op_tar_contents *contents)
{
	static const struct op_tar_header end;
	struct op_tar_header header;

	while (!take(reader, &header, sizeof(header))) {
		if (reader->nr_headers && !memcmp(&header, &end, sizeof(end)))
			return read_to_end(reader);
		if (!is_header(&header))
			return op_fail(reader->error,
				       reader->nr_headers ?
					       "is corrupt: copy it again, as binary data" :
					       FOREIGN);
		/* A long name and a long link each take a header of their own. */
		if (++reader->nr_headers > 3 * OP_MAX_TAR_MEMBERS ||
		    contents->names.count == OP_MAX_TAR_MEMBERS)
			return op_fail(reader->error, "holds more than %d files",
				       OP_MAX_TAR_MEMBERS);
		if (read_member(reader, contents, &header) ||
		    pass(reader, op_tar_padding(reader->nr_read), false))
			break;
	}
	return -1;
}

static gzFile open_stream(int fd)
{
	gzFile stream = gzdopen(fd, "rb");

	if (!stream)
		op_die("out of memory");
	return stream;
}

int op_tar_unpack(struct op_tar_contents *contents, int in, int out, struct op_error *error)
{
	struct reader reader = { open_stream(in), out, .error = error };
	int result = read_members(&reader, contents);

	gzclose(reader.in);
	free(reader.long_name);
	free(reader.long_link);
	return result;
}

/* Reads the first header. NULL if there is none. */
static gzFile open_at_first_member(const char *path, struct op_tar_header *header)
{
	struct op_error error;
	int fd = op_open_regular(path, 0, &error);
	gzFile stream;

	if (fd < 0)
		return NULL;
	stream = open_stream(fd);
	/* zlib unpacks twice this much ahead. */
	gzbuffer(stream, 2 * OP_TAR_BLOCK);
	if (gzread(stream, header, sizeof(*header)) == sizeof(*header) && is_header(header))
		return stream;
	gzclose(stream);
	return NULL;
}

bool op_is_tar(const char *path)
{
	struct op_tar_header header;
	gzFile stream = open_at_first_member(path, &header);

	if (stream)
		gzclose(stream);
	return stream;
}

size_t op_tar_peek(const char *path, const char *name, void *bytes, size_t size)
{
	struct op_tar_header header;
	gzFile stream = open_at_first_member(path, &header);
	int got = 0;

	if (!stream)
		return 0;
	if (!strncmp(header.name, name, sizeof(header.name)))
		got = gzread(stream, bytes, size);
	gzclose(stream);
	return got > 0 ? got : 0;
}
