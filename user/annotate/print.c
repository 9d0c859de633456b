// SPDX-License-Identifier: GPL-2.0-only
/* Writes a function's samples by source line and by instruction, as text. */
#include <inttypes.h>

#include "annotate/annotation.h"
#include "annotate/print.h"
#include "base/text.h"
#include "output/headings.h"
#include "output/tree.h"
#include "symbol/demangle.h"

/* So many lines are shown on each side of one that has samples. */
#define CONTEXT		2
#define WEIGHTS_WIDTH	30
#define NSEC_PER_USEC	1000

struct printer {
	struct kstrobe_annotator annotator;
	struct kstrobe_annotation annotation;
	struct kstrobe_view view;
	uint64_t divisor;		/* This turns an exact weight into the view's unit. */
	struct kstrobe_strings said;	/* The notices that have been given. */
	int nr_tables;
	FILE *to;
};

/* Several copies or events may lack the same thing. */
static void say_once(struct printer *printer, const char *message)
{
	if (kstrobe_strings_find(&printer->said, message) >= 0)
		return;
	kstrobe_strings_add(&printer->said, message);
	fflush(printer->to);
	kstrobe_notice("%s", message);
}

static void say_lack(struct printer *printer, const char *part, const char *reason)
{
	kstrobe_set_error("cannot show the %s of %s: %s", part, printer->annotator.opts->function, reason);
	say_once(printer, kstrobe_last_error());
}

static uint64_t in_unit(const struct printer *printer, uint64_t weight)
{
	return weight ? MAX((weight + printer->divisor / 2) / printer->divisor, 1) : 0;
}

static void write_columns(struct printer *printer, const char *rest)
{
	fprintf(printer->to, "%8s %8s %12s%s\n", "Self", "Total", kstrobe_view_common_unit(&printer->view), rest);
	printer->nr_tables++;
}

/* @weights may be NULL. Zeroes are left blank, so that the rows with samples stand out. */
static void write_weights(const struct printer *printer, const struct kstrobe_weights *weights)
{
	uint64_t whole = printer->annotation.weights.total;

	if (!weights || !weights->total) {
		fprintf(printer->to, "%*s", WEIGHTS_WIDTH, "");
		return;
	}
	if (weights->self)
		fprintf(printer->to, "%7.2f%%", kstrobe_percent(weights->self, whole));
	else
		fprintf(printer->to, "%8s", "");
	fprintf(printer->to, " %7.2f%% %12" PRIu64, kstrobe_percent(weights->total, whole), in_unit(printer, weights->total));
}

static void write_gap(const struct printer *printer)
{
	fprintf(printer->to, "%*s %6s\n", WEIGHTS_WIDTH, "", "...");
}

/* Source lines */

static void write_line(const struct printer *printer, const struct kstrobe_source *source, uint32_t line,
		       const struct kstrobe_weights *weights)
{
	write_weights(printer, weights);
	if (line)
		fprintf(printer->to, " %6" PRIu32, line);
	else
		fprintf(printer->to, " %6s  [code that the compiler gave no line]", "");
	if (line && line <= source->lines.nr && *source->lines.at[line - 1]) {
		fputs("  ", printer->to);
		kstrobe_source_write_line(source, line, false, printer->to);
	}
	fputc('\n', printer->to);
}

static void write_source(struct printer *printer, const struct kstrobe_annotated_line *line,
			 const struct kstrobe_annotated_line *end)
{
	const struct kstrobe_source *source = &printer->annotator.sources.all.at[line->source];
	uint64_t next = 0;

	fputs("\nLines of ", printer->to);
	kstrobe_text_write(source->path, printer->to);
	fputc('\n', printer->to);
	write_columns(printer, "   Line");
	for (; line < end; line++) {
		uint64_t number = line->line, first = MAX(next, number > CONTEXT ? number - CONTEXT : 1);
		uint64_t last = MIN(number + CONTEXT, line + 1 < end ? line[1].line - 1 : UINT32_MAX);

		if (!source->text || !number || number > source->lines.nr) {
			write_line(printer, source, line->line, &line->weights);
			continue;
		}
		if (next && first > next)
			write_gap(printer);
		for (next = first; next <= MIN(last, source->lines.nr); next++)
			write_line(printer, source, next, next == number ? &line->weights : NULL);
	}
	/* A name such as "<string>" is of code that never had a file. */
	if (source->text || *source->path == '<')
		return;
	if (source->is_newer)
		kstrobe_set_error("%s has changed since %s, so its text is left out; to show it anyway, give --source-dir /",
				  source->path, source->file->image ? "the program was built" : "the recording began");
	else
		kstrobe_set_error("cannot find %s; give its directory with --source-dir", source->path);
	say_once(printer, kstrobe_last_error());
}

