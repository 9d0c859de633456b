// SPDX-License-Identifier: GPL-2.0-only
/* The names of a file's functions, by file offset. */
#include "base/log.h"
#include "elf/debugfile.h"
#include "elf/gotable.h"
#include "elf/symtab.h"
#include "symbol/demangle.h"
#include "symbol/plt.h"
#include "symbol/symbols.h"

#define MAX_NAME	4096
#define MAX_TEXT	(1U << 30)
/* This many symbols may start inside another without hiding the rest of it. */
#define MAX_NESTED	8

/* A rank is the sum of these penalties and the name's length. Go's own names rank as zero. */
#define RANK_LABEL		(1U << 24)
#define RANK_UNDERSCORE		(1U << 20)
#define RANK_LOCAL		(1U << 16)

struct loader {
	struct kstrobe_symbols *symbols;
	struct kstrobe_image *image;
	const struct kstrobe_extents *functions;	/* NULL if symbols need no size */
};

void kstrobe_symbols_deinit(struct kstrobe_symbols *symbols)
{
	free(symbols->at);
	free(symbols->text.at);
	free(symbols->maybe_folded.at);
}

/* Adds a symbol, whose name is the first @length bytes of @name and then @suffix. */
static int add(struct kstrobe_symbols *symbols, struct kstrobe_symbol symbol, const char *name,
	       size_t length, const char *suffix)
{
	size_t at = symbols->text.nr, size = length + strlen(suffix) + 1;

	if (!length || at > MAX_TEXT)
		return 0;
	if (kstrobe_array_reserve(&symbols->text, at + size) || !symbols->text.at)
		return -ENOMEM;
	memcpy(mempcpy(symbols->text.at + at, name, length), suffix, size - length);
	symbols->text.nr += size;
	symbol.name = at;
	return kstrobe_array_push(symbols, symbol);
}

static struct kstrobe_symbol symbol_over(struct kstrobe_extent extent)
{
	return (struct kstrobe_symbol) { .start = extent.start, .end = extent.end };
}

/* Returns the length of a name without its version. */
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
	if (symbol->is_old_version || (name[length] == '@' && name[length + 1] != '@'))
		rank += KSTROBE_RANK_OLD_VERSION;
	return rank;
}

/*
 * A C library's aliases are weak, or start with an underscore. Inline C++ functions are weak too.
 */
