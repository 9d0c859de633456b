// SPDX-License-Identifier: GPL-2.0-only
/* The names of probes: their syntax, their patterns, and where a probe may go. */
#include "event/code.h"
#include "event/kallsyms.h"
#include "event/spec.h"
#include "kstrobe/kstrobe.h"
#include "lib/test.h"

static const char *parts_of(const char *text)
{
	static const char *const forms[] = {
		"counter", "off-cpu", "heap", "usdt", "tracepoint", "function", "line", "address",
	};
	struct kstrobe_spec spec;
	const char *parts = kstrobe_spec_init(&spec, text) ? text_of("%s", kstrobe_last_error()) :
		text_of("%s|%s|%s|%ju", forms[spec.form], spec.file ?: "", spec.pattern.text,
			(uintmax_t)spec.number);

	kstrobe_spec_deinit(&spec);
	return parts;
}

TEST(each_form_of_event)
{
	static const char *const examples[][2] = {
		{ "cycles:uk", "counter||cycles:uk|0" },
		{ "off-cpu", "off-cpu||off-cpu|0" },
		{ "sched:sched_switch", "tracepoint||sched:sched_switch|0" },
		{ "tracepoint:irq:*", "tracepoint||irq:*|0" },
		{ "kprobe:vfs_read+0x10", "function||vfs_read|16" },
		{ "kprobe:vfs_read+010", "function||vfs_read|10" },
		{ "kretprobe:ext4:ext4_*", "function|ext4|ext4_*|0" },
		{ "kprobe:fs/open.c:12", "line||fs/open.c|12" },
		{ "kprobe:0x40", "address||0x40|64" },
		{ "uprobe:ns::f", "function||ns::f|0" },
		{ "uprobe:./a b:ns::operator+", "function|./a b|ns::operator+|0" },
		{ "uprobe:lib:f[abi:cxx11]+4", "function|lib|f[abi:cxx11]|4" },
		{ "uprobe:/bin/sh:main.c:7", "line|/bin/sh|main.c|7" },
		{ "uprobe:/bin/sh:/^a+1/", "function|/bin/sh|/^a+1/|0" },
		{ "uprobe:/^x[[:digit:]]:/", "function||/^x[[:digit:]]:/|0" },
		{ "uprobe:libc:0x1a40", "address|libc|0x1a40|6720" },
	};
	size_t i;

	for (i = 0; i < ARRAY_SIZE(examples); i++)
		EXPECT_STREQ(examples[i][1], parts_of(examples[i][0]));
}

TEST(a_bad_event_is_named_with_its_fault)
{
	EXPECT_STREQ("kprobe: names no function", parts_of("kprobe:"));
	EXPECT_STREQ("uprobe:a.c:0: there is no such line", parts_of("uprobe:a.c:0"));
	EXPECT_TRUE(matches(parts_of("kretprobe:f+4"), "a return probe takes a whole function"));
	EXPECT_TRUE(matches(parts_of("kprobe:/(/"), "^/\\(/ is not a regular expression: ."));
}

TEST(commas_in_brackets_do_not_split)
{
	char *list = text_of("uprobe:f<int, long>,kprobe:/a{1,2}/,cycles");

	EXPECT_STREQ("uprobe:f<int, long>", kstrobe_spec_split(&list));
	EXPECT_STREQ("kprobe:/a{1,2}/", kstrobe_spec_split(&list));
	EXPECT_STREQ("cycles", kstrobe_spec_split(&list));
	EXPECT_EQ(NULL, kstrobe_spec_split(&list));
}

static enum kstrobe_fit fit(const char *text, const char *symbol)
{
	struct kstrobe_pattern pattern;
	enum kstrobe_fit result;

	kstrobe_pattern_init(&pattern, text);
	result = kstrobe_pattern_fit_symbol(&pattern, symbol);
	kstrobe_pattern_deinit(&pattern);
	return result;
}

TEST(symbols_fit_by_their_plain_and_demangled_names)
{
	EXPECT_EQ(KSTROBE_FIT_EXACT, fit("f", "f.isra.0"));
	EXPECT_EQ(KSTROBE_FIT_EXACT, fit("f", "f.constprop.0.isra.1"));
	EXPECT_EQ(KSTROBE_FIT_FALLBACK, fit("f", "f.part.0"));
	EXPECT_EQ(KSTROBE_FIT_NONE, fit("f*", "f.cold"));
	EXPECT_EQ(KSTROBE_FIT_NONE, fit("main", "main.part.run"));
	EXPECT_EQ(KSTROBE_FIT_NONE, fit("f", "ff"));
	EXPECT_EQ(KSTROBE_FIT_WILD, fit("/^vfs_(read|write)$/", "vfs_write.isra.0"));
	EXPECT_EQ(KSTROBE_FIT_EXACT, fit("ns::f", "_ZN2ns1fEi"));
	EXPECT_EQ(KSTROBE_FIT_EXACT, fit("ns::f(int)", "_ZN2ns1fEi"));
	EXPECT_EQ(KSTROBE_FIT_NONE, fit("ns::f(long)", "_ZN2ns1fEi"));
	EXPECT_EQ(KSTROBE_FIT_EXACT, fit("A::operator*", "_ZN1AmlEi"));
	EXPECT_EQ(KSTROBE_FIT_WILD, fit("A::operator*", "_ZN1AplEi"));
}

