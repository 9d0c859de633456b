// SPDX-License-Identifier: GPL-2.0-only
/* Records this very thread by each kind of event, and looks at the stacks that come. */
#include <inttypes.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/log.h"
#include "device/device.h"
#include "doctor/doctor.h"
#include "elf/self.h"
#include "profile/profile.h"

#define ENOUGH_SAMPLES	3
#define MAX_ROUNDS	200
#define SPIN_TIME	(2 * NSEC_PER_MSEC)

/* Such a command takes no uprobe itself, so it cannot try one. */
#ifdef __arm__
#define IS_AARCH32 true
#else
#define IS_AARCH32 false
#endif

#define SELF_TEST "run 'kstrobe probe-check --self-test'"

static const struct source {
	const char *subject;
	const char *event;	/* for a uprobe, only the prefix */
	uint64_t feature;	/* a kernel may lack this; 0 if every kernel must have it */
	const char *cure;	/* what to do if the event never fires */
} sources[] = {
	{ .subject = "cpu-clock", .event = "cpu-clock",
	  .cure = "build the kernel with CONFIG_HIGH_RES_TIMERS" },
	{ .subject = "cycles", .event = "cycles",
	  .feature = KSTROBE_FEATURE_PERF,
	  .cure = "use cpu-clock, or give the PMU an interrupt" },
	{ .subject = "page-faults", .event = "page-faults" },
	{ .subject = "kprobe", .event = "kprobe:vfs_read",
	  .feature = KSTROBE_FEATURE_KPROBE,
	  .cure = SELF_TEST },
	{ .subject = "kretprobe", .event = "kretprobe:vfs_read",
	  .feature = KSTROBE_FEATURE_KRETPROBE,
	  .cure = SELF_TEST },
	{ .subject = "tracepoint", .event = "tracepoint:sched:sched_switch",
	  .feature = KSTROBE_FEATURE_TRACEPOINT },
	{ .subject = "uprobe", .event = "uprobe:",
	  .feature = KSTROBE_FEATURE_UPROBE,
	  .cure = SELF_TEST },
	{ .subject = "uretprobe", .event = "uretprobe:",
	  .feature = KSTROBE_FEATURE_UPROBE,
	  .cure = SELF_TEST },
	{ .subject = "off-cpu", .event = "off-cpu", .feature = KSTROBE_FEATURE_OFF_CPU },
};

