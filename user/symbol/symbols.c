// SPDX-License-Identifier: GPL-2.0-only
/* The names of a file's functions, by file offset. */
#include "base/log.h"
#include "elf/debugfile.h"
#include "elf/gotable.h"
#include "elf/symtab.h"
#include "symbol/plt.h"
#include "symbol/symbols.h"

#define MAX_NAME	4096
#define MAX_TEXT	(1U << 30)
/* How many symbols may start inside another and not hide the rest of it */
#define MAX_NESTED	8

/* A rank is made of these, most telling first. Go's own names rank as zero. */
#define RANK_LABEL		(1U << 24)
#define RANK_UNDERSCORE		(1U << 20)
#define RANK_LOCAL		(1U << 16)

struct loader {
	struct kstrobe_symbols *symbols;
	struct kstrobe_image *image;
	const struct kstrobe_extents *functions;	/* NULL if only starts matter */
};

void kstrobe_symbols_deinit(struct kstrobe_symbols *symbols)
{
	free(symbols->at);
	free(symbols->text.at);
	free(symbols->twins.at);
}

static int add(struct kstrobe_symbols *symbols, struct kstrobe_extent extent, const char *name,
	       size_t length, const char *suffix, uint32_t rank)
{
	size_t at = symbols->text.nr, size = length + strlen(suffix) + 1;

	if (!length || at > MAX_TEXT)
		return 0;
	if (kstrobe_array_reserve(&symbols->text, at + size) || !symbols->text.at)
		return -ENOMEM;
	memcpy(mempcpy(symbols->text.at + at, name, length), suffix, size - length);
	symbols->text.nr += size;
	return kstrobe_array_push(symbols, (struct kstrobe_symbol) {
		extent.start, extent.end, at, rank });
}

/* Without its version. */
static size_t name_length(const char *name)
{
	size_t length = strnlen(name, MAX_NAME);
	const char *version = memchr(name, '@', length);

	return version ? (size_t)(version - name) : length;
}

/* Assembly often leaves out the type. Mapping symbols and local labels are no functions. */
static bool names_code(const struct kstrobe_elf_symbol *symbol)
{
	if (kstrobe_symbol_is_function(symbol))
		return true;
	return symbol->defined && symbol->type == STT_NOTYPE && symbol->name[0] != '$' &&
	       symbol->name[0] != '.';
}

static uint32_t rank_of(const struct kstrobe_elf_symbol *symbol, size_t length)
{
	const char *name = symbol->name;
	uint32_t rank = 1 + length + MIN(strspn(name, "_"), 8) * RANK_UNDERSCORE;

	/* The vDSO's short aliases would read as libc's functions. */
	if (kstrobe_starts_with(name, "__vdso_"))
		rank = 1;
	if (!symbol->size || symbol->type == STT_NOTYPE)
		rank += RANK_LABEL;
	if (symbol->binding == STB_LOCAL)
		rank += RANK_LOCAL;
	if (name[length] == '@' && name[length + 1] != '@')
		rank += KSTROBE_RANK_OLD_VERSION;
	return rank;
}

/* A C library's aliases are weak, or start with an underscore. Inline C++ functions are weak too. */
static bool is_plain(const struct kstrobe_elf_symbol *symbol)
{
	if (symbol->type != STT_FUNC || !symbol->size)
		return false;
	if (kstrobe_starts_with(symbol->name, "_Z") || kstrobe_starts_with(symbol->name, "_R"))
		return true;
	return symbol->binding != STB_WEAK && *symbol->name != '_';
}

/* A symbol with no size names only a function that is known to start there. */
static bool extent_of(const struct loader *loader, const struct kstrobe_elf_symbol *symbol,
		      struct kstrobe_extent *extent)
{
	const struct kstrobe_extent *function;

	if (!kstrobe_image_code_extent(loader->image, symbol->address, symbol->size, extent))
		return false;
	if (!loader->functions)
		return kstrobe_symbol_is_function(symbol);
	if (symbol->size)
		return true;
	function = kstrobe_extent_find(loader->functions, extent->start);
	/* A signal trampoline's rule starts a byte early. */
	if (!function || extent->start - function->start > 1)
		return false;
	extent->end = function->end;
	return true;
}

/* In .dynsym, a version that programs can no longer link to is marked in a table beside it. */
static int add_table(struct loader *loader, struct kstrobe_image *from, uint32_t type)
{
	struct kstrobe_bytes versions = kstrobe_bytes(NULL, 0);
	struct kstrobe_section section;
	struct kstrobe_symtab symtab;
	size_t i;

	if (!from)
		return 0;
	if (type == SHT_DYNSYM && kstrobe_image_find_section(from, ".gnu.version", &section))
		versions = kstrobe_section_bytes(&section);

	kstrobe_symtab_init(&symtab, from, type);
	for (i = 0; i < symtab.nr; i++) {
		struct kstrobe_elf_symbol symbol = kstrobe_symtab_get(&symtab, i);
		bool hidden = kstrobe_read_uint(&versions, 2) & 0x8000;
		size_t length, before = loader->symbols->nr;
		struct kstrobe_extent extent;

		if (!names_code(&symbol) || !extent_of(loader, &symbol, &extent))
			continue;
		length = name_length(symbol.name);
		if (add(loader->symbols, extent, symbol.name, length, "",
			rank_of(&symbol, length) | (hidden ? KSTROBE_RANK_OLD_VERSION : 0)))
			return -ENOMEM;
		if (loader->symbols->nr > before) {
			struct kstrobe_symbol *added = &loader->symbols->at[before];

			added->indirect = symbol.type == STT_GNU_IFUNC;
			added->is_plain = is_plain(&symbol) && !(added->rank & KSTROBE_RANK_OLD_VERSION);
		}
	}
	return 0;
}

