// SPDX-License-Identifier: GPL-2.0-only
/* The files that a profile is written to. */
#include <unistd.h>

#include "cli/outputs.h"
#include "output/format.h"

#define FORMAT_NAMES "capture, folded, svg, html, text, json, script, pprof, otlp, firefox or codeguru"
#define EXTENSIONS ".kstrobe, .folded, .svg, .html, .txt, .json, .script, .pb.gz, .otlp, .firefox.json.gz or .codeguru.json"
#define COMPARING_NAMES "text, json, svg or html"
#define COMPARING_EXTENSIONS ".txt, .json, .svg or .html"

#define COMMON_HELP \
"      --weight time|count  weigh stacks in microseconds, or count their samples\n" \
"      --weight FIELD     or weigh them by a value of their event, such as a size\n" \
"      --by FIELD[,FIELD] end each stack in [FIELD=value]\n" \
"      --lines            tell frames apart by source line\n"

static const char help[] =
"\nOutput\n"
"  -o, --output FILE      .kstrobe, .folded, .svg, .html, .txt, .json, .script,\n"
"                         .pb.gz, .otlp, .firefox.json.gz, .codeguru.json;\n"
"                         - is standard output; may be repeated\n"
"      --format NAME      capture, folded, svg, html, text, json, script, pprof, otlp,\n"
"                         firefox or codeguru, for a file with another name\n"
"      --label KEY=VALUE  for every sample of pprof and OTLP; may be repeated\n"
COMMON_HELP;

static const char difference_help[] =
"\nOutput\n"
"  -o, --output FILE      " COMPARING_EXTENSIONS "; - is standard output; may be repeated\n"
"      --format NAME      " COMPARING_NAMES ", for a file with another name\n"
COMMON_HELP;

enum { OPT_FORMAT = FIRST_LONG_OPTION, OPT_WEIGHT, OPT_BY, OPT_LINES, OPT_LABEL };

static const char *take_format(struct outputs *outputs, const char *name)
{
	unsigned int i = 0;

	while (kstrobe_format_name(i) && strcmp(kstrobe_format_name(i), name) != 0)
		i++;
	outputs->format = kstrobe_format_name(i);
	if (outputs->format)
		return NULL;
	return outputs->are_of_difference ? COMPARING_NAMES : FORMAT_NAMES;
}

static const char *take_weight(struct outputs *outputs, const char *weight)
{
	struct kstrobe_write_opts *opts = &outputs->opts;

	opts->flags &= ~(uint64_t)(KSTROBE_WRITE_BY_TIME | KSTROBE_WRITE_BY_COUNT);
	outputs->weight = NULL;
	if (!strcmp(weight, "time"))
		opts->flags |= KSTROBE_WRITE_BY_TIME;
	else if (!strcmp(weight, "count"))
		opts->flags |= KSTROBE_WRITE_BY_COUNT;
	else
		outputs->weight = weight;
	return *weight ? NULL : "time, count or a field";
}

static const char *take_by(struct outputs *outputs, const char *fields)
{
	size_t used = strlen(outputs->by), room = sizeof(outputs->by) - used;

	return *fields && (size_t)snprintf(outputs->by + used, room, "%s%s", used ? "," : "", fields) < room ? NULL : "a field's name";
}

/* The labels are checked together, once all are known. */
static void take_label(struct outputs *outputs, const char *label)
{
	size_t i = 0;

	while (i < KSTROBE_MAX_USER_LABELS && outputs->labels[i])
		i++;
	outputs->labels[i] = label;
	outputs->opts.labels = outputs->labels;
}

const char *outputs_take_order(struct outputs *outputs, const char *order)
{
	outputs->opts.flags &= ~(uint64_t)KSTROBE_WRITE_BY_TOTAL;
	outputs->opts.flags |= !strcmp(order, "total") ? KSTROBE_WRITE_BY_TOTAL : 0;
	return !strcmp(order, "total") || !strcmp(order, "self") ? NULL : "self or total";
}

static const char *take(void *context, int option, char *text)
{
	struct outputs *outputs = context;

	switch (option) {
	case OPT_FORMAT:
		return take_format(outputs, text);
	case OPT_WEIGHT:
		return take_weight(outputs, text);
	case OPT_BY:
		return take_by(outputs, text);
	case OPT_LABEL:
		take_label(outputs, text);
		return NULL;
	case OPT_LINES:
		outputs->opts.flags |= KSTROBE_WRITE_LINES;
		return NULL;
	default:
		return kstrobe_array_push(outputs, (struct kstrobe_output) { .path = text }) ? WANT_MEMORY : NULL;
	}
}

struct option_group outputs_group(struct outputs *outputs)
{
	static const struct option options[] = {
		{ "output", required_argument, NULL, 'o' },
		{ "format", required_argument, NULL, OPT_FORMAT },
		{ "weight", required_argument, NULL, OPT_WEIGHT },
		{ "by", required_argument, NULL, OPT_BY },
		{ "lines", no_argument, NULL, OPT_LINES },
		{ "label", required_argument, NULL, OPT_LABEL },
		{ NULL },
	};

	return (struct option_group) {
		.options = options,
		.take = take,
		.context = outputs,
		.help = outputs->are_of_difference ? difference_help : help,
	};
}

