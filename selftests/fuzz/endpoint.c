// SPDX-License-Identifier: GPL-2.0-only
/* Reads a URL from the first line, and the rest as a file of headers and as a server's reply. Nothing is sent anywhere. */
#include "fuzz/fuzz.h"
#include "push/http.h"
#include "push/protocol.h"

static void check_headers(const struct kstrobe_endpoint *endpoint, char *text, size_t size)
{
	struct kstrobe_strings headers = { 0 };
	size_t i;

	kstrobe_endpoint_parse_headers(endpoint, text, size, &headers);
	for (i = 0; i < headers.copies.nr; i++) {
		const char *header = kstrobe_strings_get(&headers, i);

		assert(!strpbrk(header, "\r\n") && strchr(header, ':'));
		assert(endpoint->is_encrypted || endpoint->is_loopback || !strncasecmp(header, "X-Scope-OrgID:", 14));
	}
	kstrobe_strings_deinit(&headers);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	char *url = memcpy(calloc(size + 2, 1), data, size), *rest = url + strcspn(url, "\n");
	size_t rest_size = size - MIN(size, (size_t)(rest + 1 - url));
	const struct kstrobe_protocol *protocol;
	struct kstrobe_endpoint endpoint;

	*rest++ = '\0';
	protocol = kstrobe_protocol_find(NULL, url);
	protocol->read_reply(size % 2 ? KSTROBE_HTTP_OK : KSTROBE_HTTP_BAD_GATEWAY, (const uint8_t *)rest, rest_size,
			     &(struct kstrobe_complaint) { 0 });
	if (!kstrobe_endpoint_init(&endpoint, url, protocol->path, NULL)) {
		assert(!strpbrk(endpoint.url, "@?#\\ ") && kstrobe_ends_with(endpoint.url, protocol->path));
		check_headers(&endpoint, rest, rest_size);
	}
	kstrobe_endpoint_deinit(&endpoint);
	free(url);
	return 0;
}
