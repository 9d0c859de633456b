// SPDX-License-Identifier: GPL-2.0-only
/* Takes a recorder's capture to files as it comes, and to memory for the outputs that need it. */
#include "capture/survey.h"
#include "cli/series.h"
#include "cli/spool.h"

/* The cause is the library's last error. */
static void give_up(struct spool_file *file, int error)
{
	const char *name = !strcmp(file->path, "-") ? "the capture" : file->path;

	file->error = error;
	outfile_discard(&file->out);
	if (*file->out.draft)
		say("cannot write %s: %s; what is there so far can be read from %s", name,
		    kstrobe_last_error(), file->out.draft);
	else
		say("cannot write %s: %s", name, kstrobe_last_error());
}

static int add_file(struct spool *spool, const struct output *output, const char *stamp)
{
	unsigned int flags = OUTFILE_CAPTURE | OUTFILE_GROWING | OUTFILE_RELAYED;
	struct spool_file *file;
	char *path = series_path(output->path, stamp ?: "");
	int error;

	if (!path || kstrobe_array_extend(&spool->files, spool->files.nr + 1)) {
		free(path);
		say("out of memory");
		return EXIT_FAILURE;
	}
	file = &spool->files.at[spool->files.nr - 1];
	file->output = output;
	file->path = path;
	error = outfile_open(&file->out, path, stamp ? flags | OUTFILE_PART : flags);
	if (!error)
		return 0;
	give_up(file, error);
	return EXIT_FAILURE;
}

int spool_open(struct spool *spool, const struct outputs *outputs, const char *stamp)
{
	int status = 0;
	size_t i;

	for (i = 0; i < outputs->nr; i++) {
		if (output_is_capture(&outputs->at[i]) && add_file(spool, &outputs->at[i], stamp))
			status = EXIT_FAILURE;
	}
	return status;
}

int spool_take(const void *data, size_t size, void *context)
{
	struct spool *spool = context;
	size_t i;

	for (i = 0; i < spool->files.nr; i++) {
		struct spool_file *file = &spool->files.at[i];
		int error;

		if (file->error)
			continue;
		fwrite(data, 1, size, file->out.stream);
		error = outfile_flush(&file->out);
		if (error)
			give_up(file, error);
	}
	return spool->keeps_copy ? kstrobe_window_take(data, size, &spool->copy) : 0;
}

int spool_error(const struct spool *spool)
{
	size_t i = 0;

	while (i < spool->files.nr && spool->files.at[i].error)
		i++;
	return i && i == spool->files.nr ? spool->files.at[0].error : 0;
}

static int finish_file(struct spool_file *file, const struct outputs *outputs)
{
	struct kstrobe_survey survey = { .has_contents = true, .is_whole = true };

	if (!file->out.destination.is_stream)
		survey = kstrobe_capture_survey(file->out.draft);
	if (!survey.is_whole && survey.has_contents)
		return kstrobe_fail(-EIO, "the recording broke off");
	if (!survey.is_whole)
		return kstrobe_fail(-ENOENT, "%s was moved, removed or emptied", file->out.draft);
	return outputs_commit(outputs, &file->out, file->path, !survey.has_contents);
}

int spool_finish(struct spool *spool, const struct outputs *outputs, const struct output *output)
{
	size_t i;

	for (i = 0; i < spool->files.nr; i++) {
		struct spool_file *file = &spool->files.at[i];

		if (file->output != output)
			continue;
		if (!file->error) {
			int error = finish_file(file, outputs);

			if (error)
				give_up(file, error);
		}
		return file->error;
	}
	/* Only a lack of memory keeps an output from having a file. */
	return -ENOMEM;
}

void spool_reset(struct spool *spool)
{
	size_t i;

	for (i = 0; i < spool->files.nr; i++) {
		outfile_discard(&spool->files.at[i].out);
		free(spool->files.at[i].path);
	}
	spool->files.nr = 0;
	kstrobe_window_trim(&spool->copy, UINT64_MAX, 0);
}

void spool_deinit(struct spool *spool)
{
	spool_reset(spool);
	free(spool->files.at);
	kstrobe_window_deinit(&spool->copy);
}
