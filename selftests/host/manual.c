// SPDX-License-Identifier: GPL-2.0-only
/* The man pages and the completions keep up with the command. */
#include "lib/desk.h"
#include "lib/terminal.h"
#include "lib/test.h"

#define COMPLETION "$KSTROBE_TOP/user/completion/"

/* A page may leave an option to another page that its text names. */
TEST(each_subcommand_has_a_page_with_every_option)
{
	EXPECT_STREQ("", printed("cd $KSTROBE_TOP/Documentation/man\n"
		"for name in $(" KSTROBE " --help | awk '/^  [a-z]/ { print $1 }'); do\n"
		"page=kstrobe-$name.1.scd; scdoc <$page >/dev/null; grep -q \"kstrobe-$name\" kstrobe.1.scd || echo $name\n"
		"others=$(sed '/^# SEE ALSO/q' $page | grep -oE 'kstrobe-[a-z]+\\*\\(1' | sed 's/\\*(1/.1.scd/')\n"
		"for option in $(" KSTROBE " $name --help | sed -nE 's/^ +(-., )?(--[a-z-]+).*/\\2/p'); do\n"
		"grep -qF -- \"*$option*\" $page $others || echo $name $option; done; done"));
}

static void complete(TEST_CONTEXT, const char *shell_command, const char *set_up)
{
	write_file("set-up", set_up, strlen(set_up));
	terminal_open(text_of("PATH=$TESTS/..:$PATH PS1='> ' %s", shell_command));
	EXPECT_TRUE(terminal_shows("'. ./set-up; echo $((6 * 7))' Enter", "42"));
	EXPECT_TRUE(terminal_shows("'kstrobe rep' Tab", "kstrobe report"));
	EXPECT_TRUE(terminal_shows("-- --gro Tab", "kstrobe report --group"));
	EXPECT_TRUE(terminal_shows("cg Tab", "kstrobe report --group cgroup"));
	EXPECT_TRUE(terminal_shows("set- Tab", "--group cgroup set-up"));
	EXPECT_TRUE(terminal_shows("C-u 'kstrobe record -e major-' Tab", "-e major-faults"));
	EXPECT_EQ(0, terminal_close("C-u 'exit 0' Enter"));
}

TEST(bash_completes)
{
	complete(_metadata, "bash --norc", ". " COMPLETION "bash\n");
}

TEST(zsh_completes)
{
	complete(_metadata, "zsh -f", "cp " COMPLETION "zsh _kstrobe; fpath=($PWD $fpath); autoload compinit; compinit -u -D\n");
}

TEST_MAIN