/* Does a little of all that the sources watch. */
static noinline void exercise(void)
{
	char *page = mmap(NULL, 1, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	uint64_t until = kstrobe_now() + SPIN_TIME;
	int ends[2];

	if (page != MAP_FAILED) {
		*page = 1;
		if (!pipe(ends)) {
			close(ends[1]);
			*page = (char)read(ends[0], page, 1);
			close(ends[0]);
		}
		munmap(page, 1);
	}
	while (kstrobe_now() < until)
		;
	usleep(1000);
}

static int add_event(struct kstrobe_recorder *recorder, const struct source *source)
{
	struct kstrobe_event_opts each = { .size = sizeof(each), .period = 1 };
	char name[128];

	snprintf(name, sizeof(name), "%s", source->event);
	if (kstrobe_ends_with(name, ":"))
		snprintf(name, sizeof(name), "%s/proc/%d/exe:%#" PRIx64, source->event, getpid(),
			 kstrobe_own_offset(exercise));
	return kstrobe_recorder_add_event(recorder, name,
					  strcmp(name, "page-faults") != 0 ? NULL : &each);
}

static int record_exercise(struct kstrobe_recorder *recorder, struct kstrobe_profile **profile)
{
	struct kstrobe_recorder_stats stats = { .size = sizeof(stats) };
	int round, error = kstrobe_recorder_start(recorder);

	for (round = 0; !error && round < MAX_ROUNDS && stats.delivered < ENOUGH_SAMPLES; round++) {
		exercise();
		error = kstrobe_recorder_stats(recorder, &stats);
	}
	if (error)
		return error;
	return kstrobe_recorder_stop(recorder, profile);
}

static int record_self(struct kstrobe_recorder *recorder, const struct source *source,
		       struct kstrobe_profile **profile)
{
	int error = kstrobe_recorder_add_target(recorder, KSTROBE_TARGET_THREAD, getpid(), 0);

	if (error)
		return error;
	error = add_event(recorder, source);
	if (error)
		return error;
	return record_exercise(recorder, profile);
}

static void judge(struct doctor *doctor, const struct source *source,
		  const struct kstrobe_profile *profile)
{
	struct kstrobe_ending whole = { .size = sizeof(whole) }, user_whole = whole;
	uint64_t samples = kstrobe_profile_samples(profile);

	kstrobe_profile_ending(profile, KSTROBE_END_ROOT, &whole);
	kstrobe_profile_ending(profile, KSTROBE_END_KERNEL_CUT, &user_whole);
	if (!samples)
		doctor_end(doctor, source->feature == KSTROBE_FEATURE_PERF ? VERDICT_ABSENT :
			   VERDICT_FAILED, source->cure, "it was set up, but never fired");
	else
		doctor_end(doctor, whole.samples + user_whole.samples ? VERDICT_OK : VERDICT_FAILED,
			   "'kstrobe record' gives the reasons for cut stacks",
			   "%" PRIu64 " samples, %" PRIu64 " with whole user stacks", samples,
			   whole.samples + user_whole.samples);
}

/* A board need not have a PMU or perf events, or mount tracefs. */
static bool is_absent(const struct source *source, uint64_t features, int error)
{
	return source->feature & ~features || (source->feature == KSTROBE_FEATURE_UPROBE && IS_AARCH32) ||
	       ((source->feature == KSTROBE_FEATURE_PERF || features & KSTROBE_FEATURE_OWN_TIMER) && error == -EOPNOTSUPP) ||
	       (source->feature == KSTROBE_FEATURE_TRACEPOINT && error == -ENODEV);
}

static void try_source(struct doctor *doctor, const struct source *source, uint64_t features)
{
	struct kstrobe_recorder_opts opts = {
		.size = sizeof(opts),
		.naming = KSTROBE_NAMING_NO_DWARF,
	};
	struct kstrobe_recorder *recorder = NULL;
	struct kstrobe_profile *profile = NULL;
	int error;

	doctor_begin(source->subject);
	error = kstrobe_recorder_create(&opts, &recorder);
	if (!error)
		error = record_self(recorder, source, &profile);
	if (error)
		doctor_end(doctor, is_absent(source, features, error) ? VERDICT_ABSENT :
			   VERDICT_FAILED, error == -EOPNOTSUPP && !(features & KSTROBE_FEATURE_OWN_TIMER) ? source->cure : NULL,
			   "%s", kstrobe_last_error());
	else
		judge(doctor, source, profile);
	kstrobe_profile_destroy(profile);
	kstrobe_recorder_destroy(recorder);
}

static void describe_kernel(struct doctor *doctor, uint64_t features)
{
	doctor_begin("32-bit");
	if (features & KSTROBE_FEATURE_32_BIT)
		doctor_end(doctor, VERDICT_OK, NULL, "the kernel is built to run such programs");
	else
		doctor_end(doctor, VERDICT_ABSENT, NULL, "the kernel is built without CONFIG_COMPAT");
}

void doctor_try_sources(struct doctor *doctor)
{
	struct kstrobe_ioc_info info = { 0 };
	int device;
	size_t i;

	doctor_begin("device");
	device = kstrobe_device_open();
	if (device < 0) {
		doctor_end(doctor, VERDICT_FAILED, doctor_device_cure(device), "%s",
			   kstrobe_last_error());
		return;
	}
	kstrobe_device_call(device, KSTROBE_IOC_INFO, &info);
	close(device);
	doctor_end(doctor, VERDICT_OK, NULL, "the module is loaded, and opens");
	describe_kernel(doctor, info.features);
	for (i = 0; i < ARRAY_SIZE(sources); i++)
		try_source(doctor, &sources[i], info.features);
}
