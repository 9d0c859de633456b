// SPDX-License-Identifier: GPL-2.0-only
/*
 * "kstrobe record" loses no file, shows none to other users, and stops when it is told to.
 * workloads/outputs.sh has the scenes.
 */
#include "lib/recording.h"
#include "lib/session.h"
#include "lib/test.h"

#define STAMP "-[0-9]{8}T[0-9]{6}\\.[0-9]{3}Z"
#define BOTH_CAPTURES "./kstrobe.data ./kstrobe.data.old"
#define STALLED "nothing has read from it for 5 seconds\n"

/* Plays a scene, and matches all that it printed and some of what the recorder said. */
static void expect_scene(TEST_CONTEXT, const char *scene, const char *result, const char *said)
{
	const struct recording *run = run_recording("$W/outputs.sh %s", scene);

	EXPECT_FILE("output", text_of("^%s$", result));
	EXPECT_SAYS(run, said);
}

#define EXPECT_SCENE(...) expect_scene(_metadata, __VA_ARGS__)

TEST(a_full_disk_leaves_the_files_that_a_series_keeps)
{
	EXPECT_SCENE("rotate_on_a_full_disk kstrobe", "status 1\n(whole\n){3}", "No space left");
	EXPECT_SCENE("rotate_on_a_full_disk folded", "status 1\n(whole\n){3}", "No space left");
}

TEST(a_series_with_no_samples_removes_only_its_own_files)
{
	EXPECT_SCENE("keep_after_empty_runs", "status 0\n(./a" STAMP ".kstrobe[\n ]){4}", "no samples");
}

TEST(an_old_unfinished_file_is_removed_unless_it_is_being_written)
{
	EXPECT_SCENE("keep_with_unfinished_files", "a-1971[^ ]*.part a" STAMP ".kstrobe\n", "wrote");
}

TEST(a_run_that_recorded_nothing_displaces_nothing)
{
	EXPECT_SCENE("runs_that_record_nothing",
		     "(status 127\nstatus 0\nstatus 0\n){2}./a.svg " BOTH_CAPTURES "\n",
		     "left kstrobe.data as it was[^\n]*\nkstrobe: left a.svg as it was");
}

TEST(a_script_whose_interpreter_env_cannot_find_displaces_nothing)
{
	EXPECT_SCENE("runs_that_fail_in_env",
		     "(status 127\n){2}whole\n./a.svg ./a.svg.failed (./b" STAMP ".folded ){2}"
		     "./kstrobe.data ./kstrobe.data.failed ./kstrobe.data.old\n",
		     "left kstrobe.data as it was[^\n]*; wrote kstrobe.data.failed\n");
}

TEST(a_capture_that_fills_the_disk_displaces_nothing)
{
	EXPECT_SCENE("run_on_a_full_disk", "status 1\n" BOTH_CAPTURES "( ./kstrobe.data.part)?\n",
		     "cannot write kstrobe.data: No space left on device.*wrote ../kstrobe-");
}

TEST(killed_runs_displace_nothing_and_keep_their_samples)
{
	EXPECT_SCENE("killed_runs",
		     "./kstrobe.data ./kstrobe.data.2.part ./kstrobe.data.old ./kstrobe.data.part\n",
		     "a later recording, which has not finished, is in kstrobe.data.part");
}

TEST(a_second_recorder_cannot_take_a_captures_name)
{
	EXPECT_SCENE("two_recorders", "(status 1\nstatus 0\n){2}whole\n", "another kstrobe is writing it");
}

TEST(a_stalled_pipe_does_not_outlast_the_duration)
{
	EXPECT_SCENE("stalled_output -d -o -", "status 1\nrescued\n", "the capture: " STALLED);
	EXPECT_SCENE("stalled_output -d -o - --format script", "status 1\nrescued\n", "the output: " STALLED);
}

TEST(a_stalled_pipe_does_not_outlast_a_signal)
{
	EXPECT_SCENE("stalled_output -TERM -o -", "status 1\nrescued\n", STALLED);
	EXPECT_SCENE("stalled_output -HUP -o pipe --format capture", "status 1\nrescued\n", STALLED);
}

TEST(a_fifo_with_no_reader_does_not_outlast_the_duration)
{
	EXPECT_SCENE("fifo_with_no_reader", "status 1\nsaved\n", "a.kstrobe: " STALLED ".*a.txt: " STALLED);
}

TEST(stalled_messages_hold_up_neither_the_recording_nor_its_end)
{
	EXPECT_SCENE("stalled_messages", "status 0\n", "^$");
}

TEST(a_reader_that_pauses_holds_up_nothing_and_gets_everything)
{
	EXPECT_SCENE("paused_reader", "status 0\nsame\n", " 0 lost\n");
}

TEST(a_stalled_pipe_does_not_hold_back_the_files)
{
	EXPECT_SCENE("files_before_a_stalled_pipe", "saved\nstatus 1\n", "wrote a.folded.*" STALLED);
}

TEST(a_closed_pipe_does_not_end_the_command)
{
	EXPECT_SCENE("closed_pipe", "status 1\nsurvived\n", "Broken pipe");
	EXPECT_SCENE("closed_pipe -o a.folded", "status 1\nsurvived\n", "wrote a.folded");
}

TEST(an_output_does_not_replace_what_the_command_reads)
{
	EXPECT_SCENE("commands_own_files", "(status 2\n){3}precious\n",
		     "destroy [./]*program,.*destroy input.txt,.*destroy the file on standard input");
}

TEST(a_signal_while_saving_costs_nothing)
{
	EXPECT_SCENE("signal_while_saving -TERM", "status 0\nsaved\n", "wrote a.folded");
	EXPECT_SCENE("signal_while_saving -INT", "status 0\nsaved\n", "wrote a.folded");
	EXPECT_SCENE("signal_while_saving -HUP", "status 0\nsaved\n", "wrote a.folded");
}

TEST(the_outputs_are_saved_before_many_probes_are_removed)
{
	NEEDS_FEATURE(TRACEPOINT, "no-tracepoints");
	if (access("/sys/kernel/tracing/events/syscalls", F_OK))
		SKIP(return, "no-syscall-events");
	EXPECT_SCENE("signal_while_removing_probes", "status 0\nsaved\n",
		     "wrote a.folded\nkstrobe: waiting for the kernel to remove [0-9]{3} probes\n$");
}

TEST(a_signal_while_setting_up_runs_nothing_and_displaces_nothing)
{
	EXPECT_SCENE("signal_while_setting_up", "status 143\n" BOTH_CAPTURES "\n", "before the recording began");
}

TEST(a_request_to_save_while_setting_up_is_harmless)
{
	EXPECT_SCENE("save_request_while_setting_up", "status 0\n", "wrote kstrobe.data");
}

TEST(every_output_is_private)
{
	EXPECT_SCENE("modes", " *14 600\n", "wrote a.script");
}

TEST(another_users_link_or_fifo_in_a_shared_directory_is_refused)
{
	EXPECT_SCENE("other_users_entries", "status 1\nstatus 1\nprecious\n",
		     "link.txt: it is another user's symbolic link.*fifo.txt: it is another user's special file");
}

TEST(a_series_in_a_shared_directory_does_not_count_another_users_files)
{
	EXPECT_SCENE("keep_beside_another_user", "a-1970[^ ]* a-1971[^ ]* a" STAMP ".folded\n", "wrote");
}

TEST_MAIN
