// SPDX-License-Identifier: GPL-2.0-only
/* Fetch arguments, filters and USDT operands, from their text to the values and the verdict at an event. */
#include <fnmatch.h>

#include "lib/made_event.h"
#include "lib/test.h"

#define MEMORY	0x10000
/* These are x86_64's registers, by their DWARF numbers. */
enum { AX, DX, CX, BX, SI, DI, BP, SP, R8, R9 };

static union {
	uint64_t words[1024];
	char text[8192];
} memory;

static struct made_event event = {
	.comm = "worker", .memory = &memory, .memory_start = MEMORY, .memory_size = sizeof(memory), .garbage = 0xa5,
};

static struct made_event entry;
static struct kstrobe_match match;
static struct kstrobe_probe_site site = { .kind = KSTROBE_SOURCE_KPROBE, .match = &match, .machine = &kstrobe_x86_64 };
static struct kstrobe_compiled compiled;
static struct outcome outcome;

/* Returns the text's address. */
static uint64_t plant(size_t offset, const char *text)
{
	strcpy(memory.text + offset, text);
	return MEMORY + offset;
}

static bool run(const char *fetches, const char *filter)
{
	const struct kstrobe_program_offer offer = offer_at(&site);

	if (kstrobe_program_compile(&compiled, &site, fetches, filter))
		return false;
	assert(kstrobe_program_is_valid(&compiled.program, &offer));
	run_program(&compiled.program, kstrobe_kind_is_return(site.kind) ? &entry : NULL, &event, site.machine->word_size, &outcome);
	return true;
}

static const char *value_text(size_t i)
{
	uintmax_t value = outcome.value[i];

	if (outcome.head.unreadable >> i & 1)
		return "?";
	switch (kstrobe_field_value_type(&compiled.fields[i])) {
	case KSTROBE_VALUE_STRING:
		return text_of("'%s'%s", (const char *)&outcome + offsetof(struct outcome, head) + value,
			       outcome.head.truncated >> i & 1 ? "..." : "");
	case KSTROBE_VALUE_SIGNED:
		return text_of("%jd", (intmax_t)value);
	case KSTROBE_VALUE_HEX:
		return text_of("%#jx", value);
	default:
		return text_of("%ju", value);
	}
}

/* Returns the fields of the event's sample, or why they were refused. */
static const char *values(const char *fetches)
{
	const char *text = "";
	size_t i;

	if (!run(fetches, NULL))
		return text_of("%s", kstrobe_last_error());
	for (i = 0; i < compiled.nr_fields; i++)
		text = text_of("%s%s%s=%s", text, i ? " " : "", compiled.fields[i].name, value_text(i));
	return text;
}

/* Returns "yes", "no", or why the filter was refused. */
static const char *verdict(const char *fetches, const char *filter)
{
	if (!run(fetches, filter))
		return text_of("%s", kstrobe_last_error());
	return outcome.is_accepted ? "yes" : "no";
}

static const char *repeated(const char *text, size_t times)
{
	char *all = text_of("%*s", (int)(strlen(text) * times), ""), *end = all;

	while (times--)
		end = stpcpy(end, text);
	return all;
}

/* Fetches */

TEST(arguments_follow_each_machines_convention)
{
	size_t i;

	for (i = 0; i < ARRAY_SIZE(event.regs); i++) {
		event.regs[i] = 0x100 + i;
		memory.words[i] = 0x200 + i;
	}
	event.regs[SP] = MEMORY;
	EXPECT_STREQ("arg1=0x105 arg2=0x104 arg3=0x101 arg4=0x102 arg5=0x108 arg6=0x109", values(NULL));
	EXPECT_STREQ("arg7=0x201 arg8=0x202 stack=0x10000 stack3=0x203", values("$arg7 $arg8 $stack $stack3"));
	site.machine = &kstrobe_i386;
	EXPECT_STREQ("arg2=0x201 arg4=0x202", values("$arg2 $arg4"));
	site.machine = &kstrobe_arm64;
	event.regs[31] = MEMORY + 8;
	EXPECT_STREQ("arg1=0x100 arg7=0x106 arg9=0x201 arg10=0x202", values("$arg1 $arg7 $arg9 $arg10"));
	EXPECT_STREQ("a=0x11e b=0x11d c=0x10008 d=0x114", values("a=%lr b=%x29 c=%sp d=%w20"));
}

