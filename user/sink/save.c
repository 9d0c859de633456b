// SPDX-License-Identifier: GPL-2.0-only
/* Writes a profile to a file, and says in a notice what became of it. */
#include <unistd.h>

#include "output/format.h"
#include "sink/save.h"

unsigned int kstrobe_output_flags(const struct kstrobe_output *output, bool is_recording)
{
	unsigned int flags = 0;

	if (kstrobe_output_is_capture(output))
		flags |= KSTROBE_OUTFILE_CAPTURE;
	if (is_recording)
		flags |= KSTROBE_OUTFILE_RELAYED;
	return flags;
}

/* A script may have done real work before it met a missing program, so its profile is kept. */
static int commit_aside(struct kstrobe_outfile *file, const char *name)
{
	int error = kstrobe_outfile_set_aside(file);

	if (error) {
		kstrobe_outfile_discard(file);
		return error;
	}
	error = kstrobe_outfile_commit(file);
	if (!error)
		kstrobe_notice("left %s as it was, since the command could not run a program; wrote %s", name,
		    file->destination.path);
	return error;
}

int kstrobe_save_commit(const struct kstrobe_save_opts *opts, struct kstrobe_outfile *file, const char *name,
		   bool is_empty)
{
	int error;

	if (is_empty && kstrobe_outfile_would_displace(file)) {
		kstrobe_outfile_discard(file);
		kstrobe_notice("left %s as it was, since there are no samples to replace it with", name);
		return 0;
	}
	if (opts->sets_aside && kstrobe_outfile_would_displace(file))
		return commit_aside(file, name);
	error = kstrobe_outfile_commit(file);
	if (!error && strcmp(name, "-") != 0)
		kstrobe_notice("wrote %s", name);
	return error;
}

static int write_file(const struct kstrobe_save_opts *opts, const struct kstrobe_profile *profile,
		      const struct kstrobe_output *output)
{
	/* A drawing of other files can be made again, so an empty one may replace it. */
	bool is_original = opts->is_recording || kstrobe_output_is_capture(output);
	struct kstrobe_outfile file;
	int error = kstrobe_outfile_open(&file, output->path, kstrobe_output_flags(output, opts->is_recording));

	if (error)
		return error;
	error = kstrobe_profile_write(profile, output->format, opts->write, file.stream);
	if (error) {
		/* A flush knows more about a fault of the stream itself. */
		if (ferror(file.stream))
			error = kstrobe_outfile_flush(&file);
		kstrobe_outfile_discard(&file);
		return error;
	}
	return kstrobe_save_commit(opts, &file, output->path,
			      is_original && !kstrobe_profile_samples(profile));
}

int kstrobe_save_profile(const struct kstrobe_save_opts *opts, const struct kstrobe_profile *profile,
		      const struct kstrobe_output *output)
{
	int error = write_file(opts, profile, output);

	if (error)
		kstrobe_notice("cannot write %s: %s", !strcmp(output->path, "-") ? "the output" : output->path,
		    kstrobe_last_error());
	return error;
}

void kstrobe_save_anywhere(const struct kstrobe_save_opts *opts, const struct kstrobe_profile *profile)
{
	const char *const directories[] = { getenv("TMPDIR") ? getenv("TMPDIR") : "/tmp", "/var/tmp", "/dev/shm" };
	/* Folded stacks are the smallest, but cannot keep unlike events apart. */
	const char *format =
		kstrobe_format_check_events("folded", profile, opts->write) ? "html" : "folded";
	char path[PATH_MAX];
	const struct kstrobe_output output = { .path = path, .format = format };
	size_t i;

	for (i = 0; i < ARRAY_SIZE(directories); i++) {
		int fd;

		snprintf(path, sizeof(path), "%s/kstrobe-XXXXXX.%s", directories[i], format);
		fd = mkstemps(path, (int)strlen(format) + 1);
		if (fd < 0)
			continue;
		close(fd);
		if (!kstrobe_save_profile(opts, profile, &output))
			return;
		unlink(path);
	}
}
