// SPDX-License-Identifier: GPL-2.0-only
/*
 * Bounds the number of the server's connections, and the memory that they hold. The HTTP server
 * of libevent 2.1 has no such limits and no list of its connections, so we make each socket for
 * it, and keep a reference.
 */
#include <event2/bufferevent.h>
#include <event2/event.h>

#include "live/server_clients.h"

#define MAX_UNREAD	(32U << 10)
#define MAX_OLD_REPLIES	(32U << 20)

/* The HTTP server takes its callbacks away when it frees a connection. */
static bool has_ended(const struct client *client)
{
	bufferevent_event_cb on_event;

	bufferevent_getcb(client->socket, NULL, NULL, &on_event, NULL);
	return !on_event;
}

void clients_reap(struct clients *clients)
{
	size_t i, kept = 0;

	for (i = 0; i < clients->nr; i++) {
		if (has_ended(&clients->at[i]))
			bufferevent_decref(clients->at[i].socket);
		else
			clients->at[kept++] = clients->at[i];
	}
	clients->nr = kept;
}

/* The HTTP server frees a connection that has timed out. */
static void drop(const struct client *client)
{
	bufferevent_trigger_event(client->socket, BEV_EVENT_WRITING | BEV_EVENT_TIMEOUT, 0);
}

/* Clients that have not shown the token go first, so that they cannot crowd out the others. */
static const struct client *least_wanted(const struct clients *clients)
{
	size_t i;

	for (i = 0; i < clients->nr; i++) {
		if (!clients->at[i].reply_size)
			return &clients->at[i];
	}
	return &clients->at[0];
}

struct bufferevent *clients_add(struct clients *clients, struct event_base *base)
{
	struct bufferevent *socket;

	clients_reap(clients);
	if (clients->nr == MAX_CLIENTS) {
		drop(least_wanted(clients));
		clients_reap(clients);
	}
	socket = bufferevent_socket_new(base, -1, BEV_OPT_CLOSE_ON_FREE);
	if (!socket || clients->nr == MAX_CLIENTS)
		return socket;
	/* While it sends a reply, the HTTP server would store all that the client goes on sending. */
	bufferevent_setwatermark(socket, EV_READ, 0, MAX_UNREAD);
	bufferevent_incref(socket);
	clients->at[clients->nr++] = (struct client) { .socket = socket };
	return socket;
}

void clients_note_reply(struct clients *clients, const struct bufferevent *socket, size_t size)
{
	size_t i;

	for (i = 0; i < clients->nr; i++) {
		if (clients->at[i].socket == socket)
			clients->at[i].reply_size = size;
	}
}

/* The newest reply always stays, so that a slow link can finish a page of any size. */
void clients_outdate_replies(struct clients *clients)
{
	size_t i, held = 0;

	clients_reap(clients);
	for (i = clients->nr; i--;) {
		const struct client *client = &clients->at[i];

		if (held && client->reply_size && held + client->reply_size > MAX_OLD_REPLIES)
			drop(client);
		else
			held += client->reply_size;
	}
	clients_reap(clients);
}