static const char *default_path(const char *format)
{
	static char path[NAME_MAX];

	if (!format || !strcmp(format, "capture"))
		return DEFAULT_CAPTURE;
	snprintf(path, sizeof(path), "kstrobe%s", kstrobe_format_extension(format));
	return path;
}

static int choose_format(const struct outputs *outputs, struct kstrobe_output *output, const char *usual)
{
	bool is_standard = !strcmp(output->path, "-");

	output->format = kstrobe_format_for_path(output->path);
	if (outputs->format && (!output->format || outputs->nr == 1))
		output->format = outputs->format;
	if (!output->format && (is_standard || !strcmp(usual, "script")))
		output->format = usual;

	if (!output->format)
		say("cannot tell the format of '%s'; name it %s, or give --format", output->path,
		    outputs->are_of_difference ? COMPARING_EXTENSIONS : EXTENSIONS);
	else if (is_standard && isatty(STDOUT_FILENO) &&
		 (kstrobe_output_is_capture(output) || kstrobe_format_has(output->format, KSTROBE_FORMAT_BINARY)))
		say("the %s format is not text; send it to a file or a pipe", output->format);
	else if (kstrobe_format_check(output->format, &outputs->opts))
		fail(NULL);
	else
		return 0;
	return EXIT_USAGE;
}

static int check_distinct(const struct kstrobe_output *output, const struct kstrobe_output *other)
{
	char old[PATH_MAX + sizeof(KSTROBE_OLD_SUFFIX)];

	snprintf(old, sizeof(old), "%s" KSTROBE_OLD_SUFFIX, output->path);
	if (!strcmp(output->path, other->path))
		say("-o %s is given twice", output->path);
	else if (kstrobe_destination_is_same(output->path, other->path))
		say("-o %s and -o %s are the same file", output->path, other->path);
	else if (kstrobe_output_is_capture(output) && kstrobe_destination_is_same(old, other->path))
		say("-o %s is where the earlier %s is kept; choose another name", other->path,
		    output->path);
	else
		return 0;
	return EXIT_USAGE;
}

/* A capture has the values themselves, so that each report of it can make its own choice of them. */
static int check_fields(const struct outputs *outputs)
{
	const char *option = *outputs->by ? "--by" : "--weight";
	size_t i, nr_captures = 0;

	for (i = 0; i < outputs->nr; i++)
		nr_captures += kstrobe_output_is_capture(&outputs->at[i]);
	if (!nr_captures || (!*outputs->by && !outputs->weight))
		return 0;
	if (!outputs->are_of_recording) {
		say("%s does not apply to a capture, which keeps every field; give it when you report the capture", option);
		return EXIT_USAGE;
	}
	if (nr_captures == outputs->nr)
		say("a capture keeps every field; give %s to 'kstrobe report' too", option);
	return 0;
}

static int check_labels(const struct outputs *outputs)
{
	bool is_carried = outputs->are_pushed;
	size_t i;

	for (i = 0; i < outputs->nr; i++)
		is_carried |= kstrobe_format_has(outputs->at[i].format, KSTROBE_FORMAT_LABELS);
	if (kstrobe_tags_check_labels(outputs->opts.labels))
		fail(NULL);
	else if (outputs->opts.labels && !is_carried)
		say("--label goes with pprof, OTLP and --push; a capture keeps none, so give it when you convert the capture");
	else
		return 0;
	return EXIT_USAGE;
}

int outputs_choose_formats(struct outputs *outputs, const char *usual)
{
	const struct kstrobe_output fallback = { .path = default_path(outputs->format) };
	size_t i, j;

	outputs->opts.size = sizeof(outputs->opts);
	if (!outputs->nr && (!outputs->are_pushed || outputs->format) && kstrobe_array_push(outputs, fallback))
		return fail(NULL);
	for (i = 0; i < outputs->nr; i++) {
		if (choose_format(outputs, &outputs->at[i], usual))
			return EXIT_USAGE;
		for (j = 0; j < outputs->nr; j++) {
			if (j != i && check_distinct(&outputs->at[i], &outputs->at[j]))
				return EXIT_USAGE;
		}
	}
	return check_labels(outputs) ? EXIT_USAGE : check_fields(outputs);
}

int outputs_check(const struct outputs *outputs)
{
	size_t i;

	for (i = 0; i < outputs->nr; i++) {
		const struct kstrobe_output *output = &outputs->at[i];

		if (kstrobe_outfile_check(output->path, kstrobe_output_flags(output, outputs->are_of_recording))) {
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
		const struct kstrobe_output *output = &outputs->at[i];

		if (kstrobe_outfile_would_destroy(output->path, kstrobe_output_flags(output, outputs->are_of_recording), &status)) {
			say("writing %s would destroy %s, which is being read; choose another name",
			    output->path, is_standard ? "the file on standard input" : input);
			return EXIT_USAGE;
		}
	}
	return 0;
}

int outputs_write(const struct outputs *outputs, const struct kstrobe_profile *profile)
{
	const struct kstrobe_save_opts opts = { .write = &outputs->opts };
	int status = 0;
	size_t i;

	for (i = 0; i < outputs->nr; i++) {
		const struct kstrobe_output *output = &outputs->at[i];

		/* A request that makes no sense is not the fault of its only output. */
		if (outputs->nr == 1 && kstrobe_format_check_profile(output->format, profile, &outputs->opts))
			return fail(NULL);
		if (kstrobe_save_profile(&opts, profile, output))
			status = EXIT_FAILURE;
	}
	return status;
}
