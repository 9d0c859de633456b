// SPDX-License-Identifier: GPL-2.0-only
/* The requests of Pyroscope and of Parca. */
#include "output/json_string.h"
#include "output/tags.h"
#include "push/raw_series.h"

#define SERVICE_NAME "service_name"

struct series {
	struct kstrobe_part *part;
	struct kstrobe_measure measure;
	struct kstrobe_tags tags;
	FILE *to;
	int error;
};

static void series_init(struct series *series, struct kstrobe_part *part, FILE *to)
{
	*series = (struct series) { .part = part, .to = to };
	kstrobe_measure_init(&series->measure, part->view, part->sums->current.sum.bucket.event);
	kstrobe_tags_list(&series->tags, part->view, NULL, KSTROBE_TAGS_OF_PROFILE);
}

/* The labels of a series follow the rule of Prometheus, which has no dots in a name. */
static void write_label(struct series *series, const char *key, const char *value)
{
	fputs(",{\"name\":\"", series->to);
	for (; *key; key++)
		putc(*key == '.' ? '_' : *key, series->to);
	fputs("\",\"value\":", series->to);
	kstrobe_json_write_string(value, series->to, &series->error);
	putc('}', series->to);
}

/* Leaves the array open. */
static void write_labels(struct series *series)
{
	size_t i;

	fprintf(series->to, "[{\"name\":\"__name__\",\"value\":\"%s\"}", series->measure.name);
	for (i = 0; i < series->tags.nr; i++)
		write_label(series, series->tags.at[i].key, series->tags.at[i].text);
}

static void write_base64(const uint8_t *bytes, size_t size, FILE *to)
{
	static const char digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
	size_t at, i;

	for (at = 0; at < size; at += 3) {
		size_t length = MIN(size - at, 3);
		uint32_t bits = 0;

		for (i = 0; i < length; i++)
			bits |= (uint32_t)bytes[at + i] << (16 - 8 * i);
		for (i = 0; i < 4; i++)
			putc_unlocked(i <= length ? digits[bits >> (18 - 6 * i) & 0x3f] : '=', to);
	}
}

/* Writes the profile as the last member of the only sample, and closes all that is open. */
static int write_profile(struct series *series)
{
	char *bytes = NULL;
	size_t size = 0;
	FILE *memory = open_memstream(&bytes, &size);
	int error;

	if (!memory)
		return kstrobe_no_memory();
	error = kstrobe_pprof_write_part(series->part, &series->measure, memory);
	if (ferror(memory))
		error = kstrobe_no_memory();
	if (fclose(memory))
		error = kstrobe_no_memory();
	if (!error) {
		fputs("\"rawProfile\":\"", series->to);
		write_base64((const uint8_t *)bytes, size, series->to);
		fputs("\"}]}]}", series->to);
	}
	free(bytes);
	return error ? error : series->error;
}

static const char *find_tag(const struct kstrobe_tags *tags, const char *key)
{
	size_t i;

	for (i = 0; i < tags->nr; i++) {
		if (!strcmp(tags->at[i].key, key))
			return tags->at[i].text;
	}
	return NULL;
}

static void write_uuid(const uint8_t id[KSTROBE_PART_ID_SIZE], FILE *to)
{
	const char *shape = "xxxx-xx-xx-xx-xxxxxx";

	for (; *shape; shape++) {
		if (*shape == 'x')
			fprintf(to, "%02x", *id++);
		else
			putc(*shape, to);
	}
}

int kstrobe_pyroscope_write(struct kstrobe_part *part, FILE *to)
{
	struct series series;
	const char *host;

	series_init(&series, part, to);
	host = find_tag(&series.tags, "host");
	fputs("{\"series\":[{\"labels\":", to);
	write_labels(&series);
	/* Pyroscope refuses a series that has no service. */
	if (!find_tag(&series.tags, SERVICE_NAME))
		write_label(&series, SERVICE_NAME, host ? host : "kstrobe");
	/* Otherwise it takes allocations for running totals, and subtracts each profile from the next. */
	write_label(&series, "__delta__", "false");
	fputs("],\"samples\":[{\"ID\":\"", to);
	write_uuid(part->id, to);
	fputs("\",", to);
	return write_profile(&series);
}

/* "normalized" says that the addresses are the files' own. */
int kstrobe_parca_write(struct kstrobe_part *part, FILE *to)
{
	struct series series;

	series_init(&series, part, to);
	fputs("{\"normalized\":true,\"series\":[{\"labels\":{\"labels\":", to);
	write_labels(&series);
	fputs("]},\"samples\":[{", to);
	return write_profile(&series);
}
