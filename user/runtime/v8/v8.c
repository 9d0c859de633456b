// SPDX-License-Identifier: GPL-2.0-only
/* V8, as one of the recorder's runtimes. The runtime for any JIT crosses its code, and this one names it. */
#include "device/device.h"
#include "runtime/descriptions.h"
#include "runtime/v8/build.h"
#include "runtime/v8/v8.h"

static int read_file(struct kstrobe_image *image, struct kstrobe_runtime_file *file)
{
	struct kstrobe_v8_layout layout;
	int error = kstrobe_v8_read_layout(image, &layout);

	if (!error)
		memcpy(file, &layout, sizeof(layout));
	return error;
}

static int load_layout(int device, uint32_t file_id, const struct kstrobe_runtime_file *file)
{
	struct kstrobe_ioc_v8 load = { .file_id = file_id };

	memcpy(&load.layout, file, sizeof(load.layout));
	return kstrobe_device_call(device, KSTROBE_IOC_V8_LOAD, &load);
}

static int attach(void *state, const struct kstrobe_attach_request *request)
{
	return KSTROBE_FRAME_KIND_BIT(KSTROBE_FRAME_JAVASCRIPT);
}

static void detach(void *descriptions)
{
	kstrobe_descriptions_deinit(descriptions);
}

static const char *refresh(void *descriptions)
{
	kstrobe_descriptions_trim(descriptions);
	return NULL;
}

static int take_description(void *descriptions, const struct kstrobe_description *description)
{
	return kstrobe_descriptions_add(descriptions, description);
}

/* Each JavaScript frame comes just before the frame of the code that runs it, and only one of them stays. */
static int place_frames(void *state, const __u64 **words, size_t nr, __u64 *to, bool has_listing)
{
	const __u64 *from = *words, *end = from + nr;

	*words = to;
	while (from < end) {
		if (KSTROBE_FRAME_KIND(*from) != KSTROBE_FRAME_JAVASCRIPT || end - from < 3) {
			*to++ = *from++;
		} else if (has_listing && KSTROBE_FRAME_KIND(from[2]) == KSTROBE_FRAME_ADDRESS) {
			from += 2;
		} else {
			*to++ = *from++;
			*to++ = *from++;
			from += from + 1 < end && KSTROBE_FRAME_KIND(from[1]) == KSTROBE_FRAME_DETAIL ? 2 : 1;
		}
	}
	return (int)(to - *words);
}

static bool name_late(void *descriptions, uint64_t word, uint64_t detail, struct kstrobe_code_name *name)
{
	const struct kstrobe_description *found = kstrobe_descriptions_find(descriptions, word, KSTROBE_SCRIPT_STAMP(detail));

	name->language = KSTROBE_LANGUAGE_JAVASCRIPT;
	name->nr_scopes = found && found->texts[KSTROBE_TEXT_NAME].width &&
			  kstrobe_descriptions_name(descriptions, found, name->scopes);
	if (name->nr_scopes && !*name->scopes->function)
		name->scopes->function = "(anonymous)";
	return name->nr_scopes;
}

static void name_frame(void *state, uint64_t word, uint64_t detail, struct kstrobe_code_name *name)
{
	name->may_come_late = !name_late(state, word, detail, name);
}

static const struct kstrobe_launcher launcher = { .program = "node" };

const struct kstrobe_runtime kstrobe_v8_runtime = {
	.launcher = &launcher,
	.sample_flag = KSTROBE_SAMPLE_SCRIPT,
	.state_size = sizeof(struct kstrobe_descriptions),
	.described_kind = KSTROBE_FRAME_JAVASCRIPT,
	.generates_code = true,
	.name_part = "node",
	.is_in = kstrobe_v8_is_in,
	.read_file = read_file,
	.load_layout = load_layout,
	.attach = attach,
	.detach = detach,
	.refresh = refresh,
	.take_description = take_description,
	.place_frames = place_frames,
	.name_frame = name_frame,
	.name_late = name_late,
};
