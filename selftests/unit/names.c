// SPDX-License-Identifier: GPL-2.0-only
/* From a file offset to a name. */
#include "lib/maker.h"
#include "lib/test.h"
#include "profile/symbolize.h"
#include "symbol/demangle.h"

/* Four functions of four bytes: xor %eax, %eax; nop; ret */
#define FUNCTION	"\x31\xc0\x90\xc3"
#define CODE		BLOB(FUNCTION FUNCTION FUNCTION FUNCTION)

static const char *name_at(const struct made_elf *elf, uint32_t offset)
{
	const struct kstrobe_object_opts opts = { .machine = &kstrobe_x86_64 };
	struct kstrobe_object *object = kstrobe_object_create(make_image(elf));
	struct kstrobe_profile *profile = kstrobe_profile_create();
	struct kstrobe_tally strings = { 0 };
	struct kstrobe_naming naming;
	uint32_t frames[KSTROBE_MAX_SCOPES];
	const char *name = "failed";

	kstrobe_naming_init(&naming, object, "/lib/made.so", profile, &strings);
	if (!kstrobe_object_read(object, &opts, "/lib/made.so", NULL) &&
	    kstrobe_object_name(&naming, MADE_TEXT + offset, frames) == 1)
		name = text_of("%s", kstrobe_profile_text(profile,
				kstrobe_profile_get_frame(profile, frames[0])->name));
	kstrobe_tally_deinit(&strings);
	kstrobe_profile_destroy(profile);
	kstrobe_object_destroy(object);
	return name;
}

TEST(a_function_with_no_symbol_never_takes_its_neighbours)
{
	const struct made_elf elf = { .machine = EM_X86_64, .text = CODE, .symbols = {
		{ "sized", 0, 4, STT_FUNC }, { "unsized", 8, 0, STT_FUNC },
			{ "$x", 12, 0, STT_NOTYPE } } };

	EXPECT_STREQ("sized", name_at(&elf, 3));
	EXPECT_STREQ("made.so+0x1004", name_at(&elf, 4));
	EXPECT_STREQ("made.so+0x1004", name_at(&elf, 7));
	EXPECT_STREQ("unsized", name_at(&elf, 11));
	EXPECT_STREQ("made.so+0x100c", name_at(&elf, 12));
}

TEST(of_aliases_the_public_one_is_shown_without_its_version)
{
	const struct made_elf elf = { .machine = EM_X86_64, .text = CODE, .symbols = {
		{ "__libc_free", 0, 4, STT_FUNC, STB_GLOBAL },
			{ "cf@V1", 0, 4, STT_FUNC, STB_GLOBAL },
		{ "f", 0, 4, STT_FUNC, STB_LOCAL }, { "free@@V2", 0, 4, STT_FUNC, STB_WEAK } } };

	EXPECT_STREQ("free", name_at(&elf, 0));
}

TEST(an_inner_symbol_does_not_hide_the_rest_of_the_outer)
{
	const struct made_elf elf = { .machine = EM_X86_64, .text = CODE, .symbols = {
		{ "outer", 0, 16, STT_FUNC }, { "inner", 4, 4, STT_FUNC } } };

	EXPECT_STREQ("inner", name_at(&elf, 5));
	EXPECT_STREQ("outer", name_at(&elf, 9));
}

TEST(go_names_its_own_functions)
{
	static const uint8_t code[32];
	const struct made_elf elf = { .machine = EM_X86_64, .text = { code, sizeof(code) }, .sections = {
		{ ".gopclntab", make_go_table(EM_X86_64) }, { ".go.buildinfo", BLOB("go") } },
		.symbols = { { "runtime.goexit.abi0", 0, 16, STT_FUNC } } };

	EXPECT_STREQ("runtime.goexit", name_at(&elf, 15));
	EXPECT_STREQ("main.work", name_at(&elf, 16));
	free((void *)elf.sections[0].contents.data);
}

TEST(cxx_and_rust_are_demangled)
{
	static const char *const names[][2] = {
		{ "_ZN5shape6Circle4areaEd", "shape::Circle::area" },
		{ "_ZNSt6vectorIiSaIiEE9push_backERKi",
			"std::vector<int, std::allocator<int> >::push_back" },
		{ "_Znwm@plt", "operator new@plt" },
		{ "_ZN4core3fmt5write17h0123456789abcdefE", "core::fmt::write" },
		{ "_RNvNtCs1234_7mycrate3foo3bar", "mycrate::foo::bar" },
		{ "_Zfnord", "_Zfnord" },
		{ "main", "main" },
	};
	char buffer[KSTROBE_NAME_SIZE];
	size_t i;

	for (i = 0; i < ARRAY_SIZE(names); i++)
		EXPECT_STREQ(names[i][1], kstrobe_demangle(names[i][0], buffer));
}

/* Each template argument is a pair of the one before, so the name doubles 30 times. */
TEST(a_name_that_explodes_stays_mangled)
{
	const char *name = "_Z1fI1PIiiE";
	char buffer[KSTROBE_NAME_SIZE];
	int level;

	for (level = 1; level <= 30; level++) {
		char before = "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ"[level];

		name = text_of("%sS0_IS%c_S%c_E", name, before, before);
		if (level == 1)
			EXPECT_STREQ("f<P<int, int>, P<P<int, int>, P<int, int> > >",
				     kstrobe_demangle(text_of("%sEvv", name), buffer));
	}
	name = text_of("%sEvv", name);
	EXPECT_STREQ(name, kstrobe_demangle(name, buffer));
}

TEST_MAIN
