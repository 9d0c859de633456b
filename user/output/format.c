// SPDX-License-Identifier: GPL-2.0-only
/* Chooses among the output formats. */
#include <locale.h>
#include <strings.h>

#include "base/log.h"
#include "base/sized.h"
#include "event/pattern.h"
#include "output/format.h"
#include "output/json_report.h"
#include "output/labels.h"
#include "output/tags.h"
#include "output/units.h"
#include "profile/readers.h"

#define WEIGHTS		(KSTROBE_WRITE_BY_TIME | KSTROBE_WRITE_BY_COUNT)

#ifdef KSTROBE_NO_PROTOBUF_C
#define IF_PROTOBUF_C(function) NULL
#else
#define IF_PROTOBUF_C(function) (function)
#endif

#ifdef KSTROBE_RECORD_ONLY
#define UNLESS_RECORD_ONLY(function) NULL
#else
#define UNLESS_RECORD_ONLY(function) (function)
#endif

/* pprof and OTLP need each sample not for its time, but for its task. */
static const struct kstrobe_format pprof_format = {
	.name = "pprof",
	.extensions = { ".pb.gz", ".pprof" },
	.write = IF_PROTOBUF_C(kstrobe_pprof_write),
	.traits = KSTROBE_FORMAT_TIME | KSTROBE_FORMAT_FIELDS | KSTROBE_FORMAT_LABELS | KSTROBE_FORMAT_BINARY,
};

static const struct kstrobe_format otlp_format = {
	.name = "otlp",
	.extensions = { ".otlp" },
	.write = IF_PROTOBUF_C(kstrobe_otlp_write),
	.traits = KSTROBE_FORMAT_TIME | KSTROBE_FORMAT_FIELDS | KSTROBE_FORMAT_LABELS | KSTROBE_FORMAT_BINARY,
};

static const struct kstrobe_format firefox_format = {
	.name = "firefox",
	.extensions = { ".firefox.json.gz" },
	.write = UNLESS_RECORD_ONLY(kstrobe_firefox_write),
	.traits = KSTROBE_FORMAT_TIME | KSTROBE_FORMAT_SAMPLES | KSTROBE_FORMAT_BINARY,
};

static const struct kstrobe_format codeguru_format = {
	.name = "codeguru",
	.extensions = { ".codeguru.json" },
	.write = UNLESS_RECORD_ONLY(kstrobe_codeguru_write),
	.check = UNLESS_RECORD_ONLY(kstrobe_codeguru_check),
};

static const struct kstrobe_format *const formats[] = {
	&kstrobe_capture_format,
	&kstrobe_folded_format,
	&kstrobe_svg_format,
	&kstrobe_html_format,
	&pprof_format,
	&kstrobe_text_report,
	&kstrobe_script_format,
	&otlp_format,
	&firefox_format,
	&codeguru_format,
	/* Other formats have extensions that end in this one's, so it comes after them. */
	&kstrobe_json_report,
};

const char *kstrobe_format_name(unsigned int index)
{
	return index < ARRAY_SIZE(formats) ? formats[index]->name : NULL;
}

static bool has_extension(const char *path, const char *extension)
{
	size_t length = strlen(path), tail = extension ? strlen(extension) : SIZE_MAX;

	return length >= tail && !strcasecmp(path + length - tail, extension);
}

/* Returns NULL if no format has the path's extension. Otherwise it sets *@length to that of the extension. */
static const struct kstrobe_format *find_by_path(const char *path, size_t *length)
{
	size_t i, j;

	for (i = 0; i < ARRAY_SIZE(formats); i++) {
		for (j = 0; j < ARRAY_SIZE(formats[i]->extensions); j++) {
			if (has_extension(path, formats[i]->extensions[j])) {
				*length = strlen(formats[i]->extensions[j]);
				return formats[i];
			}
		}
	}
	return NULL;
}

const char *kstrobe_format_for_path(const char *path)
{
	size_t length;
	const struct kstrobe_format *format = find_by_path(path, &length);

	/* Whoever leaves out the ".gz" does not want the JSON report, which that viewer cannot load. */
	if (has_extension(path, ".firefox.json"))
		return NULL;
	return format ? format->name : NULL;
}

