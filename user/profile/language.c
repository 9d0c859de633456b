// SPDX-License-Identifier: GPL-2.0-only
/* The table of languages. */
#include "profile/language.h"

const struct kstrobe_language_traits kstrobe_languages[KSTROBE_NR_LANGUAGES] = {
	[KSTROBE_LANGUAGE_NATIVE] = {
		.name = "native", .otlp_type = "native", .kind = KSTROBE_CODE_NATIVE,
	},
	[KSTROBE_LANGUAGE_KERNEL] = {
		.name = "kernel", .otlp_type = "kernel", .file = "[kernel]", .kind = KSTROBE_CODE_KERNEL,
	},
	[KSTROBE_LANGUAGE_JIT] = {
		.name = "JIT", .otlp_type = "native", .file = "[jit]", .kind = KSTROBE_CODE_JIT, .is_generated = true,
	},
	[KSTROBE_LANGUAGE_JAVA] = {
		.name = "Java", .otlp_type = "jvm", .file = "[java]", .kind = KSTROBE_CODE_JIT, .is_generated = true,
	},
	[KSTROBE_LANGUAGE_STUB] = {
		.name = "stub", .otlp_type = "jvm", .file = "[jvm]", .kind = KSTROBE_CODE_NATIVE, .is_generated = true,
	},
	[KSTROBE_LANGUAGE_INTERPRETER] = {
		.name = "interpreter", .otlp_type = "native", .kind = KSTROBE_CODE_NATIVE,
	},
	[KSTROBE_LANGUAGE_PYTHON] = {
		.name = "Python", .otlp_type = "cpython", .file = "[python]", .kind = KSTROBE_CODE_JIT,
		.is_generated = true, .is_script = true,
	},
	[KSTROBE_LANGUAGE_JAVASCRIPT] = {
		.name = "JavaScript", .otlp_type = "v8js", .file = "[javascript]", .kind = KSTROBE_CODE_JIT,
		.is_generated = true, .is_script = true,
	},
	[KSTROBE_LANGUAGE_MARK] = {
		.name = "mark", .otlp_type = "native", .kind = KSTROBE_CODE_NATIVE,
	},
};

const char *const kstrobe_runtime_files[] = {
	"libc.", "libc-", "libpthread", "ld-", "libstdc++", "libc++", "libgcc_s", "libjvm", "[vdso", NULL,
};

const char *const kstrobe_runtime_names[] = {
	"__", "std::", "pthread_", "runtime.", "runtime/", "syscall.", "java.", "jdk.", "sun.", NULL,
};

enum kstrobe_language kstrobe_language_of_kind(enum kstrobe_code_kind kind)
{
	if (kind == KSTROBE_CODE_KERNEL)
		return KSTROBE_LANGUAGE_KERNEL;
	return kind == KSTROBE_CODE_JIT ? KSTROBE_LANGUAGE_JIT : KSTROBE_LANGUAGE_NATIVE;
}

const char *kstrobe_code_suffix(unsigned int kind)
{
	static const char *const suffixes[] = {
		[KSTROBE_CODE_NATIVE] = "",
		[KSTROBE_CODE_INLINED] = "_[i]",
		[KSTROBE_CODE_KERNEL] = "_[k]",
		[KSTROBE_CODE_JIT] = "_[j]",
	};

	return kind < ARRAY_SIZE(suffixes) ? suffixes[kind] : "";
}
