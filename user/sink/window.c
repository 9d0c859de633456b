// SPDX-License-Identifier: GPL-2.0-only
/* The latest stretch of a recording, in memory, as captures that each stand alone. */
#include "base/log.h"
#include "capture/format.h"
#include "capture/reader.h"
#include "sink/window.h"

void kstrobe_window_deinit(struct kstrobe_window *window)
{
	kstrobe_window_trim(window, UINT64_MAX, 0);
	free(window->segments.at);
	free(window->open.at);
}

static int seal(struct kstrobe_window *window)
{
	struct kstrobe_buffer *open = &window->open;
	struct kstrobe_segment segment = { .ended = kstrobe_now() };
	uint8_t *shrunk = realloc(open->at, open->nr);

	if (shrunk) {
		open->at = shrunk;
		open->room = open->nr;
	}
	segment.bytes = *open;
	if (kstrobe_array_push(&window->segments, segment))
		return -ENOMEM;
	window->size += open->nr;
	*open = (struct kstrobe_buffer) { 0 };
	return 0;
}

static bool has_end(struct kstrobe_bytes chunks)
{
	uint32_t type = 0;

	while (kstrobe_bytes_left(&chunks)) {
		type = kstrobe_read_u32(&chunks);
		kstrobe_bytes_take(&chunks, kstrobe_read_u32(&chunks) + sizeof(uint32_t));
	}
	return type == KSTROBE_CHUNK_END;
}

int kstrobe_window_take(const void *data, size_t size, void *context)
{
	struct kstrobe_window *window = context;
	size_t header = window->open.nr ? 0 : sizeof(struct kstrobe_capture_header);

	if (kstrobe_array_append(&window->open, data, size))
		return -ENOMEM;
	return has_end(kstrobe_bytes_from(kstrobe_bytes(data, size), header)) ? seal(window) : 0;
}

void kstrobe_window_trim(struct kstrobe_window *window, uint64_t before, size_t size)
{
	size_t i, kept = 0;

	for (i = 0; i < window->segments.nr; i++) {
		struct kstrobe_segment segment = window->segments.at[i];

		if (segment.ended >= before && window->size <= size) {
			window->segments.at[kept++] = segment;
			continue;
		}
		window->size -= segment.bytes.nr;
		free(segment.bytes.at);
	}
	window->segments.nr = kept;
}

static int add_segment(struct kstrobe_importer *importer, const struct kstrobe_buffer *bytes)
{
	FILE *file = fmemopen(bytes->at, bytes->nr, "r");
	int error;

	if (!file)
		return kstrobe_no_memory();
	error = kstrobe_capture_read(importer, file, "the recording");
	fclose(file);
	return error;
}

int kstrobe_window_load(const struct kstrobe_window *window, const struct kstrobe_load_opts *opts,
			struct kstrobe_profile **profile)
{
	struct kstrobe_importer importer;
	int error = kstrobe_importer_init(&importer, opts);
	size_t i;

	for (i = 0; i < window->segments.nr && !error; i++)
		error = add_segment(&importer, &window->segments.at[i].bytes);
	return kstrobe_importer_finish(&importer, error, profile);
}
