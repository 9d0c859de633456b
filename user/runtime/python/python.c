// SPDX-License-Identifier: GPL-2.0-only
/* CPython, as one of the recorder's runtimes. */
#include "device/device.h"
#include "device/mapped.h"
#include "runtime/descriptions.h"
#include "runtime/python/fetch.h"
#include "runtime/python/lines.h"
#include "runtime/python/loop.h"
#include "runtime/python/python.h"

_Static_assert(sizeof(struct kstrobe_python_build) <= sizeof(struct kstrobe_runtime_file), "no room for a build");

struct python {
	int device;
	uint64_t space;
	uint32_t file_id;
	struct kstrobe_python_build build;
	struct kstrobe_descriptions descriptions;
	DECLARE_ARRAY(__u64, spare);
};

static int read_file(struct kstrobe_image *image, struct kstrobe_runtime_file *file)
{
	struct kstrobe_python_build build;
	int error = kstrobe_python_read_build(image, &build);

	if (!error)
		memcpy(file, &build, sizeof(build));
	return error;
}

static int load_layout(int device, uint32_t file_id, const struct kstrobe_runtime_file *file)
{
	struct kstrobe_ioc_python load = { .file_id = file_id };

	memcpy(&load.layout, file, sizeof(load.layout));
	return kstrobe_device_call(device, KSTROBE_IOC_PYTHON_LOAD, &load);
}

static int attach(void *state, const struct kstrobe_attach_request *request)
{
	struct python *python = state;

	if (!request->file)
		return 0;
	python->device = request->device;
	python->space = request->mappings->space;
	python->file_id = request->file_id;
	memcpy(&python->build, request->file, sizeof(python->build));
	return KSTROBE_FRAME_KIND_BIT(KSTROBE_FRAME_PYTHON);
}

static void detach(void *state)
{
	struct python *python = state;

	kstrobe_descriptions_deinit(&python->descriptions);
	free(python->spare.at);
}

static const char *refresh(void *state)
{
	kstrobe_descriptions_trim(&((struct python *)state)->descriptions);
	return NULL;
}

/* This is seldom needed, so the process's memory is not kept open. Returns 0 or -ENOMEM. */
static int fetch(struct python *python, uint64_t frame, uint64_t stamp)
{
	const struct kstrobe_python interpreter = { .layout = &python->build.layout, .file_id = python->file_id };
	uint32_t tid = kstrobe_space_thread(python->device, python->space);
	struct kstrobe_description *description = NULL;
	struct kstrobe_remote remote;
	int error = 0;

	if (!tid)
		return 0;
	/* If the thread had the space both before and after, then its memory is what has been opened. */
	if (!kstrobe_remote_init(&remote, tid) && kstrobe_space_thread(python->device, python->space) == tid)
		description = kstrobe_python_fetch(&interpreter, &remote, frame, stamp);
	if (description)
		error = kstrobe_descriptions_add(&python->descriptions, description);
	free(description);
	kstrobe_remote_deinit(&remote);
	return error;
}

static int take_description(void *state, const struct kstrobe_description *description)
{
	struct python *python = state;
	const struct kstrobe_description *best;

	if (kstrobe_descriptions_add(&python->descriptions, description))
		return -ENOMEM;
	best = kstrobe_descriptions_find(&python->descriptions, description->frame, description->stamp);
	return best->flags & KSTROBE_DESCRIPTION_PARTIAL ? fetch(python, best->frame, best->stamp) : 0;
}

static int place_frames(void *state, const __u64 **words, size_t nr, __u64 *to, bool has_listing)
{
	struct python *python = state;

	if (python->build.layout.minor >= 11 && !has_listing)
		return (int)nr;
	*words = memmove(to, *words, nr * sizeof(*to));
	if (python->build.layout.minor < 11) {
		if (kstrobe_array_reserve(&python->spare, nr))
			return -ENOMEM;
		nr = kstrobe_python_spread_frames(&python->build, python->file_id, to, nr, python->spare.at);
	}
	return (int)kstrobe_python_drop_stubs(to, nr);
}

static bool name_late(void *state, uint64_t word, uint64_t detail, struct kstrobe_code_name *name)
{
	struct python *python = state;
	const struct kstrobe_description *found =
		kstrobe_descriptions_find(&python->descriptions, word, KSTROBE_SCRIPT_STAMP(detail));
	struct kstrobe_scope *scope = name->scopes;

	name->language = KSTROBE_LANGUAGE_PYTHON;
	name->nr_scopes = 0;
	if (!found || !found->texts[KSTROBE_TEXT_NAME].size || !kstrobe_descriptions_name(&python->descriptions, found, scope))
		return false;
	scope->line = kstrobe_python_find_line(python->build.layout.minor, kstrobe_description_text(found, KSTROBE_TEXT_LINES),
					       found->flags & KSTROBE_DESCRIPTION_PARTIAL, found->first_line,
					       KSTROBE_PYTHON_POSITION(detail));
	name->nr_scopes = 1;
	return true;
}

/* A function that one sample had no room to describe is described by the next that has it. */
static void name_frame(void *state, uint64_t word, uint64_t detail, struct kstrobe_code_name *name)
{
	struct python *python = state;
	bool is_described = kstrobe_descriptions_find(&python->descriptions, word, KSTROBE_SCRIPT_STAMP(detail));

	if (!is_described)
		fetch(python, word, KSTROBE_SCRIPT_STAMP(detail));
	name->may_come_late = !name_late(state, word, detail, name) && !is_described;
}

static const struct kstrobe_launcher launcher = { .program = "python3" };

static const struct kstrobe_runtime_ending endings[] = {
	{ .end = KSTROBE_END_SCRIPT_FRAME, .reason = "script frame",
	  .cause = "the interpreter's own list of frames was being changed, or was not in memory" },
};

const struct kstrobe_runtime kstrobe_python_runtime = {
	.launcher = &launcher,
	.endings = endings,
	.nr_endings = ARRAY_SIZE(endings),
	.sample_flag = KSTROBE_SAMPLE_SCRIPT,
	.state_size = sizeof(struct python),
	.described_kind = KSTROBE_FRAME_PYTHON,
	.name_part = "python",
	.is_in = kstrobe_python_is_in,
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
