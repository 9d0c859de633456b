// SPDX-License-Identifier: GPL-2.0-only
/*
 * Stops Python at arbitrary instructions, and compares the frames of a walk with the interpreter's own
 * account, which faulthandler writes. $KSTROBE_PYTHONS lists the interpreters, with colons between them.
 */
#include <signal.h>

#include "lib/test.h"
#include "lib/tracee.h"
#include "runtime/descriptions.h"
#include "runtime/python/fetch.h"
#include "runtime/python/lines.h"
#include "runtime/python/loop.h"

#define NR_STOPS	1500
#define LOOP		"_PyEval_EvalFrameDefault"
#define IDLE_LOOP	"  " LOOP "\n"
/* From 3.13 on, faulthandler gives up with this at the frame by which the interpreter checks __init__(). */
#define GIVEN_UP	"  <invalid frame>"

enum { NAME, SOURCE, LINES };

struct subject {
	struct tracee *tracee;
	struct kstrobe_python_build build;
	struct kstrobe_python python;
	struct kstrobe_remote remote;
	/* An old description is used for as long as a frame has its stamp, as in the recorder. */
	struct kstrobe_descriptions descriptions;
};

static bool find_interpreter(struct subject *subject)
{
	const struct tracee *tracee = subject->tracee;
	const struct kstrobe_python_layout *layout = &subject->build.layout;
	struct kstrobe_image *image;
	size_t i;

	for (i = 0; i < tracee->maps.nr && !subject->python.layout; i++) {
		const struct tracee_map *map = &tracee->maps.at[i];

		if (map->is_anonymous || kstrobe_image_open(tracee->files.at[map->file].path, &image))
			continue;
		if (!kstrobe_python_read_build(image, &subject->build))
			subject->python = (struct kstrobe_python) { layout, map->start - map->offset + layout->loop, i };
		kstrobe_image_close(image);
	}
	return subject->python.layout;
}

/* faulthandler writes a character that is not ASCII as an escape, and leaves out a name's qualifiers. */
static void write_text(FILE *to, const struct kstrobe_description *description, int which)
{
	struct kstrobe_bytes text = kstrobe_description_text(description, which), rest = text;
	uint32_t code, width = description->texts[which].width;

	while (which == NAME && kstrobe_bytes_left(&rest)) {
		if (kstrobe_read_uint(&rest, width) == '.')
			text = rest;
	}
	while (kstrobe_bytes_left(&text)) {
		code = kstrobe_read_uint(&text, width);
		fprintf(to, code < 0x7f ? "%c" : code < 0x100 ? "\\x%02x" : "\\u%04x", code);
	}
}

static void write_frame(FILE *to, struct subject *subject, uint64_t word, uint64_t detail)
{
	uint64_t stamp = KSTROBE_SCRIPT_STAMP(detail);
	const struct kstrobe_description *found = kstrobe_descriptions_find(&subject->descriptions, word, stamp);
	struct kstrobe_description *fetched =
		found ? NULL : kstrobe_python_fetch(&subject->python, &subject->remote, word, stamp);

	if (fetched && !kstrobe_descriptions_add(&subject->descriptions, fetched))
		found = kstrobe_descriptions_find(&subject->descriptions, word, stamp);
	free(fetched);
	if (!found) {
		fputs("  unknown\n", to);
		return;
	}
	fputs("  File \"", to);
	write_text(to, found, SOURCE);
	fprintf(to, "\", line %u in ",
		kstrobe_python_find_line(subject->build.layout.minor, kstrobe_description_text(found, LINES), false,
					 found->first_line, KSTROBE_PYTHON_POSITION(detail)));
	write_text(to, found, NAME);
	fputc('\n', to);
}

static bool is_loop(const struct tracee *tracee, uint64_t word)
{
	const struct tracee_file *file = &tracee->files.at[tracee->maps.at[KSTROBE_FRAME_FILE_ID(word)].file];

	return kstrobe_starts_with(kstrobe_symbols_find(&file->object->symbols, KSTROBE_FRAME_OFFSET(word)) ?: "", LOOP);
}

/* Returns the walk's Python frames as faulthandler would write them, for free(), or NULL if it is cut. */
static char *walk(struct subject *subject)
{
	__u64 words[2 * TRACEE_MAX_FRAMES], spare[ARRAY_SIZE(words)];
	size_t i, nr, size;
	char *text;
	FILE *to;

	if (tracee_walk(subject->tracee, &subject->python, words, &nr) != KSTROBE_END_ROOT)
		return NULL;
	if (subject->build.layout.minor < 11)
		nr = kstrobe_python_spread_frames(&subject->build, subject->python.file_id, words, nr, spare);

	to = open_memstream(&text, &size);
	for (i = 0; i < nr; i++) {
		if (KSTROBE_FRAME_KIND(words[i]) == KSTROBE_FRAME_PYTHON)
			write_frame(to, subject, words[i], words[i + 1]);
		else if (KSTROBE_FRAME_KIND(words[i]) == KSTROBE_FRAME_FILE && is_loop(subject->tracee, words[i]))
			fputs(IDLE_LOOP, to);
	}
	fclose(to);
	return text;
}