TEST(a_type_cuts_a_number_and_extends_its_sign)
{
	event.regs[DI] = 0x11223344fffffe80;
	event.regs[R9] = 0x1234567890;
	event.site = 0x4321;
	EXPECT_STREQ("a=128 b=-128 c=0xfe80 d=-384 e=4294966912 f=0x11223344fffffe80",
		     values("a=%di:u8 b=%di:s8 c=%di:x16 d=%di:s32 e=%di:u32 f=%rdi:x64"));
	EXPECT_STREQ("a=0xfffffe80 b=0x80 c=0x7890 d=0x4321 e=-5 comm='worker'", values("a=%edi b=%dil c=%r9w d=%ip e=\\-5:s64 $comm"));
}

TEST(offsets_nest_from_the_inside_out)
{
	event.regs[DI] = MEMORY;
	memory.words[1] = MEMORY + 64;
	memory.words[7] = 0xfffffff900000003;
	memory.words[10] = plant(200, "deep");
	EXPECT_STREQ("a=3 b=-7 c='deep' d='eep' e=0x10040", values("a=-8(+8($arg1)):u32 b=-4(+8($arg1)):s32 c=+0(+16(+8($arg1))):string d=+1(+0x10(+8(%di))):string e=@0x10008"));
	site.machine = &kstrobe_i386;
	memory.words[1] |= 0xdeadULL << 32;
	EXPECT_STREQ("a=0x3", values("a=-8(+8(%edi))"));
}

TEST(a_variable_of_type_string_is_a_pointer_wherever_it_lies)
{
	event.regs[DI] = plant(100, "first");
	event.regs[SP] = MEMORY;
	memory.words[1] = plant(200, "seventh");
	EXPECT_STREQ("arg1='first' arg7='seventh' stack1='seventh'", values("$arg1:string $arg7:string $stack1:string"));
}

TEST(a_user_load_reads_no_kernel_memory)
{
	memory.words[0] = plant(8, "text");
	event.regs[DI] = MADE_KERNEL + MEMORY;
	EXPECT_STREQ("a='text' b=? c=? d='text' e=?",
		     values("a=+8(%di):string b=+8(%di):ustring c=+u8(%di):u8 d=+0(+0(%di)):ustring e=+0(+u0(%di)):string"));
}

TEST(a_long_string_is_cut_and_marked)
{
	const char *longest = repeated("a", KSTROBE_MAX_STRING - 1);

	event.regs[DI] = plant(3, text_of("a%s", longest));
	EXPECT_STREQ(text_of("s='%s'", longest), values("s=+1(%di):string"));
	EXPECT_STREQ(text_of("s='%s'...", longest), values("s=+0(%di):string"));
	ASSERT_TRUE(run(repeated("%di:string ", KSTROBE_MAX_FETCHES), NULL));
	EXPECT_EQ(UINT32_MAX, outcome.head.truncated);
	EXPECT_GT(outcome.head.size, KSTROBE_MAX_VALUES * 9 / 10);
}

TEST(strings_of_any_length_stay_whole_beside_each_other)
{
	unsigned int length;

	for (length = 0; length < 500; length++) {
		const char *text = repeated("a", length);

		event.regs[DI] = plant(length % 41, text);
		ASSERT_STREQ(text_of("a='%s' c='worker' b='%s'", text, text), values("a=%di:string c=$comm b=%di:string"));
		ASSERT_STREQ(length ? "yes" : "no", verdict("s=%di:string", "s ~ *a && !(s ~ *b*)"));
	}
}

TEST(a_string_may_end_where_the_memory_does)
{
	event.regs[DI] = plant(sizeof(memory) - 4, "end");
	EXPECT_STREQ("s='end'", values("s=%di:string"));
	memory.text[sizeof(memory) - 1] = '!';
	EXPECT_STREQ("s=?", values("s=%di:string"));
}

TEST(an_unreadable_value_is_marked_and_equals_nothing)
{
	static const char *const filters[] = { "n == 0", "n != 0", "n >= 0", "n <= 0", "s == ''", "s != x", "s ~ *" };
	size_t i;

	event.regs[SI] = MEMORY;
	EXPECT_STREQ("n=? s=? zero=0 empty='' far=?", values("n=+0(%di):u64 s=%di:string zero=+0(%si):u64 empty=%si:string far=+0(+0(%si))"));
	for (i = 0; i < ARRAY_SIZE(filters); i++) {
		EXPECT_STREQ("no", verdict("n=+0(%di):u64 s=%di:string", filters[i]))
			TH_LOG("the filter is %s", filters[i]);
	}
	event.has_no_room = true;
	event.regs[DI] = plant(0, repeated("a", 500));
	EXPECT_STREQ("s=? n=65536 short='aaa'", values("s=%di:string n=%si:u64 short=+497(%di):string"));
}

