// SPDX-License-Identifier: GPL-2.0-only
/* Writes the first inputs of the fuzz targets but "dwarf" and "elf", in the current directory. */
#include <err.h>
#include <stdio.h>

#include "fuzz/fuzz.h"
#include "fuzz/program.h"
#include "lib/maker.h"
#include "lib/profiles.h"
#include "lib/scratch.h"
#include "lib/tables.h"

static void write_seed(const char *target, struct blob first, struct blob second)
{
	static int count;
	FILE *file = fopen(text_of("%s/seed-%d", target, count++), "we");

	if (!file)
		exit(1);
	fwrite(first.data, 1, first.size, file);
	fwrite(second.data, 1, second.size, file);
	fclose(file);
}

static void write_seeds(const struct kstrobe_machine *machine, struct blob code)
{
	const struct blob program =
		BLOB("\x41\x0e\x10\x86\x02\x0a\x43\x0f\x03\x76\x78\x06\x41\x0b");
	const struct blob sections[] = {
		make_eh_frame(machine->elf_machine, program, 64),
		make_debug_frame(machine->elf_machine, program, 64),
		make_go_table(machine->elf_machine), code,
		/* One entry has its opcodes in it, and the other in the words that follow. */
		WORDS(0x7fffff00, 0x8002a8b0, 0x7fffff78, 4, 0x8101b108, 0x97b201ab),
	};
	static const uint16_t machines[] = FUZZ_MACHINES;
	struct small_table table = small_table(machine, NULL);
	uint16_t words[128];
	size_t i, which = 0;

	while (machines[which] != machine->elf_machine)
		which++;
	for (i = 0; i < ARRAY_SIZE(sections); i++)
		write_seed("section", (struct blob) { &(uint8_t) { ARRAY_SIZE(machines) * i + which }, 1 }, sections[i]);

	/* Every word is an address in the table's function, but for sp. */
	for (i = 0; i < ARRAY_SIZE(words); i++)
		words[i] = i == 1U + machine->sp ? 0 : 2 * 0x1018 + 1;
	write_seed("walk", (struct blob) { &table, sizeof(table) },
		   (struct blob) { words, sizeof(words) });
}

/* The fuzz target mends the checksums, so the capture of format 1 has zeros for them. */
static void write_capture_seeds(void)
{
	size_t size;
	uint8_t *bytes = random_capture(1, 24, 0, &size, NULL);

	write_seed("capture", (struct blob) { bytes, size }, BLOB(""));
	free(bytes);
	write_seed("capture", BLOB("\x89KSTROBE\1\0\0\0\0\0\0\0"
				   "\1\0\0\0\x08\0\0\0\0\0\0\0" "\1\1\1\0\0\0\0\0"
				   "\2\0\0\0\x0d\0\0\0\0\0\0\0" "\3r/period=2/\0"
				   "\3\0\0\0\x07\0\0\0\0\0\0\0" "[java]\0"
				   "\4\0\0\0\x08\0\0\0\0\0\0\0" "\3\1\1\0\0\0\0\0"
				   "\6\0\0\0\x04\0\0\0\0\0\0\0" "\0\1\0\1"),
		   BLOB("\7\0\0\0\x05\0\0\0\0\0\0\0" "\1\1\1\1\0"
			"\x08\0\0\0\x07\0\0\0\0\0\0\0" "\x51\4\2\1\x09\1\x2a"
			"\x0b\0\0\0\0\0\0\0\0\0\0\0"));
}

static void write_program_seed(const struct kstrobe_program *program)
{
	static uint8_t bytes[1 + sizeof(*program)], event[640];
	uint8_t *end = mempcpy(bytes + 1, program, offsetof(struct kstrobe_program, fetches));

	end = mempcpy(end, program->fetches, program->nr_fetches * sizeof(*program->fetches));
	end = mempcpy(end, program->tests, program->nr_tests * sizeof(*program->tests));
	end = mempcpy(end, program->patterns, sizeof(program->patterns));
	memset(event + 64, 'a', 512);
	memset(event, 64, 8);
	write_seed("program", (struct blob) { bytes, end - bytes }, (struct blob) { event, sizeof(event) });
}

