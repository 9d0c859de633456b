/* SPDX-License-Identifier: GPL-2.0-only */
/* Posts requests to one endpoint through libcurl, which is loaded on first use. One thread at a time uses a client. */
#ifndef KSTROBE_PUSH_HTTP_H
#define KSTROBE_PUSH_HTTP_H

#include "push/endpoint.h"

enum kstrobe_http_status {
	KSTROBE_HTTP_OK = 200,
	KSTROBE_HTTP_REDIRECTION = 300,
	KSTROBE_HTTP_REQUEST_TIMEOUT = 408,
	KSTROBE_HTTP_TOO_MANY_REQUESTS = 429,
	KSTROBE_HTTP_SERVER_ERROR = 500,
	KSTROBE_HTTP_BAD_GATEWAY = 502,
	KSTROBE_HTTP_GATEWAY_TIMEOUT = 504,
};

static inline bool kstrobe_http_is_success(long status)
{
	return status >= KSTROBE_HTTP_OK && status < KSTROBE_HTTP_REDIRECTION;
}

/* All that these point at has to outlive the client. */
struct kstrobe_http_opts {
	const struct kstrobe_endpoint *endpoint;
	const char *const *headers;	/* those of the protocol; the list ends with NULL */
	const char *certificates;	/* a file of the only authorities to trust, or NULL for the system's */
	/* This is asked about once a second during a request, which is abandoned if it says so. */
	bool (*wants_stop)(void *context);
	void *context;
};

struct kstrobe_http_reply {
	long status;
	bool is_page;			/* The body is HTML. */
	uint64_t retry_after;		/* in seconds, or 0 */
	struct kstrobe_buffer body;	/* The caller frees this, even after an error. */
	bool was_sent;			/* The whole request has left. This is set even after an error. */
};

struct kstrobe_http;

/* These return 0 or a negative errno. */

int kstrobe_http_create(const struct kstrobe_http_opts *opts, struct kstrobe_http **http);
void kstrobe_http_destroy(struct kstrobe_http *http);

/* Any reply is a success, whatever its status. */
int kstrobe_http_post(struct kstrobe_http *http, const struct kstrobe_buffer *body, struct kstrobe_http_reply *reply);

#endif
