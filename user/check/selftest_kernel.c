// SPDX-License-Identifier: GPL-2.0-only
/* The self-test of kprobes, on the companion module's code. */
#include <sys/ioctl.h>
#include <unistd.h>

#include "base/log.h"
#include "check/selftest.h"
#include "check/trial.h"
#include "event/refusal.h"

/* x86 turns a breakpoint into a jump some ticks after it is armed. */
#define OPTIMIZER_DELAY_US 100000

/* Each round takes other paths through the kernel. Only probes that lie apart are optimized. */
static const struct round {
	const char *name;
	size_t stride;
	bool observes;
} rounds[] = {
	{ .name = "kprobe", .stride = 1 },
	{ .name = "kprobe-post", .stride = 1, .observes = true },
	{ .name = "kprobe-sparse", .stride = 3 },
};

static int call_class(const struct selftest *test, const struct oracle *oracle, uint32_t flags,
		      struct class_states *states, uint64_t *address)
{
	struct kstrobe_probetest_call call = {
		.index = oracle->class - kstrobe_classes,
		.flags = flags,
	};

	*states = class_inputs();
	memcpy(call.state, states->at, sizeof(call.state));
	if (ioctl(test->companion, KSTROBE_PROBETEST_CALL, &call) && errno != ENOTTY &&
	    errno != ENOENT)
		return kstrobe_fail(kstrobe_errno(), "cannot run %s: %s", oracle->class->name,
				    strerror(errno));
	if (call.size != oracle->size)
		return kstrobe_fail(-EPROTO, "the " KSTROBE_PROBETEST_MODULE " module is from %s",
				    "another release; install the one that goes with this command");
	memcpy(states->at, call.state, sizeof(call.state));
	*address = call.address;
	return 0;
}

static void sum_up(struct finding *finding, const struct trial *trial, const struct oracle *oracle)
{
	size_t i, refused = 0, optimized = 0;

	for (i = 0; i < trial->findings.nr; i++) {
		const struct finding *site = &trial->findings.at[i];

		if (site->fails)
			finding_mark_wrong(finding, "%s (%s) is %s: %s", site->name, site->opcode,
					   outcome_name(site->outcome), site->reason);
		if (site->armed)
			expect_runs(finding, oracle, site->offset, site->hits);
		finding->missed += site->missed;
		refused += !site->armed;
		optimized += site->mechanism == KSTROBE_MECHANISM_OPTIMIZED;
	}
	if (finding->outcome != OUTCOME_VERIFIED)
		return;
	finding_set_reason(finding, "%zu armed, %zu of them optimized; %zu rightly refused",
			   trial->findings.nr - refused, optimized, refused);
	if (!finding->hits)
		finding->outcome = OUTCOME_UNHIT;
}

/* Arms the round's probes on the class, and runs the class under them. */
static int run_probed(struct selftest *test, struct trial *trial, const struct oracle *oracle,
		      const struct trial_plan *plan, struct class_states *probed)
{
	struct kstrobe_match match = {
		.symbol = oracle->class->name,
		.start = plan->known->address,
	};
	int error = trial_arm(trial, &match, plan);

	if (error)
		return error;
	if (plan->stride > 1)
		usleep(OPTIMIZER_DELAY_US);
	error = call_class(test, oracle, test->inject_fault ? KSTROBE_PROBETEST_FAULT : 0, probed,
			   &match.start);
	if (error)
		return error;
	return trial_judge(trial);
}

static int run_round(struct selftest *test, const struct oracle *oracle, const struct round *round,
		     const struct kstrobe_kernel_function *function,
		     const struct class_states *unprobed)
{
	struct finding finding = selftest_begin(test, round->name, oracle->class->name);
	const struct trial_plan plan = { .stride = round->stride, .known = function };
	struct class_states probed;
	struct trial trial;
	int error = trial_init(&trial, NULL);

	trial.observes = round->observes;
	trial.has_no_tables = true;
	if (!error)
		error = run_probed(test, &trial, oracle, &plan, &probed);
	if (!error) {
		expect_states(&finding, &probed, unprobed);
		sum_up(&finding, &trial, oracle);
		error = kstrobe_array_push(&test->findings, finding);
	}
	trial_deinit(&trial);
	return error;
}

/* The code is read once, before any probe has touched it. */
int selftest_kprobes(struct selftest *test, const struct oracle *oracle)
{
	struct kstrobe_kernel_function function = { 0 };
	struct kstrobe_match match = { 0 };
	struct class_states unprobed;
	int error = call_class(test, oracle, 0, &unprobed, &match.start);
	size_t i;

	if (error)
		return error;
	error = kstrobe_kernel_function_init(&function, test->device, &match);
	if (error)
		kstrobe_set_error("cannot read the code of %s: %s", oracle->class->name,
				  strerror(-error));
	function.code.bytes = kstrobe_bytes_take(&function.code.bytes, oracle->size);
	for (i = 0; i < ARRAY_SIZE(rounds) && !error; i++)
		error = run_round(test, oracle, &rounds[i], &function, &unprobed);
	kstrobe_kernel_function_deinit(&function);
	return error;
}

int selftest_scenarios(struct selftest *test)
{
	struct kstrobe_probetest_scenario scenario = { 0 };

	for (; !ioctl(test->companion, KSTROBE_PROBETEST_SCENARIO, &scenario); scenario.index++) {
		struct finding finding = selftest_begin(test, "kprobe", scenario.name);

		scenario.run = 1;
		if (ioctl(test->companion, KSTROBE_PROBETEST_SCENARIO, &scenario))
			break;
		scenario.run = 0;
		finding.hits = scenario.hits;
		if (*scenario.failure)
			finding_mark_wrong(&finding, "%s", scenario.failure);
		if (scenario.error) {
			finding.outcome = OUTCOME_SKIPPED;
			finding_set_reason(&finding, "%s",
					   scenario.error == ESTALE ? KSTROBE_STALE_BUG :
					   "it needs a kernel with CONFIG_KRETPROBES");
		}
		if (kstrobe_array_push(&test->findings, finding))
			return -ENOMEM;
	}
	if (errno != ENOENT)
		return kstrobe_fail(kstrobe_errno(), "cannot run a scenario: %s", strerror(errno));
	return 0;
}
