/* SPDX-License-Identifier: GPL-2.0-only */
/* Bounds the number of the server's connections, and the memory that they hold. */
#ifndef KSTROBE_LIVE_SERVER_CLIENTS_H
#define KSTROBE_LIVE_SERVER_CLIENTS_H

#include "base/util.h"

#define MAX_CLIENTS 64

struct bufferevent;
struct event_base;

struct client {
	struct bufferevent *socket;
	size_t reply_size;	/* This is zero until the client has shown the token. */
};

/* A zeroed one is empty. */
struct clients {
	struct client at[MAX_CLIENTS];	/* oldest first */
	size_t nr;
};

/* Makes the socket for a new connection, and drops another if there are too many. */
struct bufferevent *clients_add(struct clients *clients, struct event_base *base);
/* Notes that a client is being sent the cached reply. */
void clients_note_reply(struct clients *clients, const struct bufferevent *socket, size_t size);
/* The cache has been emptied. This drops the clients that would keep too much of it alive. */
void clients_outdate_replies(struct clients *clients);
/* Closes the sockets that the HTTP server has finished with. */
void clients_reap(struct clients *clients);

#endif
