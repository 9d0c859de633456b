/* SPDX-License-Identifier: GPL-2.0-only */
/* Where requests go, and the headers that the user has for them. No message here repeats what may be a secret. */
#ifndef KSTROBE_PUSH_ENDPOINT_H
#define KSTROBE_PUSH_ENDPOINT_H

#include "base/intern.h"

struct kstrobe_endpoint {
	char *url;
	bool is_encrypted, is_loopback;
	const char *headers_path;	/* This may be NULL. */
};

/* These return 0 or a negative errno. */

/* The URL is @base with @path at its end. Call kstrobe_endpoint_deinit() even after an error. */
int kstrobe_endpoint_init(struct kstrobe_endpoint *endpoint, const char *base, const char *path, const char *headers_path);
void kstrobe_endpoint_deinit(struct kstrobe_endpoint *endpoint);

/* Adds each header of the file, as it is now, to @headers. */
int kstrobe_endpoint_read_headers(const struct kstrobe_endpoint *endpoint, struct kstrobe_strings *headers);
/* This is the part of the above that goes through the file's text, which it changes. */
int kstrobe_endpoint_parse_headers(const struct kstrobe_endpoint *endpoint, char *text, size_t size, struct kstrobe_strings *headers);

#endif