const char *kstrobe_format_extension_of(const char *path)
{
	size_t length;

	return find_by_path(path, &length) ? path + strlen(path) - length : NULL;
}

static const struct kstrobe_format *find_format(const char *name)
{
	size_t i = 0;

	while (i < ARRAY_SIZE(formats) && strcmp(formats[i]->name, name) != 0)
		i++;
	return i < ARRAY_SIZE(formats) ? formats[i] : NULL;
}

bool kstrobe_format_has(const char *name, unsigned int traits)
{
	const struct kstrobe_format *format = find_format(name);

	return format && format->traits & traits;
}

const char *kstrobe_format_extension(const char *format)
{
	return find_format(format)->extensions[0];
}

int kstrobe_format_shows_time(const char *format)
{
	return kstrobe_format_has(format, KSTROBE_FORMAT_TIME);
}

bool kstrobe_format_shows_fields(const char *format)
{
	return kstrobe_format_has(format, KSTROBE_FORMAT_FIELDS);
}

static int check_options(const char *name, const struct kstrobe_write_opts *opts)
{
	const struct kstrobe_format *format = find_format(name);

	if (opts->flags & ~(uint64_t)KSTROBE_WRITE_ALL_FLAGS)
		return kstrobe_fail(-EINVAL, "an output flag needs a newer libkstrobe");
	if ((opts->flags & WEIGHTS) == WEIGHTS)
		return kstrobe_fail(-EINVAL, "stacks cannot be weighed both by time and by count");
	if (!format)
		return kstrobe_fail(-EINVAL, "there is no format named '%s'", name);
	if (!format->write)
		return kstrobe_fail(-EOPNOTSUPP, "this build leaves out the %s format; %s", name,
				    "write a capture, and convert that with a full build");
	if (opts->baseline && !(format->traits & KSTROBE_FORMAT_COMPARES))
		return kstrobe_fail(-EINVAL, "the %s format cannot show a difference; only text, json, svg and html can", name);
	if ((opts->callers_of || opts->flags & KSTROBE_WRITE_INVERTED) &&
	    !(format->traits & KSTROBE_FORMAT_INVERTS))
		return kstrobe_fail(-EINVAL, "the %s format cannot show callers; only text, svg and folded can", name);
	if (opts->flags & KSTROBE_WRITE_NO_INTERPRETER && !(format->traits & KSTROBE_FORMAT_INVERTS))
		return kstrobe_fail(-EINVAL, "the %s format keeps the interpreter's frames; %s", name,
				    "only text, svg and folded can leave them out, and the page has a button");
	if (opts->flags & (KSTROBE_WRITE_NO_INLINED | KSTROBE_WRITE_BY_LIBRARY) &&
	    !(format->traits & KSTROBE_FORMAT_INVERTS) && format != &kstrobe_json_report)
		return kstrobe_fail(-EINVAL, "the %s format keeps every frame; %s", name,
				    "only text, json, svg and folded can hide or group them, and the page has buttons");
	return kstrobe_tags_check_labels(opts->labels);
}

int kstrobe_format_check(const char *format, const struct kstrobe_write_opts *their_opts)
{
	struct kstrobe_write_opts opts;
	int error = kstrobe_sized_import(&opts, sizeof(opts), their_opts);

	if (error)
		return error;
	return check_options(format, &opts);
}

/* Returns 1 if some stack has the string @name at its root, or else 0 or a negative errno. */
static int has_root(const struct kstrobe_profile *profile, int name)
{
	struct kstrobe_sum_reader sums;
	int result;

	kstrobe_sum_reader_init(&sums, profile, NULL);
	do {
		result = kstrobe_sum_reader_next(&sums);
	} while (result > 0 && (int)sums.current.bucket.comm != name);
	kstrobe_sum_reader_deinit(&sums);
	return result;
}