static void write_lines(struct printer *printer)
{
	const struct kstrobe_annotation *annotation = &printer->annotation;
	const struct kstrobe_listing *heaviest = annotation->listings.at;
	size_t first, end;

	for (first = 0; first < annotation->lines.nr; first = end) {
		end = first + 1;
		while (end < annotation->lines.nr && annotation->lines.at[end].source == annotation->lines.at[first].source)
			end++;
		write_source(printer, &annotation->lines.at[first], annotation->lines.at + end);
	}
	if (annotation->lines.nr)
		return;
	/* Where a missing file is the cause of both lacks, that is said with the instructions. */
	if (heaviest->range.start)
		say_lack(printer, "lines", "it has no DWARF; build it with -g, or give its debug file with --debug-dir");
	else if (!heaviest->is_wanted)
		say_lack(printer, "lines", heaviest->failure);
}

/* Instructions */

static void write_symbol(const char *mangled, FILE *to)
{
	char buffer[KSTROBE_NAME_SIZE];

	kstrobe_text_write(kstrobe_demangle(mangled, buffer), to);
}

static void write_part(const char *text, size_t length, FILE *to)
{
	char part[PATH_MAX];

	snprintf(part, sizeof(part), "%.*s", (int)MIN(length, sizeof(part)), text);
	kstrobe_text_write(part, to);
}

/* objdump labels an address with whatever symbol precedes it, which in a stripped file is another function's. */
static void write_text(const struct kstrobe_listing *listing, const struct kstrobe_instruction *instruction, FILE *to)
{
	const char *symbol, *label = instruction->text + instruction->label_start;
	size_t length = instruction->label_end - instruction->label_start;
	uint64_t start;

	write_part(instruction->text, instruction->label_start, to);
	symbol = instruction->target ? kstrobe_code_file_symbol(listing->file, instruction->target, &start) : NULL;
	if (symbol) {
		fputs(" <", to);
		write_symbol(symbol, to);
		if (instruction->target != start)
			fprintf(to, "+%#" PRIx64, instruction->target - start);
		fputc('>', to);
	} else if (!memmem(label, length, "0x", 2)) {
		write_part(label, length, to);
	}
	kstrobe_text_write(label + length, to);
	fputc('\n', to);
}

static bool has_scope(const struct kstrobe_scope *scopes, size_t nr, const char *name)
{
	char buffer[KSTROBE_NAME_SIZE];

	while (nr--) {
		if (scopes[nr].function && !strcmp(kstrobe_demangle(scopes[nr].function, buffer), name))
			return true;
	}
	return false;
}

/* Says which line the instructions from @address on are of. Returns 0 or -ENOMEM. */
static int write_scope(struct printer *printer, const struct kstrobe_listing *listing, uint64_t address,
		       const struct kstrobe_scope *scope, bool is_inlined)
{
	struct kstrobe_sources *sources = &printer->annotator.sources;
	int number = kstrobe_sources_get(sources, listing->file, address, scope->source);
	const struct kstrobe_source *source;

	if (number < 0)
		return number;
	source = &sources->all.at[number];
	fprintf(printer->to, "%*s  ", WEIGHTS_WIDTH, "");
	kstrobe_text_write(kstrobe_basename(scope->source), printer->to);
	fprintf(printer->to, ":%u", scope->line);
	if (is_inlined && scope->function) {
		fputs(" in ", printer->to);
		write_symbol(scope->function, printer->to);
	}
	if (scope->line && scope->line <= source->lines.nr) {
		fputs(":  ", printer->to);
		kstrobe_source_write_line(source, scope->line, true, printer->to);
	}
	fputc('\n', printer->to);
	return 0;
}

static void write_listing_heading(struct printer *printer, const struct kstrobe_listing *listing)
{
	uint64_t start;
	const char *holder = kstrobe_code_file_symbol(listing->file, listing->range.start, &start);
	const char *path = listing->file->image->path;

	fputs("\nInstructions of ", printer->to);
	kstrobe_text_write(kstrobe_profile_text(printer->view.profile, listing->frame->name), printer->to);
	if (!listing->has_own_code && holder) {
		fputs(", inlined into ", printer->to);
		write_symbol(holder, printer->to);
		fputc(',', printer->to);
	}
	fputs(" in ", printer->to);
	kstrobe_text_write(path ? path : listing->file->path, printer->to);
	fputc('\n', printer->to);
	write_columns(printer, "");
}

