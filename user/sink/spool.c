// SPDX-License-Identifier: GPL-2.0-only
/* Writes a recorder's capture, as it comes, to each of the outputs that is a capture. */
#include "capture/survey.h"
#include "sink/series.h"
#include "sink/spool.h"

/* The cause is the last error, to which this adds the file's name. */
static int give_up(struct kstrobe_spool_file *file, int error)
{
	const char *name = !strcmp(file->path, "-") ? "the capture" : file->path;

	file->error = error;
	kstrobe_outfile_discard(&file->out);
	if (*file->out.draft)
		return kstrobe_fail(error, "cannot write %s: %s; what is there so far can be read from %s", name,
				    kstrobe_last_error(), file->out.draft);
	return kstrobe_fail(error, "cannot write %s: %s", name, kstrobe_last_error());
}

static void give_up_with_notice(struct kstrobe_spool_file *file, int error)
{
	give_up(file, error);
	kstrobe_notice("%s", kstrobe_last_error());
}

int kstrobe_spool_add(struct kstrobe_spool *spool, const struct kstrobe_output *output, const char *stamp)
{
	unsigned int flags = KSTROBE_OUTFILE_CAPTURE | KSTROBE_OUTFILE_GROWING | KSTROBE_OUTFILE_RELAYED;
	char *path = kstrobe_series_path(output->path, stamp ? stamp : "");
	struct kstrobe_spool_file *file;
	int error;

	if (!path || kstrobe_array_extend(&spool->files, spool->files.nr + 1)) {
		free(path);
		return kstrobe_no_memory();
	}
	file = &spool->files.at[spool->files.nr - 1];
	file->output = output;
	file->path = path;
	error = kstrobe_outfile_open(&file->out, path, stamp ? flags | KSTROBE_OUTFILE_PART : flags);
	return error ? give_up(file, error) : 0;
}

int kstrobe_spool_write(struct kstrobe_spool *spool, const void *data, size_t size)
{
	bool is_written = !spool->files.nr;
	size_t i;

	for (i = 0; i < spool->files.nr; i++) {
		struct kstrobe_spool_file *file = &spool->files.at[i];
		int error;

		if (file->error)
			continue;
		fwrite(data, 1, size, file->out.stream);
		error = kstrobe_outfile_flush(&file->out);
		if (error)
			give_up_with_notice(file, error);
		else
			is_written = true;
	}
	return is_written ? 0 : spool->files.at[0].error;
}

static int finish_file(struct kstrobe_spool_file *file, const struct kstrobe_save_opts *opts)
{
	struct kstrobe_survey survey = { .has_contents = true, .is_whole = true };

	if (!file->out.destination.is_stream)
		survey = kstrobe_capture_survey(file->out.draft);
	if (!survey.is_whole && survey.has_contents)
		return kstrobe_fail(-EIO, "the recording broke off");
	if (!survey.is_whole)
		return kstrobe_fail(-ENOENT, "%s was moved, removed or emptied", file->out.draft);
	return kstrobe_save_commit(opts, &file->out, file->path, !survey.has_contents);
}

int kstrobe_spool_finish(struct kstrobe_spool *spool, const struct kstrobe_save_opts *opts,
			 const struct kstrobe_output *output)
{
	size_t i;

	for (i = 0; i < spool->files.nr; i++) {
		struct kstrobe_spool_file *file = &spool->files.at[i];

		if (file->output != output)
			continue;
		if (!file->error) {
			int error = finish_file(file, opts);

			if (error)
				give_up_with_notice(file, error);
		}
		return file->error;
	}
	/* Only a lack of memory keeps an output from having a file. */
	return -ENOMEM;
}

void kstrobe_spool_reset(struct kstrobe_spool *spool)
{
	size_t i;

	for (i = 0; i < spool->files.nr; i++) {
		kstrobe_outfile_discard(&spool->files.at[i].out);
		free(spool->files.at[i].path);
	}
	spool->files.nr = 0;
}

void kstrobe_spool_deinit(struct kstrobe_spool *spool)
{
	kstrobe_spool_reset(spool);
	free(spool->files.at);
}
