// SPDX-License-Identifier: GPL-2.0-only
/* Finds the kernel's functions in kallsyms, and its source lines in a vmlinux. */
#include <inttypes.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "base/files.h"
#include "base/log.h"
#include "event/program.h"

#define KALLSYMS "/proc/kallsyms"

/* "ADDRESS TYPE NAME", then a tab and "[MODULE]". Returns false for anything but code. */
static bool parse_symbol(char *line, struct kstrobe_kernel_symbol *symbol)
{
	char *rest, *tab;

	symbol->address = strtoull(line, &rest, 16);
	if (strlen(rest) < 4 || !strchr("tTwW", rest[1]) || rest[3] == '$' || rest[3] == '.')
		return false;
	symbol->name = rest + 3;
	symbol->module = NULL;
	/* These name the padding in front of a function. */
	if (kstrobe_starts_with(symbol->name, "__pfx_") || kstrobe_starts_with(symbol->name, "__cfi_"))
		return false;
	tab = strstr(rest, "\t[");
	if (tab) {
		*tab = '\0';
		*strchrnul(tab + 2, ']') = '\0';
		symbol->module = tab + 2;
	}
	return !tab || (strcmp(symbol->module, "bpf") != 0 &&
			!kstrobe_starts_with(symbol->module, "__builtin__"));
}

/* The boot's code is still listed, though it has been freed. */
static int read_kallsyms(struct kstrobe_finder *finder)
{
	struct kstrobe_kernel_symbol symbol;
	bool freed = false;
	char *rest, *line;
	ssize_t size;

	if (finder->kernel_text)
		return 0;
	size = kstrobe_read_whole(KALLSYMS, &finder->kernel_text);
	if (size < 0)
		return kstrobe_fail((int)size, "cannot read " KALLSYMS ", %s: %s",
				    "which needs /proc and CONFIG_KALLSYMS", strerror((int)-size));
	for (rest = finder->kernel_text; (line = strsep(&rest, "\n"));) {
		if (!parse_symbol(line, &symbol))
			continue;
		freed = !symbol.module && (freed || !strcmp(symbol.name, "_sinittext"));
		if (!freed && kstrobe_array_push(&finder->kernel, symbol))
			return -ENOMEM;
		freed &= strcmp(symbol.name, "_einittext") != 0;
	}
	return 0;
}

/* The kernel writes a module's dashes as underscores. */
static bool is_in_module(const struct kstrobe_kernel_symbol *symbol, const char *wanted)
{
	const char *name = symbol->module ?: "vmlinux";

	while (wanted && *name && *name == (*wanted == '-' ? '_' : *wanted)) {
		name++;
		wanted++;
	}
	return !wanted || (!*name && (!*wanted || !strcmp(wanted, ".ko")));
}

static int no_function(const struct kstrobe_finder *finder, const struct kstrobe_spec *spec)
{
	struct kstrobe_nearest nearest = { spec->pattern.text };
	bool has_module = false;
	size_t i;

	for (i = 0; i < finder->kernel.nr; i++) {
		const struct kstrobe_kernel_symbol *symbol = &finder->kernel.at[i];

		if (!is_in_module(symbol, spec->file))
			continue;
		has_module = true;
		if (!kstrobe_is_fragment(symbol->name))
			kstrobe_nearest_offer(&nearest, symbol->name);
	}
	if (!has_module && spec->file)
		return kstrobe_fail(-ENOENT, "no module named %s is loaded", spec->file);
	return kstrobe_fail(-ENOENT, "no kernel function matches '%s'%s", spec->pattern.text,
			    nearest.nr ? kstrobe_nearest_hint(&nearest) :
			    "; it may be inlined, or in a module that is not loaded");
}

/* Names may repeat, and without its address the kernel finds only the first. */
static void warn_of_twins(const struct kstrobe_matches *matches)
{
	size_t i;

	for (i = 1; matches->fit == KSTROBE_FIT_EXACT && i < matches->nr; i++) {
		if (!matches->at[i].start && matches->at[i].symbol == matches->at[0].symbol &&
		    matches->at[i].file == matches->at[0].file) {
			kstrobe_warn("several functions are named %s, and %s",
				     matches->at[0].symbol,
				     "kernel.kptr_restrict hides all but the first");
			return;
		}
	}
}

static int find_functions(struct kstrobe_finder *finder, const struct kstrobe_spec *spec,
			  struct kstrobe_matches *matches)
{
	int error = read_kallsyms(finder);
	size_t i;

