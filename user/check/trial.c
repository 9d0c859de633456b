// SPDX-License-Identifier: GPL-2.0-only
/* Arms counting probes on kernel code, and judges what the kernel did with each. */
#include <inttypes.h>
#include <unistd.h>

#include "base/log.h"
#include "check/compare.h"
#include "check/trial.h"
#include "device/device.h"

int trial_init(struct trial *trial, announce_fn announce)
{
	int error;

	*trial = (struct trial) { .device = kstrobe_device_open(), .announce = announce };
	if (trial->device < 0)
		return trial->device;
	error = kstrobe_device_machine(trial->device, &trial->machine);
	if (error)
		return error;
	trial->observes = trial->machine->isa == KSTROBE_ISA_A64;
	return 0;
}

void trial_deinit(struct trial *trial)
{
	size_t i;

	if (trial->device >= 0)
		close(trial->device);
	for (i = 0; i < trial->functions.nr; i++)
		kstrobe_kernel_function_deinit(&trial->functions.at[i]);
	free(trial->functions.at);
	free(trial->findings.at);
	free(trial->sites.at);
}

static int add(struct trial *trial, const struct finding *finding, struct trial_site site)
{
	if (kstrobe_array_push(&trial->sites, site))
		return -ENOMEM;
	return kstrobe_array_push(&trial->findings, *finding);
}

int trial_add_unknown(struct trial *trial, const char *name)
{
	struct finding finding = {
		.outcome = OUTCOME_REFUSED, .is_site = true, .fails = true, .error = ENOENT,
		.function = ++trial->nr_functions,
	};

	finding_set_name(&finding, "%s", name);
	finding_set_reason(&finding, "%s", kstrobe_last_error());
	return add(trial, &finding, (struct trial_site) { 0 });
}

/* One function, while its sites are being armed. */
struct subject {
	struct trial *trial;
	struct kstrobe_match match;
	const struct kstrobe_code *code;	/* NULL if it could not be read */
	const char *blacklisted;		/* why no site in it can arm, or NULL */
	unsigned int namesakes;
};

/* Writes the instruction at @offset in hexadecimal, as objdump shows it. */
static void set_opcode(struct finding *finding, const struct kstrobe_code *code, size_t offset)
{
	size_t i, length;

	if (!code || !kstrobe_code_is_boundary(code, offset))
		return;
	length = kstrobe_code_length(code, offset);
	if (length && code->machine->isa == KSTROBE_ISA_A64) {
		snprintf(finding->opcode, sizeof(finding->opcode), "%08" PRIx32,
			 kstrobe_code_word(code, offset));
		return;
	}
	for (i = 0; i < length; i++)
		snprintf(finding->opcode + 2 * i, 3, "%02x", code->bytes.at[offset + i]);
}

static void name_site(struct finding *finding, const struct subject *subject)
{
	const struct kstrobe_match *match = &subject->match;
	char ordinal[16] = "", place[24] = "%return";

	if (subject->namesakes)
		snprintf(ordinal, sizeof(ordinal), "@%u", subject->namesakes + 1);
	if (!finding->is_return)
		snprintf(place, sizeof(place), "+0x%" PRIx64, match->offset);
	finding_set_name(finding, "%s%s%s%s%s", match->file ?: "", match->file ? ":" : "",
			 match->symbol, ordinal, place);
}

static int ask_kernel(const struct subject *subject, struct kstrobe_ioc_check_arm *request)
{
	struct kstrobe_held_site held;
	int error = kstrobe_held_site_init(&held, &subject->match);

	request->site = held.site;
	if (!error)
		error = kstrobe_device_call(subject->trial->device, KSTROBE_IOC_CHECK_ARM, request);
	kstrobe_held_site_deinit(&held);
	if (error == -ENOSPC)
		return kstrobe_fail(error,
				    "one run holds at most 4096 probes; check fewer functions");
	if (error == -ENOMEM || error == -EINTR)
		return kstrobe_fail(error, "cannot arm a probe: %s", strerror(-error));
	if (error)
		request->verdict = -error;
	return 0;
}

