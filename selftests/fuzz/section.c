// SPDX-License-Identifier: GPL-2.0-only
/* One section of a sound ELF file. The first byte chooses the machine and the section. */
#include "fuzz/fuzz.h"
#include "lib/maker.h"

#define CALL_AFTER_NONSENSE 0x4788ffff

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	static const char *const names[] = FUZZ_SECTIONS;
	static const uint16_t machines[] = FUZZ_MACHINES;
	static const uint8_t no_code[4096];
	static uint32_t unreadable[64];
	struct made_elf elf = { .text = { no_code, sizeof(no_code) } };
	struct blob contents = { data + 1, size - 1 };

	if (size < 2)
		return 0;
	elf.machine = machines[data[0] % ARRAY_SIZE(machines)];
	elf.sections[0].name = ".go.buildinfo";
	elf.sections[1].name = names[data[0] / ARRAY_SIZE(machines) % ARRAY_SIZE(names)];
	elf.sections[1].contents = contents;
	if (!elf.sections[1].name) {
		elf.text = contents;
		elf.entry = MADE_TEXT + data[size - 1];
		elf.symbols[0] = (struct made_symbol) { "f", elf.machine == EM_ARM && size & 1, size / 2, STT_FUNC };
	} else if (!strcmp(elf.sections[1].name, ".ARM.exidx")) {
		/* Its entries count only at calls, and only where the code cannot be read. */
		for (size_t i = 0; i < ARRAY_SIZE(unreadable); i++)
			unreadable[i] = CALL_AFTER_NONSENSE;
		elf.text = (struct blob) { unreadable, sizeof(unreadable) };
	}
	fuzz_image(make_image(&elf));

	elf.symbols[1] = (struct made_symbol) { "f.cold", size / 2, size / 4, STT_FUNC };
	elf.symbols[2] = (struct made_symbol) { "g", size / 2 + size / 4, size / 4, STT_FUNC };
	fuzz_probes(make_image(&elf));
	return 0;
}
