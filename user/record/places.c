// SPDX-License-Identifier: GPL-2.0-only
/* Names each distinct frame word, once. */
#include "base/log.h"
#include "device/device.h"
#include "profile/symbolize.h"
#include "record/places.h"

/* A kind of word that the module does not use */
#define MADE_HERE 0xeULL
#define MAX_KERNEL_NAME 1024
#define MAX_WITHOUT_CFI 256

void kstrobe_places_deinit(struct kstrobe_places *places)
{
	kstrobe_pairs_deinit(&places->words);
	free(places->names.at);
	free(places->frames.at);
}

static int set_names(struct kstrobe_places *places, uint32_t place, const uint32_t *frames,
		     size_t nr)
{
	size_t i, first = places->frames.nr;

	if (kstrobe_array_reserve(&places->frames, first + nr))
		return -ENOMEM;
	for (i = 0; i < nr; i++)
		places->frames.at[first + i] = frames[i];
	places->frames.nr += nr;
	places->names.at[place].first = first;
	places->names.at[place].nr = nr;
	return 0;
}

static int set_name(struct kstrobe_places *places, uint32_t place, enum kstrobe_language language,
		    const char *name, const char *file, uint32_t offset)
{
	int name_string = kstrobe_profile_string(places->profile, name);
	int file_string = kstrobe_profile_string(places->profile, file);
	struct kstrobe_named_frame named = {
		name_string, file_string, .kind = kstrobe_languages[language].kind,
		.offset = offset, .language = language,
	};
	int frame = name_string < 0 || file_string < 0 ? -ENOMEM :
		    kstrobe_profile_intern_frame(places->profile, &named);

	return frame < 0 ? frame : set_names(places, place, &(uint32_t) { frame }, 1);
}

bool kstrobe_is_trampoline(const char *name)
{
	return kstrobe_ends_with(name, "kretprobe_trampoline") ||
	       !strcmp(name, "arch_rethook_trampoline");
}

static bool ask_name(struct kstrobe_places *places, uint64_t address, char name[MAX_KERNEL_NAME],
		     struct kstrobe_ioc_symbol *request)
{
	*request = (struct kstrobe_ioc_symbol) {
		.address = address, .name = (uintptr_t)name, .name_size = MAX_KERNEL_NAME,
	};
	return !kstrobe_device_call(places->catalog->device, KSTROBE_IOC_SYMBOL, request);
}

static int name_kernel(struct kstrobe_places *places, uint32_t place, uint64_t address)
{
	char *module, name[MAX_KERNEL_NAME], next[MAX_KERNEL_NAME];
	struct kstrobe_ioc_symbol request;
	uint32_t offset;

	if (!ask_name(places, address, name, &request))
		return set_name(places, place, KSTROBE_LANGUAGE_KERNEL, KSTROBE_UNKNOWN_NAME, NULL, 0);
	offset = request.offset;
	places->names.at[place].starts_function = !offset;
	/* No call lies before a kretprobe's trampoline, so the byte before it is another's. */
	if (offset + 1 == request.function_size &&
	    ask_name(places, address + 1, next, &request) && kstrobe_is_trampoline(next))
		memcpy(name, next, sizeof(name));
	module = strchr(name, ' ');
	if (module)
		*module++ = '\0';
	return set_name(places, place, KSTROBE_LANGUAGE_KERNEL, name,
			module ?: kstrobe_languages[KSTROBE_LANGUAGE_KERNEL].file, offset);
}

static int add_word(struct kstrobe_places *places, uint64_t word)
{
	int place = kstrobe_array_reserve(&places->names, places->names.nr + 1) ?:
		    kstrobe_pairs_add(&places->words, word, 0);

	if (place >= 0)
		places->names.at[places->names.nr++] = (struct kstrobe_names) { 0 };
	return place;
}

