// SPDX-License-Identifier: GPL-2.0-only
/* Prepares the tables of another machine's files, for "record --tables". */
#include <fts.h>

#include "base/log.h"
#include "cli/cli.h"
#include "cli/sysroot.h"
#include "elf/debugfile.h"
#include "elf/identity.h"
#include "sink/outfile.h"
#include "table/prepared.h"

/* A build may be there more than once: stripped, unstripped, or as a debug file. */
struct build {
	uint64_t by_cfi, by_code;	/* the bytes that have rules, in the best copy so far */
	char *bare;			/* the best copy's path if that lacks CFI, or NULL */
};

struct sysroot {
	const char *root, *directory;
	struct kstrobe_strings names;
	DECLARE_ARRAY(struct build, builds);	/* one for each name */
};

static int write_table(const struct sysroot *sysroot, const struct kstrobe_table *table,
		       const struct kstrobe_image *image, const char *name)
{
	char path[PATH_MAX];
	struct kstrobe_outfile file;
	int error;

	snprintf(path, sizeof(path), "%s/%s" KSTROBE_PREPARED_EXTENSION, sysroot->directory, name);
	error = kstrobe_outfile_open(&file, path, KSTROBE_OUTFILE_PUBLIC);
	if (!error) {
		error = kstrobe_prepared_write(table, image, file.stream);
		if (error)
			kstrobe_outfile_discard(&file);
		else
			error = kstrobe_outfile_commit(&file);
	}
	if (error)
		return kstrobe_fail(error, "cannot write %s: %s", path, strerror(-error));
	return 0;
}

static int keep_if_best(struct sysroot *sysroot, const struct kstrobe_table *table,
			const struct kstrobe_image *image, const char *name, const char *path)
{
	struct build *best, build = {
		.by_cfi = kstrobe_table_cfi_bytes(table),
		.by_code = table->bytes_from[KSTROBE_FROM_CODE],
	};
	int index = kstrobe_strings_add(&sysroot->names, name);

	if (index < 0 || kstrobe_array_extend(&sysroot->builds, index + 1))
		return kstrobe_no_memory();
	best = &sysroot->builds.at[index];
	if (build.by_cfi < best->by_cfi ||
	    (build.by_cfi == best->by_cfi && build.by_code <= best->by_code))
		return 0;
	free(best->bare);
	*best = build;
	best->bare = table->lacks_cfi ? strdup(path) : NULL;
	return write_table(sysroot, table, image, name);
}

/* A sysroot has files of all sorts, so those that are not programs are passed over in silence. */
static void warn_of_file(const char *path, int error)
{
	if (error != -ENOEXEC && error != -ENOTSUP)
		say("warning: %s: %s", path, kstrobe_last_error());
}

static int prepare_image(struct sysroot *sysroot, struct kstrobe_image *image, const char *path)
{
	struct kstrobe_table_input input = { .image = image, .origins = KSTROBE_ALL_ORIGINS };
	char name[KSTROBE_BUILD_SIZE];
	struct kstrobe_table *table;
	int error;

	/* A debug file has no code to make a checksum of, so only its build id can name it. */
	if (kstrobe_image_assume_code(image) && !image->build_id_size)
		return 0;
	kstrobe_image_identify(image, name);
	if (!*name)
		return 0;

	if (image->lacks_code)
		input.origins = 1U << KSTROBE_FROM_DEBUG_FRAME;
	else
		input.debug = kstrobe_debugfile_find(image, sysroot->root,
						     path + strlen(sysroot->root));
	error = kstrobe_table_compile(&input, &table);
	kstrobe_image_close(input.debug);
	if (error) {
		warn_of_file(path, error);
		return 0;
	}
	if (table->functions.nr)
		error = keep_if_best(sysroot, table, image, name, path);
	kstrobe_table_destroy(table);
	return error;
}

/* A file that cannot be read gives at most a warning. Only a failure to write is an error. */
static int prepare_file(struct sysroot *sysroot, const char *path)
{
	struct kstrobe_image *image;
	int error = kstrobe_image_open(path, &image);

	if (error) {
		warn_of_file(path, error);
		return 0;
	}
	error = prepare_image(sysroot, image, path);
	kstrobe_image_close(image);
	return error;
}

static int by_name(const FTSENT **a, const FTSENT **b)
{
	return strcmp((*a)->fts_name, (*b)->fts_name);
}

/* A link within the sysroot is not followed, since an absolute one leads to this machine's file. */
static int prepare_tree(struct sysroot *sysroot, const char *inner)
{
	char path[PATH_MAX];
	const FTSENT *entry;
	int error = 0;
	FTS *tree;

	snprintf(path, sizeof(path), "%s/%s", sysroot->root, inner + strspn(inner, "/"));
	tree = fts_open((char *[]) { path, NULL }, FTS_PHYSICAL | FTS_COMFOLLOW | FTS_NOCHDIR,
			by_name);
	if (!tree)
		return kstrobe_fail(kstrobe_errno(), "%s: %s", path, strerror(errno));
	while (!error && (entry = fts_read(tree))) {
		bool has_failed = entry->fts_info == FTS_DNR || entry->fts_info == FTS_NS ||
				  entry->fts_info == FTS_ERR;

		if (entry->fts_info == FTS_F)
			error = prepare_file(sysroot, entry->fts_path);
		else if (has_failed && entry->fts_level == FTS_ROOTLEVEL)
			error = kstrobe_fail(-ENOENT, "%s: %s", path, strerror(entry->fts_errno));
		else if (has_failed)
			say("warning: %s: %s", entry->fts_path, strerror(entry->fts_errno));
	}
	fts_close(tree);
	return error;
}

int sysroot_prepare(const char *root, char *const *paths, const char *directory)
{
	struct sysroot sysroot = { .root = root, .directory = directory };
	int error = *paths ? 0 : prepare_tree(&sysroot, "");
	size_t i;

	for (; *paths && !error; paths++)
		error = prepare_tree(&sysroot, *paths);
	if (!error && !sysroot.builds.nr)
		error = kstrobe_fail(-ENOENT, "%s has no program or library for x86_64, arm64, i386 or 32-bit ARM",
				     root);
	for (i = 0; i < sysroot.builds.nr; i++) {
		if (sysroot.builds.at[i].bare && !error)
			say("%s has no CFI here either for much of its code, so that was read; build it all with -g",
			    sysroot.builds.at[i].bare);
		free(sysroot.builds.at[i].bare);
	}
	if (!error)
		say("wrote %zu tables to %s", sysroot.builds.nr, directory);
	free(sysroot.builds.at);
	kstrobe_strings_deinit(&sysroot.names);
	return error ? fail(NULL) : 0;
}
