// SPDX-License-Identifier: GPL-2.0-only
/* Finds the native frames of CPython's evaluation loop, and puts the Python frames in their places. */
#include "isa/isa.h"
#include "runtime/python/loop.h"
#include "uapi/kstrobe_record.h"

#define MAX_LOOP_SIZE	(1U << 20)
/* A function makes fewer tail calls than this through the PLT, whose stubs look like one function too. */
#define MIN_COLD_JUMPS	8
/* This is the start of an .eh_frame_hdr whose table has pairs of 32-bit distances, as all linkers write it. */
#define USUAL_HEADER	0x3b031b01
/* A loop that is yet to link its frame, or has unlinked it, is among this many of the innermost frames. */
#define MAX_UNLINKED_DEPTH 2

/* The cold part */

/* The starts of the functions that have CFI, in order. A stripped file has no symbol for a cold part. */
struct starts {
	struct kstrobe_bytes table;
	uint64_t base;
	size_t nr;
};

static struct starts read_starts(struct kstrobe_image *image)
{
	const GElf_Phdr *segment = kstrobe_image_segment(image, PT_GNU_EH_FRAME);
	struct starts starts = { 0 };

	if (!segment)
		return starts;
	starts.base = segment->p_vaddr;
	starts.table = kstrobe_image_bytes(image, segment->p_offset, segment->p_filesz);
	if (kstrobe_read_u32(&starts.table) == USUAL_HEADER) {
		kstrobe_read_u32(&starts.table);
		starts.nr = kstrobe_read_u32(&starts.table);
	}
	return starts;
}

static uint64_t start_of(const struct starts *starts, size_t index)
{
	struct kstrobe_bytes entry = kstrobe_bytes_from(starts->table, index * 2 * sizeof(uint32_t));

	return starts->base + (int32_t)kstrobe_read_u32(&entry);
}

/* Returns how many functions start at or before @address. */
static size_t rank_of(const struct starts *starts, uint64_t address)
{
	size_t low = 0, high = starts->nr;

	while (low < high) {
		size_t middle = (low + high) / 2;

		if (start_of(starts, middle) <= address)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

/* It is the other function into whose middle most of the jumps lead. */
struct kstrobe_extent kstrobe_python_find_cold_part(struct kstrobe_image *image, uint64_t address, uint64_t size)
{
	struct kstrobe_bytes code = kstrobe_image_bytes_at(image, address, MIN(size, MAX_LOOP_SIZE));
	const struct kstrobe_machine *machine = kstrobe_image_machine(image);
	struct starts starts = read_starts(image);
	struct kstrobe_extent extent = { 0 };
	size_t at, leader = 0, lead = 0;
	struct kstrobe_insn insn;

	for (at = 0; machine && at < kstrobe_bytes_left(&code); at += insn.length) {
		size_t rank;

		insn = kstrobe_isa_peek(kstrobe_isa_find(machine), code.at + at, kstrobe_bytes_left(&code) - at);
		if (!insn.has_target || insn.flow == KSTROBE_FLOW_CALL || at + insn.target < size)
			continue;
		rank = rank_of(&starts, address + at + insn.target);
		if (!rank || rank == starts.nr || start_of(&starts, rank - 1) == address + at + insn.target)
			continue;
		leader = lead ? leader : rank;
		lead += rank == leader ? 1 : -1;
	}
	if (lead >= MIN_COLD_JUMPS)
		kstrobe_image_code_extent(image, start_of(&starts, leader - 1),
					  start_of(&starts, leader) - start_of(&starts, leader - 1), &extent);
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
		}
		*to++ = spare[i];
	}
	return to - words;
}

/* With -X perf, the loop is called through a generated stub that has the function's name once more. */
size_t kstrobe_python_drop_loops(__u64 *words, size_t nr)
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
		if (from == end || KSTROBE_FRAME_KIND(*from) != KSTROBE_FRAME_FILE)
			continue;
		if (++from < end && KSTROBE_FRAME_KIND(*from) == KSTROBE_FRAME_ADDRESS)
			from += from + 1 < end && KSTROBE_FRAME_KIND(from[1]) == KSTROBE_FRAME_DETAIL ? 2 : 1;
	}
	return to - words;
}