int kstrobe_places_add(struct kstrobe_places *places, uint64_t word, uint32_t pid)
{
	int error, place = kstrobe_pairs_find(&places->words, word, 0);
	struct kstrobe_entry *entry = NULL;

	if (KSTROBE_FRAME_KIND(word) == KSTROBE_FRAME_FILE) {
		entry = kstrobe_catalog_need(places->catalog, KSTROBE_FRAME_FILE_ID(word), pid);
		if (!entry)
			return -ENOMEM;
	}
	if (place >= 0)
		return place;

	place = add_word(places, word);
	if (place < 0)
		return place;
	if (entry)
		error = kstrobe_array_push(&entry->unnamed, place);
	else if (KSTROBE_FRAME_KIND(word) == KSTROBE_FRAME_KERNEL)
		error = name_kernel(places, place, word);
	else
		error = set_name(places, place, KSTROBE_LANGUAGE_NATIVE, KSTROBE_UNKNOWN_NAME, NULL, 0);
	return error ?: place;
}

int kstrobe_places_make(struct kstrobe_places *places, uint64_t *word)
{
	*word = MADE_HERE << 60 | places->words.nr;
	return MIN(add_word(places, *word), 0);
}

int kstrobe_places_set(struct kstrobe_places *places, uint64_t word, const uint32_t *frames,
		       size_t nr)
{
	return set_names(places, KSTROBE_FRAME_VALUE(word), frames, nr);
}

int kstrobe_places_rename(struct kstrobe_places *places, uint64_t word, enum kstrobe_language language,
			  const char *name, const char *file)
{
	uint32_t frame = places->frames.at[places->names.at[KSTROBE_FRAME_VALUE(word)].first];
	int name_string = kstrobe_profile_string(places->profile, name);
	int file_string = kstrobe_profile_string(places->profile, file);

	if (name_string < 0 || file_string < 0)
		return -ENOMEM;
	return kstrobe_profile_rename(places->profile, frame, language, name_string, file_string);
}

static int note_lack_of_cfi(struct kstrobe_catalog *catalog, const struct kstrobe_entry *entry)
{
	const struct kstrobe_table *table = entry->object ? entry->object->table : NULL;

	if (!table || !table->lacks_cfi || !entry->path || entry->id == KSTROBE_FILE_VDSO ||
	    catalog->without_cfi.copies.nr >= MAX_WITHOUT_CFI)
		return 0;
	return kstrobe_strings_add(&catalog->without_cfi, entry->path);
}

int kstrobe_places_name_file(struct kstrobe_places *places, struct kstrobe_entry *entry)
{
	struct kstrobe_naming naming = {
		entry->object, entry->path ?: KSTROBE_UNKNOWN_NAME, places->profile, &entry->strings,
	};
	uint32_t frames[KSTROBE_MAX_SCOPES];

	if (entry->unnamed.nr && note_lack_of_cfi(places->catalog, entry) < 0)
		return -ENOMEM;
	for (; entry->unnamed.nr; entry->unnamed.nr--) {
		uint32_t place = entry->unnamed.at[entry->unnamed.nr - 1];
		int nr = kstrobe_object_name(&naming, KSTROBE_FRAME_OFFSET(places->words.at[place].a),
					     frames);

		if (nr < 0 || set_names(places, place, frames, nr))
			return -ENOMEM;
		places->names.at[place].are_own = naming.is_first;
	}
	return 0;
}

int kstrobe_places_name_files(struct kstrobe_places *places)
{
	const struct kstrobe_catalog *catalog = places->catalog;
	uint64_t done = 0, total = 0;
	int error = 0;
	size_t i;

	for (i = 0; i < catalog->entries.nr; i++) {
		if (catalog->entries.at[i] && catalog->entries.at[i]->ready)
			total += catalog->entries.at[i]->unnamed.nr;
	}
	for (i = 0; done < total && !error; i++) {
		struct kstrobe_entry *entry = catalog->entries.at[i];

		if (!entry || !entry->ready || !entry->unnamed.nr)
			continue;
		kstrobe_progress("naming", done, total);
		done += entry->unnamed.nr;
		error = kstrobe_places_name_file(places, entry);
	}
	kstrobe_progress("naming", total, total);
	return error;
}
