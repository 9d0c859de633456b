// SPDX-License-Identifier: GPL-2.0-only
/* kstrobe probe-check: tries kprobes on kernel functions, or runs the self-test. */
#include <errno.h>
#include <fcntl.h>
#include <getopt.h>
#include <signal.h>
#include <termios.h>
#include <unistd.h>

#include "check/baseline.h"
#include "check/report.h"
#include "check/selftest.h"
#include "check/trial.h"
#include "cli/child.h"
#include "cli/cli.h"
#include "cli/parse.h"
#include "doctor/doctor.h"

/* This is the status with which a kselftest says that it skipped. */
#define EXIT_UNVERIFIED	4
#define POLL_MS		10
/* x86 turns a breakpoint into a jump some ticks after it is armed. */
#define SETTLE_MS	50

static const char help[] =
"usage: kstrobe probe-check [OPTION]... SYMBOL... [-- COMMAND [ARG]...]\n"
"       kstrobe probe-check [OPTION]... --self-test\n"
"\n"
"Tries a kprobe on the entry and the return of each kernel function, runs the command, and\n"
"reports what the kernel did. Hits of every task count. A SYMBOL may be a glob or a /regex/,\n"
"and SYMBOL+OFFSET or SYMBOL%return is that site alone.\n"
"\n"
"      --entry              only the entry\n"
"      --return             only the return\n"
"      --every-insn         each instruction\n"
"  -d, --duration TIME      how long to wait for hits (1s, with no command)\n"
"      --self-test          check kprobes and uprobes on known code, against the CPU\n"
"      --inject-fault       with a faulty probe, to see the self-test fail\n"
"      --format NAME        table, tap or json\n"
"      --tap                the same as --format tap\n"
"      --json               the same as --format json\n"
"      --expect BASELINE    accept the failures that an earlier report has too\n"
"\n"
"The exit status is 1 if a site or the command failed, and 4 if nothing in some function\n"
"was verified.\n";

enum {
	OPT_ENTRY = 256, OPT_RETURN, OPT_EVERY, OPT_SELF_TEST, OPT_FAULT, OPT_FORMAT, OPT_TAP,
	OPT_JSON, OPT_EXPECT,
};

static const struct option long_options[] = {
	{ "entry", no_argument, NULL, OPT_ENTRY },
	{ "return", no_argument, NULL, OPT_RETURN },
	{ "every-insn", no_argument, NULL, OPT_EVERY },
	{ "duration", required_argument, NULL, 'd' },
	{ "self-test", no_argument, NULL, OPT_SELF_TEST },
	{ "inject-fault", no_argument, NULL, OPT_FAULT },
	{ "format", required_argument, NULL, OPT_FORMAT },
	{ "tap", no_argument, NULL, OPT_TAP },
	{ "json", no_argument, NULL, OPT_JSON },
	{ "expect", required_argument, NULL, OPT_EXPECT },
	{ "help", no_argument, NULL, 'h' },
	{ NULL, 0, NULL, 0 },
};

struct check {
	struct trial_plan plan;
	bool self_test, inject_fault, help;
	const char *format;
	uint64_t duration;
	char **symbols, **command;
	struct baseline baseline;
	struct kstrobe_finder finder;
	struct child child;
};

/* Returns 0, or the exit status for a bad option. */
static int take_option(struct check *check, int option, char **argv)
{
	switch (option) {
	case OPT_ENTRY:
		check->plan.at_offset = true;
		return 0;
	case OPT_RETURN:
		check->plan.on_return = true;
		return 0;
	case OPT_EVERY:
		check->plan.stride = 1;
		return 0;
	case OPT_SELF_TEST:
		check->self_test = true;
		return 0;
	case OPT_FAULT:
		check->inject_fault = true;
		return 0;
	case OPT_FORMAT:
		check->format = optarg;
		return 0;
	case OPT_TAP:
		check->format = "tap";
		return 0;
	case OPT_JSON:
		check->format = "json";
		return 0;
	case OPT_EXPECT:
		if (!baseline_read(&check->baseline, optarg))
			return 0;
		fail(NULL);
		return EXIT_USAGE;
	case 'd':
		if (parse_duration(optarg, &check->duration))
			return 0;
		say("-d takes a time, such as 10, 500ms or 1m30s, not '%s'", optarg);
		return EXIT_USAGE;
	case 'h':
		check->help = true;
		return 0;
	default:
		return bad_option("probe-check", option, argv);
	}
}