/* A site that was asked for by name has to arm. Among all of a function's, some need not. */
static void judge_verdict(struct finding *finding, const struct subject *subject,
			  enum kstrobe_source_kind kind, bool asked_for)
{
	struct kstrobe_prediction prediction = { .expectation = KSTROBE_MAY_REFUSE };

	if (subject->code)
		prediction = kstrobe_code_predict(subject->code, subject->match.offset);
	if (prediction.by_table && subject->trial->has_no_tables)
		prediction.expectation = KSTROBE_MUST_ARM;
	finding->outcome = finding->armed ? OUTCOME_UNHIT : OUTCOME_REFUSED;
	if (finding->armed) {
		if (prediction.expectation == KSTROBE_MUST_REFUSE)
			finding_mark_wrong(finding, "the kernel armed it, but %s",
					   prediction.reason);
		return;
	}

	if (finding->error == EDEADLK) {
		finding->outcome = OUTCOME_UNSAFE;
		finding_set_reason(finding,
				   "not tried, since a probe there could crash the kernel");
		return;
	}
	finding->fails = asked_for || subject->blacklisted ||
			 (prediction.expectation == KSTROBE_MUST_ARM && finding->error != ESTALE);
	if (subject->blacklisted)
		finding_set_reason(finding, "%s", subject->blacklisted);
	else if (!finding->fails && finding->error != ESHUTDOWN && finding->error != ESTALE)
		finding_set_reason(finding, "%s", prediction.reason);
	else
		kstrobe_refusal_explain(kind, &subject->match, subject->code, -finding->error,
					finding->reason, sizeof(finding->reason));
}

static int arm_site(struct subject *subject, enum kstrobe_source_kind kind, uint64_t offset,
		    bool asked_for)
{
	struct trial *trial = subject->trial;
	struct kstrobe_ioc_check_arm request = { .kind = kind };
	struct finding finding = {
		.is_site = true, .is_return = kstrobe_kind_is_return(kind), .offset = offset,
		.function = trial->nr_functions,
	};
	int error;

	subject->match.offset = offset;
	name_site(&finding, subject);
	set_opcode(&finding, subject->code, offset);
	if (trial->observes && !finding.is_return)
		request.flags = KSTROBE_CHECK_OBSERVE;
	if (trial->announce)
		trial->announce("arming", finding.name);
	error = ask_kernel(subject, &request);
	if (error)
		return error;

	finding.armed = !request.verdict;
	finding.error = (int)request.verdict;
	judge_verdict(&finding, subject, kind, asked_for);
	return add(trial, &finding, (struct trial_site) {
		.id = request.id,
		.word = subject->code ? kstrobe_code_word(subject->code, offset) : 0,
	});
}

static int arm_every(struct subject *subject, const struct trial_plan *plan)
{
	size_t end = plan->known ? kstrobe_bytes_left(&subject->code->bytes) :
				   kstrobe_code_end(subject->code);
	size_t count = 0, offset;
	int error = 0;

	for (offset = 0; offset < end && !error; count++) {
		if (count % plan->stride == plan->stride / 2)
			error = arm_site(subject, KSTROBE_SOURCE_KPROBE, offset, false);
		offset += kstrobe_code_length(subject->code, offset) ?: end;
	}
	return error;
}

/* Returns the function at @address as it was before the trial probed it, or NULL. */
static const struct kstrobe_kernel_function *find_function(const struct trial *trial,
							   uint64_t address)
{
	size_t i;

	for (i = 0; i < trial->functions.nr; i++) {
		if (trial->functions.at[i].address == address)
			return &trial->functions.at[i];
	}
	return NULL;
}

/* Fails with -EBUSY if someone else's probe hides the code. */
static int read_function(struct trial *trial, const struct kstrobe_match *match,
			 const struct kstrobe_kernel_function **result)
{
	bool probed = kstrobe_function_is_probed(match);
	struct kstrobe_kernel_function function;
	int error = kstrobe_kernel_function_init(&function, trial->device, match);

	if (!error && !find_function(trial, function.address)) {
		error = probed ? -EBUSY : kstrobe_array_push(&trial->functions, function);
		/* The trial now owns the code. */
		if (!error)
			function.memory = NULL;
	}
	kstrobe_kernel_function_deinit(&function);
	if (error)
		return error;
	*result = find_function(trial, function.address);
	return 0;
}

