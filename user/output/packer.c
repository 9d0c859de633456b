// SPDX-License-Identifier: GPL-2.0-only
/* Writes a long list of numbers as a JSON array of strings. */
#include "output/packer.h"

#define DIGIT_BITS	5
#define MORE		(1U << DIGIT_BITS)
#define MAX_DIGITS	howmany(64, DIGIT_BITS)

void kstrobe_packer_open(struct kstrobe_packer *packer, const char *key)
{
	kstrobe_json_string(packer->json, key);
	kstrobe_json_open_array(packer->json);
}

static void flush(struct kstrobe_packer *packer)
{
	packer->text[packer->length] = '\0';
	kstrobe_json_string(packer->json, packer->text);
	fputs(packer->gap, packer->json->to);
	packer->length = 0;
}

void kstrobe_packer_add(struct kstrobe_packer *packer, uint64_t number)
{
	static const char digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-_";

	if (packer->length + MAX_DIGITS >= sizeof(packer->text))
		flush(packer);
	for (; number >= MORE; number >>= DIGIT_BITS)
		packer->text[packer->length++] = digits[MORE | number % MORE];
	packer->text[packer->length++] = digits[number];
}

void kstrobe_packer_close(struct kstrobe_packer *packer)
{
	if (packer->length)
		flush(packer);
	kstrobe_json_close_array(packer->json);
}