static int read_options(struct check *check, int argc, char **argv)
{
	int option, status = 0;

	check->command = split_command(&argc, argv);
	argv[argc] = NULL;
	while (!status && (option = getopt_long(argc, argv, ":d:h", long_options, NULL)) != -1)
		status = take_option(check, option, argv);
	check->symbols = argv + optind;
	if (status || check->help)
		return status;

	if (!report_named(check->format))
		say("--format takes table, tap or, if built with jansson, json; not '%s'",
		    check->format);
	else if (check->self_test && (*check->symbols || check->command))
		say("--self-test takes no symbol or command");
	else if (!check->self_test && check->inject_fault)
		say("--inject-fault goes with --self-test");
	else if (!check->self_test && !*check->symbols)
		say("nothing to check; name a kernel function, or give --self-test");
	else
		return 0;
	return EXIT_USAGE;
}

/* If the next step hangs the machine, this line has to be out already. */
static void announce(const char *verb, const char *name)
{
	say("%s %s", verb, name);
	tcdrain(STDERR_FILENO);
}

static struct trial_plan plan_for(const struct check *check, const struct trial *trial,
				  bool one_site, bool is_return)
{
	struct trial_plan plan = check->plan;

	if (one_site || is_return)
		return (struct trial_plan) { .at_offset = !is_return, .on_return = is_return };
	if (!plan.at_offset && !plan.on_return && !plan.stride) {
		plan.at_offset = true;
		plan.on_return = !kstrobe_kind_check(trial->device, KSTROBE_SOURCE_KRETPROBE);
	}
	plan.at_offset &= !plan.stride;
	return plan;
}

static int arm_matches(struct trial *trial, const struct kstrobe_matches *matches,
		       const struct trial_plan *wanted)
{
	int error = 0;
	size_t i, j;

	for (i = 0; i < matches->nr && !error; i++) {
		const struct kstrobe_match *match = &matches->at[i];
		struct trial_plan plan = *wanted;

		for (j = 0; j < i; j++) {
			const struct kstrobe_match *other = &matches->at[j];

			if (other->symbol == match->symbol && other->file == match->file &&
			    other->start != match->start)
				plan.namesakes++;
		}
		/* Code that is only jumped to has no return address to replace. */
		plan.on_return &= !kstrobe_is_fragment(match->symbol);
		error = trial_arm(trial, match, &plan);
	}
	return error;
}

static int arm_symbol(struct check *check, struct trial *trial, const char *symbol)
{
	bool is_return = kstrobe_ends_with(symbol, "%return");
	int length = (int)(strlen(symbol) - is_return * strlen("%return"));
	const char *text = kstrobe_finder_keep(&check->finder, "%s:%.*s",
					       is_return ? "kretprobe" : "kprobe", length, symbol);
	struct kstrobe_matches matches = { 0 };
	struct kstrobe_spec spec;
	struct trial_plan plan;
	int error;

	if (!text)
		return -ENOMEM;
	error = kstrobe_spec_init(&spec, text);
	if (!error)
		error = kstrobe_find(&check->finder, &spec, &matches);
	if (error == -ENOENT) {
		error = trial_add_unknown(trial, symbol);
	} else if (!error) {
		plan = plan_for(check, trial, spec.form != KSTROBE_FORM_FUNCTION ||
				(!spec.pattern.is_regex && strchr(symbol, '+')), is_return);
		if (plan.on_return)
			error = kstrobe_kind_check(trial->device, KSTROBE_SOURCE_KRETPROBE);
		if (!error)
			error = arm_matches(trial, &matches, &plan);
	}
	free(matches.at);
	kstrobe_spec_deinit(&spec);
	return error;
}

/* Ctrl-C ends the wait, and the report still comes. */
static int wait_for_hits(struct check *check)
{
	uint64_t start, duration = check->duration;
	const struct timespec pause = { .tv_nsec = POLL_MS * NSEC_PER_MSEC };
	sigset_t endings;
	int status;

	if (!duration)
		duration = check->command ? UINT64_MAX : NSEC_PER_SEC;
	usleep(SETTLE_MS * 1000);
	sigemptyset(&endings);
	sigaddset(&endings, SIGINT);
	sigaddset(&endings, SIGTERM);
	sigprocmask(SIG_BLOCK, &endings, NULL);
	status = check->command ? child_release(&check->child) : 0;
	for (start = kstrobe_now(); !status && kstrobe_now() - start < duration;) {
		if (sigtimedwait(&endings, NULL, &pause) > 0 ||
		    (check->command && child_has_ended(&check->child)))
			break;
	}
	child_finish(&check->child, 0);
	return status;
}

