// SPDX-License-Identifier: GPL-2.0-only
/* Names one process's generated frames, at once, since the code may not last. */
#include "record/generated.h"

/* In place of a detail: the first word is a map's entry, or an address that has none. */
#define IN_MAP		1
#define UNLISTED	2

struct kstrobe_jit *kstrobe_jit_create(uint64_t space)
{
	struct kstrobe_jit *jit = malloc(sizeof(*jit));

	if (jit)
		*jit = (struct kstrobe_jit) { space, .map = KSTROBE_NO_PERFMAP };
	return jit;
}

void kstrobe_jit_destroy(struct kstrobe_jit *jit)
{
	kstrobe_perfmap_deinit(&jit->map);
	kstrobe_jvm_destroy(jit->jvm);
	kstrobe_tally_deinit(&jit->known);
	free(jit->problem);
	free(jit);
}

void kstrobe_jit_refresh(struct kstrobe_jit *jit)
{
	if (jit->jvm)
		kstrobe_jvm_refresh(jit->jvm);
	jit->map_is_current = false;
}

static int set_scopes(struct kstrobe_places *places, uint64_t place, enum kstrobe_language language,
		      const struct kstrobe_scope *scopes, size_t nr)
{
	static const struct kstrobe_scope unknown = { KSTROBE_UNKNOWN_NAME };
	uint32_t frames[KSTROBE_JVM_MAX_SCOPES];
	size_t i;

	for (i = 0; i < MAX(nr, 1); i++) {
		const struct kstrobe_scope *scope = nr ? &scopes[i] : &unknown;
		int frame = kstrobe_profile_frame(places->profile, &(struct kstrobe_frame_texts) {
			.language = language, .is_inlined = i, .name = scope->function,
			.file = kstrobe_languages[language].file, .source = scope->source,
			.line = scope->line });

		if (frame < 0)
			return frame;
		frames[i] = frame;
	}
	return kstrobe_places_set(places, place, frames, i);
}

static int set_entry(struct kstrobe_jit *jit, struct kstrobe_places *places, uint64_t place,
		     size_t entry)
{
	return set_scopes(places, place, KSTROBE_LANGUAGE_JIT,
			  &(struct kstrobe_scope) { jit->map.entries.at[entry].name }, 1);
}

/* Its name may yet come, so it shares its frame with no other process or address. */
static int set_unlisted(struct kstrobe_jit *jit, struct kstrobe_places *places, uint64_t place,
			uint64_t address)
{
	int name = kstrobe_profile_string(places->profile, KSTROBE_UNKNOWN_NAME);
	struct kstrobe_named_frame named = { name, .address = address, .offset = jit->space };
	int frame = name < 0 ? name : kstrobe_profile_intern_frame(places->profile, &named);

	return frame < 0 ? frame : kstrobe_places_set(places, place, &(uint32_t) { frame }, 1);
}

static int set_java(struct kstrobe_jvm *jvm, struct kstrobe_places *places, uint64_t place,
		    uint64_t word, uint64_t detail)
{
	struct kstrobe_scope scopes[KSTROBE_JVM_MAX_SCOPES];
	uint64_t address = KSTROBE_FRAME_VALUE(word);
	size_t nr;

	if (KSTROBE_FRAME_KIND(word) == KSTROBE_FRAME_ADDRESS)
		return set_scopes(places, place, KSTROBE_LANGUAGE_STUB, scopes,
				  kstrobe_jvm_name_stub(jvm, address, scopes));
	if (KSTROBE_FRAME_KIND(word) == KSTROBE_FRAME_INTERPRETED)
		nr = kstrobe_jvm_name_interpreted(jvm, address, KSTROBE_DETAIL_ID(detail),
						  KSTROBE_DETAIL_BYTECODE(detail), scopes);
	else
		nr = kstrobe_jvm_name_compiled(jvm, address, KSTROBE_DETAIL_ID(detail), scopes);
	return set_scopes(places, place, KSTROBE_LANGUAGE_JAVA, scopes, nr);
}

void kstrobe_jit_locate_map(struct kstrobe_jit *jit, uint32_t tid)
{
	struct kstrobe_perfmap found;

	kstrobe_perfmap_init(&found, tid);
	if (found.directory < 0)
		return;
	kstrobe_perfmap_deinit(&jit->map);
	jit->map = found;
}

int kstrobe_jit_read_map(struct kstrobe_jit *jit)
{
	if (jit->map_is_current)
		return 0;
	jit->map_is_wanted = true;
	jit->map_is_current = true;
	return kstrobe_perfmap_read(&jit->map);
}

static int add_place(struct kstrobe_jit *jit, struct kstrobe_places *places,
		     struct kstrobe_pair key)
{
	uint64_t place;
	int error = kstrobe_places_make(places, &place);

	if (error)
		return error;
	if (key.b == IN_MAP)
		error = set_entry(jit, places, place, key.a);
	else if (key.b == UNLISTED)
		error = set_unlisted(jit, places, place, key.a);
	else
		error = set_java(jit->jvm, places, place, key.a, key.b);
	return error ?: kstrobe_tally_add(&jit->known, key.a, key.b, place);
}

int kstrobe_jit_name(struct kstrobe_jit *jit, struct kstrobe_places *places, __u64 *word,
		     uint64_t detail)
{
	struct kstrobe_pair key = { *word, detail };
	int number;

	if (!jit->jvm) {
		if (kstrobe_jit_read_map(jit))
			return -ENOMEM;
		number = kstrobe_perfmap_find(&jit->map, *word, false);
		key = number < 0 ? (struct kstrobe_pair) { *word, UNLISTED } :
				   (struct kstrobe_pair) { number, IN_MAP };
	}
	number = kstrobe_pairs_find(&jit->known.keys, key.a, key.b);
	if (number < 0)
		number = add_place(jit, places, key);
	if (number < 0)
		return number;
	*word = jit->known.counts.at[number];
	return 0;
}

/* The first entry for an address is that of the code that was there when it had none. */
int kstrobe_jit_name_late(struct kstrobe_jit *jit, struct kstrobe_places *places)
{
	size_t i;
	int error;

	if (!jit->map_is_wanted)
		return 0;
	kstrobe_jit_refresh(jit);
	error = kstrobe_jit_read_map(jit);
	for (i = 0; i < jit->known.keys.nr && !error; i++) {
		const struct kstrobe_pair *key = &jit->known.keys.at[i];
		int entry = key->b == UNLISTED ? kstrobe_perfmap_find(&jit->map, key->a, true) : -1;

		if (entry >= 0)
			error = kstrobe_places_rename(places, jit->known.counts.at[i],
						      KSTROBE_LANGUAGE_JIT,
						      jit->map.entries.at[entry].name,
						      kstrobe_languages[KSTROBE_LANGUAGE_JIT].file);
	}
	return error;
}
