// SPDX-License-Identifier: GPL-2.0-only
/* Reads the kernel's functions from /proc/kallsyms. */
#include "base/log.h"
#include "event/kallsyms.h"
#include "os/files.h"

#define KALLSYMS "/proc/kallsyms"

/* A line is "ADDRESS TYPE NAME", and then perhaps a tab and "[MODULE]". Returns the type, or 0. */
static char parse_line(char *line, struct kstrobe_kernel_symbol *symbol)
{
	char *rest, *tab;

	*symbol = (struct kstrobe_kernel_symbol) { .address = strtoull(line, &rest, 16) };
	if (strlen(rest) < 4)
		return 0;
	symbol->name = rest + 3;
	tab = strstr(rest, "\t[");
	if (tab) {
		*tab = '\0';
		*strchrnul(tab + 2, ']') = '\0';
		symbol->module = tab + 2;
	}
	return rest[1];
}

static bool is_function(const struct kstrobe_kernel_symbol *symbol, char type)
{
	if (!strchr("tTwW", type) || symbol->name[0] == '$' || symbol->name[0] == '.')
		return false;
	/* These name the padding in front of a function. */
	if (kstrobe_starts_with(symbol->name, "__pfx_") ||
	    kstrobe_starts_with(symbol->name, "__cfi_"))
		return false;
	/* These are not modules, but BPF programs and the trampolines of ftrace and kprobes. */
	return !symbol->module || (strcmp(symbol->module, "bpf") != 0 &&
				   !kstrobe_starts_with(symbol->module, "__builtin__"));
}

/*
 * The kernel's own symbols come in the order of their addresses, even where those are hidden. No
 * probe can go past _etext. The code of the boot is there, which has been freed. So are the
 * variables of a kernel whose .data is marked as executable, to which kallsyms gives the type of a
 * function.
 */
static bool ends_kernel_text(const struct kstrobe_kernel_symbol *symbol)
{
	return !symbol->module &&
	       (!strcmp(symbol->name, "_etext") || !strcmp(symbol->name, "_sinittext"));
}

int kstrobe_kallsyms_parse(struct kstrobe_finder *finder, char *text)
{
	bool is_past_text = false;
	char *line;

	while ((line = strsep(&text, "\n"))) {
		struct kstrobe_kernel_symbol symbol;
		char type = parse_line(line, &symbol);

		if (!type)
			continue;
		if (ends_kernel_text(&symbol))
			is_past_text = true;
		if (!is_function(&symbol, type) || (is_past_text && !symbol.module))
			continue;
		if (kstrobe_array_push(&finder->kernel, symbol))
			return -ENOMEM;
	}
	return 0;
}

int kstrobe_kallsyms_read(struct kstrobe_finder *finder)
{
	ssize_t size;

	if (finder->kernel_text)
		return 0;
	size = kstrobe_read_whole(KALLSYMS, &finder->kernel_text);
	if (size < 0)
		return kstrobe_fail((int)size, "cannot read " KALLSYMS ", %s: %s",
				    "which needs /proc and CONFIG_KALLSYMS", strerror((int)-size));
	return kstrobe_kallsyms_parse(finder, finder->kernel_text);
}
