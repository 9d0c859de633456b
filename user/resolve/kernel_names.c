// SPDX-License-Identifier: GPL-2.0-only
/* Names the kernel's addresses, and asks the module only once for each of the functions that cannot go away. */
#include "device/device.h"
#include "resolve/kernel_names.h"

/* Once there are this many, all are forgotten. */
#define MAX_FUNCTIONS 4096

void kstrobe_kernel_names_deinit(struct kstrobe_kernel_names *names)
{
	free(names->functions.at);
	free(names->text.at);
}

/* A module or a BPF program leaves its addresses to another. The kernel names the second as if it were its own. */
static bool is_permanent(const char *name)
{
	return !strchr(name, ' ') && !kstrobe_starts_with(name, "bpf_");
}

/* Without memory, the function is only asked for again. */
static void remember(struct kstrobe_kernel_names *names, uint64_t start, const struct kstrobe_kernel_place *symbol)
{
	struct kstrobe_known_function function = { .start = start, .size = symbol->function_size };
	size_t rank;

	if (names->functions.nr == MAX_FUNCTIONS) {
		names->functions.nr = 0;
		names->text.nr = 0;
	}
	function.name = names->text.nr;
	if (kstrobe_array_reserve(&names->functions, names->functions.nr + 1) ||
	    kstrobe_array_append(&names->text, symbol->name, strlen(symbol->name) + 1))
		return;
	rank = kstrobe_array_rank(&names->functions, start, start);
	memmove(&names->functions.at[rank + 1], &names->functions.at[rank], (names->functions.nr - rank) * sizeof(function));
	names->functions.at[rank] = function;
	names->functions.nr++;
}

static bool recall(const struct kstrobe_kernel_names *names, uint64_t address, struct kstrobe_kernel_place *symbol)
{
	size_t rank = kstrobe_array_rank(&names->functions, start, address);
	const struct kstrobe_known_function *function = rank ? &names->functions.at[rank - 1] : NULL;
	const char *name;

	if (!function || address - function->start >= function->size)
		return false;
	symbol->offset = address - function->start;
	symbol->function_size = function->size;
	name = names->text.at + function->name;
	memcpy(symbol->name, name, strlen(name) + 1);
	return true;
}

bool kstrobe_kernel_names_find(struct kstrobe_kernel_names *names, int device, uint64_t address,
			       struct kstrobe_kernel_place *symbol)
{
	struct kstrobe_ioc_symbol request = {
		.address = address, .name = (uintptr_t)symbol->name, .name_size = sizeof(symbol->name),
	};

	if (recall(names, address, symbol))
		return true;
	if (kstrobe_device_call(device, KSTROBE_IOC_SYMBOL, &request))
		return false;
	symbol->offset = request.offset;
	symbol->function_size = request.function_size;
	if (is_permanent(symbol->name))
		remember(names, address - request.offset, symbol);
	return true;
}
