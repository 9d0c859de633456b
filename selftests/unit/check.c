// SPDX-License-Identifier: GPL-2.0-only
/* How probe-check judges a kernel that is wrong, and what it makes of a baseline. */
#include "check/baseline.h"
#include "check/compare.h"
#include "check/report.h"
#include "kstrobe/kstrobe.h"
#include "lib/test.h"

#define PC		0xffff800008001000ULL
#define B_NE_AHEAD_16	0x54000081
#define BLR_X30		0xd63f03c0
#define LDRSW_X3	0x98000043
#define ADD		0x91000400

static bool read_literal(void *value, uint64_t address, void *to, size_t size)
{
	memcpy(to, value, size);
	return address == PC + 8;
}

/* The kernel is said to have changed pc and one register. Returns the complaint. */
static const char *judged(uint32_t opcode, uint64_t status, uint64_t pc, int reg, uint64_t value)
{
	struct kstrobe_observation seen = { .before = { .reg[30] = 0x40, .pc = PC,
		.status = status } };
	struct finding finding = { .outcome = OUTCOME_VERIFIED };

	seen.after = seen.before;
	seen.after.pc = pc;
	seen.after.reg[reg] = value;
	compare_effect(&finding, opcode, &seen, read_literal, &(uint64_t) { 0x80000001 });
	return finding.fails == (finding.outcome == OUTCOME_WRONG) ? text_of("%s", finding.reason) :
	       NULL;
}

TEST(a_kernel_that_simulates_wrongly_is_caught)
{
	const uint64_t zero_flag = 1 << 30;

	EXPECT_STREQ("", judged(B_NE_AHEAD_16, 0, PC + 16, 0, 0));
	EXPECT_STREQ("", judged(B_NE_AHEAD_16, zero_flag, PC + 4, 0, 0));
	EXPECT_STREQ("afterwards pc was 0xffff800008001010, and should be 0xffff800008001004",
		     judged(B_NE_AHEAD_16, zero_flag, PC + 16, 0, 0));
	EXPECT_STREQ("afterwards x5 was 0x1, and should be 0",
		     judged(B_NE_AHEAD_16, 0, PC + 16, 5, 1));

	EXPECT_STREQ("", judged(BLR_X30, 0, 0x40, 30, PC + 4));
	EXPECT_TRUE(matches(judged(BLR_X30, 0, PC + 4, 30, PC + 4), "pc was .* should be 0x40$"));

	EXPECT_STREQ("", judged(LDRSW_X3, 0, PC + 4, 3, 0xffffffff80000001));
	EXPECT_TRUE(matches(judged(LDRSW_X3, 0, PC + 4, 3, 0x80000001), "x3 was 0x80000001"));

	EXPECT_STREQ("", judged(ADD, 0, PC + 4, 0, 1));
	EXPECT_TRUE(matches(judged(ADD, 0, PC + 8, 0, 1), "pc was"));
}

TEST(a_kernel_that_steps_a_branch_is_caught)
{
	struct finding stepped = { .handling = KSTROBE_HANDLING_STEPPED }, again = stepped;

	compare_handling(&stepped, ADD);
	EXPECT_FALSE(stepped.fails);
	compare_handling(&again, B_NE_AHEAD_16);
	EXPECT_STREQ("the kernel steps a conditional branch out of line, where it does otherwise",
		     again.reason);
}

static struct findings sample_findings(void)
{
	static const struct finding all[] = {
		{ "f+0x0", "55", .outcome = OUTCOME_VERIFIED, .is_site = true, .armed = true,
			.hits = 3 },
		{ "f+0x1", "90", "a \"label\"", OUTCOME_REFUSED, true, .error = EINVAL },
		{ "f+0x2", "c3", .outcome = OUTCOME_UNHIT, .is_site = true, .armed = true },
		{ "f%return", "55", "why", OUTCOME_REFUSED, true, true, .fails = true,
			.error = EINVAL },
	};

	return (struct findings) { memcpy(text_of("%*s", (int)sizeof(all), ""), all, sizeof(all)),
				   ARRAY_SIZE(all) };
}

static const char *report_of(const struct findings *findings, const char *format)
{
	FILE *file = fopen("report", "we");

	report_named(format)(findings, file);
	fclose(file);
	return read_file("report", NULL);
}

TEST(only_what_was_verified_is_a_plain_pass)
{
	struct findings findings = sample_findings();

	EXPECT_TRUE(matches(report_of(&findings, "tap"),
			    "^TAP version 13\n1..4\nok 1 f\\+0x0 verified\n"
			    ".*\nok 2 f\\+0x1 refused # SKIP\n# opcode 90, 0 hits, 0 missed; EINVAL: a"
			    ".*\nok 3 f\\+0x2 unhit # SKIP\n.*\nnot ok 4 f%return refused\n"));
}

static void expect_accepted(TEST_CONTEXT, const char *how)
{
	struct findings later = sample_findings();
	struct baseline baseline = { 0 };

	ASSERT_EQ(0, shell("%s <report >baseline", how));
	ASSERT_EQ(0, baseline_read(&baseline, "baseline")) TH_LOG("%s: %s", how,
								  kstrobe_last_error());
	later.at[0].outcome = OUTCOME_REFUSED;
	baseline_apply(&baseline, &later);
	EXPECT_TRUE(later.at[0].fails);
	EXPECT_FALSE(later.at[1].fails || later.at[1].accepted || later.at[2].fails);
	EXPECT_TRUE(later.at[3].accepted && !later.at[3].fails);
	baseline_deinit(&baseline);
}

TEST(any_report_is_a_baseline_however_it_was_saved)
{
	static const char *const formats[] = { "table", "tap", "json" };
	struct findings findings = sample_findings();
	size_t i;

	for (i = 0; i < ARRAY_SIZE(formats); i++) {
		report_of(&findings, formats[i]);
		expect_accepted(_metadata, "cat");
		expect_accepted(_metadata, "sed '1s/^/\\xef\\xbb\\xbf/; s/$/\\r\\n/'");
		expect_accepted(_metadata, "head -c -1");
		expect_accepted(_metadata, "tr '\\n' '\\r'");
	}
}

TEST(a_bad_baseline_is_named_by_its_line)
{
	struct baseline baseline = { 0 };

	ASSERT_EQ(0,
		  shell("printf '# ours\nf+0x4 refused\nf+0x8 fine\n' >text; echo '{\n[' >json"));
	EXPECT_EQ(-EINVAL, baseline_read(&baseline, "/dev/null"));
	EXPECT_STREQ("/dev/null names no site", kstrobe_last_error());
	EXPECT_EQ(-EINVAL, baseline_read(&baseline, "text"));
	EXPECT_TRUE(matches(kstrobe_last_error(), "^text:3: expected a site and its result"));
	EXPECT_EQ(-EINVAL, baseline_read(&baseline, "json"));
	EXPECT_TRUE(matches(kstrobe_last_error(), "^json:2: "));
	EXPECT_EQ(-ENOENT, baseline_read(&baseline, "missing"));
	baseline_deinit(&baseline);
}

TEST_MAIN
