// SPDX-License-Identifier: GPL-2.0-only
/* HotSpot, as one of the recorder's runtimes. */
#include <stdio.h>

#include "device/device.h"
#include "device/mapped.h"
#include "runtime/hotspot/hotspot.h"
#include "runtime/hotspot/jvm.h"

#define LIBJVM		"libjvm.so"
#define MAX_ATTEMPTS	32
#define JAVA_KINDS	(KSTROBE_FRAME_KIND_BIT(KSTROBE_FRAME_ADDRESS) |	\
			 KSTROBE_FRAME_KIND_BIT(KSTROBE_FRAME_INTERPRETED) |	\
			 KSTROBE_FRAME_KIND_BIT(KSTROBE_FRAME_COMPILED))

_Static_assert(sizeof(struct kstrobe_libjvm) <= sizeof(struct kstrobe_runtime_file), "no room for libjvm");
_Static_assert(KSTROBE_JVM_MAX_SCOPES <= KSTROBE_MAX_CODE_SCOPES, "no room for inlined methods");

struct hotspot {
	struct kstrobe_jvm *jvm;	/* NULL if it cannot be read, as @problem says */
	unsigned int attempts;
	char problem[512];
};

static bool recognizes(const char *path)
{
	return kstrobe_starts_with(kstrobe_basename(path), LIBJVM);
}

static int read_file(struct kstrobe_image *image, struct kstrobe_runtime_file *file)
{
	struct kstrobe_libjvm libjvm;
	int error;

	if (kstrobe_image_word_size(image) != sizeof(uint64_t))
		return kstrobe_fail(-ENOTSUP, "it is a 32-bit one");
	error = kstrobe_libjvm_read(&libjvm, image);
	if (!error)
		memcpy(file, &libjvm, sizeof(libjvm));
	return error;
}

/* Returns what the loader has added to the library's addresses. */
static uint64_t find_bias(const struct kstrobe_attach_request *request, const struct kstrobe_libjvm *libjvm)
{
	uint32_t i;

	for (i = 0; i < request->mappings->nr_ranges; i++) {
		const struct kstrobe_range *range = &request->mappings->ranges[i];
		uint64_t distance = (uint64_t)libjvm->code_offset - range->offset;

		if (range->file_id == request->file_id && distance < range->end - range->start)
			return range->start + distance - libjvm->code_address;
	}
	return 0;
}

static int read_jvm(const struct kstrobe_attach_request *request, struct kstrobe_jvm **jvm)
{
	struct kstrobe_libjvm libjvm;

	if (!request->file)
		return kstrobe_fail(-EIO, "cannot read a JVM's " LIBJVM ": %s", kstrobe_last_error());
	memcpy(&libjvm, request->file, sizeof(libjvm));
	return kstrobe_jvm_create(request->mappings->tid, &libjvm, find_bias(request, &libjvm), jvm);
}

static int load_layout(const struct kstrobe_attach_request *request, const struct kstrobe_jvm *jvm)
{
	struct kstrobe_ioc_jvm load = { .space = request->mappings->space, .layout = *kstrobe_jvm_layout(jvm) };

	return kstrobe_device_call(request->device, KSTROBE_IOC_JVM_LOAD, &load);
}

static int try_to_attach(struct hotspot *hotspot, const struct kstrobe_attach_request *request)
{
	struct kstrobe_jvm *jvm = NULL;
	int error = read_jvm(request, &jvm);

	*hotspot->problem = '\0';
	/* If the thread had the space both before and after, then its memory is what has been opened. */
	if (kstrobe_space_thread(request->device, request->mappings->space) != request->mappings->tid)
		error = -ESRCH;
	else if (error)
		snprintf(hotspot->problem, sizeof(hotspot->problem), "%s", kstrobe_last_error());
	else
		error = load_layout(request, jvm);

	if (error)
		kstrobe_jvm_destroy(jvm);
	else
		hotspot->jvm = jvm;
	return error;
}

static int attach(void *state, const struct kstrobe_attach_request *request)
{
	struct hotspot *hotspot = state;

	if (!hotspot->jvm && hotspot->attempts++ < MAX_ATTEMPTS && try_to_attach(hotspot, request) == -ENOMEM)
		return kstrobe_no_memory();
	return hotspot->jvm ? JAVA_KINDS : 0;
}

static void detach(void *state)
{
	struct hotspot *hotspot = state;

	kstrobe_jvm_destroy(hotspot->jvm);
}

static const char *refresh(void *state)
{
	struct hotspot *hotspot = state;

	if (hotspot->jvm)
		kstrobe_jvm_refresh(hotspot->jvm);
	return *hotspot->problem ? hotspot->problem : NULL;
}

static void name_frame(void *state, uint64_t word, uint64_t detail, struct kstrobe_code_name *name)
{
	struct kstrobe_jvm *jvm = ((struct hotspot *)state)->jvm;
	uint64_t address = KSTROBE_FRAME_VALUE(word);
	bool is_stub = KSTROBE_FRAME_KIND(word) == KSTROBE_FRAME_ADDRESS;

	name->language = is_stub ? KSTROBE_LANGUAGE_STUB : KSTROBE_LANGUAGE_JAVA;
	if (is_stub)
		name->nr_scopes = kstrobe_jvm_name_stub(jvm, address, name->scopes);
	else if (KSTROBE_FRAME_KIND(word) == KSTROBE_FRAME_COMPILED)
		name->nr_scopes = kstrobe_jvm_name_compiled(jvm, address, KSTROBE_DETAIL_ID(detail), name->scopes);
	else
		name->nr_scopes = kstrobe_jvm_name_interpreted(jvm, address, KSTROBE_DETAIL_ID(detail),
							       KSTROBE_DETAIL_BYTECODE(detail), name->scopes);
}

static const char *const own_libraries[] = {
	"libjava.so", "libjimage.so", "libnet.so", "libnio.so", "libverify.so", "libzip.so", NULL,
};

/* All but the first two are for JDK 8, which has a JRE inside it. */
static const char *const directories[] = {
	".", "..", "../../../jre/lib/amd64", "../../../jre/lib/aarch64", "../jre/lib/amd64", NULL,
};

static const struct kstrobe_launcher launcher = {
	.library = "libjli.so", .program = "java", .home = "JAVA_HOME",
	.directories = directories, .runtime = "server/" LIBJVM, .others = own_libraries,
};

static const struct kstrobe_runtime_ending endings[] = {
	{ .end = KSTROBE_END_JAVA_FRAME, .reason = "java frame", .cause = "the JVM was building or removing a frame" },
	{ .end = KSTROBE_END_VIRTUAL_THREAD, .reason = "virtual thread", .cause = "its older frames on the Java heap could not be followed" },
};

const struct kstrobe_runtime kstrobe_hotspot_runtime = {
	.launcher = &launcher,
	.endings = endings,
	.nr_endings = ARRAY_SIZE(endings),
	.sample_flag = KSTROBE_SAMPLE_JVM,
	.state_size = sizeof(struct hotspot),
	.recognizes = recognizes,
	.read_file = read_file,
	.attach = attach,
	.detach = detach,
	.refresh = refresh,
	.name_frame = name_frame,
};
