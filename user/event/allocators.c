// SPDX-License-Identifier: GPL-2.0-only
/* Finds the functions by which a target allocates and frees memory. */
#include <sys/stat.h>

#include "base/log.h"
#include "event/allocators.h"

#define NOT_NULL	"retval != 0"
#define NEW_OPTIONS	"(St11align_val_t)?(RKSt9nothrow_t)?"

/* A mapping counts if it is anonymous, and if it is more than a reservation of addresses. A fixed one replaces what lay there. */
static const struct kstrobe_allocator allocators[] = {
	{ .symbols = "malloc|valloc|pvalloc|mallocx", .size = 1, .filter = NOT_NULL },
	{ .symbols = "calloc", .size = 2, .count = 1, .filter = NOT_NULL },
	{ .symbols = "realloc|rallocx", .size = 2, .freed = 1, .filter = NOT_NULL, .failed_if = "retval == 0 && arg2 != 0" },
	{ .symbols = "memalign|aligned_alloc", .size = 2, .filter = NOT_NULL },
	{ .symbols = "posix_memalign", .size = 3, .result = 1, .filter = "retval == 0" },
	{ .symbols = "free|free_sized|free_aligned_sized|dallocx|sdallocx", .freed = 1 },
	{ .symbols = "_Zn[wa][mj]" NEW_OPTIONS, .size = 1, .is_operator = true, .filter = NOT_NULL },
	{ .symbols = "_Zd[la]Pv[mj]?" NEW_OPTIONS, .freed = 1, .is_operator = true },
	{ .symbols = "mmap|mmap64", .size = 2, .freed = 1, .freed_size = 2, .is_mapping = true,
	  .filter = "retval != -1 && arg4 & 0x20 && arg3 & 7", .frees_if = "arg4 & 0x10", .failed_if = "arg4 & 0x10 && retval == -1" },
	{ .symbols = "mremap", .size = 3, .freed = 1, .freed_size = 2, .is_mapping = true, .moves = true,
	  .filter = "mapping & 0x20 && mapping & 7", .failed_if = "retval == -1" },
	{ .symbols = "munmap", .freed = 1, .freed_size = 2, .is_mapping = true, .frees_if = "!(arg1 & 0xfff)" },
};

struct search {
	struct kstrobe_finder *finder;
	enum kstrobe_allocator_use use;
	struct kstrobe_pattern patterns[ARRAY_SIZE(allocators)];
	struct kstrobe_pairs seen;	/* Each is a file's device and inode, hashed, and an offset. */
	struct kstrobe_allocator_sites *sites;
};

static bool is_wanted(const struct search *search, const struct kstrobe_allocator *allocator)
{
	if (search->use == KSTROBE_FAILS_TO_FREE)
		return allocator->failed_if;
	if (search->use == KSTROBE_MOVES)
		return allocator->moves;
	return search->use == KSTROBE_ALLOCATES ? allocator->size : allocator->freed;
}

static const struct kstrobe_allocator *allocator_of(const struct search *search, const struct kstrobe_match *match)
{
	size_t i;

	for (i = 0; i < ARRAY_SIZE(allocators); i++) {
		if (search->patterns[i].text && kstrobe_pattern_fit(&search->patterns[i], match->symbol))
			return &allocators[i];
	}
	return NULL;
}

/* Only a file that has malloc() or free() of its own has operators that may not call those. */
static bool has_own_heap(const struct search *search, const struct kstrobe_matches *matches, const char *open_as)
{
	size_t i;

	for (i = 0; i < matches->nr; i++) {
		const struct kstrobe_allocator *allocator = allocator_of(search, &matches->at[i]);

		if (allocator && !allocator->is_operator && !allocator->is_mapping && matches->at[i].open_as == open_as)
			return true;
	}
	return false;
}

static int take_matches(struct search *search, const struct kstrobe_matches *matches)
{
	size_t i;

	for (i = 0; i < matches->nr; i++) {
		const struct kstrobe_match *match = &matches->at[i];
		const struct kstrobe_allocator_site site = { .allocator = allocator_of(search, match), .match = *match };
		size_t nr_seen = search->seen.nr;
		struct stat status;

		if (!site.allocator || stat(match->open_as, &status) ||
		    (site.allocator->is_operator && !has_own_heap(search, matches, match->open_as)))
			continue;
		if (kstrobe_pairs_intern(&search->seen, kstrobe_hash(status.st_dev, status.st_ino), match->start) < 0 ||
		    (search->seen.nr > nr_seen && kstrobe_array_push(search->sites, site)))
			return -ENOMEM;
	}
	return 0;
}

/* It is no error if the library is not there, or has none of the functions. */
static int search_in(struct search *search, const char *library, const struct kstrobe_pattern *pattern)
{
	const struct kstrobe_spec spec = {
		.text = (char[]) { KSTROBE_HEAP_NAME }, .form = KSTROBE_FORM_FUNCTION, .kind = kstrobe_kind_for_use(search->use),
		.file = library, .pattern = *pattern,
	};
	struct kstrobe_matches matches = { 0 };
	int error = kstrobe_find(search->finder, &spec, &matches);

	if (!error)
		error = take_matches(search, &matches);
	free(matches.at);
	return error == -ENOENT ? 0 : error;
}

/* Compiles a pattern for each of the wanted allocators, and @all for any of them. */
static int init_patterns(struct search *search, struct kstrobe_pattern *all)
{
	const char *text, *list = "";
	size_t i;

	for (i = 0; i < ARRAY_SIZE(allocators); i++) {
		if (!is_wanted(search, &allocators[i]))
			continue;
		text = kstrobe_finder_keep(search->finder, "/^(%s)$/", allocators[i].symbols);
		list = kstrobe_finder_keep(search->finder, "%s%s%s", list, *list ? "|" : "", allocators[i].symbols);
		if (!text || !list || kstrobe_pattern_init(&search->patterns[i], text))
			return -ENOMEM;
	}
	text = kstrobe_finder_keep(search->finder, "/^(%s)$/", list);
	return text ? kstrobe_pattern_init(all, text) : -ENOMEM;
}

/* A target may go on to run other programs, so the system's libraries are always among the files. */
int kstrobe_allocators_find(struct kstrobe_finder *finder, enum kstrobe_allocator_use use, struct kstrobe_allocator_sites *sites)
{
	static const char *const libraries[] = { "libc", "libjemalloc" };
	struct search search = { .finder = finder, .use = use, .sites = sites };
	struct kstrobe_pattern all = { 0 };
	int error = init_patterns(&search, &all);
	size_t i;

	if (!error && (finder->files.nr || finder->unread_processes.nr))
		error = search_in(&search, NULL, &all);
	for (i = 0; i < ARRAY_SIZE(libraries) && !error; i++)
		error = search_in(&search, libraries[i], &all);

	kstrobe_pattern_deinit(&all);
	for (i = 0; i < ARRAY_SIZE(allocators); i++)
		kstrobe_pattern_deinit(&search.patterns[i]);
	kstrobe_pairs_deinit(&search.seen);
	return error;
}
