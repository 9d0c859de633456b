/* SPDX-License-Identifier: GPL-2.0-only */
/* The part of QEMU's interface for plugins, in its version 1, that the meter uses. Debian 12 has no header for it. */
#ifndef KSTROBE_METER_QEMU_H
#define KSTROBE_METER_QEMU_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define QEMU_NO_REGISTERS	0
#define QEMU_LOADS_AND_STORES	3

struct qemu_block;
struct qemu_instruction;

typedef void (*qemu_translate_fn)(uint64_t plugin, struct qemu_block *block);
typedef void (*qemu_execute_fn)(unsigned int cpu, void *context);
typedef void (*qemu_access_fn)(unsigned int cpu, uint32_t access, uint64_t address, void *context);

void qemu_plugin_register_vcpu_tb_trans_cb(uint64_t plugin, qemu_translate_fn callback);
void qemu_plugin_register_vcpu_tb_exec_cb(struct qemu_block *block, qemu_execute_fn callback, int registers, void *context);
void qemu_plugin_register_vcpu_mem_cb(struct qemu_instruction *instruction, qemu_access_fn callback, int registers,
				      int kinds, void *context);

size_t qemu_plugin_tb_n_insns(const struct qemu_block *block);
struct qemu_instruction *qemu_plugin_tb_get_insn(const struct qemu_block *block, size_t index);
uint64_t qemu_plugin_insn_vaddr(const struct qemu_instruction *instruction);
size_t qemu_plugin_insn_size(const struct qemu_instruction *instruction);
unsigned int qemu_plugin_mem_size_shift(uint32_t access);
bool qemu_plugin_mem_is_store(uint32_t access);

/* A plugin defines these two. */
extern const int qemu_plugin_version;
int qemu_plugin_install(uint64_t plugin, const void *info, int argc, char **argv);

#endif