TEST(a_return_keeps_the_values_of_its_entry)
{
	static const char before[128] = "before";

	site.kind = KSTROBE_SOURCE_KRETPROBE;
	entry = event;
	entry.memory = before;
	entry.memory_size = sizeof(before);
	entry.regs[DI] = plant(0, "after");
	entry.regs[SI] = MEMORY + sizeof(before);
	event.regs[SI] = 7;
	event.result = MEMORY;
	event.duration = 1234;
	EXPECT_STREQ("retval=65536 arg1='before' out='after' lost=? arg2=0x10080 now=0x7",
		     values("$arg1:string out=$retval:string lost=$arg2:string $retval:s32 $arg2 now=%si"));
	EXPECT_EQ(1234, outcome.value[compiled.nr_fields]);
	EXPECT_STREQ("yes", verdict("$arg1:string", "arg1 == before && arg2 == 0x10080"));
}

TEST(late_loads_start_from_the_entrys_base)
{
	const struct kstrobe_program program = {
		.nr_fetches = 2, .nr_values = 1, .nr_factors = 2, .factors = { 0, 1 },
		.fetches = {
			{ KSTROBE_BASE_REGISTER, KSTROBE_FETCH_UNSIGNED, 8, KSTROBE_FETCH_AT_ENTRY | KSTROBE_FETCH_LATE_LOADS, DI,
			  .nr_loads = 1, .offsets = { 8 } },
			{ KSTROBE_BASE_REGISTER, KSTROBE_FETCH_UNSIGNED, 8, KSTROBE_FETCH_AT_ENTRY, SI },
		},
	};

	entry.regs[DI] = MEMORY;
	entry.regs[SI] = 3;
	memory.words[1] = 14;
	run_program(&program, &entry, &event, 8, &outcome);
	EXPECT_EQ(14, outcome.value[0]);
	EXPECT_EQ(42, outcome.weight);
}

TEST(a_tracepoint_has_the_fields_of_its_format)
{
	const struct {
		uint64_t common;
		int32_t prio;
		uint32_t path;
		uint64_t buf;
		char tag[4];
		uint16_t ports[2];
		uint32_t near;
		char strings[12];
	} record = { 0, -3, 7 << 16 | 36, plant(16, "data"), "full", { 80, 443 }, 5 << 16 | 7, "/a/b/c\0near" };

	write_file("format", MADE_FORMAT, strlen(MADE_FORMAT));
	match.directory = ".";
	site.kind = KSTROBE_SOURCE_PERF;
	event.record = &record;
	event.record_size = sizeof(record);
	EXPECT_STREQ("prio=-3 path='/a/b/c' buf=0x10010 tag='full' ports[0]=80 ports[1]=443 near='near'", values(NULL));
	EXPECT_STREQ("yes", verdict("text=$buf:ustring", "text == data && prio < 0 && ports[1] == 443 && path ~ /a/*"));
	event.record_size = 30;
	EXPECT_STREQ("prio=-3 path=? buf=0x10010 tag='full' ports[0]=80 ports[1]=? near=?", values(NULL));
}

/* USDT */

static const char *operands(const struct kstrobe_machine *machine, const char *text)
{
	site.kind = KSTROBE_SOURCE_UPROBE;
	site.machine = machine;
	match.arguments = text;
	return values(NULL);
}

