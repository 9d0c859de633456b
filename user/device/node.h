/* SPDX-License-Identifier: GPL-2.0-only */
/* Opens a misc device that /dev lacks. */
#ifndef KSTROBE_DEVICE_NODE_H
#define KSTROBE_DEVICE_NODE_H

/* Returns a descriptor, or a negative errno with no message: -ENODEV if there is no such device. */
int kstrobe_node_open(const char *name, int flags);

#endif