static size_t count_unverified_functions(const struct findings *findings)
{
	size_t i, count = 0;
	bool verified = false, excused = true;

	for (i = 0; i < findings->nr; i++) {
		const struct finding *finding = &findings->at[i];

		verified |= finding->outcome == OUTCOME_VERIFIED;
		excused &= finding->excused;
		if (i + 1 < findings->nr && finding[1].function == finding->function)
			continue;
		count += !verified && !excused;
		verified = false;
		excused = true;
	}
	return count;
}

static int conclude(struct check *check, struct findings *findings)
{
	size_t i, counts[NR_OUTCOMES] = { 0 }, failed = 0, known = 0;

	baseline_apply(&check->baseline, findings);
	if (report_named(check->format)(findings, stdout))
		return fail(NULL);
	fflush(stdout);
	for (i = 0; i < findings->nr; i++) {
		counts[findings->at[i].outcome]++;
		failed += findings->at[i].fails;
		known += findings->at[i].accepted;
	}
	say("%zu verified, %zu unhit, %zu refused, %zu wrong, %zu skipped; %zu failed, %zu known",
	    counts[OUTCOME_VERIFIED], counts[OUTCOME_UNHIT], counts[OUTCOME_REFUSED],
	    counts[OUTCOME_WRONG], counts[OUTCOME_SKIPPED], failed, known);
	if (counts[OUTCOME_UNSAFE])
		say("%zu more are unsafe to try", counts[OUTCOME_UNSAFE]);
	if (check->child.status)
		say("the command failed with status %d", check->child.status);
	if (failed || check->child.status)
		return EXIT_FAILURE;
	if (!count_unverified_functions(findings))
		return EXIT_SUCCESS;
	say("%s", check->self_test ? "this kernel has no probes to test" :
	    "a function was never hit, so it is not verified; give a command that reaches it");
	return EXIT_UNVERIFIED;
}

/* The command writes to standard error, so that the report stays readable by a program. */
static int create_child(struct check *check)
{
	int status, output = fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 0);

	dup2(STDERR_FILENO, STDOUT_FILENO);
	status = child_create(&check->child, check->command, CHILD_KEEP_ROOT);
	dup2(output, STDOUT_FILENO);
	close(output);
	return status;
}

/* Returns the exit status. */
static int run_trial(struct check *check, struct trial *trial)
{
	char **symbol;
	int status;

	if (kstrobe_kind_check(trial->device, KSTROBE_SOURCE_KPROBE))
		return fail(NULL);
	for (symbol = check->symbols; *symbol; symbol++) {
		if (arm_symbol(check, trial, *symbol))
			return fail(NULL);
	}
	status = wait_for_hits(check);
	if (status)
		return status;
	if (trial_judge(trial))
		return fail(NULL);
	return conclude(check, &trial->findings);
}

static int check_symbols(struct check *check)
{
	int error, status = check->command ? create_child(check) : 0;
	struct trial trial;

	if (status)
		return status;
	error = trial_init(&trial, announce);
	if (error)
		status = fail(doctor_device_cure(error));
	else
		status = run_trial(check, &trial);
	trial_deinit(&trial);
	return status;
}

static int check_self(struct check *check)
{
	struct selftest test;
	int error, status;

	selftest_init(&test, announce, check->inject_fault);
	error = selftest_run(&test);
	if (error)
		status = fail(doctor_device_cure(error));
	else
		status = conclude(check, &test.findings);
	selftest_deinit(&test);
	return status;
}

static int run_probe_check(int argc, char **argv)
{
	struct check check = { .format = "table" };
	int status = read_options(&check, argc, argv);

	if (!status && check.help)
		fputs(help, stdout);
	else if (!status)
		status = check.self_test ? check_self(&check) : check_symbols(&check);
	child_destroy(&check.child);
	kstrobe_finder_deinit(&check.finder);
	baseline_deinit(&check.baseline);
	return status;
}

const struct subcommand probe_check_subcommand = {
	.name = "probe-check",
	.summary = "check that the kernel's kprobes and uprobes work",
	.run = run_probe_check,
};
