/* SPDX-License-Identifier: GPL-2.0-only */
/* Serves the HTML page and its data, through libevent. */
#ifndef KSTROBE_LIVE_SERVER_H
#define KSTROBE_LIVE_SERVER_H

#include "base/array.h"
#include "live/feed.h"
#include "live/server_clients.h"

#define SERVER_ADDRESS	"127.0.0.1"
#define SERVER_PORT	"8765"

#define SERVER_TOKEN_BYTES 16

enum server_reply { SERVER_PAGE, SERVER_DATA, SERVER_NR_REPLIES };

struct server {
	const char *address, *port;
	DECLARE_ARRAY(const char *, hosts);	/* Further names that requests may be for. */

	/* Every path starts with this secret, between slashes. */
	char root[2 * SERVER_TOKEN_BYTES + sizeof("//")];
	char url[128];
	bool is_loopback;
	struct event_base *base;
	struct evconnlistener *listener;
	struct evhttp *http;
	struct clients clients;
	struct feed *feed;
	/* Each is rendered when it is first asked for, and all clients share it. */
	struct evbuffer *replies[SERVER_NR_REPLIES];
	uint64_t next_load;
	int error;
};

/* The caller may then change the address and the port, and add hosts. */
void server_init(struct server *server);
void server_deinit(struct server *server);

int server_listen(struct server *server);
/* Serves until the feed wants to quit. Returns 0 or a negative errno. */
int server_run(struct server *server, struct feed *feed);

#endif
