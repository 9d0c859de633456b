/* SPDX-License-Identifier: GPL-2.0-only */
/* libkstrobe: compiling unwind tables. Programs include <kstrobe/kstrobe.h>. */
#ifndef KSTROBE_KSTROBE_TABLE_H
#define KSTROBE_KSTROBE_TABLE_H

#include "common.h"

#ifdef __cplusplus
extern "C" {
#endif

struct kstrobe_table;

/* Stands for the calling process's vDSO where a path is expected. */
#define KSTROBE_VDSO_PATH "[vdso]"

/**
 * kstrobe_table_create() - compile the unwind table of an ELF file
 * @elf_path: the file, or %KSTROBE_VDSO_PATH
 * @table: receives the table, which the caller destroys
 *
 * Return: 0, or a negative errno.
 */
KSTROBE_API int kstrobe_table_create(const char *elf_path, struct kstrobe_table **table);

/**
 * kstrobe_table_destroy() - free a table
 * @table: the table, or NULL
 */
KSTROBE_API void kstrobe_table_destroy(struct kstrobe_table *table);

/**
 * kstrobe_table_data() - get the bytes that KSTROBE_IOC_TABLE_LOAD takes
 * @table: the table
 * @size: receives the number of bytes
 *
 * Return: the bytes, which live as long as the table.
 */
KSTROBE_API const void *kstrobe_table_data(const struct kstrobe_table *table, size_t *size);

/**
 * kstrobe_table_print_rows() - print a table's rules, as "kstrobe table" does
 * @table: the table
 * @to: where to print
 */
KSTROBE_API void kstrobe_table_print_rows(const struct kstrobe_table *table, FILE *to);

/**
 * kstrobe_table_print_summary() - print a table's size, and how much code it leaves out
 * @table: the table
 * @to: where to print
 */
KSTROBE_API void kstrobe_table_print_summary(const struct kstrobe_table *table, FILE *to);

#ifdef __cplusplus
}
#endif

#endif
