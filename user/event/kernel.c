// SPDX-License-Identifier: GPL-2.0-only
/* Finds the kernel's functions in kallsyms, and its source lines in a vmlinux. */
#include <sys/utsname.h>
#include <unistd.h>

#include "base/log.h"
#include "event/functions.h"
#include "event/kallsyms.h"
#include "event/scope.h"
#include "event/source_line.h"
#include "os/files.h"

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
	struct kstrobe_nearest nearest;
	bool has_module = false;
	size_t i;

	kstrobe_nearest_init(&nearest, spec->pattern.text);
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
			    "; it may be inlined or in a module that is not loaded, and a program's function takes uprobe:");
}

/* Names may repeat, and without its address the kernel finds only the first. */
static void warn_if_ambiguous(const struct kstrobe_matches *matches)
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
	int error = kstrobe_kallsyms_read(finder);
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
	warn_if_ambiguous(matches);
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
static int offer_line(struct kstrobe_finder *finder, const struct kstrobe_object *object,
		      uint32_t offset, struct kstrobe_matches *matches)
{
	const struct kstrobe_symbol *function = kstrobe_function_at(object, offset), *other;
	struct kstrobe_match match = { 0 };
	size_t i, namesakes = 0;

	if (!function)
		return 0;
	match.symbol = kstrobe_symbol_name(&object->symbols, function);
	match.offset = offset - function->start;
	for (other = object->symbols.at; other->start < function->start; other++)
		namesakes += !strcmp(kstrobe_symbol_name(&object->symbols, other), match.symbol);

	for (i = 0; i < finder->kernel.nr; i++) {
		const struct kstrobe_kernel_symbol *symbol = &finder->kernel.at[i];

		if (symbol->module || strcmp(symbol->name, match.symbol) != 0)
			continue;
		match.start = symbol->address;
		if (!namesakes--)
			return kstrobe_matches_offer(finder, matches, KSTROBE_FIT_EXACT, &match);
		if (!match.start)
			match.objection = "kptr_restrict hides which of that name it is";
	}
	return 0;
}

static int offer_lines(struct kstrobe_finder *finder, struct kstrobe_object *vmlinux,
		       const struct kstrobe_spec *spec, struct kstrobe_matches *matches)
{
	struct kstrobe_numbers offsets = { 0 };
	struct kstrobe_line_search search;
	int error;
	size_t i;

	if (!is_running_kernel(vmlinux->image))
		return kstrobe_fail(-ENOEXEC, "%s is not the running kernel, by its build id",
				    vmlinux->image->path);
	error = kstrobe_kallsyms_read(finder);
	if (error)
		return error;

	kstrobe_line_search_init(&search, spec);
	error = kstrobe_line_search_in(&search, vmlinux, &offsets);
	for (i = 0; i < offsets.nr && !error; i++)
		error = offer_line(finder, vmlinux, offsets.at[i], matches);
	if (!error && !matches->nr)
		error = kstrobe_line_search_fail(&search, vmlinux->image->path);
	kstrobe_line_search_deinit(&search);
	free(offsets.at);
	return error;
}

static int find_line(struct kstrobe_finder *finder, const struct kstrobe_spec *spec,
		     struct kstrobe_matches *matches)
{
	const char *path = spec->file ?: find_vmlinux(finder);
	const struct kstrobe_mapped_file file = { .path = path, .open_as = path };
	struct kstrobe_object *vmlinux;
	int error;

	if (!path)
		return kstrobe_fail(-ENOENT, "a kernel line needs a vmlinux with DWARF; %s",
				    "install one, or give it as kprobe:VMLINUX:FILE:LINE");
	error = kstrobe_mapped_file_open(&file, &vmlinux);
	if (error)
		return error;
	error = offer_lines(finder, vmlinux, spec, matches);
	kstrobe_object_destroy(vmlinux);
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
