// SPDX-License-Identifier: GPL-2.0-only
/* Names, lines and inlined frames, from each way in which a program is built and its DWARF is kept. */
#include "lib/desk.h"
#include "lib/profiles.h"
#include "lib/test.h"

#define SOURCE		"$KSTROBE_TOP/selftests/workloads/inlined.cc"
#define BUILD		"g++ -O2 -g -ffunction-sections " SOURCE " "
#define RECORDED_PATH	"/usr/bin/app"
#define LINE_OF(comment) atoi(printed("grep -n '// " comment "' " SOURCE))

/* Writes a capture with a nameless sample at each address of a function, as of a stripped copy. */
static void sample_function(const char *program, const char *function, const char *path)
{
	struct kstrobe_profile *profile = timed_profile(0, NSEC_PER_SEC);
	const char *build = printed("readelf -n %s | awk '/Build ID/ { printf $3 }'", program);
	struct kstrobe_profile_sample sample = {
		.time = profile->start, .amount = 1, .bucket = named_bucket(profile, "app"), .syscall = -1,
	};
	uint64_t start, size, at;
	char *rest;

	start = strtoull(printed("nm -S %s | grep ' %s$'", program, function), &rest, 16);
	size = strtoull(rest, NULL, 16);
	kstrobe_profile_add_event(profile, "cpu-clock", &kstrobe_clock_event, 1);
	sample.task = kstrobe_profile_task(profile, &(struct kstrobe_task) { .name = sample.bucket.comm });
	sample.bucket.end = KSTROBE_END_ROOT;
	for (at = start; at < start + size; at++, sample.time++) {
		sample.bucket.stack = kstrobe_profile_push(profile, KSTROBE_EMPTY_STACK,
			kstrobe_profile_intern_frame(profile, &(struct kstrobe_named_frame) {
				.name = kstrobe_profile_string(profile, text_of("app+0x%jx", (uintmax_t)start)),
				.file = kstrobe_profile_string(profile, path),
				.build = kstrobe_profile_string(profile, build),
				.address = at,
			}));
		add_sample(profile, &sample, NULL);
	}
	written(profile, "capture");
	rename("out", "kstrobe.data");
}

/* Runs a script that leaves the program as root/app, and names the addresses of a function. */
static const char *names(TEST_CONTEXT, const char *function, const char *script)
{
	EXPECT_EQ(0, shell("set -e; rm -rf root; mkdir root; cd root; %s", script));
	sample_function("root/app", function, RECORDED_PATH);
	EXPECT_EQ(0, kstrobe("report --format folded --lines --symfs root"));
	return read_file("output", NULL);
}

#define TWO_PROGRAMS BUILD "-o app; " BUILD "-O1 -o other; "

TEST(each_form_of_dwarf_gives_the_same_frames)
{
	static const char *const scripts[] = {
		BUILD "-gz=zlib -o app",
		BUILD "-o app; objcopy --compress-debug-sections=zlib-gnu app",
		BUILD "-gsplit-dwarf -o app",
		BUILD "-gsplit-dwarf -gdwarf-4 -o app",
		TWO_PROGRAMS "mkdir shared; dwz -m shared/common -M shared/common app other",
		TWO_PROGRAMS "dwz -5 -m $PWD/common app other",
	};
	const char *expected = names(_metadata, "outer", BUILD "-o app");
	size_t i;

	ASSERT_TRUE(matches(expected, text_of("app;outer \\(inlined.cc:%d\\);middle [^;]*;inner [^;]*_\\[i\\] ",
					      LINE_OF("live line"))));
	for (i = 0; i < ARRAY_SIZE(scripts); i++) {
		EXPECT_STREQ(expected, names(_metadata, "outer", scripts[i])) TH_LOG("%s", scripts[i]);
		EXPECT_FILE("messages", "^kstrobe: found copies of 1 of the 1 files[^\n]*\n$");
	}
}

TEST(dwarf_that_cannot_be_read_is_named_with_the_cause)
{
	names(_metadata, "outer", BUILD "-gsplit-dwarf -o app; rm *.dwo");
	EXPECT_FILE("output", "outer \\([a-z_]+\\.(cc|h):[0-9]+\\)");
	EXPECT_FILE("messages", "root/app lacks some inlined frames[^\n]*\\.dwo: No such file");

	names(_metadata, "outer", TWO_PROGRAMS "dwz -m $PWD/common app other; rm common");
	EXPECT_FILE("messages", "root/app has no lines or inlined frames: dwz has moved [^\n]*/common");

	/* libelf reads zstd from release 0.189 on. */
	if (!matches(names(_metadata, "outer", BUILD "-o app; objcopy --compress-debug-sections=zstd app"), "middle"))
		EXPECT_FILE("messages", "root/app has no lines or inlined frames: [^\n]* compressed with zstd");
}

