// SPDX-License-Identifier: GPL-2.0-only
/* Whatever a name is, its short form is shorter and has the same two ends, or is the name itself. */
#include "fuzz/fuzz.h"
#include "symbol/short_name.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	char buffer[KSTROBE_NAME_SIZE], *name = strndup((const char *)data, size);
	const char *shown = kstrobe_short_name(name, buffer);

	if (shown != name) {
		assert(strlen(shown) < strlen(name) && strstr(shown, KSTROBE_ELLIPSIS));
		assert(shown[0] == name[0] && shown[strlen(shown) - 1] == name[strlen(name) - 1]);
	}
	free(name);
	return 0;
}
