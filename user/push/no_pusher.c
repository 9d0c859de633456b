// SPDX-License-Identifier: GPL-2.0-only
/* Stands in for the pusher in a build that lacks its libraries. */
#include "push/pusher.h"

int kstrobe_pusher_create(const struct kstrobe_push_opts *opts, struct kstrobe_pusher **pusher)
{
	return kstrobe_fail(-EOPNOTSUPP, "this build cannot push, since it lacks libcurl or protobuf-c");
}

void kstrobe_pusher_destroy(struct kstrobe_pusher *pusher)
{
}

void kstrobe_pusher_add(struct kstrobe_pusher *pusher, const struct kstrobe_profile *profile, const struct kstrobe_write_opts *opts)
{
}

void kstrobe_pusher_finish(struct kstrobe_pusher *pusher)
{
}

struct kstrobe_push_counts kstrobe_pusher_count(const struct kstrobe_pusher *pusher)
{
	return (struct kstrobe_push_counts) { 0 };
}
