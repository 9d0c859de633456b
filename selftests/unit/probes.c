// SPDX-License-Identifier: GPL-2.0-only
/* The names of probes: their syntax, their patterns, and where a probe may go. */
#include <elf.h>

#include "event/code.h"
#include "event/spec.h"
#include "kstrobe/kstrobe.h"
#include "lib/test.h"

static const char *parts_of(const char *text)
{
	static const char *const forms[] = {
		"counter", "off-cpu", "tracepoint", "function", "line", "address",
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
	struct kstrobe_nearest nearest = { wanted };
	size_t i;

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

#define CODE(machine, array) (&(struct kstrobe_code) { machine, kstrobe_bytes(array, sizeof(array)) })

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
	static const enum kstrobe_outlook outlooks[] = {
		KSTROBE_MUST_ARM, KSTROBE_MAY_REFUSE, KSTROBE_MUST_REFUSE, KSTROBE_MUST_REFUSE,
		KSTROBE_MUST_REFUSE, KSTROBE_MUST_ARM, KSTROBE_MAY_REFUSE, KSTROBE_MAY_REFUSE,
	};
	const struct kstrobe_code *code = CODE(EM_AARCH64, words);
	size_t i;

	for (i = 0; i < ARRAY_SIZE(outlooks); i++)
		EXPECT_EQ(outlooks[i], kstrobe_code_forecast(code, 4 * i).outlook) TH_LOG("at %zu",
											  i);
	EXPECT_EQ(KSTROBE_MUST_REFUSE, kstrobe_code_forecast(code, 2).outlook);
	EXPECT_EQ(32, kstrobe_code_end(code));
}

TEST(what_x86_must_and_may_refuse)
{
	/* push; mov %rsp,%rbp; ud2; ret; and padding */
	static const uint8_t bytes[] = { 0x55, 0x48, 0x89, 0xe5, 0x0f, 0x0b, 0xc3, 0xcc, 0x66,
		0x90 };
	const struct kstrobe_code *code = CODE(EM_X86_64, bytes);

	EXPECT_EQ(KSTROBE_MUST_ARM, kstrobe_code_forecast(code, 1).outlook);
	EXPECT_EQ(KSTROBE_MUST_REFUSE, kstrobe_code_forecast(code, 2).outlook);
	EXPECT_EQ(KSTROBE_MAY_REFUSE, kstrobe_code_forecast(code, 4).outlook);
	EXPECT_EQ(KSTROBE_MAY_REFUSE, kstrobe_code_forecast(code, 7).outlook);
	EXPECT_EQ(7, kstrobe_code_end(code));
}

TEST_MAIN