static int cannot_read(const struct kstrobe_match *match, int error)
{
	const char *why = error == -EBUSY ? "another kprobe is in it" : strerror(-error);

	return kstrobe_fail(error, "cannot read the code of %s: %s", match->symbol,
			    error == -EPERM ? "that needs CAP_SYS_RAWIO" : why);
}

int trial_arm(struct trial *trial, const struct kstrobe_match *match, const struct trial_plan *plan)
{
	struct subject subject = {
		.trial = trial,
		.match = *match,
		.blacklisted = kstrobe_function_refusal(match),
		.namesakes = plan->namesakes,
	};
	const struct kstrobe_kernel_function *function = plan->known;
	uint64_t offset = match->offset;
	int error;

	/* Only a probe on every instruction has to have the code. */
	if (!function) {
		error = read_function(trial, match, &function);
		if (error && error != -ENOENT && plan->stride)
			return cannot_read(match, error);
	}
	if (function) {
		subject.code = &function->code;
		subject.match.start = function->address;
		if (match->start)
			offset += match->start - function->address;
	}

	trial->nr_functions++;
	if (plan->at_offset || (plan->stride && !subject.code)) {
		error = arm_site(&subject, KSTROBE_SOURCE_KPROBE, offset, true);
		if (error)
			return error;
	}
	if (plan->stride && subject.code) {
		error = arm_every(&subject, plan);
		if (error)
			return error;
	}
	return plan->on_return ? arm_site(&subject, KSTROBE_SOURCE_KRETPROBE, 0, true) : 0;
}

/* A literal may lie outside the function that loads it. */
static bool read_literal(void *context, uint64_t address, void *to, size_t size)
{
	const struct trial *trial = context;
	const struct kstrobe_match match = { .start = address };
	struct kstrobe_kernel_function holder;
	struct kstrobe_bytes bytes = { .bad = true };

	if (!kstrobe_kernel_function_init(&holder, trial->device, &match)) {
		bytes = kstrobe_bytes_from(holder.code.bytes, address - holder.address);
		bytes = kstrobe_bytes_take(&bytes, size);
	}
	if (!bytes.bad)
		memcpy(to, bytes.at, size);
	kstrobe_kernel_function_deinit(&holder);
	return !bytes.bad;
}

static int judge_site(struct trial *trial, struct finding *finding, const struct trial_site *site)
{
	struct kstrobe_observation seen[KSTROBE_MAX_OBSERVATIONS];
	struct kstrobe_ioc_check_read reply = { .id = site->id, .observations = (uintptr_t)seen };
	int error = kstrobe_device_call(trial->device, KSTROBE_IOC_CHECK_READ, &reply);
	uint32_t i;

	if (error)
		return kstrobe_fail(error, "cannot read a probe's counts: %s", strerror(-error));
	finding->hits = reply.hits;
	finding->missed = reply.missed;
	finding->mechanism = reply.mechanism;
	finding->handling = reply.handling;
	if (reply.hits && finding->outcome == OUTCOME_UNHIT)
		finding->outcome = OUTCOME_VERIFIED;
	if (trial->machine->isa != KSTROBE_ISA_A64 || !*finding->opcode)
		return 0;

	compare_handling(finding, site->word);
	for (i = 0; i < reply.nr_observations; i++)
		compare_effect(finding, site->word, &seen[i], read_literal, trial);
	return 0;
}

int trial_judge(struct trial *trial)
{
	int error = 0;
	size_t i;

	for (i = 0; i < trial->findings.nr && !error; i++) {
		if (trial->findings.at[i].armed)
			error = judge_site(trial, &trial->findings.at[i], &trial->sites.at[i]);
	}
	return error;
}
