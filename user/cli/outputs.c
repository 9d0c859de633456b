// SPDX-License-Identifier: GPL-2.0-only
/* The files that a profile is written to. */
#include <unistd.h>

#include "cli/outfile.h"
#include "cli/outputs.h"

static const char *default_path(const char *format)
{
	if (format && !strcmp(format, "svg"))
		return "kstrobe.svg";
	return format && !strcmp(format, "text") ? "kstrobe.txt" : "kstrobe.folded";
}

bool outputs_take_format(struct outputs *outputs, const char *name)
{
	unsigned int i = 0;

	while (kstrobe_format_name(i) && strcmp(kstrobe_format_name(i), name) != 0)
		i++;
	outputs->format = kstrobe_format_name(i);
	return outputs->format;
}

int outputs_choose_formats(struct outputs *outputs)
{
	size_t i;

	if (!outputs->nr &&
	    kstrobe_array_push(outputs, (struct output) { default_path(outputs->format) }))
		return fail(NULL);
	for (i = 0; i < outputs->nr; i++) {
		struct output *output = &outputs->at[i];

		output->format = kstrobe_format_for_path(output->path) ?: outputs->format;
		if (outputs->nr == 1 && outputs->format)
			output->format = outputs->format;
		if (!output->format) {
			say("cannot tell the format of '%s'; name it .svg, .folded or .txt, or give --format",
			    output->path);
			return EXIT_USAGE;
		}
	}
	return 0;
}

int outputs_check(const struct outputs *outputs)
{
	size_t i;

	for (i = 0; i < outputs->nr; i++) {
		int error = outfile_check(outputs->at[i].path);

		if (error) {
			say("cannot write %s: %s; choose another place with -o",
			    outputs->at[i].path, strerror(-error));
			return EXIT_FAILURE;
		}
	}
	return 0;
}

static int write_output(const struct outputs *outputs, const struct kstrobe_profile *profile,
			const struct output *output)
{
	struct outfile file;
	int error = outfile_open(&file, output->path);
	const char *cause = NULL;

	if (!error) {
		error = kstrobe_profile_write(profile, output->format, &outputs->opts, file.stream);
		cause = error ? kstrobe_last_error() : NULL;
		error = outfile_close(&file, !error) ?: error;
	}
	if (error)
		say("cannot write %s: %s", output->path, cause ?: strerror(-error));
	else if (strcmp(output->path, "-") != 0)
		say("wrote %s", output->path);
	return error;
}

/* A recording may be hard to repeat, so it goes to any place that will have it. */
static void rescue(const struct outputs *outputs, const struct kstrobe_profile *profile)
{
	const char *const directories[] = { getenv("TMPDIR") ?: "/tmp", "/var/tmp", "/dev/shm" };
	char path[PATH_MAX];
	size_t i;

	for (i = 0; i < ARRAY_SIZE(directories); i++) {
		int fd;

		snprintf(path, sizeof(path), "%s/kstrobe-XXXXXX.folded", directories[i]);
		fd = mkstemps(path, strlen(".folded"));
		if (fd < 0)
			continue;
		close(fd);
		if (!write_output(outputs, profile, &(struct output) { path, "folded" }))
			return;
		unlink(path);
	}
}

int outputs_write(const struct outputs *outputs, const struct kstrobe_profile *profile)
{
	size_t i, failures = 0;

	for (i = 0; i < outputs->nr; i++)
		failures += !!write_output(outputs, profile, &outputs->at[i]);
	if (failures == outputs->nr && outputs->is_only_copy)
		rescue(outputs, profile);
	return failures ? EXIT_FAILURE : 0;
}
