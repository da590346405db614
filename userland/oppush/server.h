/* SPDX-License-Identifier: GPL-2.0 */
/* Pyroscope's push.v1.PusherService, over HTTP. */
#ifndef OPPUSH_SERVER_H
#define OPPUSH_SERVER_H

#include <curl/curl.h>

#include "export/protobuf.h"

struct server {
	const char *url;
	/* Each may be NULL. */
	const char *tenant;
	const char *credentials_file;
	const char *ca_file;
	uint64_t attempts;
	uint64_t timeout_seconds;
	uint64_t first_pause_ms;

	CURL *curl;
	struct curl_slist *headers;
};

enum outcome {
	ACCEPTED,
	/* It will never be taken, as the server is set up. */
	REFUSED,
	/* It may pass on a later run. */
	DEFERRED,
	/* Nothing will pass until the address, the certificate or the credentials are mended. */
	BLOCKED,
};

/* Dies if a setting is not usable. */
void server_open(struct server *server);
void server_close(struct server *server);

/*
 * Sends one PushRequest, again and again while it may yet pass. Unless it is accepted, @reason
 * gets a new string. @is_ahead says that the profile's date has not come yet.
 */
enum outcome server_push(struct server *server, const struct op_message *request, bool is_ahead,
			 char **reason);

#endif
