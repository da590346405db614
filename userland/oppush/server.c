// SPDX-License-Identifier: GPL-2.0
#include "server.h"

#include <ctype.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#define METHOD "push.v1.PusherService/Push"
#define CONTENT_TYPE "application/proto"
#define CREDENTIALS_VARIABLE "OPPUSH_CREDENTIALS"
#define MAX_CREDENTIALS 8192
#define MAX_ANSWER 4096
#define LONGEST_PAUSE_MS 60000
#define OUT_OF_WINDOW "outside of ingestion window"

/* Words of Pyroscope's refusals, in pkg/validation and pkg/distributor, and the flag behind each. */
static const struct limit {
	const char *words;
	const char *setting;
	bool may_pass;
} limits[] = {
	{ OUT_OF_WINDOW, "-validation.reject-older-than", false },
	{ "max_profile_size_byte", "-validation.max-profile-size-bytes", false },
	{ "uncompressed profile payload size", "-validation.max-profile-size-bytes", false },
	{ "batched profile payload size", "-distributor.ingestion-body-limit-mb", false },
	{ "max_profile_stacktrace_samples", "-validation.max-profile-stacktrace-samples", false },
	{ "label names; limit", "-validation.max-label-names-per-series", false },
	{ "label name too long", "-validation.max-length-label-name", false },
	{ "label value too long", "-validation.max-length-label-value", false },
	{ "active series limit", "-ingester.max-global-series-per-tenant", false },
	{ "push rate limit",
	  "-distributor.ingestion-rate-limit-mb or -distributor.ingestion-burst-size-mb", true },
};

struct answer {
	CURLcode code;
	long status;
	char text[MAX_ANSWER];
	size_t length;
};

/* The password or the token, kept only so that an answer which repeats it can be withheld. */
static char *secret;

