// SPDX-License-Identifier: GPL-2.0-only
/* Any JIT that writes a perf map, as one of the recorder's runtimes. */
#include "device/mapped.h"
#include "runtime/perfmap/map.h"
#include "runtime/perfmap/perfmap.h"

struct jit {
	int device;
	uint64_t space;
	struct kstrobe_perfmap map;
	bool has_samples;
	bool has_frames;
	bool has_read_map;
	bool map_is_current;
};

/* If the thread has gone, what was found before stands. */
static void locate_map(struct jit *jit, uint32_t tid)
{
	struct kstrobe_perfmap found;

	kstrobe_perfmap_init(&found, tid);
	if (found.directory < 0)
		return;
	kstrobe_perfmap_deinit(&jit->map);
	jit->map = found;
}

/* The map is located now, since the process may be gone by the time that its samples are read. */
static int attach(void *state, const struct kstrobe_attach_request *request)
{
	struct jit *jit = state;

	if (!jit->space) {
		jit->device = request->device;
		jit->space = request->mappings->space;
		jit->map = KSTROBE_NO_PERFMAP;
	}
	if (!jit->has_samples)
		locate_map(jit, request->mappings->tid);
	return KSTROBE_FRAME_KIND_BIT(KSTROBE_FRAME_ADDRESS);
}

static void detach(void *state)
{
	struct jit *jit = state;

	kstrobe_perfmap_deinit(&jit->map);
}

static const char *refresh(void *state)
{
	struct jit *jit = state;

	/* The process may have changed its user or its root since it last mapped a file. */
	if (!jit->has_samples)
		locate_map(jit, kstrobe_space_thread(jit->device, jit->space));
	jit->has_samples = true;
	jit->map_is_current = false;
	return NULL;
}

static const struct kstrobe_perfmap *current_map(struct jit *jit)
{
	if (!jit->map_is_current && kstrobe_perfmap_read(&jit->map))
		jit->map.refusal = "does not fit in memory";
	jit->map_is_current = true;
	jit->has_read_map = true;
	return &jit->map;
}

/*
 * Frame pointers are sound in a JIT's code, and in the files of its runtime. But anonymous code may be
 * a mere trampoline, so if the stack has only crossed files, a map must show that there is a JIT.
 */
static enum kstrobe_end check_crossing(void *state, bool has_anonymous_frame)
{
	if (has_anonymous_frame || current_map(state)->entries.nr)
		return KSTROBE_END_ROOT;
	return KSTROBE_END_FRAME_POINTER;
}

/* The version is the number of the map's newest entry for the address, counted from one. */
static uint64_t find_version(void *state, uint64_t word)
{
	return kstrobe_perfmap_find(current_map(state), word, false) + 1;
}

static void name_entry(const struct jit *jit, size_t entry, struct kstrobe_code_name *name)
{
	name->language = KSTROBE_LANGUAGE_JIT;
	name->nr_scopes = 1;
	name->scopes[0] = (struct kstrobe_scope) { .function = jit->map.entries.at[entry].name };
}

static void name_frame(void *state, uint64_t word, uint64_t version, struct kstrobe_code_name *name)
{
	struct jit *jit = state;

	jit->has_frames = true;
	if (version && version <= jit->map.entries.nr) {
		name_entry(jit, version - 1, name);
		return;
	}
	name->language = KSTROBE_LANGUAGE_NATIVE;
	name->nr_scopes = 0;
	name->may_come_late = true;
}

/* The first entry for an address is that of the code that was there while it had none. */
static bool name_late(void *state, uint64_t word, struct kstrobe_code_name *name)
{
	int entry = kstrobe_perfmap_find(current_map(state), word, true);

	if (entry < 0)
		return false;
	name_entry(state, entry, name);
	return true;
}

static bool finish(void *state)
{
	struct jit *jit = state;

	if (!jit->has_read_map)
		return false;
	jit->map.is_finished = true;
	jit->map_is_current = false;
	if (current_map(jit)->refusal) {
		kstrobe_warn("/tmp/%s %s, so its names are not used", jit->map.name, jit->map.refusal);
		return false;
	}
	return jit->has_frames && !jit->map.entries.nr;
}

const struct kstrobe_runtime kstrobe_perfmap_runtime = {
	.sample_flag = KSTROBE_SAMPLE_JIT,
	.state_size = sizeof(struct jit),
	.attach = attach,
	.detach = detach,
	.refresh = refresh,
	.check_crossing = check_crossing,
	.find_version = find_version,
	.name_frame = name_frame,
	.name_late = name_late,
	.finish = finish,
};
