// SPDX-License-Identifier: GPL-2.0-only
/* The same stacks and names from every compiler, linker, C library and way of stripping. */
#include <elf.h>
#include <spawn.h>

#include "lib/recording.h"
#include "lib/test.h"

#define EXPECT_CHAIN(program) EXPECT_CALLERS(record("-- %s", program), MAIN "a;b;", "hot")
#define PLACE(file) file "\\+0x[0-9a-f]+"

TEST(layouts_of_gnu_ld)
{
	EXPECT_CHAIN("$W/chain");
	EXPECT_CHAIN("$W/chain-64k");
	EXPECT_CHAIN("$W/chain-static");
	EXPECT_CALLERS(record("-- $W/chain-one"), MAIN "a;b;", "hot_one");
	EXPECT_EQ(0, shell("test $(readelf -lW $W/chain-segments | grep -c 'LOAD.* R E ') = 2"));
	EXPECT_CHAIN("$W/chain-segments");
}

TEST(other_linkers_and_clang)
{
	NEEDS("chain-clang", "no-clang");
	NEEDS("chain-mold", "no-mold");
	EXPECT_CHAIN("$W/chain-lld");
	EXPECT_CHAIN("$W/chain-mold");
	EXPECT_CALLERS(record("-- $W/chain-clang"), MAIN "a;b;hot;", "spin_\\[i\\]");
}

/* Through env, its table comes late, so the recorder has to strip the signatures too. */
TEST(branch_protection)
{
	EXPECT_CHAIN("$W/chain-protected");
	EXPECT_CHAIN("env $W/chain-protected");
}

TEST(cfi_only_in_debug_frame)
{
	EXPECT_EQ(0, shell("kstrobe table -s $W/chain-debug-frame | grep -q 'by .debug_frame'"));
	EXPECT_CALLERS(record("--no-inline -- $W/chain-debug-frame"), MAIN "a;b;", "hot");
}

TEST(no_cfi_at_all)
{
	EXPECT_CHAIN("$W/chain-no-cfi");
	EXPECT_CHAIN("$W/chain-no-cfi-fp");
	EXPECT_TRUE(stacks_are(record("-- $W/chain-no-cfi-stripped"), USER_PART,
			       ";" PLACE("stripped") "$|" PLACE("stripped") "$",
			       "^" ANY ANY "__libc_start_main;" ANY "(chain[^;]*;){3}chain[^;]*$", 900));
}

TEST(no_section_headers)
{
	size_t size;
	Elf64_Ehdr *header = (void *)read_file(text_of("%s/chain-stripped", getenv("W")), &size);

	header->e_shoff = 0;
	header->e_shnum = 0;
	header->e_shstrndx = 0;
	write_file("bare", header, size);
	EXPECT_TRUE(stacks_are(run_recording("chmod +x bare; " RECORD " -- ./bare"), USER_PART,
			       ";a;" ANY "[^;]+$", MAIN "a;" PLACE("bare") ";" PLACE("bare") "$", 1000));
}

TEST(a_stripped_function_is_one_frame_and_not_its_neighbour)
{
	const struct recording *stripped = record("-- $W/chain-stripped");

	EXPECT_TRUE(stacks_are(stripped, USER_PART, ";a;" ANY "[^;]+$",
			       MAIN "a;" PLACE("chain-stripped") ";" PLACE("chain-stripped") "$",
			       1000));
	EXPECT_EQ(0, samples(stripped, USER_PART, "exported|\\$x"));
	EXPECT_EQ(0, shell("test $(grep -o ';a;[^;]*;[^; ]*' out.folded | sort -u | wc -l) = 1"));
}

#define SPLIT(program) "objcopy --only-keep-debug $W/" program " split.debug && strip -o split $W/" program

TEST(a_debug_file_by_debuglink_gives_cfi_and_names)
{
	ASSERT_EQ(0, shell(SPLIT("chain-debug-frame") " && objcopy --add-gnu-debuglink=split.debug split"));
	EXPECT_EQ(0, shell("kstrobe table -s split | grep -q 'by .debug_frame'"));
	EXPECT_CALLERS(record("-- ./split"), MAIN "a;b;hot;", "spin_\\[i\\]");

	/* Another program's debug file is not believed. */
	ASSERT_EQ(0, shell("objcopy --only-keep-debug $W/chain-g split.debug"));
	EXPECT_EQ(0, samples(record("-- ./split"), USER_PART, ";hot"));
}

/* The debug directory exists only in the program's own mount namespace. */
TEST(a_debug_file_by_build_id_in_a_container)
{
	NEEDS_NAMESPACES();
	ASSERT_EQ(0, shell(SPLIT("chain-g") " && id=$(readelf -n split | awk '/Build ID/ { print $3 }') &&"
			   "install -D split.debug upper/debug/.build-id/${id:0:2}/${id:2}.debug &&"
			   "{ modprobe -q overlay; true; }"));
	/* The container must last until the recorder has read the libraries that came before. */
	EXPECT_CALLERS(run_recording("WORK_MS=3000 " RECORD " -- unshare -m sh -c '"
				     "mount -t overlay -o lowerdir=upper:/usr/lib x /usr/lib && exec ./split'"),
		       MAIN "a;b;hot;", "spin_\\[i\\]");
}

