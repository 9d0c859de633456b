// SPDX-License-Identifier: GPL-2.0-only
/* Any generated code that no other runtime claims, as one of the recorder's runtimes. */
#include "device/mapped.h"
#include "runtime/jit/jit.h"
#include "runtime/jit/sites.h"

struct jit {
	int device;
	uint64_t space;
	const struct kstrobe_machine *machine;
	struct kstrobe_jit_names names;
	struct kstrobe_site_finder finder;	/* This is set up with the first samples. */
	bool has_samples;
	bool has_frames;
};

/* The files are located now, since the process may be gone by the time that its samples are read. */
static int attach(void *state, const struct kstrobe_attach_request *request)
{
	struct jit *jit = state;

	if (!jit->space) {
		jit->device = request->device;
		jit->space = request->mappings->space;
		jit->machine = request->mappings->machine;
		jit->names = KSTROBE_NO_JIT_NAMES;
	}
	if (!jit->has_samples)
		kstrobe_jit_names_locate_map(&jit->names, request->mappings->tid);
	kstrobe_jit_names_locate_dump(&jit->names, jit->device, request->mappings);
	return KSTROBE_FRAME_KIND_BIT(KSTROBE_FRAME_ADDRESS);
}

static void detach(void *state)
{
	struct jit *jit = state;

	if (jit->has_samples)
		kstrobe_site_finder_deinit(&jit->finder);
	kstrobe_jit_names_deinit(&jit->names);
}

static const char *refresh(void *state)
{
	struct jit *jit = state;

	if (!jit->has_samples) {
		uint32_t tid = kstrobe_space_thread(jit->device, jit->space);

		/* The process may have changed its user or its root since it last mapped a file. */
		kstrobe_jit_names_locate_map(&jit->names, tid);
		kstrobe_site_finder_init(&jit->finder, jit->machine, &jit->names, jit->device, jit->space, tid);
	}
	jit->has_samples = true;
	jit->names.is_current = false;
	kstrobe_site_finder_refresh(&jit->finder);
	return NULL;
}

static int find_sites(void *state, struct kstrobe_sample *sample, struct kstrobe_code_sites *sites)
{
	return kstrobe_site_finder_find(&((struct jit *)state)->finder, sample, sites);
}

static uint64_t find_version(void *state, uint64_t word, uint64_t time)
{
	return kstrobe_jit_find_version(&((struct jit *)state)->names, word, time);
}

static bool has_listing(void *state)
{
	return kstrobe_jit_names_exist(&((struct jit *)state)->names);
}

static void name_frame(void *state, uint64_t word, uint64_t version, struct kstrobe_code_name *name)
{
	struct jit *jit = state;

	jit->has_frames = true;
	kstrobe_jit_name(&jit->names, word, version, name);
}

static bool name_late(void *state, uint64_t word, uint64_t version, struct kstrobe_code_name *name)
{
	return kstrobe_jit_name_late(&((struct jit *)state)->names, word, version, name);
}

static bool finish(void *state)
{
	struct jit *jit = state;

	return kstrobe_jit_names_finish(&jit->names) && jit->has_frames;
}

const struct kstrobe_runtime kstrobe_jit_runtime = {
	.sample_flag = KSTROBE_SAMPLE_JIT,
	.state_size = sizeof(struct jit),
	.attach = attach,
	.detach = detach,
	.refresh = refresh,
	.find_sites = find_sites,
	.find_version = find_version,
	.has_listing = has_listing,
	.name_frame = name_frame,
	.name_late = name_late,
	.finish = finish,
};
