// SPDX-License-Identifier: GPL-2.0
/* oppush: names each spooled profile's code, and sends it to Grafana Pyroscope. */
#include <errno.h>
#include <getopt.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <time.h>
#include <unistd.h>

#include "folders.h"
#include "profile/file_tree.h"
#include "report/table.h"
#include "symbols/debuginfod.h"
#include "tar/tar.h"
#include "upload.h"

#define STATUS_REFUSED 3
/* So many files in a row that have to wait mean that the server is down. */
#define MOST_DEFERRALS 3
/* A file that cannot be read, and changed within this time, may still be arriving. */
#define ARRIVAL_SECONDS 600

static const char usage[] =
	"usage: oppush --url=URL [OPTION...] DIR|FILE...\n"
	"Sends each .op file to Grafana Pyroscope, and moves it to sent/ or refused/.\n"
	"  --url=URL           the server; there is no default\n"
	"  --credentials=FILE  USER:PASSWORD or a token; or set $OPPUSH_CREDENTIALS\n"
	"  --tenant=ID         --ca-file=FILE\n"
	"  --service=NAME      for service_name (oprofile)    --label=KEY=VALUE\n"
	"  --delete            what is accepted, and keep no sent/\n"
	"  --no-idle           leave out the samples of idle CPUs\n"
	"  --attempts=N (6)    --timeout=SECONDS (60)    --back-off=MILLISECONDS (1000)\n"
	"  -R --root=DIR  -p --image-path=DIRS  -v --version  -h --help\n";

static const struct option long_options[] = {
	{ "url", required_argument, NULL, 'u' },
	{ "credentials", required_argument, NULL, 'c' },
	{ "tenant", required_argument, NULL, 't' },
	{ "ca-file", required_argument, NULL, 'C' },
	{ "service", required_argument, NULL, 's' },
	{ "label", required_argument, NULL, 'l' },
	{ "delete", no_argument, NULL, 'd' },
	{ "no-idle", no_argument, NULL, 'i' },
	{ "attempts", required_argument, NULL, 'a' },
	{ "timeout", required_argument, NULL, 'T' },
	{ "back-off", required_argument, NULL, 'b' },
	{ "root", required_argument, NULL, 'R' },
	{ "image-path", required_argument, NULL, 'p' },
	{ "version", no_argument, NULL, 'v' },
	{ "help", no_argument, NULL, 'h' },
	{ 0 },
};

struct pusher {
	struct op_options options;
	struct server server;
	/* As in struct op_run. */
	char *labels;
	bool deletes;
	/* By outcome. */
	size_t counts[BLOCKED + 1];
	size_t deferrals_in_a_row;
	/* Those on files that have been printed, as every profile of a build has the same. */
	struct op_strings warnings;
};

static uint64_t parse_count(const char *option, const char *text)
{
	uint64_t number;

	if (!op_parse_number(text, &number) || !number || number > 60000)
		op_die("%s takes a number from 1 to 60000, not \"%s\"", option, text);
	return number;
}

static void add_label(struct pusher *pusher, const char *key, const char *text)
{
	char *earlier = pusher->labels;

	if (strchr(text, '\n') || (!*key && (*text == '=' || !strchr(text, '='))))
		op_die("a label is KEY=VALUE on one line, not \"%s\"", text);
	pusher->labels = op_format("%s%s\n%s", key, text, earlier);
	free(earlier);
}

static void take_option(struct pusher *pusher, int option)
{
	struct op_search *search = &pusher->options.search;
	struct server *server = &pusher->server;

	switch (option) {
	case 'u':
		server->url = optarg;
		break;
	case 'c':
		server->credentials_file = optarg;
		break;
	case 't':
		server->tenant = optarg;
		break;
	case 'C':
		server->ca_file = optarg;
		break;
	case 's':
	case 'l':
		add_label(pusher, option == 's' ? "service_name=" : "", optarg);
		break;
	case 'd':
		pusher->deletes = true;
		break;
	case 'i':
		pusher->options.no_idle = true;
		break;
	case 'a':
		server->attempts = parse_count("--attempts", optarg);
		break;
	case 'T':
		server->timeout_seconds = parse_count("--timeout", optarg);
		break;
	case 'b':
		server->first_pause_ms = parse_count("--back-off", optarg);
		break;
	case 'R':
		search->root = op_checked_directory("--root", optarg);
		break;
	case 'p':
		op_add_image_path(search, optarg);
		break;
	case 'v':
		op_print_version();
		exit(0);
	case 'h':
		fputs(usage, stdout);
		exit(0);
	default:
		op_die("an option is unknown, or lacks its value: see --help");
	}
}

static void warn_of_files(struct pusher *pusher, const struct op_profile *profile)
{
	for (size_t i = 0; i < profile->images.count; i++) {
		const char *problem = op_binary_problem(profile->images.binaries[i]);
		size_t known = pusher->warnings.count;

		if (problem && op_strings_add(&pusher->warnings, problem) == known)
			op_warn("%s", problem);
	}
}

static bool has_samples_to_send(const struct op_session *session, bool no_idle)
{
	op_for_each_stack(stack, &session->stacks) {
		if (!no_idle || !op_is_idle(session, &session->contexts[stack->context]))
			return true;
	}
	return false;
}

