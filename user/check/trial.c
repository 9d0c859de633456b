// SPDX-License-Identifier: GPL-2.0-only
/* Arms counting probes on kernel code, and judges what the kernel did with each. */
#include <elf.h>
#include <inttypes.h>
#include <unistd.h>

#include "base/log.h"
#include "check/compare.h"
#include "check/trial.h"
#include "device/device.h"

int trial_init(struct trial *trial, announce_fn announce)
{
	struct kstrobe_ioc_info info = { 0 };

	*trial = (struct trial) { kstrobe_device_open(), announce };
	if (trial->device < 0)
		return trial->device;
	kstrobe_device_call(trial->device, KSTROBE_IOC_INFO, &info);
	trial->machine = info.machine;
	trial->observes = info.machine == EM_AARCH64;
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
	return kstrobe_array_push(&trial->sites, site) ?:
	       kstrobe_array_push(&trial->findings, *finding);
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
	const char *blacklisted;
	unsigned int twin;
};

/* As objdump shows it. */
static void set_opcode(struct finding *finding, const struct kstrobe_code *code, size_t offset)
{
	size_t i, length = code && kstrobe_code_is_boundary(code, offset) ?
			   kstrobe_code_length(code, offset) : 0;

	if (length && code->machine == EM_AARCH64)
		snprintf(finding->opcode, sizeof(finding->opcode), "%08" PRIx32,
			 kstrobe_code_word(code, offset));
	for (i = 0; i < length && code->machine != EM_AARCH64; i++)
		snprintf(finding->opcode + 2 * i, 3, "%02x", code->bytes.at[offset + i]);
}

static void name_site(struct finding *finding, const struct subject *subject)
{
	const struct kstrobe_match *match = &subject->match;
	char twin[16] = "", place[24] = "%return";

	if (subject->twin)
		snprintf(twin, sizeof(twin), "@%u", subject->twin + 1);
	if (!finding->is_return)
		snprintf(place, sizeof(place), "+0x%" PRIx64, match->offset);
	finding_set_name(finding, "%s%s%s%s%s", match->file ?: "", match->file ? ":" : "",
			 match->symbol, twin, place);
}

static int ask_kernel(const struct subject *subject, struct kstrobe_ioc_check_arm *request)
{
	struct kstrobe_held_site held;
	int error = kstrobe_held_site_init(&held, &subject->match);

	request->site = held.site;
	error = error ?:
		kstrobe_device_call(subject->trial->device, KSTROBE_IOC_CHECK_ARM, request);
	kstrobe_held_site_deinit(&held);
	if (error == -ENOSPC)
		return kstrobe_fail(error,
				    "one run holds at most 4096 probes; check fewer functions");
	if (error == -ENOMEM || error == -EINTR)
		return kstrobe_fail(error, "cannot arm a probe: %s", strerror(-error));
	request->verdict = error ? (uint32_t)-error : request->verdict;
	return 0;
}

/* A site that was asked for by name has to arm. Among all of a function's, some need not. */
static void judge_verdict(struct finding *finding, const struct subject *subject,
			  enum kstrobe_source_kind kind, bool asked_for)
{
	struct kstrobe_forecast forecast = { KSTROBE_MAY_REFUSE };

	if (subject->code)
		forecast = kstrobe_code_forecast(subject->code, subject->match.offset);
	if (forecast.by_table && subject->trial->has_no_tables)
		forecast.outlook = KSTROBE_MUST_ARM;
	finding->outcome = finding->armed ? OUTCOME_UNHIT : OUTCOME_REFUSED;
	if (finding->armed) {
		if (forecast.outlook == KSTROBE_MUST_REFUSE)
			finding_condemn(finding, "the kernel armed it, but %s", forecast.reason);
		return;
	}

	if (finding->error == EDEADLK) {
		finding->outcome = OUTCOME_UNSAFE;
		finding_set_reason(finding, "not tried, since a probe there could crash the kernel");
		return;
	}
	finding->fails = asked_for || subject->blacklisted || forecast.outlook == KSTROBE_MUST_ARM;
	if (subject->blacklisted)
		finding_set_reason(finding, "%s", subject->blacklisted);
	else if (!finding->fails && finding->error != ESHUTDOWN)
		finding_set_reason(finding, "%s", forecast.reason);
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
		request.id, subject->code ? kstrobe_code_word(subject->code, offset) : 0 });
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

/* Fails with -EBUSY if someone else's probe hides the code. */
static int read_function(struct trial *trial, const struct kstrobe_match *match,
			 const struct kstrobe_kernel_function **result)
{
	bool probed = kstrobe_function_is_probed(match);
	struct kstrobe_kernel_function function;
	int error = kstrobe_kernel_function_init(&function, trial->device, match);
	size_t i = 0;

	while (i < trial->functions.nr && trial->functions.at[i].address != function.address)
		i++;
	if (!error && i == trial->functions.nr) {
		error = probed ? -EBUSY : kstrobe_array_push(&trial->functions, function);
		function.memory = error ? function.memory : NULL;
	}
	kstrobe_kernel_function_deinit(&function);
	*result = error ? NULL : &trial->functions.at[i];
	return error;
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
		trial, *match, NULL, kstrobe_function_refusal(match), plan->twin,
	};
	const struct kstrobe_kernel_function *function = plan->known;
	int error = function ? 0 : read_function(trial, match, &function);
	uint64_t offset = match->offset;

	if (function) {
		subject.code = &function->code;
		offset += match->start ? match->start - function->address : 0;
		subject.match.start = function->address;
	}
	error = error && plan->stride && error != -ENOENT ? cannot_read(match, error) : 0;

	trial->nr_functions++;
	if (!error && (plan->at_offset || (plan->stride && !subject.code)))
		error = arm_site(&subject, KSTROBE_SOURCE_KPROBE, offset, true);
	if (!error && plan->stride && subject.code)
		error = arm_every(&subject, plan);
	if (!error && plan->on_return)
		error = arm_site(&subject, KSTROBE_SOURCE_KRETPROBE, 0, true);
	return error;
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
	if (trial->machine != EM_AARCH64 || !*finding->opcode)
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
