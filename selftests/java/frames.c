// SPDX-License-Identifier: GPL-2.0-only
/*
 * Checks how much of its frame the walk takes a compiled method to have, at every instruction that
 * a real JVM has compiled. The walk sees only a few instructions round the pc. The truth comes from
 * following each method's flow of control from its entries.
 */
#include <inttypes.h>
#include <signal.h>
#include <sys/wait.h>

#include "kstrobe/kstrobe.h"
#include "lib/native.h"
#include "lib/test.h"
#include "runtime/hotspot/state.h"
#include "table/infer/explore.h"
#include "unwind/runtime/hotspot/partial.h"

#define MAX_SHOWN 20

static struct {
	uint64_t methods, instructions, judged, wrong;
} totals;

/* Starts @command, and stops it once it has printed a line. */
static pid_t run_until_ready(const char *command)
{
	FILE *output = popen(text_of("echo $$; exec %s", command), "r");
	char line[64];
	pid_t pid = fgets(line, sizeof(line), output) ? atoi(line) : 0;

	if (!pid || !fgets(line, sizeof(line), output) || kill(pid, SIGSTOP))
		ksft_exit_fail_msg("%s has failed\n", command);
	return pid;
}

static struct kstrobe_jvm *open_jvm(pid_t pid)
{
	char *maps = read_file(text_of("/proc/%d/maps", pid), NULL), *line;
	struct kstrobe_libjvm libjvm;
	struct kstrobe_image *image;
	struct kstrobe_jvm *jvm;

	while ((line = strsep(&maps, "\n")) && !strstr(line, "/libjvm.so"))
		continue;
	if (!line || kstrobe_image_open(strchr(line, '/'), &image) || kstrobe_libjvm_read(&libjvm, image) ||
	    kstrobe_jvm_create(pid, &libjvm, strtoull(line, NULL, 16), &jvm))
		ksft_exit_fail_msg("cannot read the JVM: %s\n", kstrobe_last_error());
	kstrobe_image_close(image);
	kstrobe_jvm_read_heaps(&jvm->view);
	return jvm;
}

static struct kstrobe_frame whole_frame(const struct kstrobe_region *region, uint32_t size)
{
	struct kstrobe_frame frame = region->isa->entry_frame;

	frame.sp = size;
	frame.saved[KSTROBE_SAVED_RA] = KSTROBE_JVM_RECORD_SIZE - KSTROBE_JVM_RECORD_RA;
	frame.saved[KSTROBE_SAVED_FP] = KSTROBE_JVM_RECORD_SIZE;
	return frame;
}

/* Older JVMs for x86_64 have "cmpb $0, DTraceMethodProbes(%rip); je" before code that only that flag runs. */
static void exclude_tracing(struct kstrobe_region *region)
{
	uint32_t at, length;

	for (at = 0; NATIVE->isa == KSTROBE_ISA_X86_64 && at + 13 < region->size; at++) {
		const uint8_t *code = region->code + at;

		memcpy(&length, code + 9, sizeof(length));
		if (!memcmp(code, "\x80\x3d", 2) && !memcmp(code + 6, "\0\x0f\x84", 3) && length < 256 &&
		    (code[13] & 0xf8) == 0x50)
			kstrobe_region_exclude(region, (struct kstrobe_extent) { at + 13, at + 13 + length });
	}
}

/* No flow leads to the entry for a running loop, to an exception's handler or to a case of a switch. */
static void explore_method(struct kstrobe_region *region, uint32_t frame_size)
{
	const struct kstrobe_frame *entry = &region->isa->entry_frame, whole = whole_frame(region, frame_size);
	struct kstrobe_insn insn = { .flow = KSTROBE_FLOW_TRAP };
	uint32_t at;

	exclude_tracing(region);
	kstrobe_explore(region, 0, entry, KSTROBE_TRUST_START);
	for (at = 0; at < region->size; at += insn.length) {
		const struct kstrobe_cell *cell = kstrobe_region_cell(region, at);

		if (insn.flow > KSTROBE_FLOW_BRANCH && !cell->frame && !(cell->flags & KSTROBE_CELL_INSIDE) &&
		    !kstrobe_explore(region, at, &whole, KSTROBE_GUESS_CASE) && insn.flow != KSTROBE_FLOW_CALL)
			kstrobe_explore(region, at, entry, KSTROBE_GUESS_START);
		insn = kstrobe_isa_peek(region->isa, region->code + at, region->size - at);
	}
}

static bool is_right(struct kstrobe_jvm_partial part, const struct kstrobe_frame *truth)
{
	bool is_saved = truth->saved[KSTROBE_SAVED_FP] != KSTROBE_UNSAVED;

	/* On x86_64, the walk knows by the alignment of sp that there is no frame, or that one word is pushed. */
	if (part.saved && part.depth != truth->sp && (part.depth - truth->sp) % 16)
		return truth->sp == NATIVE->call_pushes || truth->sp == part.depth + 8;
	return part.depth == truth->sp && part.saved == is_saved;
}

static void show(const struct kstrobe_region *region, uint32_t at, struct kstrobe_jvm_partial part,
		 const struct kstrobe_frame *truth)
{
	uint32_t byte;

	fprintf(stderr, "# %u bytes%s, and not %d: ", part.depth, part.saved ? " with a record" : "", truth->sp);
	for (byte = at - MIN(at, 32); byte < MIN(at + 32, region->size); byte++)
		fprintf(stderr, "%s%02x", byte == at ? " " : "", region->code[byte]);
	fputc('\n', stderr);
}

