// SPDX-License-Identifier: GPL-2.0
#include "profile/subject.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "profile/dates.h"

#define MAX_COMMAND_SHOWN 200
#define MAX_FILES_SHOWN 10

char *op_describe_run(const struct op_session *session)
{
	const struct op_run *run = &session->run;
	uint64_t count = op_session_stat(session, OP_STAT_NAME_PROFILES);
	struct op_words words = { 0 };
	char *start, *text;

	op_words_add(&words, "Recorded");
	if (count > 1)
		op_words_take(&words, op_format("%" PRIu64 " profiles", count));
	if (run->started && run->ended && (count > 1 || run->rotation)) {
		op_words_take(&words, op_format_date("from %F %T", run->started));
		op_words_take(&words, op_format_date("to %F %T %z", run->ended));
	} else if (run->started) {
		op_words_take(&words, op_format_date("%F %T %z", run->started));
	}
	if (*run->host)
		op_words_take(&words, op_format("on %s", run->host));
	if (words.count == 1 && !*run->command) {
		op_words_free(&words);
		return NULL;
	}
	start = op_words_join(&words, " ");
	text = op_format("%s%s%.*s%s", start, *run->command ? ": " : "", MAX_COMMAND_SHOWN,
			 run->command, strlen(run->command) > MAX_COMMAND_SHOWN ? "..." : "");
	free(start);
	return text;
}

char *op_describe_labels(const struct op_run *run)
{
	static char *automatic[] = { "host", "kernel", "machine", "os", "os_version" };
	const struct op_words hidden = { automatic, ARRAY_SIZE(automatic) };
	struct op_words all = { 0 }, shown = { 0 };
	char *labels = op_labels_of(run);

	op_list_labels(&all, labels);
	for (size_t i = all.count; i--;) {
		char *key = op_format("%.*s", (int)strcspn(all.items[i], "="), all.items[i]);

		if (!op_words_have(&hidden, key))
			op_words_take(&shown, op_format("%s%s", shown.count ? "" : "Labels: ",
							all.items[i]));
		free(key);
	}
	op_words_free(&all);
	free(labels);
	return op_words_join(&shown, ", ");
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

		/* A shell's wildcard may have named thousands. */
		for (size_t i = 0;
		     i < values->count && (tag != OP_TAG_ARCHIVE || i < MAX_FILES_SHOWN); i++)
			op_words_take(words, op_tagged_word(tag, values->items[i]));
		if (tag == OP_TAG_ARCHIVE && values->count > MAX_FILES_SHOWN)
			op_words_take(words,
				      op_format("(and %zu more)", values->count - MAX_FILES_SHOWN));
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
