// SPDX-License-Identifier: GPL-2.0-only
/* Checks the kernel's probes on known code: the companion module's, and this program's. */
#include <fcntl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/log.h"
#include "check/selftest.h"
#include "device/device.h"
#include "device/module.h"
#include "event/refusal.h"

void selftest_init(struct selftest *test, announce_fn announce, bool inject_fault)
{
	*test = (struct selftest) {
		.announce = announce,
		.inject_fault = inject_fault,
		.device = -1,
		.companion = -1,
	};
}

void selftest_deinit(struct selftest *test)
{
	free(test->findings.at);
}

struct finding selftest_begin(const struct selftest *test, const char *group, const char *name)
{
	struct finding finding = { .outcome = OUTCOME_VERIFIED };

	finding_set_name(&finding, "%s/%s", group, name);
	test->announce("testing", finding.name);
	return finding;
}

bool selftest_has(struct finding *finding, int device, enum kstrobe_source_kind kind)
{
	if (!kstrobe_kind_check(device, kind))
		return true;
	finding->outcome = OUTCOME_SKIPPED;
	finding_set_reason(finding, "%s", kstrobe_last_error());
	return false;
}

/* Without kprobes there is no companion, and the uprobes may still be there to test. */
static int open_companion(struct selftest *test)
{
	struct finding finding = { .name = "kprobe" };

	test->device = kstrobe_device_open();
	if (test->device < 0)
		return test->device;
	if (!selftest_has(&finding, test->device, KSTROBE_SOURCE_KPROBE))
		return kstrobe_array_push(&test->findings, finding);
	test->companion = kstrobe_module_open(KSTROBE_PROBETEST_MODULE);
	if (test->companion < 0)
		return test->companion;
	return 0;
}

static int test_class(struct selftest *test, const struct kstrobe_class *class)
{
	struct oracle oracle;
	int error = oracle_init(&oracle, class);

	if (error)
		return error;
	if (test->companion >= 0) {
		error = selftest_kprobes(test, &oracle);
		if (error)
			return error;
	}
	return selftest_uprobes(test, &oracle);
}

static int run_all(struct selftest *test)
{
	const struct kstrobe_class *class;
	struct finding finding = { .name = "classes", .outcome = OUTCOME_SKIPPED };
	int error;

	if (!kstrobe_classes->start) {
		finding_set_reason(&finding, "only a 64-bit kstrobe, such as the bundle's, can run their instructions");
		return kstrobe_array_push(&test->findings, finding);
	}
	for (class = kstrobe_classes; class->start; class++) {
		error = test_class(test, class);
		if (error)
			return error;
	}
	if (test->companion >= 0) {
		error = selftest_scenarios(test);
		if (error)
			return error;
	}
	return selftest_uretprobe(test);
}

int selftest_run(struct selftest *test)
{
	bool was_loaded = !access("/sys/module/" KSTROBE_PROBETEST_MODULE, F_OK);
	int error = open_companion(test);

	if (!error)
		error = run_all(test);
	if (!error)
		error = selftest_32_bit(test);
	if (test->device >= 0)
		close(test->device);
	if (test->companion >= 0)
		close(test->companion);
	if (test->companion >= 0 && !was_loaded)
		syscall(SYS_delete_module, KSTROBE_PROBETEST_MODULE, O_NONBLOCK);
	return error;
}
