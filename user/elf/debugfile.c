// SPDX-License-Identifier: GPL-2.0-only
/* Finds the parts of a program that were split off when it was stripped. */
#include <stdarg.h>
#include <stdio.h>

#ifndef KSTROBE_NO_LIBLZMA
#include <lzma.h>
#endif

#include "base/log.h"
#include "elf/debugfile.h"
#include "elf/debuginfod.h"
#include "elf/identity.h"
#include "elf/section.h"

#define DEBUG_DIR	"/usr/lib/debug"
#define MAX_EMBEDDED	(256 << 20)

/* A debug file is recognized by its build id, or by its CRC if the program has no build id. */
struct wanted {
	const uint8_t *build_id;
	size_t build_id_size;
	uint32_t crc;
	bool is_supplement;	/* @build_id is the checksum in the file's .debug_sup */
};

static struct wanted same_build_as(const struct kstrobe_image *image)
{
	return (struct wanted) {
		.build_id = image->build_id,
		.build_id_size = image->build_id_size,
	};
}

static bool has_crc(const struct kstrobe_image *image, uint32_t wanted)
{
	uint32_t crc = 0;

	return kstrobe_image_crc(image, 0, image->size, &crc) && crc == wanted;
}

/* DWARF 5's form of the link has a version, a flag, a path, and a checksum with its length. */
static struct kstrobe_bytes read_supplement(const struct kstrobe_section *section,
					    const char **path)
{
	struct kstrobe_bytes link = kstrobe_bytes_from(kstrobe_section_bytes(section), 3);

	*path = kstrobe_read_string(&link);
	return kstrobe_bytes_take(&link, kstrobe_read_uleb(&link));
}

static bool has_checksum(struct kstrobe_image *debug, const struct wanted *wanted)
{
	struct kstrobe_section section;
	struct kstrobe_bytes checksum;
	const char *path;

	if (!kstrobe_image_find_section(debug, ".debug_sup", &section))
		return false;
	checksum = read_supplement(&section, &path);
	return !*path && kstrobe_bytes_left(&checksum) >= wanted->build_id_size &&
	       !memcmp(checksum.at, wanted->build_id, wanted->build_id_size);
}

static bool belongs(struct kstrobe_image *debug, const struct wanted *wanted)
{
	if (wanted->is_supplement)
		return has_checksum(debug, wanted);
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
	struct wanted wanted = same_build_as(image);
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

	/*
	 * A link to the program's own name is skipped, since the program has the right build id
	 * too.
	 */
	if (strcmp(name, path + directory) != 0)
		debug = try_path(&wanted, "%s%.*s%s", root, directory, path, name);
	if (!debug)
		debug = try_path(&wanted, "%s%.*s.debug/%s", root, directory, path, name);
	if (!debug)
		debug = try_path(&wanted, "%s" DEBUG_DIR "%.*s%s", root, directory, path, name);
	return debug;
}

struct kstrobe_image *kstrobe_debugfile_find(struct kstrobe_image *image, const char *root,
					     const char *path)
{
	const struct wanted wanted = same_build_as(image);
	struct kstrobe_image *debug = by_build_id(&wanted, root, DEBUG_DIR);

	if (!debug)
		debug = by_debuglink(image, root, path);
	if (!debug)
		return NULL;
	if (asprintf(&debug->debug_dir, "%s" DEBUG_DIR, root) < 0)
		debug->debug_dir = NULL;
	if (*root)
		debug->root = strdup(root);
	return debug;
}

/* A relative link starts from the directory of the file that has it, wherever that really is. */
static struct kstrobe_image *beside(const struct wanted *wanted, const char *root, const char *path,
				    const char *link)
{
	struct kstrobe_image *shared;
	char real[PATH_MAX];

	if (*link == '/')
		return try_path(wanted, "%s%s", root, link);
	shared = try_path(wanted, "%s%.*s%s", root, (int)(kstrobe_basename(path) - path), path,
			  link);
	if (!shared && !*root && realpath(path, real))
		shared = try_path(wanted, "%.*s%s", (int)(kstrobe_basename(real) - real), real,
				  link);
	return shared;
}

static struct kstrobe_image *download(const struct wanted *wanted, const char *link)
{
	char *path, hex[KSTROBE_BUILD_SIZE];
	struct kstrobe_image *shared;

	kstrobe_build_id_text(wanted->build_id, wanted->build_id_size, hex);
	path = kstrobe_debuginfod_fetch(KSTROBE_ARTIFACT_DEBUGINFO, hex, link);
	shared = path ? try_path(wanted, "%s", path) : NULL;
	free(path);
	return shared;
}

static struct kstrobe_image *find_shared(const struct kstrobe_image *image,
					 const struct wanted *wanted, const char *link)
{
	const char *directory = image->debug_dir ?: DEBUG_DIR, *path = image->path ?: "";
	const char *in_directory = strstr(link, "/.dwz/");
	struct kstrobe_image *shared = by_build_id(wanted, "", directory);

	if (!shared)
		shared = beside(wanted, "", path, link);
	if (!shared && image->root)
		shared = beside(wanted, image->root, path, link);
	if (!shared && in_directory)
		shared = try_path(wanted, "%s%s", directory, in_directory);
	if (!shared && image->is_download)
		shared = download(wanted, link);
	return shared;
}

int kstrobe_debugfile_shared(struct kstrobe_image *image, struct kstrobe_image **shared)
{
	struct kstrobe_section section;
	struct wanted wanted = { 0 };
	struct kstrobe_bytes id;
	const char *link;

	*shared = NULL;
	if (kstrobe_image_find_section(image, ".gnu_debugaltlink", &section)) {
		/* This link is a path, and then a build id. */
		id = kstrobe_section_bytes(&section);
		link = kstrobe_read_string(&id);
	} else if (kstrobe_image_find_section(image, ".debug_sup", &section)) {
		id = read_supplement(&section, &link);
		wanted.is_supplement = true;
	} else {
		return 0;
	}
	wanted.build_id = id.at;
	wanted.build_id_size = MIN(kstrobe_bytes_left(&id), KSTROBE_BUILD_ID_MAX);
	if (wanted.build_id_size)
		*shared = find_shared(image, &wanted, link);
	if (!*shared)
		return kstrobe_fail(-ENOENT, "dwz has moved part of its DWARF to %s, %s", link,
				    "which is missing or from another build");
	return 0;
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