/* Takes over @recording. */
static enum outcome send_recording(struct pusher *pusher, struct op_recording *recording,
				   const struct op_specification *specification, char **reason)
{
	uint64_t identity = op_identify_session(&recording->session);
	struct op_profile profile;
	struct op_error error;
	enum outcome outcome;

	if (op_profile_make(&profile, recording, &pusher->options, specification, &error)) {
		*reason = op_strdup(error.text);
		return DEFERRED;
	}
	warn_of_files(pusher, &profile);
	outcome = upload(&pusher->server, &profile, identity, pusher->labels, reason);
	op_profile_free(&profile);
	return outcome;
}

static enum outcome send_file(struct pusher *pusher, const char *path, const struct stat *status,
			      char **reason)
{
	struct op_specification specification = { 0 };
	const struct op_session *session;
	struct op_recording recording;
	enum outcome outcome = REFUSED;
	struct op_error error;

	op_words_add(&specification.values[OP_TAG_ARCHIVE], path);
	session = &recording.session;
	if (op_load_recording(&recording, &pusher->options, &specification, &error)) {
		*reason = op_strdup(error.text);
		outcome =
			llabs(time(NULL) - status->st_mtime) < ARRIVAL_SECONDS ? DEFERRED : REFUSED;
	} else if (session->damage) {
		*reason = op_format("it is damaged: %s", session->damage);
	} else if (!session->run.started) {
		*reason = op_strdup("it has no date, and the server would take it for a new one");
	} else if (has_samples_to_send(session, pusher->options.no_idle)) {
		outcome = send_recording(pusher, &recording, &specification, reason);
		recording = (struct op_recording){ 0 };
	} else {
		outcome = ACCEPTED;
	}
	/* A file that cannot be read says nothing of the server. */
	if (!recording.session_dir)
		pusher->deferrals_in_a_row =
			outcome == DEFERRED ? pusher->deferrals_in_a_row + 1 : 0;
	op_recording_free(&recording);
	op_specification_free(&specification);
	op_tar_unmount(path);
	return outcome;
}

/* The file moves only after the server's answer, so a kill can repeat it but never lose it. */
static void settle(const struct pusher *pusher, const char *path, enum outcome outcome,
		   const char *reason)
{
	struct op_error error;

	if (outcome != ACCEPTED)
		op_warn("%s %s: %s", path, outcome == REFUSED ? "is set aside" : "must wait",
			reason);
	if (outcome == ACCEPTED && pusher->deletes) {
		if (unlink(path))
			op_die("cannot delete %s: %s", path, strerror(errno));
	} else if (outcome == ACCEPTED || outcome == REFUSED) {
		if (file_away(path, outcome == ACCEPTED ? SENT_FOLDER : REFUSED_FOLDER, reason,
			      &error))
			op_die("%s", error.text);
	}
}

static int push_file(void *data, const char *path, int failure)
{
	struct pusher *pusher = data;
	struct op_error error;
	enum outcome outcome;
	char *reason = NULL;
	struct stat status;
	int fd = failure ? op_fail(&error, "cannot read %s: %s", path, strerror(failure)) :
			   op_open_regular(path, 0, &error);

	if (fd < 0) {
		op_warn("%s", error.text);
		pusher->counts[DEFERRED]++;
		return 0;
	}
	/* Another oppush has it, or has just moved it. */
	if ((flock(fd, LOCK_EX | LOCK_NB) && errno == EWOULDBLOCK) || stat(path, &status))
		return op_close_and_return(fd, 0);
	outcome = has_copy_in(path, SENT_FOLDER) ? ACCEPTED :
						   send_file(pusher, path, &status, &reason);
	settle(pusher, path, outcome, reason);
	pusher->counts[outcome]++;
	free(reason);
	return op_close_and_return(fd, outcome == BLOCKED ||
					       pusher->deferrals_in_a_row == MOST_DEFERRALS);
}

int main(int argc, char **argv)
{
	static struct pusher pusher = {
		.options = { .detail = OP_DETAIL_CALLERS, .keeps_dormant = true },
		.server = { .attempts = 6, .timeout_seconds = 60, .first_pause_ms = 1000 },
	};
	const struct op_words settled = { (char *[]){ SENT_FOLDER, REFUSED_FOLDER }, 2 };
	const size_t *counts = pusher.counts;
	int option, gave_up = 0;

	pusher.labels = op_strdup("");
	while ((option = getopt_long(argc, argv, ":R:p:vh", long_options, NULL)) != -1)
		take_option(&pusher, option);
	if (!pusher.server.url || optind == argc)
		op_die("give --url, and the files or their directory: see --help");
	op_use_debuginfod(&pusher.options.search);
	server_open(&pusher.server);
	for (int i = optind; !gave_up && i < argc; i++)
		gave_up = op_walk_profiles(argv[i], &settled, push_file, &pusher);
	server_close(&pusher.server);
	printf("%zu sent, %zu set aside, %zu waiting%s\n", counts[ACCEPTED], counts[REFUSED],
	       counts[DEFERRED] + counts[BLOCKED], gave_up ? ", and the rest were not tried" : "");
	op_close_output(stdout, NULL);
	return counts[DEFERRED] || counts[BLOCKED] ? 1 : counts[REFUSED] ? STATUS_REFUSED : 0;
}
