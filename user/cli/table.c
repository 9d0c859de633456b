// SPDX-License-Identifier: GPL-2.0-only
/* kstrobe table: prints the unwind tables of ELF files, or writes them for a harness. */
#include <errno.h>
#include <getopt.h>
#include <stdlib.h>
#include <sys/stat.h>

#include "base/text.h"
#include "cli/cli.h"
#include "cli/sysroot.h"
#include "sink/outfile.h"

#define EXTENSION ".table"

static const char help[] =
"usage: kstrobe table [OPTION]... ELF...\n"
"       kstrobe table --sysroot ROOT -o DIR [PATH]...\n"
"\n"
"Compiles the unwind table of each file, for x86_64, arm64, i386 or 32-bit ARM, and\n"
"prints its rows and its size. The name " KSTROBE_VDSO_PATH " stands for this kernel's vDSO.\n"
"\n"
"  -o, --output DIR    write each to DIR/NAME" EXTENSION ", ready to upload; print no rows\n"
"  -s, --summary       print no rows\n"
"      --sysroot ROOT  for 'record --tables DIR' on another machine: take all files in\n"
"                      ROOT, or under its PATHs, with their debug files, by build id\n";

static int write_table(const struct kstrobe_table *table, const char *directory, const char *elf)
{
	struct kstrobe_outfile file;
	const void *data;
	size_t size;
	char *path;
	int error;

	if (asprintf(&path, "%s/%s" EXTENSION, directory, kstrobe_basename(elf)) < 0)
		return -ENOMEM;
	error = kstrobe_outfile_open(&file, path, KSTROBE_OUTFILE_PUBLIC);
	if (!error) {
		data = kstrobe_table_data(table, &size);
		fwrite(data, size, 1, file.stream);
		error = kstrobe_outfile_commit(&file);
	}
	if (error)
		say("cannot write %s: %s", path, kstrobe_last_error());
	free(path);
	return error;
}

static int handle_file(const char *elf, const char *directory, bool rows)
{
	struct kstrobe_table *table;
	int error = kstrobe_table_create(elf, &table);

	if (error) {
		say("%s", kstrobe_last_error());
		return error;
	}
	if (rows)
		kstrobe_table_print_rows(table, stdout);
	kstrobe_text_write(elf, stdout);
	fputs(": ", stdout);
	kstrobe_table_print_summary(table, stdout);
	if (directory)
		error = write_table(table, directory, elf);
	kstrobe_table_destroy(table);
	return error;
}

/* A table is named after its file, so two files of one name would overwrite each other's table. */
static bool names_are_distinct(char **files)
{
	char **file, **other;

	for (file = files; *file; file++) {
		for (other = files; other < file; other++) {
			if (!strcmp(kstrobe_basename(*file), kstrobe_basename(*other)) &&
			    strcmp(*file, *other) != 0) {
				say("%s and %s would have one table file; write them to two directories",
				    *other, *file);
				return false;
			}
		}
	}
	return true;
}

static bool make_directory(const char *directory)
{
	if (!mkdir(directory, 0777) || errno == EEXIST)
		return true;
	say("cannot make the directory %s: %s", directory, strerror(errno));
	return false;
}

static int handle_sysroot(const char *root, char **paths, const char *directory)
{
	if (!directory) {
		say("--sysroot needs -o DIR, for the tables");
		return EXIT_USAGE;
	}
	if (!make_directory(directory))
		return EXIT_FAILURE;
	return sysroot_prepare(root, paths, directory);
}

static int run_table(int argc, char **argv)
{
	static const struct option long_options[] = {
		{ "output", required_argument, NULL, 'o' },
		{ "summary", no_argument, NULL, 's' },
		{ "sysroot", required_argument, NULL, 'R' },
		{ "help", no_argument, NULL, 'h' },
		{ NULL, 0, NULL, 0 },
	};
	int option, status = EXIT_SUCCESS;
	const char *directory = NULL, *root = NULL;
	bool rows = true;

	while ((option = getopt_long(argc, argv, ":o:sh", long_options, NULL)) != -1) {
		if (option == '?' || option == ':')
			return bad_option("table", option, argv);
		if (option == 'h') {
			fputs(help, stdout);
			return EXIT_SUCCESS;
		}
		if (option == 'o')
			directory = optarg;
		else if (option == 'R')
			root = optarg;
		/* Every option turns the rows off, and -s does nothing else. */
		rows = false;
	}
	if (root)
		return handle_sysroot(root, argv + optind, directory);
	if (optind == argc) {
		say("give at least one ELF file; try 'kstrobe table --help'");
		return EXIT_USAGE;
	}
	if (directory && (!names_are_distinct(argv + optind) || !make_directory(directory)))
		return EXIT_FAILURE;

	for (; optind < argc; optind++) {
		if (handle_file(argv[optind], directory, rows))
			status = EXIT_FAILURE;
	}
	return status;
}

const struct subcommand table_subcommand = {
	.name = "table",
	.summary = "print or write the unwind tables of ELF files",
	.run = run_table,
};
