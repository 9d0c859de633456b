// SPDX-License-Identifier: GPL-2.0-only
/* Finds the native frames of CPython's evaluation loop, and puts the Python frames in their places. */
#include "elf/starts.h"
#include "isa/isa.h"
#include "runtime/python/loop.h"
#include "uapi/kstrobe_record.h"

#define MAX_LOOP_SIZE	(1U << 20)
/* A function makes fewer tail calls than this through the PLT, whose stubs look like one function too. */
#define MIN_COLD_JUMPS	8
/* A loop that is yet to link its frame, or has unlinked it, is among this many of the innermost frames. */
#define MAX_UNLINKED_DEPTH 2

/* The cold part */

/* A stripped file has no symbol for it. It is the other function into whose middle most of the jumps lead. */
struct kstrobe_extent kstrobe_python_find_cold_part(struct kstrobe_image *image, uint64_t address, uint64_t size)
{
	struct kstrobe_bytes code = kstrobe_image_bytes_at(image, address, MIN(size, MAX_LOOP_SIZE));
	const struct kstrobe_machine *machine = kstrobe_image_machine(image);
	struct kstrobe_starts starts = kstrobe_starts_read(image);
	struct kstrobe_extent extent = { 0 };
	size_t at, leader = 0, lead = 0;
	struct kstrobe_insn insn;

	for (at = 0; machine && at < kstrobe_bytes_left(&code); at += insn.length) {
		size_t rank;

		insn = kstrobe_isa_peek(kstrobe_isa_find(machine), code.at + at, kstrobe_bytes_left(&code) - at);
		if (!insn.has_target || insn.flow == KSTROBE_FLOW_CALL || (uint64_t)(at + insn.target) < size)
			continue;
		rank = kstrobe_starts_rank(&starts, address + at + insn.target);
		if (!rank || rank == starts.nr || kstrobe_starts_get(&starts, rank - 1) == address + at + insn.target)
			continue;
		leader = lead ? leader : rank;
		lead += rank == leader ? 1 : -1;
	}
	if (lead >= MIN_COLD_JUMPS)
		kstrobe_image_code_extent(image, kstrobe_starts_get(&starts, leader - 1),
					  kstrobe_starts_get(&starts, leader) - kstrobe_starts_get(&starts, leader - 1), &extent);
	return extent;
}

/* The frames */

static bool is_loop(const struct kstrobe_python_build *build, uint32_t file_id, uint64_t word)
{
	size_t i;

	for (i = 0; i < ARRAY_SIZE(build->loop); i++) {
		if (word - KSTROBE_FRAME_IN_FILE(file_id, build->loop[i].start) < build->loop[i].end - build->loop[i].start)
			return true;
	}
	return false;
}

size_t kstrobe_python_spread_frames(const struct kstrobe_python_build *build, uint32_t file_id, __u64 *words,
				    size_t nr, __u64 *spare)
{
	size_t i, first = 0, end, nr_loops = 0, innermost_loop = 0, next;
	bool skips_innermost;
	__u64 *to = words;

	while (first < nr && KSTROBE_FRAME_KIND(words[first]) != KSTROBE_FRAME_PYTHON)
		first++;
	for (end = first; end + 1 < nr && KSTROBE_FRAME_KIND(words[end]) == KSTROBE_FRAME_PYTHON;)
		end += 2;
	for (i = nr; i-- > end;) {
		if (is_loop(build, file_id, words[i])) {
			innermost_loop = i - end;
			nr_loops++;
		}
	}
	skips_innermost = nr_loops == (end - first) / 2 + 1 && innermost_loop < MAX_UNLINKED_DEPTH;

	memcpy(spare, words, nr * sizeof(*words));
	for (to += first, next = first, i = end; i < nr; i++) {
		if (next < end && is_loop(build, file_id, spare[i]) && !(skips_innermost && i == end + innermost_loop)) {
			*to++ = spare[next++];
			*to++ = spare[next++];
		} else {
			*to++ = spare[i];
		}
	}
	return to - words;
}

size_t kstrobe_python_drop_stubs(__u64 *words, size_t nr)
{
	const __u64 *from = words, *end = words + nr;
	__u64 *to = words;

	while (from < end) {
		if (KSTROBE_FRAME_KIND(*from) != KSTROBE_FRAME_PYTHON || from + 1 == end) {
			*to++ = *from++;
			continue;
		}
		*to++ = *from++;
		*to++ = *from++;
		if (from < end && KSTROBE_FRAME_KIND(*from) == KSTROBE_FRAME_ADDRESS)
			from += from + 1 < end && KSTROBE_FRAME_KIND(from[1]) == KSTROBE_FRAME_DETAIL ? 2 : 1;
	}
	return to - words;
}