TEST(mini_debug_info)
{
	ASSERT_EQ(0, shell(SPLIT("chain") " && xz -f split.debug &&"
			   "objcopy --add-section .gnu_debugdata=split.debug.xz split"));
	EXPECT_CHAIN("./split");
}

static int line_of(const char *function)
{
	return shell("exit $(($(grep -n 'void %s(void)' $W/frames.c | cut -d: -f1) %% 256))",
		     function);
}

TEST(inlined_frames_and_source_lines)
{
	EXPECT_CALLERS(record("-- $W/frames inlining"),
		       MAIN "inlining;outermost_\\[i\\];innermost_\\[i\\];hot;", "spin_\\[i\\]");
	EXPECT_TRUE(stacks_are(record("--lines -- $W/frames inlining"), USER_PART, ";hot ", text_of(
		";inlining \\(frames.c:%d\\);outermost \\(frames.c:%d\\)_\\[i\\];"
		"innermost \\(frames.c:%d\\)_\\[i\\];hot ",
		line_of("inlining") + 3, line_of("outermost") + 2, line_of("innermost") + 2),
			       1000));
}

#define MUSL_MAIN "^" ANY "(_start;)?" ANY "main;"

TEST(musl)
{
	NEEDS("library-musl", "no-musl");
	setenv("WORK_MS", "800", 1);
	EXPECT_CALLERS(record("-- $W/library-musl sorting"), MUSL_MAIN "sorting;" SOME "compare;",
		       "hot");
	EXPECT_CALLERS(record("-- $W/library-musl threads"), "^" ANY "[^[][^;]*;" ANY "worker;",
		       "hot");
	EXPECT_CALLERS(record("-- $W/signals-musl plain"), MUSL_MAIN "plain;raise;" SOME "handler;",
		       "hot");
}

TEST(cxx)
{
	NEEDS("shapes", "no-c++");
	EXPECT_CALLERS(record("-- $W/shapes"), MAIN "shapes::Circle::draw;", "shapes::hot<long>");
}

TEST(rust)
{
	NEEDS("chain-rust", "no-rust");
	EXPECT_CALLERS(record("-- $W/chain-rust"), MAIN "(std::[^;]+;|core::[^;]+;)+"
		       "chain::main;chain::a;chain::b;", "chain::hot");
}

TEST(go)
{
	const char *const programs[] = { "chain-go", "chain-go-stripped" };
	size_t i;

	NEEDS("chain-go", "no-go");
	for (i = 0; i < ARRAY_SIZE(programs); i++)
		EXPECT_CALLERS(record("-- $W/%s", programs[i]), "^" ANY "runtime.goexit;"
			       "(runtime.main;main.main;|main.main.func1;|main.main.gowrap1;)"
			       "main.work;main.a;main.b;", "main.hot");
}

TEST(a_32_bit_program_has_its_leaf_alone)
{
	char *path = text_of("%s/narrow", getenv("W"));
	const struct recording *both;
	pid_t pid;
	int error;

	NEEDS("narrow", "no-clang");
	error = posix_spawn(&pid, path, NULL, NULL, (char *[]) { path, NULL }, environ);
	if (error == ENOEXEC)
		SKIP(return, "no-32-bit");
	ASSERT_EQ(0, error);
	kill(pid, SIGKILL);
	both = record("-- sh -c 'timeout 0.5 $W/narrow; $W/chain'");
	EXPECT_CALLERS(both, CUT("32-bit process"), "narrow_hot");
	EXPECT_CALLERS(both, MAIN "a;b;", "hot");
	EXPECT_NO_WARNING(both);
}

TEST(a_damaged_file_gets_one_warning)
{
	const struct recording *both;

	ASSERT_EQ(0, shell("at=$(readelf -SW $W/chain-one | grep -oP '\\.eh_frame +\\S+ +\\S+ \\K\\S+') &&"
			   "cp $W/chain-one 'bad\033one' && printf '\\377%%.0s' {1..64} |"
			   "dd of='bad\033one' bs=1 seek=$((0x$at)) conv=notrunc status=none"));
	both = record("-- sh -c './bad?one; sleep 4; ./bad?one; $W/chain'");
	EXPECT_SAYS(both,
		    "^kstrobe: warning: [^\n]*/bad\\\\x1bone: its .eh_frame is damaged[^\n]*\n"
		    "kstrobe: [0-9]+ samples");
	EXPECT_CALLERS(both, CUT("no unwind info"), "hot_one");
	EXPECT_CALLERS(both, MAIN "a;b;", "hot");
}

TEST_MAIN
