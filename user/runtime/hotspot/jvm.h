/* SPDX-License-Identifier: GPL-2.0-only */
/* A running HotSpot JVM: its layout for the module, and the names of its frames. */
#ifndef KSTROBE_RUNTIME_HOTSPOT_JVM_H
#define KSTROBE_RUNTIME_HOTSPOT_JVM_H

#include "runtime/hotspot/libjvm.h"
#include "symbol/lines.h"
#include "uapi/kstrobe_jvm.h"

/* Methods that are inlined into one another, with the one that holds them */
#define KSTROBE_JVM_MAX_SCOPES 256

struct kstrobe_jvm;

/*
 * @libjvm is loaded in the process of @tid, with @bias added to its addresses. Fails with -EPROTO
 * if the layout is unknown, as it also is until the library has run its constructors.
 */
int kstrobe_jvm_create(uint32_t tid, const struct kstrobe_libjvm *libjvm, uint64_t bias,
		       struct kstrobe_jvm **jvm);
void kstrobe_jvm_destroy(struct kstrobe_jvm *jvm);

const struct kstrobe_jvm_layout *kstrobe_jvm_layout(const struct kstrobe_jvm *jvm);

/* Call this between taking a sample and naming its frames. */
void kstrobe_jvm_refresh(struct kstrobe_jvm *jvm);

/*
 * These store the outermost method first, and return how many there are: none if what was sampled
 * is gone. The strings live as long as @jvm.
 */
size_t kstrobe_jvm_name_interpreted(struct kstrobe_jvm *jvm, uint64_t method, uint32_t stamp,
				    uint32_t bytecode, struct kstrobe_scope *scope);
size_t kstrobe_jvm_name_compiled(struct kstrobe_jvm *jvm, uint64_t pc, uint32_t id,
				 struct kstrobe_scope scopes[KSTROBE_JVM_MAX_SCOPES]);
size_t kstrobe_jvm_name_stub(struct kstrobe_jvm *jvm, uint64_t pc, struct kstrobe_scope *scope);

#endif
