// SPDX-License-Identifier: GPL-2.0-only
/* Has objdump disassemble a function, and reads what it prints. LLVM's takes the same options as GNU's. */
#include <ctype.h>
#include <fcntl.h>
#include <inttypes.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "annotate/objdump.h"
#include "elf/debuginfod.h"
#include "elf/symtab.h"

#define HEX_DIGITS		"0123456789abcdef"
#define MAX_INSTRUCTION_SIZE	16
#define MNEMONIC_WIDTH		7
#define MAX_COMPLAINT		256
/* Most A32 instructions have this condition, which means "always", in their highest bits. */
#define A32_ALWAYS		0xe
#define A32_WORDS_TRIED		16

/* Reading the output */

void kstrobe_instructions_deinit(struct kstrobe_instructions *instructions)
{
	size_t i;

	for (i = 0; i < instructions->nr; i++)
		free(instructions->at[i].text);
	free(instructions->at);
}

/* Pads the mnemonic, and leaves one space for each other run of white space. Returns NULL without memory. */
static char *tidy(const char *text)
{
	char *copy = malloc(strlen(text) + MNEMONIC_WIDTH + 1), *to = copy;

	if (!copy)
		return NULL;
	for (; *text; text++) {
		if (!isspace((unsigned char)*text))
			*to++ = *text;
		else if (to > copy && text[1] && !isspace((unsigned char)text[1]))
			to = mempcpy(to, "        ", 1 + MAX(MNEMONIC_WIDTH - 1 - (to - copy), 0));
	}
	*to = '\0';
	return copy;
}

/* In a file with no symbols, a branch ends in a bare address. An immediate has a prefix, or is in a comment. */
static void find_bare_target(struct kstrobe_instruction *instruction)
{
	const char *text = instruction->text, *last = strrchr(text, ' ');

	if (!last || !kstrobe_starts_with(last, " 0x") || last[3 + strspn(last + 3, HEX_DIGITS)] || strpbrk(text, "@;"))
		return;
	instruction->target = strtoull(last, NULL, 16);
	instruction->label_start = strlen(text);
	instruction->label_end = instruction->label_start;
}

static void find_target(struct kstrobe_instruction *instruction)
{
	const char *text = instruction->text, *start = strstr(text, " <"), *end = strrchr(text, '>');
	const char *digits = start;

	if (!start || !end || end < start) {
		find_bare_target(instruction);
		return;
	}
	while (digits > text && strchr(HEX_DIGITS, digits[-1]))
		digits--;
	if (digits == start || digits == text || !strchr(" (x", digits[-1]))
		return;
	instruction->target = strtoull(digits, NULL, 16);
	instruction->label_start = start - text;
	instruction->label_end = end + 1 - text;
}

int kstrobe_instructions_parse(struct kstrobe_instructions *instructions, const struct kstrobe_code_range *range,
			       const char *line)
{
	const char *digits = line + strspn(line, " "), *colon = digits + strspn(digits, HEX_DIGITS);
	struct kstrobe_instruction instruction = { .address = strtoull(digits, NULL, 16) };

	if (colon == digits || *colon != ':' || !isspace((unsigned char)colon[1]))
		return 0;
	if (instruction.address < range->start || instruction.address > (range->end ? range->end - 1 : range->last_sampled) ||
	    (instructions->nr && instruction.address <= instructions->at[instructions->nr - 1].address))
		return 1;
	if (kstrobe_array_reserve(instructions, instructions->nr + 1) || !instructions->at)
		return -ENOMEM;
	instruction.text = tidy(colon + 1);
	if (!instruction.text)
		return kstrobe_no_memory();
	find_target(&instruction);
	instructions->at[instructions->nr++] = instruction;
	return 1;
}

/* Closes @fd. The last line that is no instruction may tell why objdump has failed. */
static int read_output(struct kstrobe_instructions *instructions, const struct kstrobe_code_range *range, int fd,
		       char complaint[MAX_COMPLAINT])
{
	FILE *from = fdopen(fd, "r");
	char *line = NULL;
	size_t room = 0;
	int result = 0;

	if (!from) {
		close(fd);
		return kstrobe_no_memory();
	}
	while (result >= 0 && getline(&line, &room, from) > 0) {
		result = kstrobe_instructions_parse(instructions, range, line);
		if (!result && *line != '\n')
			snprintf(complaint, MAX_COMPLAINT, "%.*s", (int)strcspn(line, "\n"), line);
	}
	free(line);
	fclose(from);
	return result < 0 ? result : 0;
}

/* Choosing the command */

/* Returns the triplet of the binutils for a machine, or NULL if this machine's own will do. */
static const char *foreign_triplet(unsigned int machine)
{
	switch (machine) {
#if !defined(__x86_64__) && !defined(__i386__)
	case EM_386:
	case EM_X86_64:
		return "x86_64-linux-gnu";
#endif
#ifndef __aarch64__
	case EM_AARCH64:
		return "aarch64-linux-gnu";
#endif
#if !defined(__aarch64__) && !defined(__arm__)
	case EM_ARM:
		return "arm-linux-gnueabihf";
#endif
	default:
		return NULL;
	}
}

struct thumb_query {
	uint64_t address;
	bool is_known, is_thumb;
};

static int note_thumb(void *context, const struct kstrobe_elf_symbol *symbol)
{
	struct thumb_query *query = context;

	if (kstrobe_symbol_is_function(symbol) && symbol->address == query->address) {
		query->is_known = true;
		query->is_thumb = symbol->is_thumb;
	}
	return 0;
}