/* Returns the lines of frames, for free(), or NULL after a crash. Those of the interpreter's own check of __init__() are left out. */
static char *ask(struct subject *subject, const char *path)
{
	char *account, *line, *text, *unknown;
	size_t size;
	FILE *to;

	write_file(path, "", 0);
	if (!tracee_run_handler(subject->tracee, SIGUSR1))
		return NULL;
	to = open_memstream(&text, &size);
	for (account = read_file(path, NULL); (line = strsep(&account, "\n"));) {
		if (!kstrobe_starts_with(line, "  ") || kstrobe_starts_with(line, "  File \"__init__\""))
			continue;
		unknown = strstr(line, "???");
		if (unknown)
			fprintf(to, "%.*s0%s\n", (int)(unknown - line), line, unknown + 3);
		else
			fprintf(to, "%s\n", line);
	}
	fclose(to);
	return text;
}

/*
 * The innermost loop may be yet to link its first frame, or have unlinked its last. It then stays a native
 * frame, while faulthandler may show whatever frame it has for the moment.
 */
static bool agree(const char *ours, const char *its)
{
	const char *end = strstr(its, GIVEN_UP);

	if (!kstrobe_starts_with(ours, IDLE_LOOP))
		return end ? !strncmp(ours, its, end - its) : !strcmp(ours, its);
	return !strstr(ours + strlen(IDLE_LOOP), IDLE_LOOP) && (end || kstrobe_ends_with(its, ours + strlen(IDLE_LOOP)));
}

static void start(struct __test_metadata *_metadata, struct subject *subject, char *python, char *path)
{
	char *script = text_of("%s/selftests/workloads/script.py", getenv("KSTROBE_TOP"));
	__u64 words[2 * TRACEE_MAX_FRAMES];

	*subject = (struct subject) { .tracee = tracee_start((char *[]) { python, script, path, NULL }) };
	tracee_run_to_stop(subject->tracee);
	tracee_walk(subject->tracee, NULL, words, &(size_t) { 0 });
	ASSERT_TRUE(find_interpreter(subject)) TH_LOG("%s: %s", python, kstrobe_last_error());
	ASSERT_EQ(0, kstrobe_remote_init(&subject->remote, subject->tracee->pid));
}

static void end(struct subject *subject)
{
	kill(subject->tracee->pid, SIGKILL);
	kstrobe_descriptions_deinit(&subject->descriptions);
	kstrobe_remote_deinit(&subject->remote);
}

/* faulthandler is not safe at every instruction, so a stop at which it crashes has no account. */
static void compare(struct __test_metadata *_metadata, char *python)
{
	unsigned int stop, nr_cut = 0, nr_idle = 0, nr_wrong = 0, nr_crashes = 0;
	struct subject subject;
	char *path = "account";

	start(_metadata, &subject, python, path);
	for (stop = 0; stop < NR_STOPS; stop++) {
		char *ours, *its;
		bool is_idle, asks;

		tracee_run(subject.tracee, 100 + stop % 100);
		ours = walk(&subject);
		is_idle = ours && kstrobe_starts_with(ours, IDLE_LOOP);
		/* In such a loop, the faulthandler of 3.12 follows pointers that are yet to be set, and may crash. */
		asks = ours && !(is_idle && subject.build.layout.minor == 12);
		its = asks ? ask(&subject, path) : NULL;
		if (asks && !its) {
			nr_crashes++;
			end(&subject);
			start(_metadata, &subject, python, path);
		}
		nr_cut += !ours;
		nr_idle += is_idle;
		if (its && !agree(ours, its) && nr_wrong++ < 3)
			TH_LOG("%s: the walk has\n%.400s\nbut the interpreter has\n%.400s", python, ours, its);
		free(ours);
		free(its);
	}
	TH_LOG("%s: %u stops, %u cut, %u in a loop with no frame, %u different", python, stop, nr_cut, nr_idle, nr_wrong);
	EXPECT_LE(nr_idle, NR_STOPS / 20);
	EXPECT_EQ(0, nr_wrong);
	EXPECT_LE(nr_cut, NR_STOPS / 500);
	EXPECT_LE(nr_crashes, NR_STOPS / 500);
	end(&subject);
}

TEST(the_frames_are_the_interpreters_own_account)
{
	char *python, *all = text_of("%s", getenv("KSTROBE_PYTHONS") ?: "/usr/bin/python3");

	while ((python = strsep(&all, ":")))
		compare(_metadata, python);
}

TEST_MAIN
