// SPDX-License-Identifier: GPL-2.0-only
/* The files that a profile is written to. */
#include <unistd.h>

#include "cli/outputs.h"
#include "output/format.h"

#define FORMAT_NAMES "capture, folded, svg, html, pprof, text or script"

enum { OPT_FORMAT = FIRST_LONG_OPTION, OPT_WEIGHT, OPT_LINES };

static const char *take_format(struct outputs *outputs, const char *name)
{
	unsigned int i = 0;

	while (kstrobe_format_name(i) && strcmp(kstrobe_format_name(i), name) != 0)
		i++;
	outputs->format = kstrobe_format_name(i);
	return outputs->format ? NULL : FORMAT_NAMES;
}

static const char *take_weight(struct kstrobe_write_opts *opts, const char *weight)
{
	opts->flags &= ~(uint64_t)(KSTROBE_WRITE_BY_TIME | KSTROBE_WRITE_BY_COUNT);
	opts->flags |= !strcmp(weight, "time") ? KSTROBE_WRITE_BY_TIME : KSTROBE_WRITE_BY_COUNT;
	return !strcmp(weight, "time") || !strcmp(weight, "count") ? NULL : "time or count";
}

static const char *take(void *context, int option, char *text)
{
	struct outputs *outputs = context;

	switch (option) {
	case OPT_FORMAT:
		return take_format(outputs, text);
	case OPT_WEIGHT:
		return take_weight(&outputs->opts, text);
	case OPT_LINES:
		outputs->opts.flags |= KSTROBE_WRITE_LINES;
		return NULL;
	default:
		return kstrobe_array_push(outputs, (struct output) { text }) ? WANT_MEMORY : NULL;
	}
}

struct option_group outputs_group(struct outputs *outputs)
{
	static const struct option options[] = {
		{ "output", required_argument, NULL, 'o' },
		{ "format", required_argument, NULL, OPT_FORMAT },
		{ "weight", required_argument, NULL, OPT_WEIGHT },
		{ "lines", no_argument, NULL, OPT_LINES },
		{ NULL },
	};

	return (struct option_group) { options, take, outputs,
		"\nOutput\n"
		"  -o, --output FILE      .kstrobe, .folded, .svg, .html, .pb.gz, .txt, .script;\n"
		"                         - is standard output; may be repeated\n"
		"      --format NAME      " FORMAT_NAMES ",\n"
		"                         for a file with another name\n"
		"      --weight time|count  weigh stacks in microseconds, or count their samples\n"
		"      --lines            tell frames apart by source line\n" };
}

static const char *default_path(const char *format)
{
	static const char *const paths[] = {
		"kstrobe.folded", "kstrobe.svg", "kstrobe.html", "kstrobe.pb.gz", "kstrobe.txt",
		"kstrobe.script",
	};
	size_t i;

	for (i = 0; format && i < ARRAY_SIZE(paths); i++) {
		if (!strcmp(format, kstrobe_format_for_path(paths[i])))
			return paths[i];
	}
	return DEFAULT_CAPTURE;
}

static int choose_format(const struct outputs *outputs, struct output *output, const char *usual)
{
	bool is_standard = !strcmp(output->path, "-");

	output->format = kstrobe_format_for_path(output->path) ?: outputs->format;
	if (outputs->nr == 1 && outputs->format)
		output->format = outputs->format;
	if (!output->format && (is_standard || !strcmp(usual, "script")))
		output->format = usual;

	if (!output->format)
		say("cannot tell the format of '%s'; name it %s, or give --format", output->path,
		    ".kstrobe, .folded, .svg, .html, .pb.gz or .txt");
	else if (is_standard && isatty(STDOUT_FILENO) &&
		 (output_is_capture(output) || !strcmp(output->format, "pprof")))
		say("the %s format is not text; send it to a file or a pipe", output->format);
	else if (kstrobe_format_check(output->format, &outputs->opts))
		fail(NULL);
	else
		return 0;
	return EXIT_USAGE;
}

static int check_distinct(const struct output *output, const struct output *other)
{
	char old[PATH_MAX + sizeof(OLD_SUFFIX)];

	snprintf(old, sizeof(old), "%s" OLD_SUFFIX, output->path);
	if (!strcmp(output->path, other->path))
		say("-o %s is given twice", output->path);
	else if (destination_is_same(output->path, other->path))
		say("-o %s and -o %s are the same file", output->path, other->path);
	else if (output_is_capture(output) && destination_is_same(old, other->path))
		say("-o %s is where the earlier %s is kept; choose another name", other->path,
		    output->path);
	else
		return 0;
	return EXIT_USAGE;
}

