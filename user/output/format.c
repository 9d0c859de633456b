// SPDX-License-Identifier: GPL-2.0-only
/* Chooses among the output formats. */
#include <strings.h>

#include "base/log.h"
#include "base/sized.h"
#include "output/format.h"

static const struct kstrobe_format *const formats[] = {
	&kstrobe_folded_format,
	&kstrobe_svg_format,
};

const char *kstrobe_format_name(unsigned int index)
{
	return index < ARRAY_SIZE(formats) ? formats[index]->name : NULL;
}

const char *kstrobe_format_for_path(const char *path)
{
	size_t i, length = strlen(path);

	for (i = 0; i < ARRAY_SIZE(formats); i++) {
		size_t tail = strlen(formats[i]->extension);

		if (length >= tail && !strcasecmp(path + length - tail, formats[i]->extension))
			return formats[i]->name;
	}
	return NULL;
}

int kstrobe_profile_write(const struct kstrobe_profile *profile, const char *format,
			  const struct kstrobe_write_opts *their_opts, FILE *to)
{
	struct kstrobe_write_opts opts;
	int error = kstrobe_sized_import(&opts, sizeof(opts), their_opts);
	size_t i = 0;

	if (error)
		return error;
	if (opts.flags & ~(uint64_t)KSTROBE_WRITE_LINES)
		return kstrobe_fail(-EINVAL, "an output flag needs a newer libkstrobe");
	while (i < ARRAY_SIZE(formats) && strcmp(formats[i]->name, format) != 0)
		i++;
	if (i == ARRAY_SIZE(formats))
		return kstrobe_fail(-EINVAL, "there is no format named '%s'", format);

	error = formats[i]->write(profile, &opts, to);
	if (!error && (fflush(to) || ferror(to)))
		error = kstrobe_fail(kstrobe_errno(), "%s", strerror(errno ?: EIO));
	return error;
}