static bool looks_like_a32(struct kstrobe_image *image, const struct kstrobe_code_range *range)
{
	uint64_t size = MAX(range->end, range->last_sampled + sizeof(uint32_t)) - range->start;
	struct kstrobe_bytes code = kstrobe_image_bytes_at(image, range->start, MIN(size, A32_WORDS_TRIED * sizeof(uint32_t)));
	int balance = 0;

	while (kstrobe_bytes_left(&code) >= sizeof(uint32_t))
		balance += kstrobe_read_u32(&code) >> 28 == A32_ALWAYS ? 1 : -1;
	return range->start % sizeof(uint32_t) == 0 && balance > 0;
}

/* Returns the option that chooses between A32 and Thumb in a file that has lost its mapping symbols, or NULL. */
static const char *choose_arm_mode(const struct kstrobe_code_file *file, const struct kstrobe_code_range *range)
{
	struct thumb_query query = { .address = range->start };
	size_t i;

	if (file->image->header.e_machine != EM_ARM || kstrobe_symtab_mentions(file->image, SHT_SYMTAB, "$"))
		return NULL;
	kstrobe_symtab_visit(file->image, NULL, note_thumb, &query);
	for (i = 0; i < ARRAY_SIZE(file->objects); i++) {
		if (file->objects[i] && file->objects[i]->image)
			kstrobe_symtab_visit(file->objects[i]->image, file->objects[i]->debug, note_thumb, &query);
	}
	if (!query.is_known)
		query.is_thumb = !looks_like_a32(file->image, range);
	return query.is_thumb ? "-Mforce-thumb" : NULL;
}

/* Running it */

/* objdump would look for debug files on the servers too. The caller frees the list, but not its strings. */
static char **environment_without_debuginfod(void)
{
	size_t i, nr = 0;
	char **kept;

	while (environ[nr])
		nr++;
	kept = calloc(nr + 1, sizeof(*kept));
	for (i = 0, nr = 0; kept && environ[i]; i++) {
		if (!kstrobe_starts_with(environ[i], KSTROBE_DEBUGINFOD_URLS "="))
			kept[nr++] = environ[i];
	}
	return kept;
}

/* Returns 0 or a negative errno, with no message. */
static int spawn(pid_t *pid, const char *const *command, int input, int output)
{
	char **environment = environment_without_debuginfod();
	posix_spawn_file_actions_t actions;
	int error = ENOMEM;

	if (environment && !posix_spawn_file_actions_init(&actions)) {
		if (!posix_spawn_file_actions_adddup2(&actions, input, STDIN_FILENO) &&
		    !posix_spawn_file_actions_adddup2(&actions, output, STDOUT_FILENO) &&
		    !posix_spawn_file_actions_adddup2(&actions, output, STDERR_FILENO))
			error = posix_spawnp(pid, command[0], &actions, NULL, (char *const *)command, environment);
		posix_spawn_file_actions_destroy(&actions);
	}
	free(environment);
	return -error;
}

static int run(struct kstrobe_instructions *instructions, const struct kstrobe_code_range *range,
	       const char *const *command, int input)
{
	char complaint[MAX_COMPLAINT] = "it printed nothing";
	int error, status = 0, ends[2];
	pid_t pid;

	if (pipe2(ends, O_CLOEXEC))
		return kstrobe_fail(kstrobe_errno(), "cannot make a pipe: %s", strerror(errno));
	error = spawn(&pid, command, input, ends[1]);
	close(ends[1]);
	if (error) {
		close(ends[0]);
		return kstrobe_fail(error, "cannot run %s: %s; install the binutils that have it, or give --objdump",
				    command[0], strerror(-error));
	}
	error = read_output(instructions, range, ends[0], complaint);
	TEMP_FAILURE_RETRY(waitpid(pid, &status, 0));
	if (error)
		return error;
	if (status || !instructions->nr)
		return kstrobe_fail(-EIO, "%s cannot disassemble it: %s", command[0], complaint);
	return 0;
}

/* Returns a new descriptor of the file, or a negative errno. The vDSO is only in memory. */
static int reopen(const struct kstrobe_image *image)
{
	int fd = image->memory ? memfd_create("code", MFD_CLOEXEC) : fcntl(image->fd, F_DUPFD_CLOEXEC, 0);

	if (fd < 0)
		return kstrobe_fail(kstrobe_errno(), "cannot hand the file to objdump: %s", strerror(errno));
	if (image->memory && write(fd, image->memory, image->size) != (ssize_t)image->size) {
		close(fd);
		return kstrobe_no_memory();
	}
	return fd;
}

/* objdump reads the very file whose build id was checked, whatever has become of its name. */
int kstrobe_objdump(struct kstrobe_instructions *instructions, const char *program,
		    const struct kstrobe_code_file *file, const struct kstrobe_code_range *range)
{
	const char *triplet = foreign_triplet(file->image->header.e_machine);
	char usual[64], start[64], stop[64];
	const char *const command[] = {
		program ? program : usual, "--disassemble", "--disassemble-zeroes", "--no-show-raw-insn", "--demangle",
		start, stop, "/proc/self/fd/0", choose_arm_mode(file, range), NULL,
	};
	int error, input = reopen(file->image);

	if (input < 0)
		return input;
	snprintf(usual, sizeof(usual), "%s%sobjdump", triplet ? triplet : "", triplet ? "-" : "");
	snprintf(start, sizeof(start), "--start-address=%#" PRIx64, range->start);
	snprintf(stop, sizeof(stop), "--stop-address=%#" PRIx64,
		 range->end ? range->end : range->last_sampled + MAX_INSTRUCTION_SIZE);
	error = run(instructions, range, command, input);
	close(input);
	return error;
}
