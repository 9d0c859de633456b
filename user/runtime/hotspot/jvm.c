// SPDX-License-Identifier: GPL-2.0-only
/* A running HotSpot JVM, from its discovery to its end. */
#include "base/log.h"
#include "runtime/hotspot/state.h"

/* A byte below this is a number's last. Each holds six bits more than the one before. */
#define LAST_BELOW	192
#define NUMBER_BYTES	5

int kstrobe_jvm_create(uint32_t tid, const struct kstrobe_libjvm *libjvm, uint64_t bias,
		       struct kstrobe_jvm **result)
{
	struct kstrobe_jvm *jvm = calloc(1, sizeof(*jvm));
	int error;

	if (!jvm)
		return kstrobe_no_memory();
	jvm->view = (struct kstrobe_jvm_view) { .layout = &jvm->layout, .memory = &jvm->memory };
	jvm->memory.budget = UINT32_MAX;
	error = kstrobe_remote_init(&jvm->remote, tid);
	if (error)
		error = kstrobe_fail(error, "cannot read a JVM's memory through /proc: %s",
				     strerror(-error));
	else
		error = kstrobe_jvm_read_structs(&jvm->remote, libjvm, bias, &jvm->layout,
						 &jvm->names);
	if (error)
		kstrobe_jvm_destroy(jvm);
	else
		*result = jvm;
	return error;
}

void kstrobe_jvm_destroy(struct kstrobe_jvm *jvm)
{
	if (!jvm)
		return;
	kstrobe_jvm_drop_codes(jvm);
	free(jvm->codes.at);
	free(jvm->lines.at);
	free(jvm->methods.at);
	kstrobe_pairs_deinit(&jvm->method_keys);
	kstrobe_strings_deinit(&jvm->strings);
	kstrobe_remote_deinit(&jvm->remote);
	free(jvm);
}

const struct kstrobe_jvm_layout *kstrobe_jvm_layout(const struct kstrobe_jvm *jvm)
{
	return &jvm->layout;
}

void kstrobe_jvm_refresh(struct kstrobe_jvm *jvm)
{
	jvm->memory.budget = UINT32_MAX;
	kstrobe_remote_forget(&jvm->remote);
}

const char *kstrobe_jvm_keep(struct kstrobe_jvm *jvm, const char *text)
{
	int number = kstrobe_strings_add(&jvm->strings, text);

	return number < 0 ? NULL : kstrobe_strings_get(&jvm->strings, number);
}

uint32_t kstrobe_jvm_number(const struct kstrobe_jvm *jvm, struct kstrobe_bytes *bytes)
{
	uint32_t i, byte, sum = 0;

	for (i = 0; i < NUMBER_BYTES; i++) {
		byte = kstrobe_read_u8(bytes);
		sum += (byte - jvm->names.excluded) << 6 * i;
		if (byte < LAST_BELOW)
			break;
	}
	return sum;
}
