// SPDX-License-Identifier: GPL-2.0-only
/* Finds the parts of a program that were split off when it was stripped. */
#include <stdarg.h>
#include <stdio.h>

#ifndef KSTROBE_NO_LIBLZMA
#include <lzma.h>
#endif

#include "base/debugfile.h"
#include "base/identity.h"

#define DEBUG_DIR	"/usr/lib/debug"
#define MAX_EMBEDDED	(256 << 20)

/* What identifies a debug file: the build id, or without one the checksum. */
struct wanted {
	const uint8_t *build_id;
	size_t build_id_size;
	uint32_t crc;
};

static bool has_crc(const struct kstrobe_image *image, uint32_t wanted)
{
	uint32_t crc = 0;

	return kstrobe_image_crc(image, 0, image->size, &crc) && crc == wanted;
}

static bool belongs(const struct kstrobe_image *debug, const struct wanted *wanted)
{
	if (!wanted->build_id_size)
		return has_crc(debug, wanted->crc);
	return debug->build_id_size == wanted->build_id_size &&
	       !memcmp(debug->build_id, wanted->build_id, wanted->build_id_size);
}

__printf(2, 3)
static struct kstrobe_image *try_path(const struct wanted *wanted, const char *format, ...)
{
	struct kstrobe_image *debug;
	char path[PATH_MAX];
	va_list arguments;
	int length;

	va_start(arguments, format);
	length = vsnprintf(path, sizeof(path), format, arguments);
	va_end(arguments);
	if (length >= PATH_MAX || kstrobe_image_open(path, &debug))
		return NULL;
	if (belongs(debug, wanted))
		return debug;
	kstrobe_image_close(debug);
	return NULL;
}

static struct kstrobe_image *by_build_id(const struct wanted *wanted, const char *root,
					 const char *directory)
{
	char hex[KSTROBE_BUILD_SIZE];

	if (wanted->build_id_size < 2)
		return NULL;
	kstrobe_build_id_text(wanted->build_id, wanted->build_id_size, hex);
	return try_path(wanted, "%s%s/.build-id/%.2s/%s.debug", root, directory, hex, hex + 2);
}

static struct kstrobe_image *by_debuglink(struct kstrobe_image *image, const char *root,
					  const char *path)
{
	int directory = (int)(kstrobe_basename(path) - path);
	struct wanted wanted = { image->build_id, image->build_id_size };
	struct kstrobe_image *debug = NULL;
	struct kstrobe_section section;
	struct kstrobe_bytes link;
	const char *name;

	if (!kstrobe_image_find_section(image, ".gnu_debuglink", &section))
		return NULL;
	link = kstrobe_section_bytes(&section);
	name = kstrobe_read_string(&link);
	kstrobe_bytes_take(&link, 3 - strlen(name) % 4);
	wanted.crc = kstrobe_read_u32(&link);
	if (link.bad || strchr(name, '/'))
		return NULL;

	/* The program itself has the right build id too. */
	if (strcmp(name, path + directory) != 0)
		debug = try_path(&wanted, "%s%.*s%s", root, directory, path, name);
	return debug ?: try_path(&wanted, "%s%.*s.debug/%s", root, directory, path, name) ?:
			try_path(&wanted, "%s" DEBUG_DIR "%.*s%s", root, directory, path, name);
}

struct kstrobe_image *kstrobe_debugfile_find(struct kstrobe_image *image, const char *root,
					     const char *path)
{
	const struct wanted wanted = { image->build_id, image->build_id_size };
	struct kstrobe_image *debug =
		by_build_id(&wanted, root, DEBUG_DIR) ?: by_debuglink(image, root, path);

	if (debug && asprintf(&debug->debug_dir, "%s" DEBUG_DIR, root) < 0)
		debug->debug_dir = NULL;
	return debug;
}

/* The link is a path, then a build id. */
struct kstrobe_image *kstrobe_debugfile_shared(const struct kstrobe_image *image,
					       struct kstrobe_bytes link)
{
	const char *path = kstrobe_read_string(&link), *directory = image->debug_dir ?: DEBUG_DIR;
	const struct wanted wanted = {
		link.at, MIN(kstrobe_bytes_left(&link), KSTROBE_BUILD_ID_MAX),
	};
	const char *relative = strstr(path, "/.dwz/");

	if (!wanted.build_id_size)
		return NULL;
	return by_build_id(&wanted, "", directory) ?:
	       try_path(&wanted, "%s%s", relative ? directory : "", relative ?: path);
}

#ifndef KSTROBE_NO_LIBLZMA
static void *decompress(struct kstrobe_bytes packed, size_t *size)
{
	size_t room = 4 * kstrobe_bytes_left(&packed);
	lzma_ret result = LZMA_BUF_ERROR;

	for (; result == LZMA_BUF_ERROR && room && room <= MAX_EMBEDDED; room *= 4) {
		uint64_t memory_limit = MAX_EMBEDDED;
		uint8_t *plain = malloc(room);
		size_t used = 0;

		if (!plain)
			break;
		*size = 0;
		result = lzma_stream_buffer_decode(&memory_limit, 0, NULL, packed.at, &used,
						   kstrobe_bytes_left(&packed), plain, size, room);
		if (result == LZMA_OK)
			return plain;
		free(plain);
	}
	return NULL;
}
#else
static void *decompress(struct kstrobe_bytes packed, size_t *size)
{
	return NULL;
}
#endif

struct kstrobe_image *kstrobe_debugfile_embedded(struct kstrobe_image *image)
{
	struct kstrobe_image *embedded;
	struct kstrobe_section section;
	size_t size = 0;
	void *plain;

	if (!kstrobe_image_find_section(image, ".gnu_debugdata", &section))
		return NULL;
	plain = decompress(kstrobe_section_bytes(&section), &size);
	return plain && !kstrobe_image_open_memory(plain, size, &embedded) ? embedded : NULL;
}
