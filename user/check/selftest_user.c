// SPDX-License-Identifier: GPL-2.0-only
/* The self-test of uprobes, on this program's own copy of the classes. */
#include <elf.h>
#include <fcntl.h>
#include <unistd.h>

#include "base/files.h"
#include "base/log.h"
#include "check/selftest.h"
#include "device/device.h"
#include "event/code.h"
#include "isa/a64_decode.h"

#define DEPTH 20
/* uprobes take no instruction with this prefix. */
#define X86_LOCK 0xf0

struct own_probes {
	int device, program;
	uint16_t machine;
};

static int own_probes_init(struct own_probes *own)
{
	struct kstrobe_ioc_info info = { 0 };

	own->program = open("/proc/self/exe", O_RDONLY | O_CLOEXEC);
	if (own->program < 0) {
		own->device = -1;
		return kstrobe_fail(kstrobe_errno(), "/proc/self/exe: %s", strerror(errno));
	}
	own->device = kstrobe_device_open();
	kstrobe_device_call(own->device, KSTROBE_IOC_INFO, &info);
	own->machine = info.machine;
	return MIN(own->device, 0);
}

static void own_probes_deinit(struct own_probes *own)
{
	if (own->device >= 0)
		close(own->device);
	if (own->program >= 0)
		close(own->program);
}

/* Returns the probe's id, or the kernel's refusal. */
static int arm(const struct own_probes *own, enum kstrobe_source_kind kind, const void *address)
{
	struct kstrobe_ioc_check_arm request = { .kind = kind, .site.fd = own->program };

	request.site.offset = kstrobe_own_offset(address);
	return kstrobe_device_call(own->device, KSTROBE_IOC_CHECK_ARM, &request) ?:
	       -(int)request.verdict ?: (int)request.id;
}

static uint64_t hits_of(const struct own_probes *own, int id)
{
	struct kstrobe_ioc_check_read reply = { .id = id };

	kstrobe_device_call(own->device, KSTROBE_IOC_CHECK_READ, &reply);
	return reply.hits;
}

/* Stores each instruction's probe, or 0. Returns how many were refused. */
static size_t arm_class(struct finding *finding, const struct own_probes *own,
			const struct oracle *oracle, int ids[MAX_CLASS_SIZE])
{
	uint8_t copy[MAX_CLASS_SIZE];
	const struct kstrobe_code code = { own->machine, kstrobe_bytes(copy, oracle->size) };
	size_t offset, length, refused = 0;

	memcpy(copy, oracle->class->start, oracle->size);
	for (offset = 0; (length = kstrobe_code_length(&code, offset)); offset += length) {
		struct kstrobe_a64_insn insn = { KSTROBE_A64_DATA, KSTROBE_A64_STEP };
		int result = -EINVAL;

		if (own->machine == EM_AARCH64)
			insn = kstrobe_a64_decode(kstrobe_code_word(&code, offset));
		/* A kernel that does take it reads the literal unchecked, and can crash. */
		if (insn.class != KSTROBE_A64_LOAD_LITERAL)
			result = arm(own, KSTROBE_SOURCE_UPROBE, oracle->class->start + offset);
		ids[offset] = MAX(result, 0);
		refused += result < 0;

		if (result < 0 && oracle->runs[offset] && insn.treatment != KSTROBE_A64_REJECT &&
		    insn.class != KSTROBE_A64_LOAD_LITERAL &&
		    (own->machine == EM_AARCH64 || copy[offset] != X86_LOCK))
			finding_condemn(finding, "the kernel refused +0x%zx with %s", offset,
					kstrobe_errno_name(-result));
		if (result > 0 && insn.treatment == KSTROBE_A64_REJECT &&
		    insn.class != KSTROBE_A64_OTHER_HINT)
			finding_condemn(finding, "the kernel armed +0x%zx, which is %s", offset,
					kstrobe_a64_describe(insn.class));
	}
	return refused;
}

static void check_class(struct finding *finding, const struct own_probes *own,
			const struct oracle *oracle)
{
	struct class_states probed, unprobed = class_run_here(oracle->class);
	int ids[MAX_CLASS_SIZE] = { 0 };
	size_t offset, armed = 0, refused = arm_class(finding, own, oracle, ids);

	probed = class_run_here(oracle->class);
	expect_states(finding, &probed, &unprobed);
	for (offset = 0; offset < oracle->size; offset++) {
		if (ids[offset])
			expect_runs(finding, oracle, offset, hits_of(own, ids[offset]));
		armed += !!ids[offset];
	}
	if (finding->outcome == OUTCOME_VERIFIED)
		finding_set_reason(finding, "%zu armed; %zu rightly refused, or unsafe to try",
				   armed, refused);
}

int selftest_uprobes(struct selftest *test, const struct oracle *oracle)
{
	struct finding finding = selftest_begin(test, "uprobe", oracle->class->name);
	struct own_probes own;
	int error = own_probes_init(&own);

	if (!error && selftest_has(&finding, own.device, KSTROBE_SOURCE_UPROBE))
		check_class(&finding, &own, oracle);
	own_probes_deinit(&own);
	return error ?: kstrobe_array_push(&test->findings, finding);
}

/* Returns its argument, by as many calls of itself. */
static noinline long recurse(long depth)
{
	long (*again)(long depth) = recurse, result = 0;

	__asm__("" : "+r" (again));
	if (depth)
		result = again(depth - 1);
	__asm__("" : "+r" (result));
	return result + !!depth;
}

static void check_returns(struct finding *finding, const struct own_probes *own)
{
	int id = arm(own, KSTROBE_SOURCE_URETPROBE, recurse);
	long (*call)(long depth) = recurse, result;

	if (id < 0) {
		finding_condemn(finding, "the kernel refused it with %s", kstrobe_errno_name(-id));
		return;
	}
	__asm__("" : "+r" (call));
	result = call(DEPTH);
	finding->hits = hits_of(own, id);
	if (result != DEPTH || finding->hits != DEPTH + 1)
		finding_condemn(finding, "%d calls gave %ld and %ju returns", DEPTH + 1, result,
				(uintmax_t)finding->hits);
}

int selftest_uretprobe(struct selftest *test)
{
	struct finding finding = selftest_begin(test, "uprobe", "return_under_recursion");
	struct own_probes own;
	int error = own_probes_init(&own);

	if (!error && selftest_has(&finding, own.device, KSTROBE_SOURCE_URETPROBE))
		check_returns(&finding, &own);
	own_probes_deinit(&own);
	return error ?: kstrobe_array_push(&test->findings, finding);
}