/* Of the function that holds an inlined copy, only that copy's instructions are shown. */
static int write_listing(struct printer *printer, const struct kstrobe_listing *listing)
{
	const char *name = kstrobe_profile_text(printer->view.profile, listing->frame->name);
	struct kstrobe_lines *lines = kstrobe_code_file_lines(listing->file);
	struct kstrobe_scope scopes[KSTROBE_MAX_SCOPES], last = { 0 };
	size_t i, next = 0;

	write_listing_heading(printer, listing);
	for (i = 0; i < listing->instructions.nr; i++) {
		const struct kstrobe_instruction *instruction = &listing->instructions.at[i];
		size_t nr = lines ? kstrobe_lines_find(lines, instruction->address, scopes) : 0;
		const struct kstrobe_scope *inner = nr ? &scopes[nr - 1] : NULL;

		if (!listing->has_own_code && !listing->by_instruction[i].total && !has_scope(scopes, nr, name))
			continue;
		if (next && next != i)
			write_gap(printer);
		next = i + 1;
		if (inner && inner->source && (inner->source != last.source || inner->line != last.line)) {
			last = *inner;
			if (write_scope(printer, listing, instruction->address, inner, nr > 1))
				return -ENOMEM;
		}
		write_weights(printer, &listing->by_instruction[i]);
		fprintf(printer->to, "    %6" PRIx64 ":  ", instruction->address);
		write_text(listing, instruction, printer->to);
	}
	return 0;
}

/* Nobody expects the instructions of generated code beside its lines. */
static int write_listings(struct printer *printer)
{
	const struct kstrobe_annotation *annotation = &printer->annotation;
	size_t i;

	for (i = 0; i < annotation->listings.nr && annotation->listings.at[i].is_wanted; i++) {
		const struct kstrobe_listing *listing = &annotation->listings.at[i];

		if (!listing->failure && write_listing(printer, listing))
			return -ENOMEM;
		if (listing->failure && !(annotation->lines.nr && kstrobe_languages[listing->frame->language].is_generated))
			say_lack(printer, "instructions", listing->failure);
	}
	if (i < annotation->listings.nr)
		fprintf(printer->to, "\nThe %zu lightest of its %zu copies are left out; -n gives more.\n",
			annotation->listings.nr - i, annotation->listings.nr);
	return 0;
}

/* Sections */

static int write_section(struct printer *printer)
{
	const struct kstrobe_annotation *annotation = &printer->annotation;
	const struct kstrobe_annotate_opts *opts = printer->annotator.opts;
	const char *unit = kstrobe_view_common_unit(&printer->view);

	printer->divisor = !strcmp(unit, KSTROBE_TIME_UNIT) ? NSEC_PER_USEC : 1;
	fputs("== ", printer->to);
	kstrobe_text_write(printer->view.only, printer->to);
	fputs(": ", printer->to);
	kstrobe_text_write(opts->function, printer->to);
	fprintf(printer->to, " has %" PRIu64 " of %" PRIu64 " %s (%.2f%%), and %" PRIu64 " are in its own code\n",
		in_unit(printer, annotation->weights.total), in_unit(printer, annotation->whole), unit,
		kstrobe_percent(annotation->weights.total, annotation->whole), in_unit(printer, annotation->weights.self));
	if (opts->shows_lines)
		write_lines(printer);
	return opts->shows_instructions ? write_listings(printer) : 0;
}

static int write_sections(struct printer *printer, const struct kstrobe_tally *headings)
{
	size_t i, nr_sections = 0;
	int error = 0;

	for (i = 0; i < headings->keys.nr && !error; i++) {
		if (!headings->counts.at[i])
			continue;
		printer->view.only = kstrobe_headings_get(headings, i);
		error = kstrobe_annotation_init(&printer->annotation, &printer->annotator, &printer->view);
		if (!error && printer->annotation.weights.total) {
			fputs(nr_sections++ ? "\n" : "", printer->to);
			error = write_section(printer);
		}
		kstrobe_annotation_deinit(&printer->annotation);
	}
	if (!error && !nr_sections)
		return kstrobe_fail(-ENODATA, "no sample%s passed through %s", printer->view.profile->is_filtered ?
				    " that the filters keep" : "", printer->annotator.opts->function);
	return error;
}

int kstrobe_annotate(const struct kstrobe_profile *profile, const struct kstrobe_annotate_opts *opts, FILE *to)
{
	struct printer printer = { .to = to };
	struct kstrobe_tally headings = { 0 };
	int error;

	if (!profile->origin.wall)
		return kstrobe_fail(-ENODATA, "only a capture has the addresses and lines that annotate needs");
	kstrobe_view_init(&printer.view, profile, &(struct kstrobe_write_opts) { 0 });
	error = kstrobe_annotator_init(&printer.annotator, profile, opts);
	if (!error)
		error = kstrobe_profile_check_whole(profile);
	if (!error)
		error = kstrobe_headings_count(&headings, &printer.view);
	if (!error)
		error = write_sections(&printer, &headings);
	kstrobe_tally_deinit(&headings);
	kstrobe_strings_deinit(&printer.said);
	kstrobe_annotator_deinit(&printer.annotator);
	return error ? error : printer.nr_tables;
}
