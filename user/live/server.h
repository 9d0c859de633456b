/* SPDX-License-Identifier: GPL-2.0-only */
/* Serves the HTML page and its data, through libevent. */
#ifndef KSTROBE_LIVE_SERVER_H
#define KSTROBE_LIVE_SERVER_H

#include "base/array.h"
#include "live/feed.h"

#define SERVER_ADDRESS	"127.0.0.1"
#define SERVER_PORT	"8765"

/* Set the first three fields, and zero the rest. */
struct server {
	const char *address, *port;
	DECLARE_ARRAY(const char *, hosts);	/* further names that requests may be for */

	char url[128];
	bool is_loopback;
	struct event_base *base;
	struct evhttp *http;
	struct feed *feed;
	uint64_t next_load;
	int error;
};

int server_listen(struct server *server);
/* Until the feed wants to quit. */
int server_run(struct server *server, struct feed *feed);
void server_deinit(struct server *server);

#endif
