// SPDX-License-Identifier: GPL-2.0-only
/*
 * Functions that were folded into one are named together, and the aliases of one function are not.
 */
#include "lib/test.h"
#include "profile/symbolize.h"

#define BODY		"(long n) { for (long i = 0; i < n; i++) sink += 7 * i; }\n"
#define FUNCTION(name)	"extern volatile long sink; __attribute__((noinline)) void " name BODY
#define ALIAS(name, attributes) "void " name "(long) __attribute__((" attributes "));\n"
#define MAIN		"volatile long sink; void audit(long); void verify(long);\n" \
			"int main(int argc, char **argv) { audit(argc); verify(argc); }\n"

#define LLD_ICF		" -fuse-ld=lld -Wl,--icf=all"
#define GOLD_ICF	" -fuse-ld=gold -Wl,--icf=all"

/* Builds "app" from main.c, and from first.c and second.c with these contents. */
static void build(TEST_CONTEXT, const char *compiler, const char *first, const char *second)
{
	write_file("main.c", MAIN, strlen(MAIN));
	write_file("first.c", first, strlen(first));
	write_file("second.c", second, strlen(second));
	ASSERT_EQ(0, shell("%s -O1 -ffunction-sections main.c first.c second.c -o app", compiler));
}

static const struct kstrobe_symbol *find_function(const struct kstrobe_symbols *symbols)
{
	size_t i;

	for (i = 0; i < symbols->nr; i++) {
		if (matches(kstrobe_symbol_name(symbols, &symbols->at[i]), "audit|verify"))
			return &symbols->at[i];
	}
	return NULL;
}

/* Returns the frame at the start of audit(), as NAME or NAME:LINE. */
static const char *frame_of_audit(TEST_CONTEXT, bool symbols_only)
{
	struct kstrobe_profile *profile = kstrobe_profile_create();
	const struct kstrobe_object_opts opts = { 0 };
	const struct kstrobe_named_frame *frame;
	const struct kstrobe_symbol *symbol;
	struct kstrobe_tally strings = { 0 };
	uint32_t frames[KSTROBE_MAX_SCOPES];
	struct kstrobe_object *object;
	struct kstrobe_naming naming;
	struct kstrobe_image *image;
	const char *name;

	ASSERT_EQ(0, kstrobe_image_open("app", &image));
	object = kstrobe_object_create(image);
	ASSERT_EQ(0, kstrobe_object_read(object, &opts, "app", NULL));
	symbol = find_function(&object->symbols);
	ASSERT_NE(NULL, symbol);

	kstrobe_naming_init(&naming, object, "app", profile, &strings);
	naming.symbols_only = symbols_only;
	ASSERT_EQ(1, kstrobe_object_name(&naming, symbol->start, frames));
	EXPECT_FALSE(symbols_only && object->tried_lines);
	frame = kstrobe_profile_get_frame(profile, frames[0]);
	name = kstrobe_profile_text(profile, frame->name);
	return frame->line ? text_of("%s:%u", name, frame->line) : name;
}

#define EXPECT_NAMED(expected, compiler, first, second) do {			\
	build(_metadata, compiler, first, second);				\
	EXPECT_STREQ(expected, frame_of_audit(_metadata, false)) TH_LOG("by %s", compiler); \
} while (0)

TEST(an_alias_keeps_one_name_and_its_lines)
{
	static const char *const compilers[] = {
		"gcc -g", "gcc -g" LLD_ICF, "gcc -g" GOLD_ICF, "gcc -g -gsplit-dwarf" LLD_ICF, "clang -g",
	};
	size_t i;

	for (i = 0; i < ARRAY_SIZE(compilers); i++)
		EXPECT_NAMED("audit:1", compilers[i], FUNCTION("audit") ALIAS("verify", "alias(\"audit\")"), "");
	EXPECT_NAMED("audit:1", "gcc -g", FUNCTION("audit") ALIAS("verify", "weak, alias(\"audit\")"), "");
	EXPECT_NAMED("audit:1", "g++ -g", FUNCTION("audit") ALIAS("verify", "weak, alias(\"_Z5auditl\")"), "");
}

TEST(an_alias_keeps_one_name_without_dwarf_if_the_linker_cannot_fold)
{
	EXPECT_NAMED("audit", "gcc", FUNCTION("audit") ALIAS("verify", "alias(\"audit\")"), "");
}

TEST(folded_functions_have_all_their_names_and_no_line)
{
	static const char *const compilers[] = {
		"gcc -g" LLD_ICF, "gcc -g" GOLD_ICF, "gcc -g -gsplit-dwarf" LLD_ICF, "g++ -g" LLD_ICF,
		"gcc" LLD_ICF, "gcc" GOLD_ICF,
	};
	size_t i;

	EXPECT_NAMED("audit|verify", compilers[0], FUNCTION("audit") FUNCTION("verify"), "");
	for (i = 0; i < ARRAY_SIZE(compilers); i++)
		EXPECT_NAMED("audit|verify", compilers[i], FUNCTION("audit"), FUNCTION("verify"));
}

TEST(an_alias_is_left_out_of_the_name_of_folded_code)
{
	EXPECT_NAMED("audit|verify", "gcc -g" LLD_ICF,
		     FUNCTION("audit") ALIAS("other_name", "alias(\"audit\")"), FUNCTION("verify"));
}

TEST(naming_by_symbols_only_reads_no_dwarf)
{
	EXPECT_NAMED("audit:1", "gcc -g", FUNCTION("audit"), FUNCTION("verify"));
	EXPECT_STREQ("audit", frame_of_audit(_metadata, true));
}

TEST_MAIN