static bool is_plain(const struct kstrobe_elf_symbol *symbol)
{
	if (symbol->type != STT_FUNC || !symbol->size)
		return false;
	if (kstrobe_is_mangled(symbol->name))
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

/* @from is the file that has the table, which may be a debug file, or NULL. */
static int add_table(struct loader *loader, struct kstrobe_image *from, uint32_t type)
{
	struct kstrobe_symtab symtab;
	size_t i;

	if (!from)
		return 0;
	kstrobe_symtab_init(&symtab, from, type);
	for (i = 0; i < symtab.nr; i++) {
		struct kstrobe_elf_symbol entry = kstrobe_symtab_get(&symtab, i);
		struct kstrobe_extent extent;
		struct kstrobe_symbol symbol;
		size_t length;

		if (!names_code(&entry) || !extent_of(loader, &entry, &extent))
			continue;
		length = name_length(entry.name);
		symbol = symbol_over(extent);
		symbol.rank = rank_of(&entry, length);
		symbol.indirect = entry.type == STT_GNU_IFUNC;
		symbol.is_plain = is_plain(&entry) && !(symbol.rank & KSTROBE_RANK_OLD_VERSION);
		if (add(loader->symbols, symbol, entry.name, length, ""))
			return -ENOMEM;
	}
	return 0;
}

/* This ignores damage to Go's table, which the table compiler reports. */
static int add_go(struct loader *loader)
{
	struct kstrobe_go_function function;
	struct kstrobe_gotable table;
	int error = 0;
	size_t i;

	kstrobe_gotable_init(&table, loader->image);
	for (i = 0; !error && i < table.nr && !kstrobe_gotable_get(&table, i, &function); i++)
		error = add(loader->symbols, symbol_over(function.extent), function.name,
			    strnlen(function.name, MAX_NAME), "");
	kstrobe_gotable_deinit(&table);
	return error;
}

/* The addresses of these are fixed by the kernel's ABI. */
static int add_kuser_helpers(struct loader *loader)
{
	static const struct {
		struct kstrobe_extent extent;
		const char *name;
	} helpers[] = {
		{ { 0xf60, 0xfa0 }, "__kuser_cmpxchg64" },
		{ { 0xfa0, 0xfc0 }, "__kuser_memory_barrier" },
		{ { 0xfc0, 0xfe0 }, "__kuser_cmpxchg" },
		{ { 0xfe0, 0xffc }, "__kuser_get_tls" },
	};
	struct kstrobe_extent page;
	int error = 0;
	size_t i;

	if (loader->image->header.e_machine != EM_ARM ||
	    !kstrobe_image_code_extent(loader->image, KSTROBE_VECTORS_ADDRESS, 1, &page))
		return 0;
	for (i = 0; i < ARRAY_SIZE(helpers) && !error; i++)
		error = add(loader->symbols, symbol_over(helpers[i].extent), helpers[i].name, strlen(helpers[i].name), "");
	return error;
}

static int compare_symbols(const void *a, const void *b)
{
	const struct kstrobe_symbol *left = a, *right = b;

	if (left->start != right->start)
		return COMPARE(left->start, right->start);
	if (left->rank != right->rank)
		return COMPARE((int)left->rank, (int)right->rank);
	return COMPARE(left->name, right->name);
}

/* An alias such as open64 or foo.localalias has the other name within it. */
bool kstrobe_symbols_may_be_folded(const struct kstrobe_symbols *symbols,
				   const struct kstrobe_symbol *symbol,
				   const struct kstrobe_symbol *other)
{
	const char *name = kstrobe_symbol_name(symbols, symbol);
	const char *other_name = kstrobe_symbol_name(symbols, other);

	return symbol->is_plain && other->is_plain && symbol->start == other->start &&
	       symbol->end == other->end && !strstr(name, other_name) && !strstr(other_name, name);
}

/* Of the symbols from @first up to @end, which share an offset, stores the one to show in @best. */
static int choose_alias(struct kstrobe_symbols *symbols, size_t first, size_t end,
			struct kstrobe_symbol *best)
{
	size_t i;

	*best = symbols->at[first];
	if (end - first == 1)
		return 0;
	for (i = first + 1; i < end; i++) {
		if (symbols->at[i].rank < best->rank)
			*best = symbols->at[i];
	}
	for (i = first; i < end; i++) {
		if (kstrobe_symbols_may_be_folded(symbols, best, &symbols->at[i]) &&
		    kstrobe_array_push(&symbols->maybe_folded, symbols->at[i]))
			return -ENOMEM;
	}
	return 0;
}

/* Even after an error, this leaves the symbols fit to be searched. */
static int sort_and_drop_aliases(struct kstrobe_symbols *symbols)
{
	size_t first, end, kept = 0;
	int error = 0;

	if (kstrobe_array_sort_by_start(symbols)) {
		symbols->nr = 0;
		return -ENOMEM;
	}
	for (first = 0; first < symbols->nr; first = end) {
		struct kstrobe_symbol best;

		end = first + 1;
		while (end < symbols->nr && symbols->at[end].start == symbols->at[first].start)
			end++;
		if (choose_alias(symbols, first, end, &best))
			error = -ENOMEM;
		symbols->at[kept++] = best;
	}
	symbols->nr = kept;
	return error;
}

/* A stub for one of the file's own IFUNCs is named after the resolver's symbol. */
static const char *name_of_stub(const struct kstrobe_symbols *symbols,
				const struct kstrobe_stub *stub)
{
	if (stub->name)
		return stub->name;
	return kstrobe_symbols_find(symbols, stub->resolver) ?: "";
}

/* The stubs are gathered apart, since adding one would unsort the symbols that name the others. */
static int add_stubs(struct loader *loader)
{
	struct kstrobe_symbols *symbols = loader->symbols, named = { 0 };
	struct kstrobe_stubs stubs = { 0 };
	int error = kstrobe_plt_find(loader->image, &stubs);
	size_t i;

	for (i = 0; i < stubs.nr && !error; i++) {
		const char *name = name_of_stub(symbols, &stubs.at[i]);

		error = add(&named, symbol_over(stubs.at[i].extent), name, name_length(name),
			    "@plt");
	}
	for (i = 0; i < named.nr && !error; i++) {
		const char *name = kstrobe_symbol_name(&named, &named.at[i]);

		error = add(symbols, named.at[i], name, strlen(name), "");
	}
	kstrobe_symbols_deinit(&named);
	free(stubs.at);
	return error;
}

/* A file with no debug file may embed the symbols of one, as MiniDebugInfo. */
static int add_debug_symbols(struct loader *loader, struct kstrobe_image *debug)
{
	struct kstrobe_image *embedded;
	int error;

	if (debug)
		return add_table(loader, debug, SHT_SYMTAB);
	embedded = kstrobe_debugfile_embedded(loader->image);
	error = add_table(loader, embedded, SHT_SYMTAB);
	kstrobe_image_close(embedded);
	return error;
}

static int add_all(struct loader *loader, struct kstrobe_image *debug)
{
	if (add_table(loader, loader->image, SHT_DYNSYM) ||
	    add_table(loader, loader->image, SHT_SYMTAB) || add_debug_symbols(loader, debug) ||
	    add_kuser_helpers(loader))
		return -ENOMEM;
	return add_go(loader);
}

int kstrobe_symbols_load_aliases(struct kstrobe_symbols *symbols, struct kstrobe_image *image,
				 struct kstrobe_image *debug)
{
	struct loader loader = { .symbols = symbols, .image = image };
	int error = add_all(&loader, debug);

	kstrobe_array_sort(symbols, compare_symbols);
	return error;
}

int kstrobe_symbols_load(struct kstrobe_symbols *symbols, struct kstrobe_image *image,
			 struct kstrobe_image *debug, const struct kstrobe_extents *functions)
{
	struct loader loader = { .symbols = symbols, .image = image, .functions = functions };
	int error = add_all(&loader, debug);

	if (sort_and_drop_aliases(symbols) || error)
		return -ENOMEM;
	error = add_stubs(&loader);
	if (sort_and_drop_aliases(symbols))
		return -ENOMEM;
	return error;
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

	return symbol ? kstrobe_symbol_name(symbols, symbol) : NULL;
}
