// SPDX-License-Identifier: GPL-2.0-only
/* Gathers the evidence by which a deferred walk crosses generated code. */
#include "device/records.h"
#include "runtime/jit/sites.h"
#include "unwind/opcodes.h"

/* A JIT may compile for ever, so all sites are forgotten once there are this many. */
#define MAX_KNOWN	32768
/* Most words on a stack are ruled out by a bit for their megabyte, of which many share each bit. */
#define FILTER_SHIFT	20
#define FILTER_BITS	8192

struct search {
	struct kstrobe_site_finder *finder;
	struct kstrobe_code_sites *sites;
	uint64_t time;
	struct kstrobe_range *ranges;
	size_t nr_ranges;
	uint64_t filter[FILTER_BITS / 64];
};

void kstrobe_site_finder_init(struct kstrobe_site_finder *finder, const struct kstrobe_machine *machine,
			      struct kstrobe_jit_names *names, int device, uint64_t space, uint32_t tid)
{
	*finder = (struct kstrobe_site_finder) {
		.names = names,
		.rules = { .isa = kstrobe_isa_find(machine), .remote = &finder->remote, .names = names },
		.remaps = { .device = device, .space = space, .remote = &finder->remote },
		.run = 1,
	};
	kstrobe_remote_init(&finder->remote, tid);
}

void kstrobe_site_finder_deinit(struct kstrobe_site_finder *finder)
{
	kstrobe_remote_deinit(&finder->remote);
	kstrobe_jit_rules_deinit(&finder->rules);
	kstrobe_remaps_deinit(&finder->remaps);
	kstrobe_pairs_deinit(&finder->keys);
	free(finder->known.at);
}

void kstrobe_site_finder_refresh(struct kstrobe_site_finder *finder)
{
	finder->run++;
	finder->remaps.has_mappings = false;
	kstrobe_remote_forget(&finder->remote);
	if (finder->known.nr < MAX_KNOWN)
		return;
	kstrobe_pairs_deinit(&finder->keys);
	finder->keys = (struct kstrobe_pairs) { 0 };
	finder->known.nr = 0;
}

/* One site */

/* A mapping may start or end within the margin, and what lies outside it becomes zeros. */
static bool read_margins(struct kstrobe_remote *remote, uint64_t address, uint8_t code[2 * KSTROBE_SITE_MARGIN])
{
	size_t within = MIN(address % KSTROBE_REMOTE_BLOCK, KSTROBE_SITE_MARGIN), outside = KSTROBE_SITE_MARGIN - within;
	size_t size;

	memset(code, 0, 2UL * KSTROBE_SITE_MARGIN);
	size = kstrobe_remote_read_some(remote, address - KSTROBE_SITE_MARGIN, code, outside);
	return size + kstrobe_remote_read_some(remote, address - within, code + outside, within + KSTROBE_SITE_MARGIN);
}

/* Returns true if the site's code is other than it was. Code that cannot be read may follow a call. */
static bool read_again(struct kstrobe_site_finder *finder, struct kstrobe_known_site *known, bool is_pc)
{
	bool is_new = !known->last_read;
	uint8_t code[sizeof(known->code)];
	uint64_t before;

	known->last_read = finder->run;
	known->is_gone = !read_margins(&finder->remote, known->site.address, code);
	if (known->is_gone) {
		known->site.follows_call |= is_new && !is_pc;
		return is_new;
	}
	if (!is_new && !memcmp(code, known->code, sizeof(code)))
		return false;
	memcpy(known->code, code, sizeof(code));
	memcpy(&before, code, sizeof(before));
	known->site.follows_call = !is_pc && kstrobe_ends_in_call(finder->rules.isa->machine, before);
	return true;
}

static int describe(const struct search *search, struct kstrobe_known_site *known, const struct kstrobe_range *range,
		    bool is_pc)
{
	struct kstrobe_site_finder *finder = search->finder;
	struct kstrobe_code_site *site = &known->site;

	site->version = known->listed_version;
	if (!kstrobe_jit_version_is_sure(finder->names, site->version, search->time, site->address - KSTROBE_SITE_MARGIN,
					 known->code, sizeof(known->code)))
		site->version = range->file_id && !site->version ? 0 : kstrobe_jit_late_version(search->time);
	/* Any other word that points into a file is a mere pointer to a function, or else has a rule there. */
	if (range->file_id && !site->follows_call && !is_pc)
		return 0;
	/* A JIT may list its code only as it exits, and what was read before that is then all there is. */
	if (known->is_gone && (site->nr_rules || site->has_record))
		return 0;
	site->nr_rules = 0;
	site->has_record = false;
	return kstrobe_jit_rules_find(&finder->rules, site);
}

