// SPDX-License-Identifier: GPL-2.0-only
/* Stands in for the readers of DWARF in a build without libdw. To it, no file has lines. */
#include "symbol/lines.h"

bool kstrobe_lines_present(struct kstrobe_image *image)
{
	return false;
}

struct kstrobe_lines *kstrobe_lines_create(struct kstrobe_image *image)
{
	return NULL;
}

void kstrobe_lines_destroy(struct kstrobe_lines *lines)
{
}

size_t kstrobe_lines_find(struct kstrobe_lines *lines, uint64_t address,
			  struct kstrobe_scope scopes[KSTROBE_MAX_SCOPES])
{
	return 0;
}

const char *kstrobe_lines_directory(struct kstrobe_lines *lines, uint64_t address)
{
	return NULL;
}

int kstrobe_lines_list_functions(struct kstrobe_lines *lines, uint64_t address,
				 struct kstrobe_strings *names)
{
	return 0;
}

bool kstrobe_lines_know_definitions(struct kstrobe_lines *lines, uint64_t address)
{
	return false;
}

int kstrobe_lines_unit_defines(struct kstrobe_lines *lines, uint64_t address, const char *name)
{
	return 0;
}

int kstrobe_lines_file_defines(struct kstrobe_lines *lines, const char *name)
{
	return 0;
}

int kstrobe_lines_locate(struct kstrobe_lines *lines, struct kstrobe_line_starts *starts)
{
	return 0;
}