	for (i = 0; i < finder->kernel.nr && !error; i++) {
		const struct kstrobe_kernel_symbol *symbol = &finder->kernel.at[i];
		enum kstrobe_fit fit = kstrobe_pattern_fit_symbol(&spec->pattern, symbol->name);
		struct kstrobe_match match = {
			.symbol = symbol->name, .file = symbol->module, .start = symbol->address,
			.offset = spec->number,
		};

		if (!fit || !is_in_module(symbol, spec->file) ||
		    (fit != KSTROBE_FIT_EXACT && is_in_module(symbol, "kstrobe")))
			continue;
		if (kstrobe_kind_is_return(spec->kind) && kstrobe_is_fragment(symbol->name))
			match.objection = "it is not the entry of a function";
		error = kstrobe_matches_offer(finder, matches, fit, &match);
	}
	if (!error && !matches->nr)
		return no_function(finder, spec);
	warn_of_twins(matches);
	return error;
}

/* Another build's lines would put probes in the wrong places. */
static bool is_running_kernel(const struct kstrobe_image *image)
{
	char *notes = NULL;
	ssize_t size = kstrobe_read_whole("/sys/kernel/notes", &notes);
	bool same = size > 0 && image->build_id_size &&
		    memmem(notes, size, image->build_id, image->build_id_size);

	free(notes);
	return same;
}

static const char *find_vmlinux(struct kstrobe_finder *finder)
{
	static const char *const places[][2] = {
		{ "/usr/lib/debug/boot/vmlinux-", "" },
		{ "/usr/lib/debug/lib/modules/", "/vmlinux" },
		{ "/lib/modules/", "/build/vmlinux" },
		{ "/boot/vmlinux-", "" },
	};
	struct utsname system = { 0 };
	size_t i;

	uname(&system);
	for (i = 0; i < ARRAY_SIZE(places); i++) {
		const char *path = kstrobe_finder_keep(finder, "%s%s%s", places[i][0],
						       system.release, places[i][1]);

		if (path && !access(path, F_OK))
			return path;
	}
	return NULL;
}

/* Functions of one name lie in the same order in the file as in kallsyms. */
static int offer_line(struct kstrobe_finder *finder, const struct kstrobe_program *program,
		      uint32_t offset, struct kstrobe_matches *matches)
{
	const struct kstrobe_symbol *function = kstrobe_program_function(program, offset), *other;
	struct kstrobe_match match = { 0 };
	size_t i, twins = 0;

	if (!function)
		return 0;
	match.symbol = kstrobe_program_name(program, function);
	match.offset = offset - function->start;
	for (other = program->symbols.at; other->start < function->start; other++)
		twins += !strcmp(kstrobe_program_name(program, other), match.symbol);

	for (i = 0; i < finder->kernel.nr; i++) {
		const struct kstrobe_kernel_symbol *symbol = &finder->kernel.at[i];

		if (symbol->module || strcmp(symbol->name, match.symbol) != 0)
			continue;
		match.start = symbol->address;
		if (!twins--)
			return kstrobe_matches_offer(finder, matches, KSTROBE_FIT_EXACT, &match);
		if (!match.start)
			match.objection = "kptr_restrict hides which of that name it is";
	}
	return 0;
}

static int find_line(struct kstrobe_finder *finder, const struct kstrobe_spec *spec,
		     struct kstrobe_matches *matches)
{
	const char *path = spec->file ?: find_vmlinux(finder);
	struct kstrobe_line_search search = { 0 };
	struct kstrobe_extents starts = { 0 };
	struct kstrobe_program program;
	int error;
	size_t i;

	if (!path)
		return kstrobe_fail(-ENOENT, "a kernel line needs a vmlinux with DWARF; %s",
				    "install one, or give it as kprobe:VMLINUX:FILE:LINE");
	error = kstrobe_program_init(&program, &(struct kstrobe_mapped_file) { path, path });
	if (!error && !is_running_kernel(program.image))
		error = kstrobe_fail(-ENOEXEC, "%s is not the running kernel, by its build id",
				     path);
	error = error ?: read_kallsyms(finder) ?:
		kstrobe_program_find_line(&program, spec, &search, &starts);
	for (i = 0; i < starts.nr && !error; i++)
		error = offer_line(finder, &program, starts.at[i].start, matches);
	if (!error && !matches->nr)
		error = kstrobe_line_search_fail(&search, spec, path);
	free(starts.at);
	kstrobe_program_deinit(&program);
	return error;
}

int kstrobe_find_in_kernel(struct kstrobe_finder *finder, const struct kstrobe_spec *spec,
			   struct kstrobe_matches *matches)
{
	if (spec->form == KSTROBE_FORM_LINE)
		return find_line(finder, spec, matches);
	if (spec->form == KSTROBE_FORM_FUNCTION)
		return find_functions(finder, spec, matches);
	if (!spec->number)
		return kstrobe_fail(-ENOENT, "there is no kernel code at address 0");
	return kstrobe_matches_offer(finder, matches, KSTROBE_FIT_EXACT, &(struct kstrobe_match) {
		.symbol = spec->pattern.text, .start = spec->number });
}
