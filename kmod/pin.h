/* SPDX-License-Identifier: GPL-2.0-only */
/* Keeps a file within reach, without keeping its mount busy. */
#ifndef KSTROBE_PIN_H
#define KSTROBE_PIN_H

#include <linux/list.h>
#include <linux/path.h>

/* The session's lock guards it, and all of its pins. */
struct kstrobe_pins {
	struct list_head mounts;
	const struct vfsmount *home;	/* of the reader's root; only ever compared */
};

/* A zeroed one holds nothing. */
struct kstrobe_pin {
	struct path path;
	/* If these are set, the path is on a private mount, where it has no name of its own. */
	struct kstrobe_mount *mount;
	char *name;
	bool was_unlinked;
};

void kstrobe_pins_init(struct kstrobe_pins *pins);
/* Takes the caller for the reader. The opener may have been a helper, in another namespace. */
void kstrobe_pins_note_reader(struct kstrobe_pins *pins);

void kstrobe_pin_get(struct kstrobe_pins *pins, struct kstrobe_pin *pin, const struct path *path);
void kstrobe_pin_put(struct kstrobe_pin *pin);
/* Returns a place in @buffer, which has PATH_MAX bytes, or an error. */
const char *kstrobe_pin_name(const struct kstrobe_pin *pin, char *buffer);

#endif