int outputs_choose_formats(struct outputs *outputs, const char *usual)
{
	size_t i, j;

	outputs->opts.size = sizeof(outputs->opts);
	if (!outputs->nr &&
	    kstrobe_array_push(outputs, (struct output) { default_path(outputs->format) }))
		return fail(NULL);
	for (i = 0; i < outputs->nr; i++) {
		if (choose_format(outputs, &outputs->at[i], usual))
			return EXIT_USAGE;
		for (j = 0; j < outputs->nr; j++) {
			if (j != i && check_distinct(&outputs->at[i], &outputs->at[j]))
				return EXIT_USAGE;
		}
	}
	return 0;
}

static unsigned int flags_for(const struct outputs *outputs, const struct output *output)
{
	unsigned int flags = 0;

	if (output_is_capture(output))
		flags |= OUTFILE_CAPTURE;
	if (outputs->are_of_recording)
		flags |= OUTFILE_RELAYED;
	return flags;
}

int outputs_check(const struct outputs *outputs)
{
	size_t i;

	for (i = 0; i < outputs->nr; i++) {
		const struct output *output = &outputs->at[i];

		if (outfile_check(output->path, flags_for(outputs, output))) {
			say("cannot write %s: %s; choose another place with -o", output->path,
			    kstrobe_last_error());
			return EXIT_FAILURE;
		}
	}
	return 0;
}

int outputs_check_input(const struct outputs *outputs, const char *input)
{
	bool is_standard = !strcmp(input, "-");
	struct stat status;
	size_t i;

	if (is_standard ? fstat(STDIN_FILENO, &status) : stat(input, &status))
		return 0;
	for (i = 0; i < outputs->nr; i++) {
		const struct output *output = &outputs->at[i];

		if (outfile_would_destroy(output->path, flags_for(outputs, output), &status)) {
			say("writing %s would destroy %s, which is being read; choose another name",
			    output->path, is_standard ? "the file on standard input" : input);
			return EXIT_USAGE;
		}
	}
	return 0;
}

/* A script may have done real work before it met a missing program, so its profile is kept. */
static int commit_aside(struct outfile *file, const char *name)
{
	int error = outfile_set_aside(file);

	if (error) {
		outfile_discard(file);
		return error;
	}
	error = outfile_commit(file);
	if (!error)
		say("left %s as it was, since the command could not run a program; wrote %s", name,
		    file->destination.path);
	return error;
}

int outputs_commit(const struct outputs *outputs, struct outfile *file, const char *name,
		   bool is_empty)
{
	int error;

	if (is_empty && outfile_would_displace(file)) {
		outfile_discard(file);
		say("left %s as it was, since there are no samples to replace it with", name);
		return 0;
	}
	if (outputs->command_did_not_run && outfile_would_displace(file))
		return commit_aside(file, name);
	error = outfile_commit(file);
	if (!error && strcmp(name, "-") != 0)
		say("wrote %s", name);
	return error;
}

static int write_file(const struct outputs *outputs, const struct kstrobe_profile *profile,
		      const struct output *output)
{
	/* A drawing of other files can be made again, so an empty one may replace it. */
	bool is_original = outputs->are_of_recording || output_is_capture(output);
	struct outfile file;
	int error = outfile_open(&file, output->path, flags_for(outputs, output));

	if (error)
		return error;
	error = kstrobe_profile_write(profile, output->format, &outputs->opts, file.stream);
	if (error) {
		/* A flush knows more about a fault of the stream itself. */
		if (ferror(file.stream))
			error = outfile_flush(&file);
		outfile_discard(&file);
		return error;
	}
	return outputs_commit(outputs, &file, output->path,
			      is_original && !kstrobe_profile_samples(profile));
}

int outputs_write_one(const struct outputs *outputs, const struct kstrobe_profile *profile,
		      const struct output *output)
{
	int error = write_file(outputs, profile, output);

	if (error)
		say("cannot write %s: %s", !strcmp(output->path, "-") ? "the output" : output->path,
		    kstrobe_last_error());
	return error;
}

void outputs_rescue(const struct outputs *outputs, const struct kstrobe_profile *profile)
{
	const char *const directories[] = { getenv("TMPDIR") ?: "/tmp", "/var/tmp", "/dev/shm" };
	/* Folded stacks are the smallest, but cannot keep unlike events apart. */
	const char *format =
		kstrobe_format_check_events("folded", profile, &outputs->opts) ? "html" : "folded";
	char path[PATH_MAX];
	size_t i;

	for (i = 0; i < ARRAY_SIZE(directories); i++) {
		int fd;

		snprintf(path, sizeof(path), "%s/kstrobe-XXXXXX.%s", directories[i], format);
		fd = mkstemps(path, (int)strlen(format) + 1);
		if (fd < 0)
			continue;
		close(fd);
		if (!outputs_write_one(outputs, profile, &(struct output) { path, format }))
			return;
		unlink(path);
	}
}

int outputs_write(const struct outputs *outputs, const struct kstrobe_profile *profile)
{
	int status = 0;
	size_t i;

	for (i = 0; i < outputs->nr; i++) {
		if (outputs_write_one(outputs, profile, &outputs->at[i]))
			status = EXIT_FAILURE;
	}
	return status;
}
