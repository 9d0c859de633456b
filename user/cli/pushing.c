// SPDX-License-Identifier: GPL-2.0-only
/* The options that have "kstrobe record" push its profiles to a server. */
#include "cli/parse.h"
#include "cli/pushing.h"
#include "push/pusher.h"

#define LEAST_SPOOL_SIZE 4096

enum { OPT_PUSH = FIRST_LONG_OPTION, OPT_PROTOCOL, OPT_HEADERS, OPT_CA, OPT_SPOOL, OPT_SPOOL_SIZE };

static const char help[] =
"\nPushing to a server\n"
"      --push URL         send the profile, or that of each interval of --rotate\n"
"      --push-protocol otlp|pyroscope|parca  (otlp)\n"
"      --push-headers FILE  lines such as 'Authorization: Bearer TOKEN'\n"
"      --push-ca FILE     trust only these certificates, and not the system's\n"
"      --push-spool DIR   where unsent profiles wait (" KSTROBE_PUSH_SPOOL ")\n"
"      --push-spool-size SIZE  drop the oldest of them beyond this (64M)\n";

/* A URL is checked later, since a refusal here would print it with any password that it has. */
static const char *take(void *context, int option, char *text)
{
	struct kstrobe_push_opts *opts = context;

	opts->size = sizeof(*opts);
	switch (option) {
	case OPT_PUSH:
		/* The caller refuses an empty URL, and so a second one too. */
		opts->url = opts->url ? "" : text;
		return NULL;
	case OPT_PROTOCOL:
		opts->protocol = text;
		return NULL;
	case OPT_HEADERS:
		opts->headers = text;
		return NULL;
	case OPT_CA:
		opts->certificates = text;
		return NULL;
	case OPT_SPOOL:
		opts->spool = text;
		return NULL;
	default:
		return parse_size(text, &opts->spool_size) && opts->spool_size >= LEAST_SPOOL_SIZE ? NULL : "a size of 4K or more";
	}
}

struct option_group pushing_group(struct kstrobe_push_opts *opts)
{
	static const struct option options[] = {
		{ "push", required_argument, NULL, OPT_PUSH },
		{ "push-protocol", required_argument, NULL, OPT_PROTOCOL },
		{ "push-headers", required_argument, NULL, OPT_HEADERS },
		{ "push-ca", required_argument, NULL, OPT_CA },
		{ "push-spool", required_argument, NULL, OPT_SPOOL },
		{ "push-spool-size", required_argument, NULL, OPT_SPOOL_SIZE },
		{ NULL },
	};

	return (struct option_group) { .options = options, .take = take, .context = opts, .help = help };
}