TEST(a_compressed_debug_frame_gives_the_same_table)
{
	ASSERT_EQ(0, shell(BUILD "-fno-asynchronous-unwind-tables -fno-exceptions -o plain &&"
			   "objcopy --compress-debug-sections=zlib-gnu plain packed && readelf -S packed | grep -q zdebug_frame"));
	EXPECT_STREQ(printed(KSTROBE " table plain 2>&1 | sed s/plain/packed/"), printed(KSTROBE " table packed"));
}

TEST(a_discarded_functions_lines_go_to_no_live_code)
{
	const char *expected = names(_metadata, "outer", BUILD "-o app");

	EXPECT_STREQ(expected, names(_metadata, "outer", BUILD "-Wl,--gc-sections -o app"));
	EXPECT_EQ(0, kstrobe("list uprobe:root/app:inlined.cc:%d", LINE_OF("live line")));
	EXPECT_NE(0, kstrobe("list uprobe:root/app:inlined.cc:%d", LINE_OF("dead line")));
	EXPECT_STREQ("", read_file("output", NULL));
}

TEST(folded_code_is_named_for_each_of_its_functions)
{
	EXPECT_TRUE(matches(names(_metadata, "checksum", BUILD "-fno-ipa-icf -fuse-ld=lld -Wl,--icf=all,--build-id -o app"),
			    "^app;(audit\\|checksum|checksum\\|audit) [0-9]+\n$"));
	kstrobe("list uprobe:root/app:audit");
	EXPECT_FILE("messages", "audit shares its code with checksum");
	EXPECT_TRUE(matches(names(_metadata, "_ZL.*hidden_.*", BUILD "-fno-ipa-icf -fuse-ld=gold -Wl,--icf=all -o app"),
			    "^app;hidden_[a-z]+\\|hidden_[a-z]+ [0-9]+\n$"));
}

TEST(a_line_has_one_probe_in_each_copy_of_its_function)
{
	ASSERT_EQ(0, shell(BUILD "-o app"));
	EXPECT_EQ(0, kstrobe("list uprobe:./app:inlined.cc:%d", LINE_OF("whole function")));
	EXPECT_FILE("output", "^[^\n]*loop\\+0x[0-9a-f]+\n$");
}

TEST(symfs_knows_the_layouts_of_sdks)
{
	static const char *const cases[][2] = {
		{ RECORDED_PATH, "install -D app.debug root/usr/bin/.debug/app" },
		{ RECORDED_PATH, "install -D app.debug root/usr/lib/debug/usr/bin/app.debug" },
		{ "/srv/chroot" RECORDED_PATH, "install -D app root/usr/bin/app" },
		{ "/opt/app", "install -D stripped root/app; cp app.debug root/linked" },
	};
	size_t i;

	ASSERT_EQ(0, shell(BUILD "-o app && objcopy --only-keep-debug app linked && cp linked app.debug &&"
			   "objcopy -S --add-gnu-debuglink=linked app stripped && rm linked"));
	for (i = 0; i < ARRAY_SIZE(cases); i++) {
		ASSERT_EQ(0, shell("rm -rf root; %s", cases[i][1]));
		sample_function("app", "outer", cases[i][0]);
		EXPECT_EQ(0, kstrobe("report --format folded --symfs root"));
		EXPECT_FILE("output", "app;outer;middle_\\[i\\];inner_\\[i\\] ");
	}
	EXPECT_EQ(0, kstrobe("report --symfs /proc/self/fdinfo"));
	EXPECT_FILE("messages", "found copies of 0 of the 1 files");
}

TEST(pprof_names_stripped_frames_from_the_binary_that_it_is_given)
{
	ASSERT_EQ(0, shell(BUILD "-o app"));
	sample_function("app", "outer", RECORDED_PATH);
	ASSERT_EQ(0, kstrobe("report -o out.pb.gz"));
	EXPECT_TRUE(matches(printed("go tool pprof -top app out.pb.gz"), " outer\n"));
}

TEST_MAIN
