// SPDX-License-Identifier: GPL-2.0-only
/* The self-test of uprobes, on this program's own copy of the classes. */
#include <fcntl.h>
#include <unistd.h>

#include "base/log.h"
#include "check/selftest.h"
#include "device/device.h"
#include "elf/self.h"
#include "event/code.h"
#include "isa/a64_decode.h"

#define DEPTH 20
/* uprobes take no instruction with this prefix. */
#define X86_LOCK 0xf0

struct own_probes {
	int device, program;
	const struct kstrobe_machine *machine;
};

/* The caller calls own_probes_deinit() even after an error. */
static int own_probes_init(struct own_probes *own)
{
	*own = (struct own_probes) { .device = -1 };
	own->program = open("/proc/self/exe", O_RDONLY | O_CLOEXEC);
	if (own->program < 0)
		return kstrobe_fail(kstrobe_errno(), "/proc/self/exe: %s", strerror(errno));
	own->device = kstrobe_device_open();
	if (own->device < 0)
		return own->device;
	return kstrobe_device_machine(own->device, &own->machine);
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
	int error;

	request.site.offset = kstrobe_own_offset(address);
	error = kstrobe_device_call(own->device, KSTROBE_IOC_CHECK_ARM, &request);
	if (error)
		return error;
	if (request.verdict)
		return -(int)request.verdict;
	return (int)request.id;
}

static uint64_t hits_of(const struct own_probes *own, int id)
{
	struct kstrobe_ioc_check_read reply = { .id = id };

	kstrobe_device_call(own->device, KSTROBE_IOC_CHECK_READ, &reply);
	return reply.hits;
}

/* What a sound kernel does with a uprobe on one instruction. */
struct prediction {
	bool is_unsafe;		/* it is not tried, since a faulty kernel would crash */
	enum kstrobe_expectation expectation;
	const char *description;	/* of an instruction that must be refused */
};

static struct prediction predict_a64(uint32_t opcode)
{
	struct kstrobe_a64_insn insn = kstrobe_a64_decode(opcode);
	struct prediction prediction = {
		/* A kernel that does take a literal load reads the literal unchecked. */
		.is_unsafe = insn.class == KSTROBE_A64_LOAD_LITERAL,
		.expectation = KSTROBE_MUST_ARM,
		.description = kstrobe_a64_describe(insn.class),
	};

	if (prediction.is_unsafe || insn.class == KSTROBE_A64_OTHER_HINT)
		prediction.expectation = KSTROBE_MAY_REFUSE;
	else if (insn.treatment == KSTROBE_A64_REJECT)
		prediction.expectation = KSTROBE_MUST_REFUSE;
	return prediction;
}

static struct prediction predict(const struct kstrobe_code *code, size_t offset)
{
	struct prediction prediction = { .expectation = KSTROBE_MUST_ARM };

	switch ((enum kstrobe_isa_id)code->machine->isa) {
	case KSTROBE_ISA_X86_64:
		if (code->bytes.at[offset] == X86_LOCK)
			prediction.expectation = KSTROBE_MAY_REFUSE;
		break;
	case KSTROBE_ISA_A64:
		prediction = predict_a64(kstrobe_code_word(code, offset));
		break;
	default:
		break;
	}
	return prediction;
}

/*
 * Stores the id of each instruction's probe in @ids, which starts zeroed. Returns how many have
 * none.
 */
static size_t arm_class(struct finding *finding, const struct own_probes *own,
			const struct oracle *oracle, int ids[MAX_CLASS_SIZE])
{
	uint8_t copy[MAX_CLASS_SIZE] = { 0 };
	const struct kstrobe_code code = {
		.machine = own->machine,
		.bytes = kstrobe_bytes(copy, oracle->size),
	};
	size_t offset, length, refused = 0;

	/* The code is decoded from a copy, since each probe changes the original. */
	memcpy(copy, oracle->class->start, oracle->size);
	for (offset = 0; (length = kstrobe_code_length(&code, offset)); offset += length) {
		struct prediction prediction = predict(&code, offset);
		int result = -EINVAL;

		if (!prediction.is_unsafe)
			result = arm(own, KSTROBE_SOURCE_UPROBE, oracle->class->start + offset);
		if (result < 0)
			refused++;
		else
			ids[offset] = result;

		if (result < 0 && oracle->runs[offset] &&
		    prediction.expectation == KSTROBE_MUST_ARM)
			finding_mark_wrong(finding, "the kernel refused +0x%zx with %s", offset,
					   kstrobe_errno_name(-result));
		if (result > 0 && prediction.expectation == KSTROBE_MUST_REFUSE)
			finding_mark_wrong(finding, "the kernel armed +0x%zx, which is %s", offset,
					   prediction.description);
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
	if (error)
		return error;
	return kstrobe_array_push(&test->findings, finding);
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
		finding_mark_wrong(finding, "the kernel refused it with %s",
				   kstrobe_errno_name(-id));
		return;
	}
	__asm__("" : "+r" (call));
	result = call(DEPTH);
	finding->hits = hits_of(own, id);
	if (result != DEPTH || finding->hits != DEPTH + 1)
		finding_mark_wrong(finding, "%d calls gave %ld and %ju returns", DEPTH + 1, result,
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
	if (error)
		return error;
	return kstrobe_array_push(&test->findings, finding);
}