#define set_option(server, option, value)                                 \
	do {                                                              \
		if (curl_easy_setopt((server)->curl, option, value))      \
			op_die("this libcurl does not take %s", #option); \
	} while (0)

static size_t take_answer(char *bytes, size_t size, size_t count, void *data)
{
	struct answer *answer = data;
	size_t room = sizeof(answer->text) - 1 - answer->length;
	size_t length = size * count < room ? size * count : room;

	memcpy(answer->text + answer->length, bytes, length);
	answer->length += length;
	return size * count;
}

static bool has_part(CURLU *url, CURLUPart which, const char *wanted)
{
	char *part = NULL;
	bool found = !curl_url_get(url, which, &part, 0) && (!wanted || !strcmp(part, wanted));

	curl_free(part);
	return found;
}

/* No message repeats the address, in case it holds a password. Returns whether it is safe for one. */
static bool set_address(struct server *server)
{
	CURLU *url = curl_url();
	size_t length = strlen(server->url);
	bool is_private;
	char *whole;

	if (!url || curl_url_set(url, CURLUPART_URL, server->url, 0) ||
	    !(has_part(url, CURLUPART_SCHEME, "https") ||
	      has_part(url, CURLUPART_SCHEME, "http")) ||
	    has_part(url, CURLUPART_QUERY, NULL) || has_part(url, CURLUPART_FRAGMENT, NULL))
		op_die("--url takes the server's address, such as https://HOST:4040");
	if (has_part(url, CURLUPART_USER, NULL) || has_part(url, CURLUPART_PASSWORD, NULL))
		op_die("any user can read a command line: put credentials in --credentials=FILE or $" CREDENTIALS_VARIABLE);
	is_private = has_part(url, CURLUPART_HOST, "localhost") ||
		     has_part(url, CURLUPART_HOST, "127.0.0.1") ||
		     has_part(url, CURLUPART_HOST, "[::1]");
	if (is_private)
		set_option(server, CURLOPT_PROXY, "");
	is_private |= has_part(url, CURLUPART_SCHEME, "https");
	curl_url_cleanup(url);
	whole = op_format("%s%s" METHOD, server->url, server->url[length - 1] == '/' ? "" : "/");
	set_option(server, CURLOPT_URL, whole);
	free(whole);
	return is_private;
}

static void check_one_line(const char *text, const char *what)
{
	for (; *text; text++) {
		if (iscntrl((unsigned char)*text))
			op_die("%s must be one line of text", what);
	}
}

/* A new string, or NULL. */
static char *read_credentials(const char *path)
{
	const char *variable = getenv(CREDENTIALS_VARIABLE);
	size_t length;
	FILE *file;
	char *text;

	if (!path)
		return variable && *variable ? op_strdup(variable) : NULL;
	file = fopen(path, "re");
	if (!file)
		op_die("cannot read the file that --credentials names: %s", strerror(errno));
	text = op_calloc(MAX_CREDENTIALS + 1, 1);
	length = fread(text, 1, MAX_CREDENTIALS, file);
	fclose(file);
	if (length == MAX_CREDENTIALS)
		op_die("the credentials are longer than %d bytes", MAX_CREDENTIALS - 1);
	while (length && (text[length - 1] == '\n' || text[length - 1] == '\r'))
		text[--length] = '\0';
	if (!*text)
		op_die("the file that --credentials names is empty");
	return text;
}

static void add_header(struct server *server, char *header)
{
	server->headers = curl_slist_append(server->headers, header);
	if (!server->headers)
		op_die("out of memory");
	free(header);
}

static void set_credentials(struct server *server, bool is_private)
{
	char *text = read_credentials(server->credentials_file), *colon;

	if (!text)
		return;
	check_one_line(text, "the credentials");
	if (!is_private)
		op_die("credentials are sent only over https, or to this machine");
	colon = strchr(text, ':');
	if (colon)
		set_option(server, CURLOPT_USERPWD, text);
	else
		add_header(server, op_format("Authorization: Bearer %s", text));
	secret = op_strdup(colon ? colon + 1 : text);
	free(text);
	/* Programs that we run, such as debuginfod's helpers, have no use for it. */
	unsetenv(CREDENTIALS_VARIABLE);
}

/* libcurl verifies certificates and follows no redirection, unless it is told otherwise. */
void server_open(struct server *server)
{
	server->curl = curl_global_init(CURL_GLOBAL_DEFAULT) ? NULL : curl_easy_init();
	if (!server->curl)
		op_die("libcurl cannot start");
	set_credentials(server, set_address(server));
	add_header(server, op_strdup("Content-Type: " CONTENT_TYPE));
	add_header(server, op_strdup("Connect-Protocol-Version: 1"));
	add_header(server, op_strdup("Expect:"));
	if (server->tenant) {
		check_one_line(server->tenant, "--tenant");
		add_header(server, op_format("X-Scope-OrgID: %s", server->tenant));
	}
	if (server->ca_file)
		set_option(server, CURLOPT_CAINFO, server->ca_file);
	set_option(server, CURLOPT_HTTPHEADER, server->headers);
	set_option(server, CURLOPT_USERAGENT, "oppush/" OP_VERSION);
	set_option(server, CURLOPT_TIMEOUT, (long)server->timeout_seconds);
	set_option(server, CURLOPT_WRITEFUNCTION, take_answer);
	srandom(time(NULL) ^ getpid());
}

void server_close(struct server *server)
{
	curl_easy_cleanup(server->curl);
	curl_slist_free_all(server->headers);
	curl_global_cleanup();
	free(secret);
}

static const struct limit *find_limit(const struct answer *answer)
{
	for (size_t i = 0; answer->status >= 400 && i < ARRAY_SIZE(limits); i++) {
		if (strstr(answer->text, limits[i].words))
			return &limits[i];
	}
	return NULL;
}

/* A login page says 200 too, and nothing may be deleted on its word. */
static bool is_from_pyroscope(const struct server *server, const struct answer *answer)
{
	const char *type = NULL;

	curl_easy_getinfo(server->curl, CURLINFO_CONTENT_TYPE, &type);
	return (type && !strncasecmp(type, CONTENT_TYPE, strlen(CONTENT_TYPE))) ||
	       !strcmp(answer->text, "{}");
}

static enum outcome judge(const struct server *server, const struct answer *answer)
{
	const struct limit *limit = find_limit(answer);
	long status = answer->status;

	if (answer->code == CURLE_PEER_FAILED_VERIFICATION ||
	    answer->code == CURLE_SSL_CACERT_BADFILE || answer->code == CURLE_UNSUPPORTED_PROTOCOL)
		return BLOCKED;
	if (answer->code)
		return DEFERRED;
	if (limit)
		return limit->may_pass ? DEFERRED : REFUSED;
	if (status == 200 && is_from_pyroscope(server, answer))
		return ACCEPTED;
	/* Plain HTTP to a port for HTTPS gets 400 too, which is no fault of the profile's. */
	if (status == 413 || (status == 400 && !strstr(answer->text, "HTTPS")))
		return REFUSED;
	if (status == 408 || status == 409 || status == 429 || (status >= 499 && status != 501))
		return DEFERRED;
	return BLOCKED;
}

static char *explain(const struct answer *answer, const char *detail, bool is_ahead)
{
	const struct limit *limit = find_limit(answer);
	const char *setting = limit ? limit->setting : NULL, *text = answer->text;

	if (answer->code)
		return op_strdup(*detail ? detail : curl_easy_strerror(answer->code));
	/* A proxy may echo the header that it did not like. */
	if (answer->status == 401 || answer->status == 403 || answer->status == 407)
		return op_format(
			"HTTP %ld: the server wants other credentials, or another --tenant",
			answer->status);
	if (answer->status < 400)
		return op_format("HTTP %ld, which is not Pyroscope's answer: check --url",
				 answer->status);
	if (secret && ((*secret && strstr(text, secret)) || strcasestr(text, "Basic ")))
		text = "(withheld, as it repeats the credentials)";
	if (is_ahead && strstr(answer->text, OUT_OF_WINDOW))
		setting = "-validation.reject-newer-than";
	if (answer->status == 413 && !setting)
		setting = "limit on a request's body, or its proxy's";
	return op_format("HTTP %ld: %.*s%s%s", answer->status, (int)strcspn(text, "\r\n"), text,
			 setting ? ". To admit it, raise the server's " : "", setting ?: "");
}

/* Half of it is by chance, so that gateways which failed together do not return together. */
static void back_off(const struct server *server, uint64_t pause_ms)
{
	curl_off_t asked = 0;

	pause_ms -= random() % (pause_ms / 2 + 1);
	curl_easy_getinfo(server->curl, CURLINFO_RETRY_AFTER, &asked);
	if (asked > (curl_off_t)(pause_ms / 1000))
		pause_ms = asked < LONGEST_PAUSE_MS / 1000 ? asked * 1000 : LONGEST_PAUSE_MS;
	nanosleep(&(struct timespec){ pause_ms / 1000, pause_ms % 1000 * 1000000 }, NULL);
}

enum outcome server_push(struct server *server, const struct op_message *request, bool is_ahead,
			 char **reason)
{
	static char detail[CURL_ERROR_SIZE];
	static struct answer answer;
	uint64_t pause_ms = server->first_pause_ms;
	enum outcome outcome;

	set_option(server, CURLOPT_POSTFIELDSIZE, (long)request->size);
	set_option(server, CURLOPT_POSTFIELDS, (const char *)request->bytes);
	set_option(server, CURLOPT_ERRORBUFFER, detail);
	set_option(server, CURLOPT_WRITEDATA, &answer);
	for (uint64_t attempt = 1;; attempt++) {
		answer = (struct answer){ 0 };
		answer.code = curl_easy_perform(server->curl);
		curl_easy_getinfo(server->curl, CURLINFO_RESPONSE_CODE, &answer.status);
		outcome = judge(server, &answer);
		if (outcome != DEFERRED || attempt == server->attempts)
			break;
		back_off(server, pause_ms);
		pause_ms = 2 * pause_ms < LONGEST_PAUSE_MS ? 2 * pause_ms : LONGEST_PAUSE_MS;
	}
	if (outcome != ACCEPTED)
		*reason = explain(&answer, detail, is_ahead);
	return outcome;
}
