// SPDX-License-Identifier: GPL-2.0-only
/* The protocols by which profiles are pushed: OTLP over HTTP, Pyroscope's Push and Parca's WriteRaw. */
#include "otlp.pb-c.h"
#include "output/gzip.h"
#include "push/http.h"
#include "push/protocol.h"
#include "push/raw_series.h"

static int write_otlp(struct kstrobe_part *part, FILE *to)
{
	FILE *compressed = kstrobe_gzip_open(to);
	int error;

	if (!compressed)
		return -ENOMEM;
	error = kstrobe_otlp_write_part(part, compressed);
	fclose(compressed);
	return error;
}

static bool otlp_may_retry(long status)
{
	return status == KSTROBE_HTTP_TOO_MANY_REQUESTS ||
	       (status >= KSTROBE_HTTP_BAD_GATEWAY && status <= KSTROBE_HTTP_GATEWAY_TIMEOUT);
}

/* These are the statuses after which Pyroscope's own agent tries again. */
static bool pyroscope_may_retry(long status)
{
	return status == KSTROBE_HTTP_REQUEST_TIMEOUT || status == KSTROBE_HTTP_TOO_MANY_REQUESTS ||
	       status >= KSTROBE_HTTP_SERVER_ERROR;
}

static void read_text_reply(long status, const uint8_t *body, size_t size, struct kstrobe_complaint *complaint)
{
	if (kstrobe_http_is_success(status))
		return;
	while (size && strchr(" \r\n", body[size - 1]))
		size--;
	snprintf(complaint->text, sizeof(complaint->text), "%.*s", (int)size, (const char *)body);
}

static void read_otlp_success(const uint8_t *body, size_t size, struct kstrobe_complaint *complaint)
{
	KstrobeOtlp__Reply *reply = kstrobe_otlp__reply__unpack(NULL, size, body);

	if (reply && reply->partial_success) {
		complaint->has_rejected = reply->partial_success->number > 0;
		snprintf(complaint->text, sizeof(complaint->text), "%s", reply->partial_success->text);
	}
	if (reply)
		kstrobe_otlp__reply__free_unpacked(reply, NULL);
}

/* A refusal should be a protobuf message, but Pyroscope and proxies answer in plain text. */
static void read_otlp_reply(long status, const uint8_t *body, size_t size, struct kstrobe_complaint *complaint)
{
	KstrobeOtlp__Complaint *refusal;

	if (kstrobe_http_is_success(status)) {
		read_otlp_success(body, size, complaint);
		return;
	}
	refusal = kstrobe_otlp__complaint__unpack(NULL, size, body);
	if (refusal && *refusal->text)
		snprintf(complaint->text, sizeof(complaint->text), "%s", refusal->text);
	else
		read_text_reply(status, body, size, complaint);
	if (refusal)
		kstrobe_otlp__complaint__free_unpacked(refusal, NULL);
}

static const struct kstrobe_protocol protocols[] = {
	{
		.name = "otlp",
		.path = "/v1development/profiles",
		.headers = (const char *const[]) { "Content-Type: application/x-protobuf", "Content-Encoding: gzip", NULL },
		.write = write_otlp,
		.may_retry = otlp_may_retry,
		.read_reply = read_otlp_reply,
	}, {
		.name = "pyroscope",
		.path = "/push.v1.PusherService/Push",
		.headers = (const char *const[]) { "Content-Type: application/json", "Connect-Protocol-Version: 1", NULL },
		.has_one_event = true,
		.write = kstrobe_pyroscope_write,
		.may_retry = pyroscope_may_retry,
		.read_reply = read_text_reply,
	}, {
		.name = "parca",
		.path = "/api/profiles/writeraw",
		.headers = (const char *const[]) { "Content-Type: application/json", NULL },
		.has_one_event = true,
		.write = kstrobe_parca_write,
		/* Its gateway gives the statuses of OTLP for the gRPC codes that are worth a retry, and 500 for a bad profile. */
		.may_retry = otlp_may_retry,
		.read_reply = read_text_reply,
	},
};

const struct kstrobe_protocol *kstrobe_protocol_find(const char *name, const char *url)
{
	size_t i;

	for (i = 0; i < ARRAY_SIZE(protocols); i++) {
		if (name ? !strcmp(name, protocols[i].name) : kstrobe_ends_with(url, protocols[i].path))
			return &protocols[i];
	}
	if (!name)
		return &protocols[0];
	kstrobe_set_error("there is no protocol named '%s'; there are otlp, pyroscope and parca", name);
	return NULL;
}