TEST(usdt_operands_of_x86)
{
	event.regs[AX] = 0x1fffffffe;
	event.regs[BP] = MEMORY + 16;
	event.regs[R9] = 2;
	memory.words[1] = -9;
	memory.words[2] = plant(100, "query");
	memory.words[4] = 77;
	EXPECT_STREQ("arg1=-2 arg2=4294967294 arg3=0x1fffffffe arg4=254 arg5=2",
		     operands(&kstrobe_x86_64, "-4@%eax 4@%eax 8@%rax 1@%al -2@%r9w"));
	EXPECT_STREQ("arg1=-9 arg2=77 arg3=77 arg4=-1 arg5=0x10",
		     operands(&kstrobe_x86_64, "-8@-8(%rbp) 4@(%rbp,%r9,8) 1@14(%rbp,%r9) -4@$-1 $16"));
	EXPECT_STREQ("arg1=? arg2=? arg3=? arg4=? arg5=0x10064", operands(&kstrobe_x86_64, "8f@%xmm0 1@%ah 3@%eax 4@%fs:8 8@(%rbp)"));
	EXPECT_STREQ("sql='query'", values("sql=$arg5:string"));
	EXPECT_STREQ("at column 2 of '$arg6': the probe has no argument 6; they count from 1", values("$arg6"));
	EXPECT_STREQ("arg1=-9 arg2=0xfffffffe arg3=?", operands(&kstrobe_i386, "-4@-8(%ebp) %eax 4@%r9"));
	EXPECT_STREQ("", operands(&kstrobe_x86_64, ""));
}

TEST(usdt_operands_of_arm64)
{
	event.regs[0] = 0x1fffffffe;
	event.regs[2] = 2;
	event.regs[19] = MEMORY + 16;
	event.regs[31] = MEMORY;
	memory.words[1] = -9;
	memory.words[2] = 55;
	memory.words[4] = 77;
	EXPECT_STREQ("arg1=-2 arg2=4294967294 arg3=0x1fffffffe arg4=-5 arg5=0",
		     operands(&kstrobe_arm64, "-4@x0 4@w0 8@x0 -4@-5 4@wzr"));
	EXPECT_STREQ("arg1=-9 arg2=55 arg3=-9 arg4=77 arg5=77",
		     operands(&kstrobe_arm64, "-8@[sp, 8] 4@[x19] -2@[x19, #-8] 4@[x19, x2, lsl 3] 1@[x19,16]"));
	EXPECT_STREQ("arg1=? arg2=? arg3=? arg4=2", operands(&kstrobe_arm64, "8@d0 4@[x19, w2, sxtw 2] 8@x31 4@x2"));
}

/* Filters */

TEST(comparisons_agree_with_c_for_each_type)
{
	static const int64_t numbers[] = { 0, 1, -1, 127, 128, -128, 65535, INT32_MAX, INT32_MIN, UINT32_MAX, INT64_MAX, INT64_MIN };
	static const char *const operators[] = { "==", "!=", "<=", ">=", ">", "&", "<" };
	size_t left, right, op;

	for (left = 0; left < ARRAY_SIZE(numbers); left++) {
		for (right = 0; right < ARRAY_SIZE(numbers); right++) {
			int64_t a = numbers[left], b = numbers[right];
			const int orders[] = {
				COMPARE((int8_t)a, b), COMPARE((int32_t)a, b), COMPARE(a, b),
				COMPARE((uint32_t)a, (uint64_t)b), COMPARE((uint64_t)a, (uint64_t)b),
			};
			const uint64_t bits[] = { (int8_t)a, (int32_t)a, a, (uint32_t)a, a };
			size_t type;

			event.regs[DI] = a;
			for (type = 0; type < ARRAY_SIZE(orders); type++) {
				int order = orders[type];
				const bool truths[] = { !order, order, order <= 0, order >= 0, order > 0, bits[type] & b, order < 0 };
				const char *operand = type < 3 ? text_of("%jd", (intmax_t)b) : text_of("%#jx", (uintmax_t)b);

				/* The last operator is refused for an unsigned number and zero. */
				for (op = 0; op < ARRAY_SIZE(operators) - (type >= 3 && !b); op++) {
					const char *filter = text_of("%c %s %s", (int)('a' + type), operators[op], operand);

					ASSERT_STREQ(truths[op] ? "yes" : "no", verdict("a=%di:s8 b=%di:s32 c=%di:s64 d=%di:u32 e=%di:u64", filter))
						TH_LOG("%s, with %jd", filter, (intmax_t)a);
				}
			}
		}
	}
}

TEST(an_untyped_error_is_found_as_an_int_or_a_long)
{
	site.kind = KSTROBE_SOURCE_KRETPROBE;
	event.result = -2;
	EXPECT_STREQ("yes", verdict(NULL, "retval == -2 && retval < 0"));
	event.result = (uint32_t)-2;
	EXPECT_STREQ("yes", verdict(NULL, "retval == -2 && retval < 0 && retval == 0xfffffffe"));
	EXPECT_STREQ("yes", verdict("n=$retval:u32", "n == -2"));
	event.result = 3U << 30;
	EXPECT_STREQ("yes", verdict(NULL, "retval > 0 && retval == 3G"));
	event.result = MADE_KERNEL;
	EXPECT_STREQ("yes", verdict(NULL, "retval > 0x7fffffffffff"));
}