static int add_site(const struct search *search, uint64_t address, struct kstrobe_range *range, bool is_pc)
{
	struct kstrobe_site_finder *finder = search->finder;
	int index = kstrobe_pairs_intern(&finder->keys, address, (uint64_t)range->file_id << 1 | is_pc);
	struct kstrobe_known_site *known;
	bool has_changed = false;
	uint64_t version;

	if (index < 0 || kstrobe_array_extend(&finder->known, index + 1UL))
		return -ENOMEM;
	known = &finder->known.at[index];
	known->site.address = address;
	if (range->file_id ? !known->last_read : known->last_read != finder->run)
		has_changed = read_again(finder, known, is_pc);

	version = kstrobe_jit_find_version(finder->names, address - known->site.follows_call, search->time);
	if (has_changed || version != known->listed_version) {
		if (known->last_read != finder->run)
			read_again(finder, known, is_pc);
		known->listed_version = version;
		if (describe(search, known, range, is_pc))
			return -ENOMEM;
	}
	if (!range->file_id && !version && kstrobe_remaps_apply(&finder->remaps, range, search->time))
		return -ENOMEM;
	return kstrobe_array_push(search->sites, known->site);
}

/* All of a sample's sites */

static void fill_filter(struct search *search)
{
	size_t i;

	for (i = 0; i < search->nr_ranges; i++) {
		uint64_t bit = search->ranges[i].start >> FILTER_SHIFT;
		uint64_t last = MIN(search->ranges[i].end >> FILTER_SHIFT, bit + FILTER_BITS);

		for (; bit <= last; bit++)
			search->filter[bit % FILTER_BITS / 64] |= 1ULL << bit % 64;
	}
}

/* A return address may be the end of its range. */
static noinline int add_if_code(const struct search *search, uint64_t address, bool is_pc)
{
	struct kstrobe_range *range = search->ranges, *end = range + search->nr_ranges;
	uint64_t inside = address - !is_pc;

	while (range < end && inside - range->start >= range->end - range->start)
		range++;
	return range < end ? add_site(search, address, range, is_pc) : 0;
}

static inline int add_word(const struct search *search, uint64_t word)
{
	uint64_t bit = word >> FILTER_SHIFT;

	if (!(search->filter[bit % FILTER_BITS / 64] >> bit % 64 & 1) || word < KSTROBE_STACK_BLOCK)
		return 0;
	return add_if_code(search, word, false);
}

static int by_key(const void *a, const void *b)
{
	const struct kstrobe_code_site *left = a, *right = b;

	return COMPARE(kstrobe_site_key(left->address, left->follows_call),
		       kstrobe_site_key(right->address, right->follows_call));
}

/* Of two sites with one key, the one that stays has the more rules. */
static void sort_and_merge(struct kstrobe_code_sites *sites)
{
	size_t i, kept = 0;

	kstrobe_array_sort(sites, by_key);
	for (i = 0; i < sites->nr; i++) {
		const struct kstrobe_code_site *site = &sites->at[i];

		if (!kept || by_key(site, &sites->at[kept - 1]))
			sites->at[kept++] = *site;
		else if (site->nr_rules || site->has_record)
			sites->at[kept - 1] = *site;
	}
	sites->nr = kept;
}

int kstrobe_site_finder_find(struct kstrobe_site_finder *finder, struct kstrobe_sample *sample,
			     struct kstrobe_code_sites *sites)
{
	const struct kstrobe_deferred *deferred = kstrobe_record_part(sample, sample->deferred_offset);
	const uint64_t *words = kstrobe_record_part(sample, deferred->stack_offset);
	const struct kstrobe_regs *regs = &deferred->regs;
	bool is_interrupted = regs->flags & KSTROBE_REGS_INTERRUPTED;
	struct search search = {
		.finder = finder, .sites = sites, .time = sample->header.time,
		.ranges = (void *)((char *)sample + deferred->ranges_offset), .nr_ranges = deferred->nr_ranges,
	};
	int error;
	size_t i;

	fill_filter(&search);
	error = add_if_code(&search, regs->pc + !is_interrupted, is_interrupted);
	for (i = 0; !error && i < KSTROBE_NR_REGS; i++)
		error = add_word(&search, regs->reg[i] & regs->address_mask);
	for (i = 0; !error && i < deferred->stack_size / sizeof(*words); i++)
		error = add_word(&search, words[i] & regs->address_mask);
	sort_and_merge(sites);
	return error;
}
