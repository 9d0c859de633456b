// SPDX-License-Identifier: GPL-2.0-only
/* Reads a command line by groups of options. */
#include <stdlib.h>

#include "cli/options.h"
#include "event/pattern.h"

#define MAX_OPTIONS 96

struct table {
	struct option options[MAX_OPTIONS + 1];
	const struct option_group *groups[MAX_OPTIONS];
	int values[MAX_OPTIONS];	/* as their groups know them */
	char letters[3 * MAX_OPTIONS];
	size_t nr;
};

enum { HELP, VERSION };

static void add_option(struct table *table, const struct option_group *group, struct option option)
{
	size_t length = strlen(table->letters);

	table->groups[table->nr] = group;
	table->values[table->nr] = option.val;
	if (option.val < FIRST_LONG_OPTION)
		snprintf(table->letters + length, sizeof(table->letters) - length, "%c%s",
			 option.val, option.has_arg ? ":" : "");
	else
		option.val = FIRST_LONG_OPTION + (int)table->nr;
	table->options[table->nr++] = option;
}

static void fill_table(struct table *table, const struct syntax *syntax)
{
	const struct option_group *group;
	const struct option *option;

	snprintf(table->letters, sizeof(table->letters), "%s:", syntax->stops_at_word ? "+" : "");
	add_option(table, NULL, (struct option) { "help", no_argument, NULL, 'h' });
	add_option(table, NULL,
		   (struct option) { "version", no_argument, NULL, FIRST_LONG_OPTION });
	for (group = syntax->groups; group->options; group++) {
		for (option = group->options; option->name && table->nr < MAX_OPTIONS; option++)
			add_option(table, group, *option);
	}
}

static void print_help(const struct syntax *syntax)
{
	const struct option_group *group;

	fputs(syntax->usage, stdout);
	for (group = syntax->groups; group->options; group++)
		fputs(group->help, stdout);
	printf("\nExamples\n%s", syntax->examples);
}

static int take_option(const struct table *table, size_t index)
{
	const struct option_group *group = table->groups[index];
	/* The option may take its text apart. */
	char *given = strdup(optarg ? optarg : "");
	const char *wanted = group->take(group->context, table->values[index], optarg);

	if (wanted && table->values[index] < FIRST_LONG_OPTION)
		say("-%c takes %s, not '%s'", table->values[index], wanted, given ? given : optarg);
	else if (wanted)
		say("--%s takes %s, not '%s'", table->options[index].name, wanted, given ? given : optarg);
	free(given);
	return wanted ? EXIT_USAGE : OPTIONS_OK;
}

/* Says what may have been meant by the option that getopt_long() has just refused. Returns EXIT_USAGE. */
static int refuse_option(const struct table *table, int result, char **argv)
{
	static const struct {
		const char *option, *advice;
	} of_perf[] = {
		{ .option = "--call-graph", .advice = "leave it out, since every sample has its whole stack" },
		{ .option = "--stdio", .advice = "leave it out, since text is the default" },
		{ .option = "--input", .advice = "give the file's name alone" },
		{ .option = "-i", .advice = "give the file's name alone" },
	};
	char given[KSTROBE_NEAREST_LENGTH], known[KSTROBE_NEAREST_LENGTH];
	const char *word = argv[optind - 1];
	struct kstrobe_nearest nearest;
	size_t i;

	snprintf(given, sizeof(given), "%.*s", (int)strcspn(word, "="), word);
	for (i = 0; i < ARRAY_SIZE(of_perf); i++) {
		if (!strcmp(given, of_perf[i].option)) {
			say("unknown option '%s'; %s", given, of_perf[i].advice);
			return EXIT_USAGE;
		}
	}
	kstrobe_nearest_init(&nearest, given);
	for (i = 0; i < table->nr; i++) {
		snprintf(known, sizeof(known), "--%s", table->options[i].name);
		kstrobe_nearest_offer(&nearest, known);
	}
	/* optopt is zero only for a long option that is unknown or ambiguous. */
	if (optopt || !nearest.nr)
		return bad_option(argv[0], result, argv);
	say("unknown option '%s'%s", given, kstrobe_nearest_hint(&nearest));
	return EXIT_USAGE;
}

int options_parse(const struct syntax *syntax, int argc, char **argv)
{
	struct table table = { 0 };
	int value, status = OPTIONS_OK;

	fill_table(&table, syntax);
	while (status == OPTIONS_OK &&
	       (value = getopt_long(argc, argv, table.letters, table.options, NULL)) != -1) {
		size_t index = 0;

		while (index < table.nr && table.options[index].val != value)
			index++;
		if (index == table.nr)
			return refuse_option(&table, value, argv);
		if (index == HELP)
			print_help(syntax);
		if (index == VERSION)
			printf("kstrobe %s\n", kstrobe_version());
		status = table.groups[index] ? take_option(&table, index) : EXIT_SUCCESS;
	}
	return status;
}