TEST(units_scale_a_number_exactly)
{
	static const struct {
		const char *filter;
		uint64_t number;
	} cases[] = {
		{ "duration == 7", 7 }, { "duration == 7ns", 7 }, { "duration == 500us", 500000 },
		{ "duration == 5ms", 5000000 }, { "duration == 1.5s", 1500000000 }, { "duration == 0.025ms", 25000 },
		{ "retval == 4KB", 4096 }, { "retval == 1.5MiB", 3 << 19 },
		{ "duration == 2.000000001s", 2000000001 },
		{ "retval == 4K", 4096 }, { "retval == 1.25k", 1280 }, { "retval == 0.125M", 131072 }, { "retval == 1.75G", 7 << 28 },
	};
	size_t i;

	site.kind = KSTROBE_SOURCE_KRETPROBE;
	for (i = 0; i < ARRAY_SIZE(cases); i++) {
		event.duration = cases[i].number;
		event.result = cases[i].number;
		EXPECT_STREQ("yes", verdict(NULL, cases[i].filter))
			TH_LOG("the filter is %s", cases[i].filter);
	}
}

#define NR_BITS 4

/* An expression over the bits of the first argument. Bit N of @truth says whether it holds for the argument N. */
struct expression {
	const char *text;
	uint16_t truth;
	enum { EITHER, BOTH, TERM } binding;
};

static const char *bound(struct expression expression, unsigned int binding, uint64_t *seed)
{
	return expression.binding < binding || next_random(seed) % 8 == 0 ? text_of("(%s)", expression.text) : expression.text;
}

static struct expression random_expression(unsigned int nr_tests, uint64_t *seed)
{
	static const uint16_t truth_of_bit[NR_BITS] = { 0xaaaa, 0xcccc, 0xf0f0, 0xff00 };
	unsigned int pick = next_random(seed) % NR_BITS, nr_left;
	struct expression left, right;

	if (next_random(seed) % 5 == 0) {
		left = random_expression(nr_tests, seed);
		return (struct expression) { text_of("!%s", bound(left, TERM, seed)), ~left.truth, TERM };
	}
	if (nr_tests == 1)
		return (struct expression) { text_of("arg1 & %d", 1 << pick), truth_of_bit[pick], TERM };
	nr_left = 1 + next_random(seed) % (nr_tests - 1);
	left = random_expression(nr_left, seed);
	right = random_expression(nr_tests - nr_left, seed);
	left.text = bound(left, pick % 2, seed);
	right.text = bound(right, pick % 2, seed);
	if (pick % 2 == BOTH)
		return (struct expression) { text_of("%s&&%s", left.text, right.text), left.truth & right.truth, BOTH };
	return (struct expression) { text_of("%s || %s", left.text, right.text), left.truth | right.truth, EITHER };
}

TEST(random_expressions_agree_with_c)
{
	uint64_t round, seed = 22;

	for (round = 0; round < 1000; round++) {
		struct expression expression = random_expression(1 + round % KSTROBE_MAX_TESTS, &seed);

		for (event.regs[DI] = 0; event.regs[DI] < 1 << NR_BITS; event.regs[DI]++) {
			ASSERT_STREQ(expression.truth >> event.regs[DI] & 1 ? "yes" : "no", verdict(NULL, expression.text))
				TH_LOG("%s, with %d", expression.text, (int)event.regs[DI]);
		}
	}
}

TEST(a_rejection_reads_only_what_the_filter_looks_at)
{
	event.regs[DI] = plant(0, "text");
	EXPECT_STREQ("no", verdict("s=%di:string n=+0(%di):u8", "arg2 == 1 && s == text"));
	EXPECT_EQ(0, event.nr_reads);
	EXPECT_STREQ("yes", verdict("s=%di:string n=+0(%di):u8", "s != a && s != b"));
	EXPECT_EQ(2, event.nr_reads);
}

