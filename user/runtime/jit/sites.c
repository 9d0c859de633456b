// SPDX-License-Identifier: GPL-2.0-only
/* Gathers the evidence by which a deferred walk crosses generated code. */
#include "device/records.h"
#include "runtime/jit/sites.h"
#include "unwind/runtime/jit/fingerprint.h"

/* A JIT may compile for ever, so all sites are forgotten once there are this many. */
#define MAX_KNOWN	32768
/* Most words on a stack are ruled out by a bit for their megabyte, of which many share each bit. */
#define FILTER_SHIFT	20
#define FILTER_BITS	8192

struct search {
	struct kstrobe_site_finder *finder;
	struct kstrobe_code_sites *sites;
	uint64_t time;
	const struct kstrobe_fingerprint *fingerprints;		/* may be NULL */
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
	};
	kstrobe_remote_init(&finder->remote, tid);
}

void kstrobe_site_finder_deinit(struct kstrobe_site_finder *finder)
{
	kstrobe_remote_deinit(&finder->remote);
	kstrobe_jit_rules_deinit(&finder->rules);
	kstrobe_remaps_deinit(&finder->remaps);
	kstrobe_code_changes_deinit(&finder->changes);
	kstrobe_pairs_deinit(&finder->keys);
	free(finder->known.at);
}

void kstrobe_site_finder_refresh(struct kstrobe_site_finder *finder)
{
	finder->changes.run++;
	finder->remaps.has_mappings = false;
	kstrobe_remote_forget(&finder->remote);
	if (finder->known.nr < MAX_KNOWN)
		return;
	kstrobe_pairs_deinit(&finder->keys);
	finder->keys = (struct kstrobe_pairs) { 0 };
	finder->known.nr = 0;
	kstrobe_code_changes_deinit(&finder->changes);
	finder->changes = (struct kstrobe_code_changes) { 0 };
}

/* One site */

/* Compares the part of a dumped function that lies in the same block as @address. */
static bool is_as_dumped(struct kstrobe_site_finder *finder, uint64_t version, uint64_t address)
{
	const struct kstrobe_jit_entry *entry = kstrobe_jit_entry_of(finder->names, version);
	uint64_t block = address - address % KSTROBE_REMOTE_BLOCK, start = MAX(block, entry->start);
	uint64_t size = MIN(block + KSTROBE_REMOTE_BLOCK, entry->start + entry->size) - start;
	struct kstrobe_bytes dumped = kstrobe_jit_code_of(finder->names, version);
	uint8_t code[KSTROBE_REMOTE_BLOCK];

	if (!kstrobe_bytes_left(&dumped))
		return false;
	/* A process that has ended has written all that it ever will. */
	return !kstrobe_remote_read(&finder->remote, start, code, size) ||
	       !memcmp(code, dumped.at + (start - entry->start), size);
}

/* Returns the version that the site is to have, and says until when that holds. */
static uint64_t choose_version(const struct search *search, struct kstrobe_known_site *known,
			       const struct kstrobe_site_request *request)
{
	uint64_t version = known->listed_version, address = request->address - !request->is_pc;
	struct kstrobe_jit_names *names = search->finder->names;

	known->until = kstrobe_jit_version_holds_until(names, version);
	if (search->time < known->until)
		return version || request->is_in_file ? version : kstrobe_jit_late_version(search->time);
	known->until = UINT64_MAX;
	if (is_as_dumped(search->finder, version, address))
		return version;

	/* The code may have been replaced only just now, and then the file says so too. */
	names->is_current = false;
	if (kstrobe_jit_find_version(names, address, search->time) != version ||
	    search->time >= kstrobe_jit_version_holds_until(names, version))
		return kstrobe_jit_late_version(search->time);
	known->until = kstrobe_jit_version_holds_until(names, version);
	return version;
}

static bool lead_alike(const struct kstrobe_code_site *a, const struct kstrobe_code_site *b)
{
	return a->follows_call == b->follows_call && a->has_record == b->has_record && a->nr_rules == b->nr_rules &&
	       !memcmp(a->rules, b->rules, a->nr_rules * sizeof(*a->rules));
}

