// SPDX-License-Identifier: GPL-2.0-only
/* Chooses among the output formats. */
#include <locale.h>
#include <strings.h>

#include "base/log.h"
#include "base/sized.h"
#include "output/format.h"

static const struct kstrobe_format *const formats[] = {
	&kstrobe_folded_format,
	&kstrobe_svg_format,
	&kstrobe_text_report,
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

/* A caller's locale could put commas in the numbers. */
static int write_plainly(const struct kstrobe_format *format, const struct kstrobe_view *view,
			 FILE *to)
{
	locale_t plain = newlocale(LC_ALL_MASK, "C", (locale_t)0), old = uselocale(plain);
	int error = format->write(view, to);

	uselocale(old);
	if (plain)
		freelocale(plain);
	return error;
}

int kstrobe_profile_write(const struct kstrobe_profile *profile, const char *format,
			  const struct kstrobe_write_opts *their_opts, FILE *to)
{
	struct kstrobe_write_opts opts;
	int error = kstrobe_sized_import(&opts, sizeof(opts), their_opts);
	const uint64_t weights = KSTROBE_WRITE_BY_TIME | KSTROBE_WRITE_BY_COUNT;
	struct kstrobe_view view;
	size_t i = 0;

	if (error)
		return error;
	if (opts.flags & ~(KSTROBE_WRITE_LINES | weights))
		return kstrobe_fail(-EINVAL, "an output flag needs a newer libkstrobe");
	if ((opts.flags & weights) == weights)
		return kstrobe_fail(-EINVAL, "stacks cannot be weighed both by time and by count");
	while (i < ARRAY_SIZE(formats) && strcmp(formats[i]->name, format) != 0)
		i++;
	if (i == ARRAY_SIZE(formats))
		return kstrobe_fail(-EINVAL, "there is no format named '%s'", format);
	if (opts.baseline && !formats[i]->compares)
		return kstrobe_fail(-EINVAL, "the %s format cannot show a difference", format);
	if (opts.baseline &&
	    (!kstrobe_profile_samples(opts.baseline) || !kstrobe_profile_samples(profile)))
		return kstrobe_fail(-ENODATA, "the %s profile has no samples to compare",
				    kstrobe_profile_samples(profile) ? "first" : "second");

	kstrobe_view_init(&view, profile, &opts);
	error = write_plainly(formats[i], &view, to);
	if (!error && (fflush(to) || ferror(to)))
		error = kstrobe_fail(kstrobe_errno(), "%s", strerror(errno ?: EIO));
	return error;
}