/* The entry of a continuation has a second copy before its prologue, which only a debugger's agent runs. */
static uint32_t skip_debuggers_entry(const struct kstrobe_region *region, int32_t prologue_end)
{
	struct kstrobe_insn insn;
	bool has_called = false;
	uint32_t at;

	for (at = 0; (int32_t)at < prologue_end; at += insn.length) {
		insn = kstrobe_isa_peek(region->isa, region->code + at, region->size - at);
		if (has_called && insn.flow == KSTROBE_FLOW_JUMP)
			return at + insn.length;
		has_called |= insn.flow == KSTROBE_FLOW_CALL;
	}
	return 0;
}

static void check_method(struct kstrobe_jvm *jvm, const struct kstrobe_jvm_blob *blob)
{
	uint64_t start = kstrobe_jvm_code_start(&jvm->view, blob->address);
	uint32_t at, size = blob->address - start +
			    kstrobe_jvm_read(&jvm->view, blob->address + jvm->layout.nmethod_stubs, 4);
	struct kstrobe_region region;
	struct kstrobe_insn insn;
	uint8_t *code = malloc(size);

	if (!kstrobe_remote_read(&jvm->remote, start, code, size) ||
	    kstrobe_region_init(&region, kstrobe_isa_find(NATIVE), code, size))
		ksft_exit_fail_msg("cannot read a method\n");
	/* A call just before the slow path of a poll never returns. Newer JVMs put three nops in between. */
	for (at = 0; NATIVE->isa == KSTROBE_ISA_A64 && at < size; at += 4) {
		if (kstrobe_a64_starts_poll_stub(&jvm->view, start + at, kstrobe_jvm_read(&jvm->view, start + at, 4)) ||
		    kstrobe_a64_starts_poll_stub(&jvm->view, start + at + 12, kstrobe_jvm_read(&jvm->view, start + at + 12, 4)))
			kstrobe_region_cell(&region, at)->flags |= KSTROBE_CELL_BARRIER;
	}
	explore_method(&region, blob->size);
	totals.methods++;
	at = skip_debuggers_entry(&region, (int16_t)kstrobe_jvm_read(&jvm->view, blob->address +
								     jvm->layout.blob_frame_complete, 2));
	for (; at < region.size; at += insn.length) {
		const struct kstrobe_cell *cell = kstrobe_region_cell(&region, at);
		const struct kstrobe_frame *truth = cell->frame ? kstrobe_region_frame(&region, cell) : NULL;
		struct kstrobe_jvm_partial part;

		insn = kstrobe_isa_peek(region.isa, code + at, size - at);
		if (insn.flow >= KSTROBE_FLOW_TRAP || insn.flow == KSTROBE_FLOW_PADDING)
			continue;
		totals.instructions++;
		if (!truth || truth->sp == KSTROBE_UNKNOWN)
			continue;
		totals.judged++;
		jvm->memory.budget = UINT32_MAX;
		part = kstrobe_jvm_partial(&jvm->view, NATIVE, blob, start + at);
		/* The walk then cuts the stack, if it finds a return address at both depths. */
		if (part.saved && truth->sp > part.depth && truth->sp <= part.depth + 24 &&
		    kstrobe_jvm_may_hide_pushes(&jvm->view, NATIVE, start + at))
			continue;
		if (!is_right(part, truth) && totals.wrong++ < (getenv("V") ? UINT64_MAX : MAX_SHOWN))
			show(&region, at, part, truth);
	}
	kstrobe_region_deinit(&region);
	free(code);
}

static void check_heap(struct kstrobe_jvm *jvm, const struct kstrobe_jvm_heap *heap)
{
	uint64_t at, last = 0;

	for (at = heap->start; at < heap->start + heap->size; at += 1ULL << heap->shift) {
		struct kstrobe_jvm_blob blob = { .address = kstrobe_jvm_blob(&jvm->view, at), .is_nmethod = true };

		if (!blob.address || blob.address == last || !kstrobe_jvm_is_nmethod(&jvm->view, blob.address))
			continue;
		last = blob.address;
		blob.size = 8 * kstrobe_jvm_read(&jvm->view, blob.address + jvm->layout.blob_frame_size, 4);
		if (blob.size)
			check_method(jvm, &blob);
	}
}

TEST(each_instruction_of_a_compiled_method_has_the_frame_that_the_walk_assumes)
{
	const char *work = getenv("W");
	pid_t pid = run_until_ready(text_of("java -XX:+UseG1GC -cp %s/java Compile %s/java/Work.java", work, work));
	struct kstrobe_jvm *jvm = open_jvm(pid);
	size_t i;

	for (i = 0; i < KSTROBE_JVM_MAX_HEAPS; i++)
		check_heap(jvm, &jvm->view.heap[i]);
	kstrobe_jvm_destroy(jvm);
	kill(pid, SIGKILL);
	waitpid(pid, NULL, 0);

	TH_LOG("%" PRIu64 " methods, %" PRIu64 " instructions, %" PRIu64 " judged, %" PRIu64 " wrong",
	       totals.methods, totals.instructions, totals.judged, totals.wrong);
	EXPECT_GE(totals.methods, 500);
	EXPECT_GE(totals.judged, totals.instructions * 8 / 10);
	EXPECT_EQ(0, totals.wrong);
}

TEST_MAIN
