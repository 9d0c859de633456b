// SPDX-License-Identifier: GPL-2.0-only
/* The records of a jitdump file. system/jit.sh has how one is found, and what comes of it in a recording. */
#include <sys/mman.h>

#include "lib/test.h"
#include "runtime/jit/rules.h"

#define V8_PADDING	0xdeadbeef
#define CODE		"0123456789abcdef"

enum { LOAD, MOVE, LINES, CLOSE };

static struct kstrobe_jitdump dump;

static void put(const void *bytes, size_t size)
{
	if (write(dump.fd, bytes, size) != (ssize_t)size)
		abort();
}

#define PUT(type, ...) put((type[]) { __VA_ARGS__ }, sizeof((type[]) { __VA_ARGS__ }))

static void start(uint32_t magic, uint32_t padding, uint64_t flags)
{
	dump = KSTROBE_NO_JITDUMP;
	dump.fd = memfd_create("dump", 0);
	PUT(uint32_t, magic, 1, 40, 0, padding, 1);
	PUT(uint64_t, 0, flags);
}

static void put_prefix(uint32_t type, uint32_t size, uint64_t time)
{
	PUT(uint32_t, type, 16 + size);
	PUT(uint64_t, time);
}

static void put_load_without_code(uint64_t time, uint64_t address, const char *name)
{
	put_prefix(LOAD, 40 + strlen(name) + 1 + strlen(CODE), time);
	PUT(uint64_t, 0, address, address, strlen(CODE), 0);
	put(name, strlen(name) + 1);
}

static void put_load(uint64_t time, uint64_t address, const char *name)
{
	put_load_without_code(time, address, name);
	put(CODE, strlen(CODE));
}

/* The function has line 7 from its fourth byte on, and line 9 from its eighth. */
static void put_lines(uint64_t address, uint64_t bias)
{
	put_prefix(LINES, 16 + 2 * 16 + sizeof("a.js") + sizeof("\xff"), 1);
	PUT(uint64_t, address, 2, address + bias + 4, 7);
	put("a.js", sizeof("a.js"));
	PUT(uint64_t, address + bias + 8, 9);
	put("\xff", sizeof("\xff"));
}

static const char *name_at(uint64_t address, uint64_t time)
{
	struct kstrobe_scope scope = { .source = "" };
	int entry;

	if (kstrobe_jitdump_read(&dump))
		return NULL;
	entry = kstrobe_jit_listing_find(&dump.listing, address, time);
	if (entry < 0)
		return "";
	kstrobe_jitdump_find_line(&dump, entry, address, &scope);
	return text_of("%s %s:%u", dump.listing.entries.at[entry].name, scope.source, scope.line);
}

TEST(times_say_which_function_had_an_address)
{
	start(0x4a695444, 0, 0);
	put_load(100, 0x1000, "first");
	put_prefix(99, 8, 150);
	PUT(uint64_t, 0);
	put_load(200, 0x1008, "second");
	EXPECT_STREQ("", name_at(0x1008, 99));
	EXPECT_STREQ("first :0", name_at(0x1008, 199));
	EXPECT_STREQ("second :0", name_at(0x1008, 200));
	EXPECT_EQ(0, memcmp(CODE, kstrobe_jitdump_code(&dump, 1).at, strlen(CODE)));
	kstrobe_jitdump_deinit(&dump);
}

TEST(times_of_another_clock_are_not_used)
{
	start(0x4a695444, 0, 1);
	put_load(100, 0x1000, "cycles");
	EXPECT_STREQ("cycles :0", name_at(0x1000, 1));
	kstrobe_jitdump_deinit(&dump);

	start(0x4a695444, 0, 0);
	put_load(1ULL << 62, 0x1000, "wall");
	EXPECT_STREQ("wall :0", name_at(0x1000, 1));
	kstrobe_jitdump_deinit(&dump);
}

