// SPDX-License-Identifier: GPL-2.0-only
/*
 * The time to compile a file's table, beside libdw's to enumerate its rows, the table's size,
 * and the compiler's peak memory. The last is also given for a made-up file of three million rows.
 * usage: compiler LARGE-FILE [FILE]...; only the first has a bar for its time.
 */
#include <elfutils/libdw.h>
#include <err.h>
#include <fcntl.h>
#include <malloc.h>
#include <stdio.h>
#include <unistd.h>

#include "kstrobe/kstrobe.h"
#include "lib/maker.h"
#include "lib/scratch.h"
#include "lib/stopwatch.h"
#include "table/table.h"

#define TRIES		7
#define LEAST_RATIO	3
#define MOST_BYTES	5
#define MANY_ROWS	3000000

static size_t enumerate(Dwarf_CFI *cfi, const struct kstrobe_image *image,
			const struct kstrobe_extents *functions)
{
	size_t i, rows = 0;

	for (i = 0; i < functions->nr; i++) {
		uint64_t address, end;
		Dwarf_Frame *frame;

		kstrobe_segments_to_address(&image->segments, functions->at[i].start, PF_X, &address);
		end = address + functions->at[i].end - functions->at[i].start;
		for (; address < end && !dwarf_cfi_addrframe(cfi, address, &frame); rows++) {
			dwarf_frame_info(frame, NULL, &address, NULL);
			free(frame);
		}
	}
	return rows;
}

/* libdw is told where the functions are, maps the file, and evaluates no rule. */
static size_t run_libdw(const char *path, const struct kstrobe_image *image,
			const struct kstrobe_extents *functions)
{
	int fd = open(path, O_RDONLY);
	Elf *elf = elf_begin(fd, ELF_C_READ_MMAP, NULL);
	Dwarf_CFI *cfi = dwarf_getcfi_elf(elf);
	size_t rows = enumerate(cfi, image, functions);

	dwarf_cfi_end(cfi);
	elf_end(elf);
	close(fd);
	return rows;
}

static bool measure(const char *path, double least_ratio)
{
	struct stopwatch ours = { 0 }, theirs = { 0 };
	struct kstrobe_table *table, *again;
	struct kstrobe_image *image;
	size_t size, rows = 0;
	double ratio, bytes;

	if (kstrobe_image_open(path, &image) || kstrobe_table_create(path, &table))
		errx(1, "%s", kstrobe_last_error());
	for (int try = 0; try < TRIES; try++) {
		stopwatch_start(&ours);
		if (kstrobe_table_create(path, &again))
			errx(1, "%s", kstrobe_last_error());
		kstrobe_table_destroy(again);
		stopwatch_pause(&ours);

		stopwatch_start(&theirs);
		rows = run_libdw(path, image, &table->functions);
		stopwatch_pause(&theirs);
		stopwatch_end_try(&ours);
		stopwatch_end_try(&theirs);
	}

	kstrobe_table_data(table, &size);
	ratio = (double)theirs.least / ours.least;
	bytes = (double)size / table->data->nr_rows;
	printf("%s: compiled in %.1f ms; libdw's %zu rows in %.1f ms; %.1f times as fast; %.2f bytes for each of %u rows\n",
	       kstrobe_basename(path), ours.least / 1e6, rows, theirs.least / 1e6, ratio, bytes,
	       table->data->nr_rows);
	kstrobe_table_destroy(table);
	kstrobe_image_close(image);
	return ratio >= least_ratio && bytes <= MOST_BYTES;
}

static size_t peak_memory(void)
{
	return 1024 * strtoul(strstr(read_file("/proc/self/status", NULL), "VmHWM:") + strlen("VmHWM:"),
			      NULL, 10);
}

/* Closes @image. Writing 5 to clear_refs lowers the process's peak to what it has now. */
static void measure_memory(const char *name, struct kstrobe_image *image)
{
	const struct kstrobe_table_input input = { .image = image, .origins = KSTROBE_ALL_ORIGINS };
	struct kstrobe_table *table;
	size_t before, peak;

	malloc_trim(0);
	write_file("/proc/self/clear_refs", "5", 1);
	before = peak_memory();
	if (kstrobe_table_compile(&input, &table))
		errx(1, "%s", kstrobe_last_error());
	peak = peak_memory() - before;
	printf("%s: a peak of %.1f MB, or %.1f bytes for each of %u rows\n", name, peak / 1e6,
	       (double)peak / table->data->nr_rows, table->data->nr_rows);
	kstrobe_table_destroy(table);
	kstrobe_image_close(image);
}

int main(int argc, char **argv)
{
	bool met = true;

	measure_memory("made-up", make_many_rows(MANY_ROWS));
	for (int i = 1; i < argc; i++) {
		struct kstrobe_image *image;

		if (kstrobe_image_open(argv[i], &image))
			errx(1, "%s", kstrobe_last_error());
		measure_memory(kstrobe_basename(argv[i]), image);
	}
	for (int i = 1; i < argc; i++)
		met &= measure(argv[i], i == 1 ? LEAST_RATIO : 0);
	if (!met)
		errx(1, "the bars are %d times as fast, and %d bytes", LEAST_RATIO, MOST_BYTES);
	return 0;
}
