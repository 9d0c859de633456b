// SPDX-License-Identifier: GPL-2.0-only
/* Writes JSON through yajl, such that it can stand inside an HTML script element. */
#include <inttypes.h>
#include <stdlib.h>

#include "base/log.h"
#include "base/text.h"
#include "output/json.h"

#define NUMBER_SIZE 32

/* These three characters can only be in a string, where an escape means the same. */
static void print(void *to, const char *text, size_t length)
{
	for (; length--; text++) {
		if (*text == '<' || *text == '>' || *text == '&')
			fprintf(to, "\\u%04x", *text);
		else
			putc_unlocked(*text, to);
	}
}

int kstrobe_json_init(struct kstrobe_json *json, FILE *to)
{
	*json = (struct kstrobe_json) { .generator = yajl_gen_alloc(NULL), .to = to };
	if (!json->generator)
		return kstrobe_no_memory();
	yajl_gen_config(json->generator, yajl_gen_print_callback, print, to);
	return 0;
}

int kstrobe_json_finish(struct kstrobe_json *json)
{
	yajl_gen_free(json->generator);
	return json->error;
}

static void check(struct kstrobe_json *json, yajl_gen_status status)
{
	if (status != yajl_gen_status_ok && !json->error)
		json->error = kstrobe_fail(-EINVAL, "yajl refuses the JSON with status %d", status);
}

void kstrobe_json_open_object(struct kstrobe_json *json)
{
	check(json, yajl_gen_map_open(json->generator));
}

void kstrobe_json_close_object(struct kstrobe_json *json)
{
	check(json, yajl_gen_map_close(json->generator));
}

void kstrobe_json_open_array(struct kstrobe_json *json)
{
	check(json, yajl_gen_array_open(json->generator));
}

void kstrobe_json_close_array(struct kstrobe_json *json)
{
	check(json, yajl_gen_array_close(json->generator));
}

void kstrobe_json_string(struct kstrobe_json *json, const char *bytes)
{
	char *clean = kstrobe_text_copy(bytes);

	if (clean)
		check(json,
		      yajl_gen_string(json->generator, (unsigned char *)clean, strlen(clean)));
	else
		json->error = kstrobe_no_memory();
	free(clean);
}

/* yajl's own integers are signed, and a weight may need all 64 bits. */
void kstrobe_json_integer(struct kstrobe_json *json, uint64_t number)
{
	char text[NUMBER_SIZE];

	check(json, yajl_gen_number(json->generator, text,
				    snprintf(text, sizeof(text), "%" PRIu64, number)));
}

void kstrobe_json_boolean(struct kstrobe_json *json, bool value)
{
	check(json, yajl_gen_bool(json->generator, value));
}

void kstrobe_json_decimal(struct kstrobe_json *json, double number)
{
	char text[NUMBER_SIZE];

	snprintf(text, sizeof(text), "%.3f", number);
	check(json, yajl_gen_number(json->generator, text, strlen(text)));
}
