// SPDX-License-Identifier: GPL-2.0
#include "profile/subject.h"

#include <stdlib.h>
#include <string.h>
#include <time.h>

#define MAX_COMMAND_SHOWN 200

char *op_describe_run(const struct op_run *run)
{
	time_t started = run->started;
	char date[64] = "";
	struct tm local;

	if (started && localtime_r(&started, &local))
		strftime(date, sizeof(date), " %Y-%m-%d %H:%M:%S %z", &local);
	if (!*date && !*run->host && !*run->command)
		return NULL;
	return op_format("Recorded%s%s%s%s%.*s%s", date, *run->host ? " on " : "", run->host,
			 *run->command ? ": " : "", MAX_COMMAND_SHOWN, run->command,
			 strlen(run->command) > MAX_COMMAND_SHOWN ? "..." : "");
}

static void add_narrowing_options(struct op_words *words, const struct op_options *options)
{
	if (options->exclude_dependent)
		op_words_add(words, "--exclude-dependent");
	if (options->no_idle)
		op_words_add(words, "--no-idle");
}

void op_list_selection(struct op_words *words, const struct op_profile *profile)
{
	for (enum op_tag tag = 0; tag < OP_NR_TAGS; tag++) {
		const struct op_words *values = &profile->selection.specification.values[tag];

		for (size_t i = 0; i < values->count; i++)
			op_words_take(words, op_tagged_word(tag, values->items[i]));
	}
	add_narrowing_options(words, profile->options);
}

char *op_describe_selection(const struct op_profile *profile)
{
	struct op_words words = { 0 };

	op_list_selection(&words, profile);
	return op_words_join(&words, " ");
}

void op_repeat_tag(struct op_words *words, const struct op_profile *profile, enum op_tag tag)
{
	const struct op_words *values = &profile->selection.specification.values[tag];
	bool is_session = tag == OP_TAG_SESSION || tag == OP_TAG_SESSION_EXCLUDE;
	bool is_image = tag == OP_TAG_IMAGE || tag == OP_TAG_IMAGE_EXCLUDE ||
			tag == OP_TAG_LIB_IMAGE || tag == OP_TAG_PATH;

	for (size_t i = 0; i < values->count; i++) {
		const char *value = values->items[i];
		bool may_be_file =
			is_image || tag == OP_TAG_ARCHIVE || (is_session && *value == '.');
		char *path = may_be_file && *value != '/' ? realpath(value, NULL) : NULL;

		/* An image's word selects both by name and as a file here, so it needs both forms. */
		if (!path || is_image)
			op_words_take(words, op_tagged_word(tag, value));
		if (path)
			op_words_take(words, op_tagged_word(tag, path));
		free(path);
	}
}

static void add_path_option(struct op_words *words, const char *option, const char *path)
{
	char *real = path ? realpath(path, NULL) : NULL;

	if (path)
		op_words_take(words, op_format("%s=%s", option, real ?: path));
	free(real);
}

void op_repeat_options(struct op_words *words, const struct op_profile *profile)
{
	static const char *const styles[] = { [OP_DEMANGLE_NONE] = "none",
					      [OP_DEMANGLE_SMART] = "smart",
					      [OP_DEMANGLE_SHORT] = "short" };
	const struct op_options *options = profile->options;
	struct op_words image_dirs = { 0 };

	if (!profile->selection.specification.values[OP_TAG_ARCHIVE].count)
		add_path_option(words, "--session-dir", profile->recording.session_dir);
	add_path_option(words, "--root", options->search.root);
	add_path_option(words, "--vmlinux", options->search.vmlinux);
	op_words_add_list(&image_dirs, options->search.image_path ?: "");
	for (size_t i = 0; i < image_dirs.count; i++)
		add_path_option(words, "--image-path", image_dirs.items[i]);
	op_words_free(&image_dirs);
	if (options->kallsyms)
		op_words_add(words, "--kallsyms");
	if (options->demangling != OP_DEMANGLE_NORMAL)
		op_words_take(words, op_format("--demangle=%s", styles[options->demangling]));
	if (options->split_unnamed == OP_SPLIT_NEVER)
		op_words_add(words, "--split-unnamed=no");
	if (options->separate_given)
		op_words_add(words, options->separate & OP_SEPARATE_KERNEL ? "--separate=kernel" :
				    options->separate			   ? "--separate=lib" :
									     "--separate=none");
	if (options->merge & OP_MERGE_UNIT_MASK)
		op_words_add(words, "--merge=unitmask");
	if (options->long_filenames)
		op_words_add(words, "--long-filenames");
	add_narrowing_options(words, options);
}

/* Within brackets a wildcard is plain, as in "kworker/0:1[*]". */
char *op_task_word(enum op_tag tag, const char *name)
{
	char *pattern = op_calloc(strlen(name) + 1, sizeof("[\\\\]")), *to = pattern, *word;

	for (; *name; name++)
		to += sprintf(to,
			      *name == '\\'	   ? "[\\%c]" :
			      strchr("*?[", *name) ? "[%c]" :
						     "%c",
			      *name);
	word = op_tagged_word(tag, pattern);
	free(pattern);
	return word;
}
