// SPDX-License-Identifier: GPL-2.0-only
/*
 * Allocates known amounts, each from a function of its own.
 *
 *	heap [resident]
 *
 * system/heap has the totals. With "resident" it touches pages instead, and then waits to be ended.
 */
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#define STEP __attribute__((noipa, optimize("no-optimize-sibling-calls")))
#define MB (1 << 20)

static STEP void *used(void *block)
{
	if (!block || block == MAP_FAILED)
		abort();
	return block;
}

static STEP void churn_small(void)
{
	free(used(malloc(200)));
}

static STEP void churn_large(void)
{
	free(used(calloc(40, 1000)));
}

static STEP void churn_aligned(void)
{
	void *block;

	if (posix_memalign(&block, 64, 3000))
		abort();
	free(block);
}

static STEP void leak_small(void)
{
	used(malloc(500));
}

/* This size makes the allocator call mmap, which must not count again. */
static STEP void leak_huge(void)
{
	used(malloc(40 * MB));
}

static STEP void *grow(void *block, size_t size)
{
	return used(realloc(block, size));
}

static STEP void *map(size_t size)
{
	return used(mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
}

/* Each of these calls fails, and so frees nothing. */
static STEP void fail_to_free(void)
{
	char *pages = used(mmap(NULL, MB, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));

	if (realloc(used(malloc(MB)), (size_t)1 << 60) || !munmap(pages + 1, MB / 2) || mremap(pages, MB / 2, MB, 0) != MAP_FAILED)
		abort();
}

static STEP void decommit(void)
{
	void *pages = used(mmap(NULL, MB, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));

	used(mmap(pages, MB / 4, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1, 0));
}

/* What it touches is a whole number of huge pages. */
static STEP void touch_and_keep(void)
{
	char *pages = map(10 * MB);

	memset(pages + -(unsigned long)pages % (2 * MB), 1, 6 * MB);
}

/* Its small pages lie where huge ones come next. */
static STEP void touch_and_unmap(void)
{
	void *pages = map(10 * MB);

	madvise(pages, 10 * MB, MADV_NOHUGEPAGE);
	munmap(memset(pages, 1, 10 * MB), 10 * MB);
}

/* The pages go to a place of their own, and the last megabyte is left behind. */
static STEP void touch_and_move(void)
{
	void *pages = map(4 * MB);

	madvise(pages, 4 * MB, MADV_NOHUGEPAGE);
	used(mremap(memset(pages, 1, 4 * MB), 4 * MB, 3 * MB, MREMAP_MAYMOVE | MREMAP_FIXED, map(3 * MB)));
}

static STEP void remap(void *pages)
{
	used(mremap(used(pages), MB, 2 * MB, MREMAP_MAYMOVE));
}

static STEP void remap_anonymous(void)
{
	remap(mmap(NULL, MB, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
}

/* Neither a file nor a reservation of addresses is part of the heap. */
static STEP void remap_others(const char *path)
{
	remap(mmap(NULL, MB, PROT_READ, MAP_PRIVATE, open(path, O_RDONLY), 0));
	remap(mmap(NULL, MB, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
}

int main(int argc, char **argv)
{
	void *block = NULL;
	int i;

	if (argc > 1) {
		touch_and_unmap();
		touch_and_keep();
		touch_and_move();
		close(creat("touched", 0600));
		pause();
	}
	for (i = 0; i < 10000; i++) {
		churn_small();
		if (i % 4 == 0)
			churn_large();
		if (i % 4 == 1)
			churn_aligned();
		if (i % 25 == 0)
			leak_small();
	}
	leak_huge();
	for (i = 1; i <= 10; i++)
		block = grow(block, i * 100000);
	munmap(map(4 * MB), MB);
	fail_to_free();
	decommit();
	remap_anonymous();
	remap_others(argv[0]);
	return 0;
}
