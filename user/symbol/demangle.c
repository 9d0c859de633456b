// SPDX-License-Identifier: GPL-2.0-only
/* Demangles C++ and Rust names, through libiberty. */
#include "base/util.h"
#include "symbol/demangle.h"

#ifdef KSTROBE_NO_LIBIBERTY
static const char *demangle(const char *name, bool parameters, char buffer[KSTROBE_NAME_SIZE])
{
	return name;
}
#else
#include <setjmp.h>

#define HAVE_DECL_BASENAME 1
#include <libiberty/demangle.h>

#define MAX_MANGLED 1024

struct output {
	char *text;
	size_t length;
	int options;
	jmp_buf full;
};

/* A short name can expand without end, and the library has no way to be told to stop. */
static void append(const char *text, size_t length, void *context)
{
	struct output *output = context;

	if (length >= KSTROBE_NAME_SIZE - output->length)
		longjmp(output->full, 1);
	memcpy(output->text + output->length, text, length);
	output->length += length;
	output->text[output->length] = '\0';
}

/* Rust's older scheme is valid C++ too, so Rust goes first. */
static bool expand(const char *mangled, const char *suffix, struct output *output)
{
	if (setjmp(output->full))
		return false;
	if (!rust_demangle_callback(mangled, DMGL_NO_OPTS, append, output)) {
		output->length = 0;
		if (!cplus_demangle_v3_callback(mangled, output->options, append, output))
			return false;
	}
	append(suffix, strlen(suffix), output);
	return true;
}

static const char *demangle(const char *name, bool parameters, char buffer[KSTROBE_NAME_SIZE])
{
	struct output output = {
		.text = buffer, .options = parameters ? DMGL_PARAMS | DMGL_ANSI : DMGL_NO_OPTS,
	};
	size_t length = strcspn(name, "@");
	char mangled[MAX_MANGLED];

	if (!kstrobe_is_mangled(name) || length >= sizeof(mangled))
		return name;
	*(char *)mempcpy(mangled, name, length) = '\0';
	/* A stub keeps its "@plt". */
	return expand(mangled, name + length, &output) && output.length ? buffer : name;
}
#endif

const char *kstrobe_demangle(const char *name, char buffer[KSTROBE_NAME_SIZE])
{
	return demangle(name, false, buffer);
}

const char *kstrobe_demangle_in_full(const char *name, char buffer[KSTROBE_NAME_SIZE])
{
	return demangle(name, true, buffer);
}