static const char *hint_for(const char *wanted)
{
	static const char *const names[] = {
		"vfs_write", "vfs_readv", "vfs_read", "__x64_sys_getppid", "schedule", "vfs_read",
	};
	struct kstrobe_nearest nearest;
	size_t i;

	kstrobe_nearest_init(&nearest, wanted);
	for (i = 0; i < ARRAY_SIZE(names); i++)
		kstrobe_nearest_offer(&nearest, names[i]);
	return text_of("%s", kstrobe_nearest_hint(&nearest));
}

TEST(the_nearest_names_come_first)
{
	EXPECT_STREQ("; did you mean vfs_read or vfs_readv?", hint_for("vfs_raed"));
	EXPECT_STREQ("; did you mean __x64_sys_getppid?", hint_for("getppid"));
	EXPECT_STREQ("; did you mean schedule?", hint_for("Schedul"));
	EXPECT_STREQ("", hint_for("malloc"));
}

#define CODE(for_machine, array) \
	(&(struct kstrobe_code) { .machine = for_machine, .bytes = kstrobe_bytes(array, sizeof(array)) })

TEST(what_arm64_must_and_may_refuse)
{
	static const uint32_t words[] = {
		0x91000400,	/* add */
		0xd503201f,	/* nop */
		0xc85f7c20,	/* ldxr */
		0x91000400,
		0xc8027c20,	/* stxr */
		0x91000400,
		0xc8dffc20,	/* ldar */
		0xd65f03c0,	/* ret */
		0xd503201f, 0,
	};
	static const enum kstrobe_expectation expectations[] = {
		KSTROBE_MUST_ARM, KSTROBE_MAY_REFUSE, KSTROBE_MUST_REFUSE, KSTROBE_MUST_REFUSE,
		KSTROBE_MUST_REFUSE, KSTROBE_MUST_ARM, KSTROBE_MAY_REFUSE, KSTROBE_MAY_REFUSE,
	};
	const struct kstrobe_code *code = CODE(&kstrobe_arm64, words);
	size_t i;

	for (i = 0; i < ARRAY_SIZE(expectations); i++)
		EXPECT_EQ(expectations[i], kstrobe_code_predict(code, 4 * i).expectation)
			TH_LOG("at %zu", i);
	EXPECT_EQ(KSTROBE_MUST_REFUSE, kstrobe_code_predict(code, 2).expectation);
	EXPECT_EQ(32, kstrobe_code_end(code));
}

TEST(what_x86_must_and_may_refuse)
{
	/* push; mov %rsp,%rbp; ud2; ret; and padding */
	static const uint8_t bytes[] = { 0x55, 0x48, 0x89, 0xe5, 0x0f, 0x0b, 0xc3, 0xcc, 0x66,
		0x90 };
	const struct kstrobe_code *code = CODE(&kstrobe_x86_64, bytes);

	EXPECT_EQ(KSTROBE_MUST_ARM, kstrobe_code_predict(code, 1).expectation);
	EXPECT_EQ(KSTROBE_MUST_REFUSE, kstrobe_code_predict(code, 2).expectation);
	EXPECT_EQ(KSTROBE_MAY_REFUSE, kstrobe_code_predict(code, 4).expectation);
	EXPECT_EQ(KSTROBE_MAY_REFUSE, kstrobe_code_predict(code, 7).expectation);
	EXPECT_EQ(7, kstrobe_code_end(code));
}

/* In some builds of Linux 7.3, kallsyms gives the variables in .data the type of functions. */
TEST(only_the_kernels_live_code_is_offered)
{
	char text[] = "0 T _stext\n0 T __pfx_vfs_read\n0 T vfs_read\n0 r constant\n0 T _etext\n"
		      "0 t init_groups\n0 T _sinittext\n0 T start_kernel\n0 T _einittext\n0 t exit_it\n"
		      "0 t ext4_sync\t[ext4]\n0 d ext4_data\t[ext4]\n0 t bpf_prog_1\t[bpf]\n";
	struct kstrobe_finder finder = { 0 };
	const char *names = "";
	size_t i;

	ASSERT_EQ(0, kstrobe_kallsyms_parse(&finder, text));
	for (i = 0; i < finder.kernel.nr; i++)
		names = text_of("%s%s ", names, finder.kernel.at[i].name);
	EXPECT_STREQ("_stext vfs_read ext4_sync ", names);
	kstrobe_finder_deinit(&finder);
}

TEST_MAIN