/* Damage here is reported by the table compiler. */
static int add_go(struct loader *loader)
{
	struct kstrobe_go_function function;
	struct kstrobe_gotable table;
	size_t i;

	kstrobe_gotable_init(&table, loader->image);
	for (i = 0; i < table.nr && !kstrobe_gotable_get(&table, i, &function); i++) {
		if (add(loader->symbols, function.extent, function.name,
			strnlen(function.name, MAX_NAME), "", 0))
			return -ENOMEM;
	}
	return 0;
}

static int compare_symbols(const void *a, const void *b)
{
	const struct kstrobe_symbol *left = a, *right = b;

	return COMPARE(left->start, right->start) ?: COMPARE((int)left->rank, (int)right->rank) ?:
	       COMPARE(left->name, right->name);
}

/* An alias such as open64 or foo.localalias has the other name within it. */
bool kstrobe_symbols_are_twins(const struct kstrobe_symbols *symbols,
			       const struct kstrobe_symbol *symbol, const struct kstrobe_symbol *other)
{
	const char *name = symbols->text.at + symbol->name;
	const char *other_name = symbols->text.at + other->name;

	return symbol->is_plain && other->is_plain && symbol->start == other->start &&
	       symbol->end == other->end && !strstr(name, other_name) && !strstr(other_name, name);
}

/* Of the symbols from @first up to @end, which share an address, returns the one to show. */
static struct kstrobe_symbol choose_alias(struct kstrobe_symbols *symbols, size_t first, size_t end,
					  int *error)
{
	struct kstrobe_symbol best = symbols->at[first];
	size_t i;

	for (i = first + 1; i < end; i++) {
		if (symbols->at[i].rank < best.rank)
			best = symbols->at[i];
	}
	for (i = first; end - first > 1 && i < end && !*error; i++) {
		if (kstrobe_symbols_are_twins(symbols, &best, &symbols->at[i]))
			*error = kstrobe_array_push(&symbols->twins, symbols->at[i]);
	}
	return best;
}

static int sort_and_drop_aliases(struct kstrobe_symbols *symbols)
{
	size_t first, end, kept = 0;
	int error = 0;

	if (kstrobe_array_sort_by_start(symbols)) {
		symbols->nr = 0;
		return -ENOMEM;
	}
	for (first = 0; first < symbols->nr; first = end) {
		end = first + 1;
		while (end < symbols->nr && symbols->at[end].start == symbols->at[first].start)
			end++;
		symbols->at[kept++] = choose_alias(symbols, first, end, &error);
	}
	symbols->nr = kept;
	return error;
}

/* A stub for one of the file's own indirect functions is named after the resolver's symbol. */
static int add_stubs(struct loader *loader)
{
	struct kstrobe_symbols *symbols = loader->symbols, own = { 0 };
	struct kstrobe_stubs stubs = { 0 };
	int error = kstrobe_plt_find(loader->image, &stubs);
	size_t i;

	for (i = 0; i < stubs.nr && !error; i++) {
		const struct kstrobe_stub *stub = &stubs.at[i];
		const char *name = stub->name ?: kstrobe_symbols_find(symbols, stub->resolver);

		if (name)
			error = add(&own, stub->extent, name, name_length(name), "@plt", 0);
	}
	for (i = 0; i < own.nr && !error; i++) {
		const char *name = own.text.at + own.at[i].name;

		error = add(symbols, (struct kstrobe_extent) { own.at[i].start, own.at[i].end },
			    name,
			    strlen(name), "", 0);
	}
	kstrobe_symbols_deinit(&own);
	free(stubs.at);
	return error;
}

static int add_all(struct loader *loader, struct kstrobe_image *debug)
{
	struct kstrobe_image *image = loader->image;
	struct kstrobe_image *embedded = debug ? NULL : kstrobe_debugfile_embedded(image);
	int error = add_table(loader, image, SHT_DYNSYM) ?: add_table(loader, image, SHT_SYMTAB) ?:
		    add_table(loader, debug ?: embedded, SHT_SYMTAB) ?: add_go(loader);

	kstrobe_image_close(embedded);
	return error;
}

int kstrobe_symbols_load_aliases(struct kstrobe_symbols *symbols, struct kstrobe_image *image,
				 struct kstrobe_image *debug)
{
	int error = add_all(&(struct loader) { symbols, image }, debug);

	kstrobe_array_sort(symbols, compare_symbols);
	return error;
}

int kstrobe_symbols_load(struct kstrobe_symbols *symbols, struct kstrobe_image *image,
			 struct kstrobe_image *debug, const struct kstrobe_extents *functions)
{
	struct loader loader = { symbols, image, functions };
	int error = add_all(&loader, debug);

	error = sort_and_drop_aliases(symbols) ?: error ?: add_stubs(&loader);
	return sort_and_drop_aliases(symbols) ?: error;
}

const struct kstrobe_symbol *kstrobe_symbols_at(const struct kstrobe_symbols *symbols,
						uint32_t offset)
{
	size_t rank = kstrobe_array_rank(symbols, start, offset), back;

	for (back = 1; back <= MIN(rank, MAX_NESTED); back++) {
		if (offset < symbols->at[rank - back].end)
			return &symbols->at[rank - back];
	}
	return NULL;
}

const char *kstrobe_symbols_find(const struct kstrobe_symbols *symbols, uint32_t offset)
{
	const struct kstrobe_symbol *symbol = kstrobe_symbols_at(symbols, offset);

	return symbol ? symbols->text.at + symbol->name : NULL;
}