static int refuse_function(const struct kstrobe_profile *profile, const char *name)
{
	struct kstrobe_nearest nearest;
	size_t i;

	kstrobe_nearest_init(&nearest, name);
	for (i = 0; i < profile->frames.copies.nr; i++)
		kstrobe_nearest_offer(&nearest,
				      kstrobe_profile_text(profile, kstrobe_profile_get_frame(profile, i)->name));
	return kstrobe_fail(-ENOENT, "no frame is named '%s'%s", name,
			    nearest.nr ? kstrobe_nearest_hint(&nearest) :
					 "; no sample passed through such a function");
}

static int check_function(const struct kstrobe_profile *profile, const struct kstrobe_write_opts *opts)
{
	const char *name = opts->callers_of;
	int found, string = kstrobe_strings_find(&profile->strings, name);
	struct kstrobe_view view;
	size_t i;

	kstrobe_view_init(&view, profile, opts);
	for (i = 0; i < profile->frames.copies.nr; i++) {
		if (kstrobe_frame_is_callee(&view, kstrobe_profile_get_frame(profile, i)))
			return 0;
	}
	/* The first name of another tool's folded stacks may be a function too. */
	found = profile->origin.wall ? 0 : has_root(profile, string);
	if (found < 0)
		return found;
	return found ? 0 : refuse_function(profile, name);
}

int kstrobe_format_check_events(const char *format, const struct kstrobe_profile *profile,
				const struct kstrobe_write_opts *opts)
{
	struct kstrobe_view view;

	kstrobe_view_init(&view, profile, opts);
	if (view.baseline)
		return kstrobe_units_check_comparable(&view);
	if (find_format(format)->check)
		return find_format(format)->check(&view);
	if (find_format(format)->traits & KSTROBE_FORMAT_ONE_UNIT)
		return kstrobe_units_check_single(&view, format);
	return 0;
}

int kstrobe_format_check_profile(const char *name, const struct kstrobe_profile *profile,
				 const struct kstrobe_write_opts *opts)
{
	const struct kstrobe_format *format = find_format(name);
	bool is_empty = !kstrobe_profile_samples(profile);
	int error = kstrobe_profile_check_whole(profile);

	if (error)
		return error;
	if (opts->baseline && (is_empty || !kstrobe_profile_samples(opts->baseline)))
		return kstrobe_fail(-ENODATA, "the %s profile has no samples to compare",
				    is_empty ? "second" : "first");
	if ((format->traits & KSTROBE_FORMAT_SAMPLES ||
	     (format == &kstrobe_text_report && opts->flags & KSTROBE_WRITE_WITH_TIME)) &&
	    !kstrobe_profile_has_each_sample(profile))
		return kstrobe_fail(-ENODATA,
				    "this output needs the time of each sample, which only captures have");
	error = opts->callers_of ? check_function(profile, opts) : 0;
	if (error)
		return error;
	return is_empty ? 0 : kstrobe_format_check_events(format->name, profile, opts);
}

/* A caller's locale could put commas in the numbers. */
int kstrobe_write_in_c_locale(int (*write)(const struct kstrobe_view *view, FILE *to),
			      const struct kstrobe_view *view, FILE *to)
{
	locale_t plain = newlocale(LC_ALL_MASK, "C", (locale_t)0), old = uselocale(plain);
	int error = write(view, to);

	uselocale(old);
	if (plain)
		freelocale(plain);
	if (!error && (fflush(to) || ferror(to)))
		error = kstrobe_fail(kstrobe_errno(), "%s", strerror(errno ? errno : EIO));
	return error;
}

int kstrobe_profile_write(const struct kstrobe_profile *profile, const char *format,
			  const struct kstrobe_write_opts *their_opts, FILE *to)
{
	struct kstrobe_write_opts opts;
	struct kstrobe_view view;
	int error = kstrobe_sized_import(&opts, sizeof(opts), their_opts);

	if (error)
		return error;
	error = check_options(format, &opts);
	if (error)
		return error;
	error = kstrobe_format_check_profile(format, profile, &opts);
	if (error)
		return error;
	kstrobe_view_init(&view, profile, &opts);
	return kstrobe_write_in_c_locale(find_format(format)->write, &view, to);
}
