// SPDX-License-Identifier: GPL-2.0-only
/* V8, as one of the recorder's runtimes. The runtime for any JIT crosses its code, and this one names it. */
#include "device/device.h"
#include "runtime/descriptions.h"
#include "runtime/v8/build.h"
#include "runtime/v8/v8.h"

enum { NAME, SOURCE };

struct v8 {
	struct kstrobe_descriptions descriptions;
	struct kstrobe_buffer name, source;	/* of the frame that was named last */
};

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

static void detach(void *state)
{
	struct v8 *v8 = state;

	kstrobe_descriptions_deinit(&v8->descriptions);
	free(v8->name.at);
	free(v8->source.at);
}

static const char *refresh(void *state)
{
	kstrobe_descriptions_trim(&((struct v8 *)state)->descriptions);
	return NULL;
}

static int take_description(void *state, const struct kstrobe_description *description)
{
	return kstrobe_descriptions_add(&((struct v8 *)state)->descriptions, description);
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

static bool name_late(void *state, uint64_t word, uint64_t detail, struct kstrobe_code_name *name)
{
	struct v8 *v8 = state;
	const struct kstrobe_description *found =
		kstrobe_descriptions_find(&v8->descriptions, word, KSTROBE_SCRIPT_STAMP(detail));
	struct kstrobe_scope *scope = name->scopes;

	name->language = KSTROBE_LANGUAGE_JAVASCRIPT;
	name->nr_scopes = 0;
	if (!found || !found->texts[NAME].width)
		return false;
	*scope = (struct kstrobe_scope) {
		.function = found->texts[NAME].size ? kstrobe_description_string(found, NAME, &v8->name) : "(anonymous)",
		.source = kstrobe_description_string(found, SOURCE, &v8->source),
	};
	name->nr_scopes = scope->function && scope->source;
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
	.state_size = sizeof(struct v8),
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