/* Each event is a seed as text, and another as the program that it compiles to on x86_64. */
static void write_event_seeds(void)
{
	static const struct {
		uint8_t site;
		const char *name, *filter, *operands;
	} events[] = {
		{ FUZZ_PROBE, "kprobe:f p=+0($arg2):ustring n=%di:s32", "p ~ \"[!b-d]*\\a?\" && !(n < -2 || arg3 & 1K)", "" },
		{ FUZZ_PROBE, "uprobe:a.out:f+4 -u8(+16($stack2)):x16 @0x40 \\7 $comm %ip", "comm != sh", "" },
		{ FUZZ_RETURN, "kretprobe:f* $retval:s32 s=$arg1:string $arg7", "duration < 1.5ms || s == 'a'", "" },
		{ FUZZ_USDT, "usdt:a.out:p:n/period=2/", "arg1 >= 0", "-4@%eax 8@-8(%rbp,%r9,4) 2@$5 1@8+v(%rip)" },
		{ FUZZ_USDT, "usdt:n $arg2:string", "", "-4@x0 8@[sp, 16] 4@[x1, x2, lsl #2] 8@xzr" },
		{ FUZZ_TRACEPOINT, "made:made b=$buf:string p=$ports[1]", "path ~ a* || near == tag || prio <= 9", "" },
	};
	static struct kstrobe_compiled compiled;
	size_t i, machine;

	write_file("format", MADE_FORMAT, strlen(MADE_FORMAT));
	for (i = 0; i < ARRAY_SIZE(events); i++) {
		const struct kstrobe_match match = {
			.arguments = events[i].site == FUZZ_USDT ? events[i].operands : NULL,
			.directory = events[i].site == FUZZ_TRACEPOINT ? "." : NULL,
		};
		struct kstrobe_probe_site site = { .match = &match, .machine = &kstrobe_x86_64 };
		struct kstrobe_spec spec;
		char text[256];
		int size = snprintf(text, sizeof(text), "%s%c%s%c%s", events[i].name, 0, events[i].filter, 0, events[i].operands);

		for (machine = 0; machine < 3; machine++)
			write_seed("event", (struct blob) { &(uint8_t) { FUZZ_NR_SITES * machine + events[i].site }, 1 },
				   (struct blob) { text, size + 1 });
		if (kstrobe_spec_init(&spec, events[i].name))
			errx(1, "%s", kstrobe_last_error());
		site.kind = spec.kind;
		if (kstrobe_program_compile(&compiled, &site, spec.fetches, *events[i].filter ? events[i].filter : NULL))
			errx(1, "%s", kstrobe_last_error());
		write_program_seed(&compiled.program);
		kstrobe_spec_deinit(&spec);
	}
}

int main(void)
{
	write_seeds(&kstrobe_i386, BLOB("\x8d\x4c\x24\x04\x83\xe4\xf0\xff\x71\xfc\x55\x89\xe5\x51\xe8\x0d\0\0\0\x05\0\1\0\0"
					"\x8b\x4d\xfc\xc9\x8d\x61\xfc\xc3\xc2\x04\0"));
	/* This is Thumb: push; cmp; bhi; tbb and its table; ldr from a pool; bl; it; pop; pop. */
	write_seeds(&kstrobe_aarch32, BLOB("\x10\xb5\x01\x28\x06\xd8\xdf\xe8\x00\xf0\x01\x02\x02\x48\xff\xf7\xf7\xff\x08\xbf"
					   "\x10\xbd\x10\xbd\x01\x02\x03\x04\x01"));
	write_seeds(&kstrobe_aarch32, WORDS(0xe92d4800, 0xe28db004, 0xe04dd000, 0xed2d8b02, 0xe3500001, 0x908ff100, 0xea000001,
					    0xebfffff7, 0xe24bd004, 0xe8bd8800, 0xe3a070ad, 0xef000000));
	write_seeds(&kstrobe_x86_64,
		    BLOB("\x55\x48\x89\xe5\x74\x05\xe8\x02\0\0\0\xc9\xc3\x53\xff\xe0\x5b\xc3"));
	write_seeds(&kstrobe_arm64,
		    BLOB("\xfd\x7b\xbf\xa9\x03\0\0\x94\xfd\x7b\xc1\xa8\xc0\x03\x5f\xd6"));
	write_capture_seeds();
	write_event_seeds();
	write_seed("capture", BLOB("a;[cut: max-depth];b_[k] 1\r\n"), BLOB("# c\nd e\t2.0"));
	return 0;
}