TEST(lines_follow_a_move_and_allow_for_the_bias_of_v8)
{
	int is_v8;

	for (is_v8 = 0; is_v8 < 2; is_v8++) {
		start(0x4a695444, is_v8 ? V8_PADDING : 0, 0);
		put_lines(0x1000, is_v8 ? 64 : 0);
		put_load(100, 0x1000, "f");
		put_load(100, 0x2000, "g");
		put_prefix(MOVE, 48, 200);
		PUT(uint64_t, 0, 0x5000, 0x1000, 0x5000, strlen(CODE), 0);

		EXPECT_STREQ("f :0", name_at(0x1003, 100));
		EXPECT_STREQ("f a.js:7", name_at(0x1007, 100));
		EXPECT_STREQ("f a.js:9", name_at(0x5008, 200));
		EXPECT_STREQ("", name_at(0x5008, 199));
		EXPECT_STREQ("g :0", name_at(0x2008, 100));
		kstrobe_jitdump_deinit(&dump);
	}
}

TEST(a_record_waits_until_it_is_whole)
{
	start(0x4a695444, 0, 0);
	put_load_without_code(100, 0x1000, "f");
	EXPECT_STREQ("", name_at(0x1000, 100));
	EXPECT_TRUE(dump.ends_in_record);
	put(CODE, strlen(CODE));
	EXPECT_STREQ("f :0", name_at(0x1000, 100));
	EXPECT_FALSE(dump.ends_in_record);
	kstrobe_jitdump_deinit(&dump);
}

TEST(damage_is_named_and_keeps_what_came_before)
{
	start(0x4a695444, 0, 0);
	put_load(100, 0x1000, "f");
	PUT(uint32_t, CLOSE, 4, 0, 0);
	EXPECT_STREQ("f :0", name_at(0x1000, 100));
	EXPECT_STREQ("is damaged", dump.refusal ?: "");
	kstrobe_jitdump_deinit(&dump);

	start(0x4454694a, 0, 0);
	put_load(100, 0x1000, "f");
	EXPECT_STREQ("", name_at(0x1000, 100));
	EXPECT_STREQ("does not start as a jitdump file does", dump.refusal ?: "");
	kstrobe_jitdump_deinit(&dump);
}

/* Returns how many rules the dumped function @code has at its fourth byte. */
static int count_rules(const char *code, size_t size)
{
	struct kstrobe_jit_names names = KSTROBE_NO_JIT_NAMES;
	struct kstrobe_remote remote = { .fd = -1 };
	struct kstrobe_jit_rules rules = { .isa = &kstrobe_isa_x86_64, .remote = &remote, .names = &names };
	struct kstrobe_site_request request = { .address = 0x1003, .is_pc = true };
	struct kstrobe_code_site site;

	start(0x4a695444, 0, 0);
	put_prefix(LOAD, 40 + sizeof("f") + size, 100);
	PUT(uint64_t, 0, 0x1000, 0x1000, size, 0);
	put("f", sizeof("f"));
	put(code, size);
	names.dump = dump;
	request.version = kstrobe_jit_find_version(&names, request.address, 100);
	kstrobe_jit_rules_find(&rules, &request, &site);
	kstrobe_jit_rules_deinit(&rules);
	kstrobe_jit_names_deinit(&names);
	return site.nr_rules;
}

/* As after on-stack replacement. A rule from its start would lead to a stale return address. */
TEST(a_function_that_inherits_a_frame_has_only_the_rule_from_its_return)
{
	/* push rbp; nop; nop; call rax; pop rbp; ret. Then the same, with add rsp, 32 before the pop. */
	EXPECT_EQ(2, count_rules("\x55\x90\x90\xff\xd0\x5d\xc3", 7));
	EXPECT_EQ(1, count_rules("\x55\x90\x90\xff\xd0\x48\x83\xc4\x20\x5d\xc3", 11));
}

TEST_MAIN
