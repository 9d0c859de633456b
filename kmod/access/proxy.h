/* SPDX-License-Identifier: GPL-2.0-only */
/* A descriptor that reads like a file, and holds nothing of it between two reads. */
#ifndef KSTROBE_ACCESS_PROXY_H
#define KSTROBE_ACCESS_PROXY_H

#include "access/access.h"

/* Opens a proxy for @file. It holds references to @access and to the entry. */
struct file *kstrobe_proxy_open(struct kstrobe_access *access, struct kstrobe_file *file);

#endif