static int describe(const struct search *search, struct kstrobe_known_site *known,
		    struct kstrobe_site_request *request, struct kstrobe_code_age age)
{
	uint64_t nr_changes = age.generation - known->generation;
	bool is_new = !known->until;
	uint64_t start = kstrobe_fingerprint_start(request->address - !request->is_pc);
	struct kstrobe_code_site old = known->site;
	__u64 words[KSTROBE_FINGERPRINT_WORDS];
	int error;

	known->generation = age.generation;
	request->generation = age.generation;
	request->version = choose_version(search, known, request);
	error = kstrobe_jit_rules_find(&search->finder->rules, request, &known->site);
	if (error == -ENOMEM)
		return error;
	/* A JIT may list its code only as it exits, and what was read before that is then all there is. */
	if (error && !is_new) {
		old.version = request->version;
		known->site = old;
	}
	if (!request->is_in_file && kstrobe_remote_read(&search->finder->remote, start, words, sizeof(words)))
		known->fingerprint = kstrobe_fingerprint_hash(words);
	if (!is_new && nr_changes && !lead_alike(&old, &known->site))
		known->changed = age.since;
	if (is_new || nr_changes > 1 || known->changed == age.since)
		known->since = age.since;
	return 0;
}

/* Returns true if the sample ran the code from which the site has its rules. @address lies in that. */
static bool is_as_sampled(const struct search *search, const struct kstrobe_known_site *known, uint64_t address)
{
	size_t index = search->fingerprints ? kstrobe_fingerprint_find(search->fingerprints, address) :
					      KSTROBE_NR_FINGERPRINTS;

	if (kstrobe_jit_version_is_dumped(known->site.version))
		return true;
	if (index == KSTROBE_NR_FINGERPRINTS || !search->fingerprints[index].address)
		return search->time >= known->since;
	return search->fingerprints[index].hash == known->fingerprint && search->time >= known->changed;
}

static int add_site(const struct search *search, uint64_t address, struct kstrobe_range *range, bool is_pc)
{
	struct kstrobe_site_finder *finder = search->finder;
	struct kstrobe_site_request request = { .address = address, .is_pc = is_pc, .is_in_file = range->file_id };
	int index = kstrobe_pairs_intern(&finder->keys, address, (uint64_t)range->file_id << 1 | is_pc);
	uint64_t version = kstrobe_jit_find_version(finder->names, address - !is_pc, search->time);
	struct kstrobe_code_age age = { 0 };
	struct kstrobe_known_site *known;

	if (index < 0 || kstrobe_array_extend(&finder->known, index + 1UL) ||
	    (!range->file_id && kstrobe_code_find_age(&finder->changes, &finder->remote, address - !is_pc, &age)))
		return -ENOMEM;
	known = &finder->known.at[index];
	if (search->time >= known->until || version != known->listed_version || age.generation != known->generation) {
		known->listed_version = version;
		if (describe(search, known, &request, age))
			return -ENOMEM;
	}
	if (!range->file_id && !version && kstrobe_remaps_apply(&finder->remaps, range, search->time))
		return -ENOMEM;

	if (request.is_in_file || is_as_sampled(search, known, address - !is_pc))
		return kstrobe_array_push(search->sites, known->site);
	return kstrobe_array_push(search->sites, ((struct kstrobe_code_site) {
		.address = address, .version = known->site.version, .follows_call = !is_pc,
		.is_off_stack = known->site.is_off_stack,
	}));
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
		else if (site->nr_rules || site->has_record || site->may_be_stub || site->is_off_stack)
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

	if (deferred->flags & KSTROBE_DEFERRED_FINGERPRINTS)
		search.fingerprints = (const struct kstrobe_fingerprint *)words - KSTROBE_NR_FINGERPRINTS;
	fill_filter(&search);
	error = add_if_code(&search, regs->pc + !is_interrupted, is_interrupted);
	for (i = 0; !error && i < KSTROBE_NR_REGS; i++)
		error = add_word(&search, regs->reg[i] & regs->address_mask);
	for (i = 0; !error && i < deferred->stack_size / sizeof(*words); i++)
		error = add_word(&search, words[i] & regs->address_mask);
	sort_and_merge(sites);
	return error;
}
