/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Writes a long list of numbers as a JSON array of strings, which flame/unpacker.js reads. That is
 * a third of the size of an array of numbers, and a browser reads it several times as fast.
 *
 * A number is a run of base64url digits, the lowest first. Each has five of its bits, and a sixth
 * that says that more follow. No number spans two strings.
 */
#ifndef KSTROBE_OUTPUT_PACKER_H
#define KSTROBE_OUTPUT_PACKER_H

#include "output/json.h"

struct kstrobe_packer {
	struct kstrobe_json *json;
	const char *gap;	/* This is written as it is after each string. */
	size_t length;
	char text[4096];
};

/* Writes the key, and begins the array. */
void kstrobe_packer_open(struct kstrobe_packer *packer, const char *key);
void kstrobe_packer_add(struct kstrobe_packer *packer, uint64_t number);
void kstrobe_packer_close(struct kstrobe_packer *packer);

#endif
