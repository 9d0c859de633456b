// SPDX-License-Identifier: GPL-2.0-only
/* Hands a match to the module, and puts the kernel's refusal of it into words. */
#include <unistd.h>

#include "base/log.h"
#include "device/device.h"
#include "event/refusal.h"
#include "os/files.h"

#define KPROBES		"/sys/kernel/debug/kprobes/"
#define MAX_FUNCTION	(1U << 20)
#define LEAVING_TRIES	50

int kstrobe_held_site_init(struct kstrobe_held_site *held, const struct kstrobe_match *match)
{
	*held = (struct kstrobe_held_site) { .site.offset = match->start + match->offset };
	if (match->open_as) {
		held->site.fd = kstrobe_open_regular(match->open_as);
		if (held->site.fd < 0)
			return held->site.fd;
		held->has_file = true;
		return 0;
	}
	if (match->start)
		return 0;

	/* The kernel hides the function's address, so the module has to look up its name. */
	held->site.symbol = (uintptr_t)held->symbol;
	if (snprintf(held->symbol, sizeof(held->symbol), "%s%s%s", match->file ?: "",
		     match->file ? ":" : "", match->symbol) >= KSTROBE_SYMBOL_MAX)
		return -ENAMETOOLONG;
	return 0;
}

void kstrobe_held_site_deinit(struct kstrobe_held_site *held)
{
	if (held->has_file)
		close(held->site.fd);
}

int kstrobe_kernel_function_init(struct kstrobe_kernel_function *function, int device,
				 const struct kstrobe_match *match)
{
	struct kstrobe_ioc_function request = { .address = match->start };
	struct kstrobe_held_site held;
	int error;

	*function = (struct kstrobe_kernel_function) { 0 };
	error = kstrobe_device_machine(device, &function->code.machine);
	if (error)
		return error;

	/*
	 * The first request finds the function's address and size, and the second reads its code.
	 */
	error = kstrobe_held_site_init(&held, match);
	request.symbol = held.site.symbol;
	if (!error)
		error = kstrobe_device_call(device, KSTROBE_IOC_FUNCTION, &request);
	kstrobe_held_site_deinit(&held);
	if (error)
		return error;

	request.symbol = 0;
	request.code_size = MIN(request.function_size, MAX_FUNCTION);
	function->memory = calloc(1, request.code_size + 1);
	if (!function->memory)
		return -ENOMEM;
	request.code = (uintptr_t)function->memory;
	function->address = request.address;
	function->code.bytes = kstrobe_bytes(function->memory, request.code_size);
	return kstrobe_device_call(device, KSTROBE_IOC_FUNCTION, &request);
}

void kstrobe_kernel_function_deinit(struct kstrobe_kernel_function *function)
{
	free(function->memory);
}

int kstrobe_kind_check(int device, enum kstrobe_source_kind kind)
{
	static const struct {
		uint64_t feature;
		const char *what, *option;
	} needs[] = {
		[KSTROBE_SOURCE_PERF] = {
			.feature = KSTROBE_FEATURE_TRACEPOINT,
			.what = "tracepoints",
			.option = "CONFIG_EVENT_TRACING and CONFIG_PERF_EVENTS",
		},
		[KSTROBE_SOURCE_KPROBE] = {
			.feature = KSTROBE_FEATURE_KPROBE,
			.what = "kprobes",
			.option = "CONFIG_KPROBES",
		},
		[KSTROBE_SOURCE_KRETPROBE] = {
			.feature = KSTROBE_FEATURE_KRETPROBE,
			.what = "kretprobes",
			.option = "CONFIG_KPROBES and CONFIG_KRETPROBES",
		},
		[KSTROBE_SOURCE_UPROBE] = {
			.feature = KSTROBE_FEATURE_UPROBE,
			.what = "uprobes",
			.option = "CONFIG_UPROBES, which CONFIG_UPROBE_EVENTS turns on",
		},
		[KSTROBE_SOURCE_OFF_CPU] = {
			.feature = KSTROBE_FEATURE_OFF_CPU,
			.what = "off-CPU profiles and 'kstrobe stacks'",
			.option = "CONFIG_TRACEPOINTS, which CONFIG_ENABLE_DEFAULT_TRACERS turns on",
		},
	};
	struct kstrobe_ioc_info info = { 0 };
	uint64_t enabled = 1;

	if (kind == KSTROBE_SOURCE_URETPROBE)
		kind = KSTROBE_SOURCE_UPROBE;
	kstrobe_device_call(device, KSTROBE_IOC_INFO, &info);
	if (!(info.features & needs[kind].feature))
		return kstrobe_fail(-EPROTONOSUPPORT, "%s need a kernel with %s", needs[kind].what,
				    needs[kind].option);

	/* While kprobes are switched off, one would register but never fire. */
	if (kind == KSTROBE_SOURCE_KPROBE || kind == KSTROBE_SOURCE_KRETPROBE)
		kstrobe_read_number(KPROBES "enabled", &enabled);
	if (!enabled)
		return kstrobe_fail(-EPROTONOSUPPORT, "kprobes are switched off; write 1 to %s",
				    KPROBES "enabled");
	return 0;
}