TEST(strings_compare_whole)
{
	event.regs[DI] = plant(0, "a b&&c");
	EXPECT_STREQ("yes", verdict("s=%di:string", "s == 'a b&&c' && s != \"a b\" && s != 'a b&&cd' && (comm==worker)"));
	EXPECT_STREQ("no", verdict("s=%di:string", "s == a* || s ~ b* || comm ~ work"));
}

TEST(random_globs_agree_with_fnmatch)
{
	static const char *const parts[] = {
		"a", "b", "*", "*", "?", "-", "]", "\\*", "\\a", "\\[", "[ab]", "[!a]", "[a-c]", "[!*-b]", "[]a]", "[!]]", "[a-]", "[*]",
	};
	uint64_t round, seed = 5, nr_matches = 0, left;

	for (round = 0; round < 100000; round++) {
		char pattern[64] = "", text[32] = "", *end = pattern;
		bool fits;

		for (left = next_random(&seed) % 6; left; left--)
			end = stpcpy(end, parts[next_random(&seed) % ARRAY_SIZE(parts)]);
		for (left = next_random(&seed) % (round % 4 ? 6 : 24); left; left--)
			text[left - 1] = "aaabbc*-]["[next_random(&seed) % 10];
		fits = !fnmatch(pattern, text, 0);
		nr_matches += fits;
		ASSERT_EQ(fits, kstrobe_glob_matches((const __u8 *)pattern, (const __u8 *)text, strlen(text)))
			TH_LOG("'%s' against '%s'", text, pattern);
	}
	EXPECT_GT(nr_matches, 5000);
	EXPECT_TRUE(kstrobe_glob_matches((const __u8 *)"a[b*", (const __u8[16]) { "a[bc" }, 4));
}

/* Refusals */

#define EXPECT_REFUSAL(message, column, reason) \
	EXPECT_TRUE(matches(message, text_of("^at column %d of '.*': .*%s", column, reason))) \
		TH_LOG("it says: %s", kstrobe_last_error())

TEST(an_unknown_field_is_refused_with_those_that_exist)
{
	EXPECT_STREQ("at column 11 of 'fd > 2 && pth == x': there is no field 'pth'; the fields are arg1, arg2, arg3, arg4, arg5, arg6, comm, cpu, common_pid, fd, path",
		     verdict("fd=$arg1:s32 path=$arg2:string", "fd > 2 && pth == x"));
	EXPECT_REFUSAL(verdict(NULL, "duration > 5ms"), 1, "no field 'duration'");
	site.kind = KSTROBE_SOURCE_KRETPROBE;
	EXPECT_REFUSAL(verdict(NULL, "retval == 1 ||"), 15, "the fields are retval, duration, arg1");
}

TEST(a_bad_filter_is_refused_at_its_column)
{
	site.kind = KSTROBE_SOURCE_KRETPROBE;
	EXPECT_REFUSAL(verdict(NULL, "arg1 = 1"), 6, "a number takes ==");
	EXPECT_REFUSAL(verdict(NULL, "arg1 && arg2"), 6, "a number takes ==");
	EXPECT_REFUSAL(verdict(NULL, "comm < a"), 6, "a string takes ==");
	EXPECT_REFUSAL(verdict(NULL, "comm == 'a"), 9, "no closing quote");
	EXPECT_REFUSAL(verdict(NULL, "arg1 == abc"), 9, "fetch it with :string");
	EXPECT_REFUSAL(verdict(NULL, "arg1 == 5ms"), 9, "arg1 is a number");
	EXPECT_REFUSAL(verdict(NULL, "arg1 == 1.5"), 9, "arg1 is a number");
	EXPECT_REFUSAL(verdict(NULL, "arg1 == 18446744073709551616"), 9, "arg1 is a number");
	EXPECT_REFUSAL(verdict(NULL, "duration > 5m"), 12, "is a time");
	EXPECT_REFUSAL(verdict(NULL, "duration > 20000000000s"), 12, "is a time");
	EXPECT_REFUSAL(verdict(NULL, "cpu < 0"), 7, "never below zero");
	EXPECT_REFUSAL(verdict(NULL, "(cpu == 1"), 10, "'\\)' has to come here");
	EXPECT_REFUSAL(verdict(NULL, "cpu == 1)"), 9, "the end has to come here");
}

