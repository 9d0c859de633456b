/* SPDX-License-Identifier: GPL-2.0-only */
/* A descriptor that reads like a file, and holds nothing of it between two reads. */
#ifndef KSTROBE_ACCESS_PROXY_H
#define KSTROBE_ACCESS_PROXY_H

#include "file.h"

/* For an ioctl. The proxy keeps the session open. */
struct file *kstrobe_proxy_open(struct kstrobe_session *session, struct kstrobe_file *file);

#endif
