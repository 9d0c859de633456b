// SPDX-License-Identifier: GPL-2.0-only
/* Keeps the descriptions of one process's functions, and reads their texts. */
#include "runtime/descriptions.h"

/* A program may compile functions for ever. */
#define MAX_BYTES	(8U << 20)
#define MAX_UTF8	4
#define LAST_CODE_POINT	0x10ffff
/* UTF-16 has a high and a low surrogate for each code point from this one on. */
#define FIRST_PAIRED	0x10000
#define HIGH_SURROGATES	0xd800
#define NR_SURROGATES	0x400
/* Python keeps a byte of a file's name that is no UTF-8 as this surrogate plus that byte. */
#define ESCAPED_BYTES	0xdc00

void kstrobe_descriptions_deinit(struct kstrobe_descriptions *descriptions)
{
	while (descriptions->all.nr)
		free(descriptions->all.at[--descriptions->all.nr]);
	free(descriptions->all.at);
	free(descriptions->name.at);
	free(descriptions->source.at);
	kstrobe_pairs_deinit(&descriptions->keys);
	*descriptions = (struct kstrobe_descriptions) { 0 };
}

void kstrobe_descriptions_trim(struct kstrobe_descriptions *descriptions)
{
	if (descriptions->bytes > MAX_BYTES)
		kstrobe_descriptions_deinit(descriptions);
}

const struct kstrobe_description *kstrobe_descriptions_find(const struct kstrobe_descriptions *descriptions,
							    uint64_t frame, uint64_t stamp)
{
	int index = kstrobe_pairs_find(&descriptions->keys, frame, stamp);

	return index < 0 || (size_t)index >= descriptions->all.nr ? NULL : descriptions->all.at[index];
}

int kstrobe_descriptions_add(struct kstrobe_descriptions *descriptions, const struct kstrobe_description *description)
{
	int index = kstrobe_pairs_intern(&descriptions->keys, description->frame, description->stamp);
	struct kstrobe_description *old, *copy;

	if (index < 0 || kstrobe_array_extend(&descriptions->all, index + 1UL))
		return -ENOMEM;
	old = descriptions->all.at[index];
	if (old && old->size >= description->size) {
		old->flags &= description->flags;
		return 0;
	}
	copy = malloc(description->size);
	if (!copy)
		return kstrobe_no_memory();
	descriptions->all.at[index] = memcpy(copy, description, description->size);
	descriptions->bytes += description->size;
	free(old);
	return 0;
}

struct kstrobe_bytes kstrobe_description_text(const struct kstrobe_description *description, size_t index)
{
	const char *start = (const char *)(description + 1);
	size_t i;

	for (i = 0; i < index; i++)
		start += KSTROBE_TEXT_ROOM(description->texts[i].size);
	return kstrobe_bytes(start, description->texts[index].size);
}

static uint8_t *put_utf8(uint8_t *to, uint32_t code)
{
	unsigned int more = (code >= 0x80) + (code >= 0x800) + (code >= 0x10000);

	if (!code || code > LAST_CODE_POINT) {
		*to++ = '?';
	} else if (!more || (code & ~0x7fU) == (ESCAPED_BYTES | 0x80)) {
		*to++ = (uint8_t)code;
	} else {
		*to++ = (uint8_t)(0xff80 >> more | code >> 6 * more);
		while (more--)
			*to++ = 0x80 | (code >> 6 * more & 0x3f);
	}
	return to;
}

static uint32_t read_code_point(struct kstrobe_bytes *text, uint32_t width)
{
	uint32_t high = kstrobe_read_uint(text, width) - HIGH_SURROGATES, low;
	struct kstrobe_bytes rest = *text;

	low = high < NR_SURROGATES ? kstrobe_read_uint(&rest, width) - HIGH_SURROGATES - NR_SURROGATES : NR_SURROGATES;
	if (low >= NR_SURROGATES)
		return high + HIGH_SURROGATES;
	*text = rest;
	return FIRST_PAIRED + high * NR_SURROGATES + low;
}

const char *kstrobe_description_string(const struct kstrobe_description *description, size_t index,
				       struct kstrobe_buffer *buffer)
{
	struct kstrobe_bytes text = kstrobe_description_text(description, index);
	uint32_t width = description->texts[index].width;
	uint8_t *to;

	if (kstrobe_array_reserve(buffer, MAX_UTF8 * kstrobe_bytes_left(&text) + 1))
		return NULL;
	for (to = buffer->at; width && kstrobe_bytes_left(&text) >= width;)
		to = put_utf8(to, read_code_point(&text, width));
	*to = '\0';
	return (const char *)buffer->at;
}

bool kstrobe_descriptions_name(struct kstrobe_descriptions *descriptions, const struct kstrobe_description *description,
			       struct kstrobe_scope *scope)
{
	*scope = (struct kstrobe_scope) {
		.function = kstrobe_description_string(description, KSTROBE_TEXT_NAME, &descriptions->name),
		.source = kstrobe_description_string(description, KSTROBE_TEXT_SOURCE, &descriptions->source),
	};
	return scope->function && scope->source;
}