TEST(a_bad_fetch_is_refused_at_its_column)
{
	EXPECT_REFUSAL(values("path=+0():string"), 9, "single quotes");
	EXPECT_REFUSAL(values("$arg0"), 2, "count from 1");
	EXPECT_REFUSAL(values("$retval"), 2, "variables are");
	EXPECT_REFUSAL(values("%x0"), 2, "no such register");
	EXPECT_REFUSAL(values("+8($arg1"), 9, "is missing");
	EXPECT_REFUSAL(values("+0($comm)"), 10, "no address");
	EXPECT_REFUSAL(values("+0x80000000(%di)"), 17, "32 bits");
	EXPECT_REFUSAL(values("$arg1:u24"), 7, "the types are");
	EXPECT_REFUSAL(values("a=%di a=%si"), 7, "'a' is taken");
	match.offset = 4;
	EXPECT_REFUSAL(values("$arg1"), 2, "only at a function's entry");
}

TEST(each_limit_is_exact)
{
	EXPECT_STREQ("arg1=?", values(text_of("%s%%di%s", repeated("+0(", 8), repeated(")", 8))));
	EXPECT_REFUSAL(values(text_of("%s%%di%s", repeated("+0(", 9), repeated(")", 9))), 25, "at most 8 offsets");
	EXPECT_STREQ("yes", verdict(repeated("%di:u8 ", 32), "arg32 == 0"));
	EXPECT_REFUSAL(verdict(repeated("%di:u8 ", 32), "cpu == 0"), 9, "at most 32 fields");
	EXPECT_REFUSAL(values(repeated("%di ", 33)), 129, "at most 32 fields");
	EXPECT_STREQ("yes", verdict(NULL, text_of("%scpu==0", repeated("cpu==1||", 31))));
	EXPECT_REFUSAL(verdict(NULL, text_of("%scpu==0", repeated("cpu==1||", 32))), 257, "at most 32 comparisons");
	EXPECT_STREQ("yes", verdict(NULL, text_of("comm ~ %s", repeated("*", 255))));
	EXPECT_REFUSAL(verdict(NULL, text_of("comm ~ %s", repeated("*", 256))), 8, "at most 255 bytes");
	EXPECT_REFUSAL(verdict(NULL, repeated("(", 100000)), 66, "at most 64 deep");
}

/* The validator */

#define EXPECT_INVALID(change) do {					\
	struct kstrobe_program program = compiled.program;		\
									\
	program.change;							\
	EXPECT_FALSE(kstrobe_program_is_valid(&program, &offer));	\
} while (0)

TEST(the_validator_refuses_each_fault)
{
	const struct kstrobe_program_offer offer = offer_at(&site);

	ASSERT_TRUE(run("n=+0(%di):s32 s=%si:string", text_of("n == 1 && s ~ %s && s == a", repeated("*", 200))));
	EXPECT_INVALID(nr_values = 3);
	EXPECT_INVALID(nr_factors = 1);
	EXPECT_INVALID(fetches[0].base = KSTROBE_BASE_RESULT);
	EXPECT_INVALID(fetches[0].base = 32 + KSTROBE_BASE_REGISTER);
	EXPECT_INVALID(fetches[0].flags = KSTROBE_FETCH_AT_ENTRY);
	EXPECT_INVALID(fetches[0].flags = KSTROBE_FETCH_LATE_LOADS);
	EXPECT_INVALID(fetches[0].reg = 16);
	EXPECT_INVALID(fetches[0].index = 16);
	EXPECT_INVALID(fetches[0].size = 3);
	EXPECT_INVALID(fetches[0].nr_loads = KSTROBE_MAX_LOADS + 1);
	EXPECT_INVALID(fetches[1].nr_loads = 0);
	EXPECT_INVALID(fetches[1].size = 0);
	EXPECT_INVALID(fetches[1].size = KSTROBE_MAX_STRING + 1);
	EXPECT_INVALID(tests[0].fetch = 2);
	EXPECT_INVALID(tests[0].comparison = KSTROBE_TEST_GLOB);
	EXPECT_INVALID(tests[1].comparison = KSTROBE_TEST_LT);
	EXPECT_INVALID(tests[1].if_true = 1);
	EXPECT_INVALID(tests[1].if_false = 3);
	EXPECT_INVALID(tests[2].operand = KSTROBE_MAX_PATTERNS);
	EXPECT_INVALID(tests[2].operand = 0);
	EXPECT_INVALID(patterns[KSTROBE_MAX_PATTERNS - 1] = 'a');
}

TEST_MAIN