/* Each line is "START-END", a tab and a name, and for a module's function " [MODULE]". */
static bool is_blacklisted(const char *symbol)
{
	FILE *list = fopen(KPROBES "blacklist", "re");
	char line[KSTROBE_SYMBOL_MAX + 128];
	bool found = false;

	while (list && !found && fgets(line, sizeof(line), list)) {
		char *name = strchr(line, '\t');

		if (name) {
			name[strcspn(name, "\n ")] = '\0';
			found = !strcmp(name + 1, symbol);
		}
	}
	if (list)
		fclose(list);
	return found;
}

/* Each line is an address, a type, "FUNCTION+OFFSET", a module and flags. */
static bool lists_probe(const char *symbol, bool *leaving)
{
	FILE *list = fopen(KPROBES "list", "re");
	char line[KSTROBE_SYMBOL_MAX + 128];
	bool found = false;

	*leaving = true;
	while (list && fgets(line, sizeof(line), list)) {
		const char *name = strstr(line, symbol);

		if (!name || name == line || name[-1] != ' ' || name[strlen(symbol)] != '+' ||
		    strstr(line, "[FTRACE]") || strstr(line, "[GONE]"))
			continue;
		found = true;
		*leaving &= !!strstr(line, "[DISABLED]");
	}
	if (list)
		fclose(list);
	return found;
}

/* x86 takes an optimized probe's jump out some time after the probe itself. */
bool kstrobe_function_is_probed(const struct kstrobe_match *match)
{
	bool leaving;
	int try;

	for (try = 0; lists_probe(match->symbol, &leaving); try++) {
		if (!leaving || try == LEAVING_TRIES)
			return !leaving;
		usleep(20000);
	}
	return false;
}

const char *kstrobe_function_refusal(const struct kstrobe_match *match)
{
	if (is_blacklisted(match->symbol))
		return "the function is on the kernel's blacklist, since kprobes themselves depend on it";
	return NULL;
}

static const char *plain_reason(enum kstrobe_source_kind kind, int error)
{
	bool user = kstrobe_kind_is_user(kind);

	switch (-error) {
	case EDEADLK:
		return "it is unsafe: the kernel would accept a probe there, and could then crash";
	case ESHUTDOWN:
		return "the probe needs ftrace, which is off; set kernel.ftrace_enabled to 1";
	case ESTALE:
		return user ? strerror(-error) : KSTROBE_STALE_BUG;
	case ENOENT:
		return user ? "the file has gone" : "the kernel knows no code there";
	case EILSEQ:
		return "no instruction starts at that offset";
	case ENOSPC:
		return "a session holds at most 4096 probes";
	case EPERM:
		return kind == KSTROBE_SOURCE_PERF ? "the kernel does not let it be sampled" :
		       "lockdown or a security policy forbids it, or it reads the kernel's memory without CAP_SYS_RAWIO";
	case ENODEV:
	case EIO:
		return user ? "its file system does not support uprobes" : strerror(-error);
	case EOPNOTSUPP:
		return "the kernel cannot step or emulate that instruction";
	case EINVAL:
		if (kind == KSTROBE_SOURCE_PERF)
			return "it does not support perf events";
		return user ? "the kernel cannot step or simulate that instruction" :
		       "the function is blacklisted, or its code is freed, patched or not steppable";
	default:
		return strerror(-error);
	}
}

void kstrobe_refusal_explain(enum kstrobe_source_kind kind, const struct kstrobe_match *match,
			     const struct kstrobe_code *code, int error, char *reason, size_t room)
{
	bool in_kernel = kind == KSTROBE_SOURCE_KPROBE || kind == KSTROBE_SOURCE_KRETPROBE;
	const char *text = in_kernel && error == -EINVAL ? kstrobe_function_refusal(match) : NULL;
	struct kstrobe_prediction prediction = { .expectation = KSTROBE_MUST_ARM };

	if (error == -EDEADLK && match->file && !strcmp(match->file, "kstrobe"))
		text = "it is part of kstrobe itself";
	if (code && (error == -EINVAL || error == -EILSEQ || error == -EOPNOTSUPP))
		prediction = kstrobe_code_predict(code, match->offset);
	if (!text && prediction.expectation != KSTROBE_MUST_ARM)
		text = prediction.reason;
	snprintf(reason, room, "%s", text ?: plain_reason(kind, error));
}
