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

	test->companion = -1;
	test->device = kstrobe_device_open();
	if (test->device < 0)
		return test->device;
	if (!selftest_has(&finding, test->device, KSTROBE_SOURCE_KPROBE))
		return kstrobe_array_push(&test->findings, finding);
	test->companion = kstrobe_module_open(KSTROBE_PROBETEST_MODULE);
	return MIN(test->companion, 0);
}

static int run_all(struct selftest *test)
{
	const struct kstrobe_class *class;
	struct oracle oracle;
	int error = 0;

	for (class = kstrobe_classes; class->start && !error; class++) {
		error = oracle_init(&oracle, class);
		if (!error && test->companion >= 0)
			error = selftest_kprobes(test, &oracle);
		error = error ?: selftest_uprobes(test, &oracle);
	}
	if (!error && test->companion >= 0)
		error = selftest_scenarios(test);
	return error ?: selftest_uretprobe(test);
}

int selftest_run(struct selftest *test)
{
	bool was_loaded = !access("/sys/module/" KSTROBE_PROBETEST_MODULE, F_OK);
	int error = open_companion(test) ?: run_all(test);

	if (test->device >= 0)
		close(test->device);
	if (test->companion >= 0)
		close(test->companion);
	if (test->companion >= 0 && !was_loaded)
		syscall(SYS_delete_module, KSTROBE_PROBETEST_MODULE, O_NONBLOCK);
	return error;
}
