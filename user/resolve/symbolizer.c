// SPDX-License-Identifier: GPL-2.0-only
/* Turns frame words into the profile's frames, each distinct word once. */
#include "elf/kernel.h"
#include "resolve/kernel_roles.h"
#include "resolve/symbolizer.h"

int kstrobe_symbolizer_init(struct kstrobe_symbolizer *symbolizer, struct kstrobe_file_cache *cache,
			    struct kstrobe_profile *profile)
{
	*symbolizer = (struct kstrobe_symbolizer) { .device = cache->loader->device, .profile = profile };
	kstrobe_kernel_identify(symbolizer->kernel_build);
	return kstrobe_file_names_init(&symbolizer->files, cache, profile, &symbolizer->locations);
}

void kstrobe_symbolizer_deinit(struct kstrobe_symbolizer *symbolizer)
{
	kstrobe_file_names_deinit(&symbolizer->files);
	kstrobe_locations_deinit(&symbolizer->locations);
	kstrobe_code_tables_release(&symbolizer->code);
	kstrobe_strings_deinit(&symbolizer->marks);
	kstrobe_kernel_names_deinit(&symbolizer->kernel);
}

void kstrobe_symbolizer_forget(struct kstrobe_symbolizer *symbolizer, struct kstrobe_code_tables *code)
{
	kstrobe_file_names_forget(&symbolizer->files);
	kstrobe_locations_deinit(&symbolizer->locations);
	*code = symbolizer->code;
	symbolizer->code = (struct kstrobe_code_tables) { 0 };
}

static int set_frame(struct kstrobe_symbolizer *symbolizer, uint32_t location, const struct kstrobe_frame_texts *texts)
{
	int frame = kstrobe_profile_frame(symbolizer->profile, texts);

	if (frame < 0)
		return frame;
	return kstrobe_location_set_frames(&symbolizer->locations, location, &(uint32_t) { frame }, 1);
}

/* The kernel */

static int name_kernel_frame(struct kstrobe_symbolizer *symbolizer, uint32_t location, uint64_t address)
{
	struct kstrobe_frame_texts texts = { .language = KSTROBE_LANGUAGE_KERNEL, .name = KSTROBE_UNKNOWN_NAME };
	struct kstrobe_kernel_place symbol, next;
	char *module, *name = symbol.name;

	if (!kstrobe_kernel_names_find(&symbolizer->kernel, symbolizer->device, address, &symbol))
		return set_frame(symbolizer, location, &texts);
	texts.offset = symbol.offset;
	symbolizer->locations.all.at[location].starts_function = !symbol.offset;
	/* No call lies before a kretprobe's trampoline, so the byte before it belongs to another function. */
	if (symbol.offset + 1 == symbol.function_size &&
	    kstrobe_kernel_names_find(&symbolizer->kernel, symbolizer->device, address + 1, &next) && kstrobe_is_trampoline(next.name))
		name = next.name;
	module = strchr(name, ' ');
	if (module)
		*module++ = '\0';
	kstrobe_location_set_roles(&symbolizer->locations.all.at[location], name);
	texts.name = name;
	texts.file = module ? module : kstrobe_languages[KSTROBE_LANGUAGE_KERNEL].file;
	texts.build = module ? NULL : symbolizer->kernel_build;
	return set_frame(symbolizer, location, &texts);
}

/* Generated code */

void kstrobe_code_tables_release(struct kstrobe_code_tables *code)
{
	size_t i;

	for (i = 0; i < code->addresses.nr; i++)
		kstrobe_code_table_put((struct kstrobe_code_table *)(uintptr_t)code->addresses.at[i].a);
	kstrobe_pairs_deinit(&code->addresses);
}

static int hold_table(struct kstrobe_code_tables *code, struct kstrobe_code_table *table)
{
	if (kstrobe_pairs_find(&code->addresses, (uintptr_t)table, 0) >= 0)
		return 0;
	if (kstrobe_pairs_add(&code->addresses, (uintptr_t)table, 0) < 0)
		return -ENOMEM;
	kstrobe_code_table_get(table);
	return 0;
}

static int name_generated_frame(struct kstrobe_symbolizer *symbolizer, uint32_t location, uint64_t word)
{
	const struct kstrobe_named_code *code = kstrobe_code_of(word);
	struct kstrobe_frame_texts texts = {
		.language = code->language, .name = KSTROBE_UNKNOWN_NAME, .file = kstrobe_languages[code->language].file,
	};
	uint32_t frames[KSTROBE_MAX_CODE_SCOPES];
	size_t i;

	if (hold_table(&symbolizer->code, code->table))
		return -ENOMEM;
	/* A frame that may yet be renamed is shared with no other process or address. */
	if (code->pending_address) {
		texts.address = code->pending_address;
		texts.offset = code->table->space;
	}
	if (!code->nr_scopes)
		return set_frame(symbolizer, location, &texts);

	for (i = 0; i < code->nr_scopes; i++) {
		int frame;

		texts.is_inlined = i;
		texts.name = code->scopes[i].function;
		texts.source = code->scopes[i].source;
		texts.line = code->scopes[i].line;
		frame = kstrobe_profile_frame(symbolizer->profile, &texts);
		if (frame < 0)
			return frame;
		frames[i] = frame;
	}
	return kstrobe_location_set_frames(&symbolizer->locations, location, frames, i);
}

int kstrobe_symbolizer_rename(struct kstrobe_symbolizer *symbolizer, const struct kstrobe_rename *rename)
{
	int name, file, source, location = kstrobe_locations_find(&symbolizer->locations, rename->old_word);
	const struct kstrobe_named_code *code = kstrobe_code_of(rename->new_word);

	if (location < 0)
		return 0;
	name = kstrobe_profile_string(symbolizer->profile, code->scopes[0].function);
	file = kstrobe_profile_string(symbolizer->profile, kstrobe_languages[code->language].file);
	source = kstrobe_profile_string(symbolizer->profile, code->scopes[0].source);
	if (name < 0 || file < 0 || source < 0)
		return -ENOMEM;
	return kstrobe_profile_rename(symbolizer->profile, *kstrobe_location_frames(&symbolizer->locations, location),
				      &(struct kstrobe_named_frame) {
		.language = code->language, .name = name, .file = file, .source = source, .line = code->scopes[0].line,
	});
}

int kstrobe_symbolizer_add(struct kstrobe_symbolizer *symbolizer, uint64_t word, uint32_t pid)
{
	int error, location = kstrobe_locations_add(&symbolizer->locations, word);

	if (location < 0)
		return location;
	switch (KSTROBE_FRAME_KIND(word)) {
	case KSTROBE_FRAME_FILE:
		error = kstrobe_file_names_add(&symbolizer->files, location, pid);
		break;
	case KSTROBE_FRAME_KERNEL:
		error = name_kernel_frame(symbolizer, location, word);
		break;
	case KSTROBE_FRAME_NAMED:
		error = name_generated_frame(symbolizer, location, word);
		break;
	case KSTROBE_FRAME_MARK:
		error = set_frame(symbolizer, location, &(struct kstrobe_frame_texts) {
			.language = KSTROBE_LANGUAGE_MARK, .name = kstrobe_strings_get(&symbolizer->marks, (uint32_t)word) });
		break;
	default:
		error = set_frame(symbolizer, location, &(struct kstrobe_frame_texts) { .name = KSTROBE_UNKNOWN_NAME });
	}
	return error ? error : location;
}
