// SPDX-License-Identifier: GPL-2.0-only
/* Writes an event's durations and return values as text. */
#include <inttypes.h>

#include "output/histogram.h"

#define BAR_WIDTH	40
#define SHOWN_VALUES	8
#define MAX_ERRNO	4095

const char *kstrobe_time_text(double nanoseconds, char text[KSTROBE_TIME_SIZE])
{
	static const char *const units[] = { "ns", "us", "ms", "s" };
	size_t unit = 0;

	for (; nanoseconds >= 999.5 && unit + 1 < ARRAY_SIZE(units); unit++)
		nanoseconds /= 1000;
	snprintf(text, KSTROBE_TIME_SIZE, nanoseconds < 999.5 ? "%.3g %s" : "%.0f %s", nanoseconds,
		 units[unit]);
	return text;
}

static double bin_start(size_t bin)
{
	return bin ? (double)(1ULL << (bin - 1) / 2) * (double)(1ULL << bin / 2) : 0;
}

static void write_bins(const struct kstrobe_latencies *latencies, FILE *to)
{
	size_t bin, first = 0, last = KSTROBE_NR_BINS - 1;
	char from[KSTROBE_TIME_SIZE], until[KSTROBE_TIME_SIZE];
	uint64_t most = 1;

	while (first < last && !latencies->bin[first])
		first++;
	while (first < last && !latencies->bin[last])
		last--;
	for (bin = first; bin <= last; bin++)
		most = MAX(most, latencies->bin[bin]);

	for (bin = first; bin <= last; bin++) {
		uint64_t count = latencies->bin[bin];
		int length = count ? MAX(1, (int)((double)count / (double)most * BAR_WIDTH)) : 0;

		fprintf(to, "  %9s - %9s %10" PRIu64 "%s%.*s\n", kstrobe_time_text(bin_start(bin), from),
			kstrobe_time_text(bin_start(bin + 1), until), count, count ? "  " : "", length,
			"########################################");
	}
}

/* Returns the duration that @share of the calls do not exceed. */
static uint64_t percentile(const struct kstrobe_latencies *latencies, double share)
{
	const struct kstrobe_tally *durations = &latencies->durations;
	uint64_t low = latencies->least, high = latencies->most;

	while (low < high) {
		uint64_t middle = low + (high - low) / 2, count = 0;
		size_t i;

		for (i = 0; i < durations->keys.nr; i++)
			count += durations->keys.at[i].a <= middle ? durations->counts.at[i] : 0;
		if ((double)count >= share * (double)latencies->count)
			high = middle;
		else
			low = middle + 1;
	}
	return low;
}

static void write_percentiles(const struct kstrobe_latencies *latencies, FILE *to)
{
	static const double percents[] = { 50, 90, 99, 99.9 };
	char text[KSTROBE_TIME_SIZE];
	size_t i;

	for (i = 0; i < ARRAY_SIZE(percents); i++)
		fprintf(to, "%sp%g %s", i ? ", " : "Percentiles: ", percents[i],
			kstrobe_time_text((double)percentile(latencies, percents[i] / 100), text));
	fputc('\n', to);
}

static void write_durations(const struct kstrobe_event *event, FILE *to)
{
	const struct kstrobe_latencies *latencies = event->latencies;
	char sum[KSTROBE_TIME_SIZE], least[KSTROBE_TIME_SIZE], mean[KSTROBE_TIME_SIZE], most[KSTROBE_TIME_SIZE];

	fprintf(to, "\n%s: %" PRIu64 " in %s; min %s, mean %s, max %s\n", event->type.histogram,
		latencies->count, kstrobe_time_text((double)latencies->sum, sum),
		kstrobe_time_text((double)latencies->least, least),
		kstrobe_time_text((double)latencies->sum / (double)latencies->count, mean),
		kstrobe_time_text((double)latencies->most, most));
	if (latencies->durations.keys.nr)
		write_percentiles(latencies, to);
	write_bins(latencies, to);
}

/* A function that returns an int leaves the register's upper half clear. */
static void write_value(uint64_t value, FILE *to)
{
	if (value <= INT32_MAX || value >= (uint64_t)-MAX_ERRNO)
		fprintf(to, "%" PRId64 "\n", (int64_t)value);
	else if (value <= UINT32_MAX && value >= (uint32_t)-MAX_ERRNO)
		fprintf(to, "%#" PRIx64 " (%" PRId32 ")\n", value, (int32_t)value);
	else
		fprintf(to, "%#" PRIx64 "\n", value);
}

static void write_values(const struct kstrobe_tally *values, FILE *to)
{
	bool shown[KSTROBE_MAX_RESULTS] = { false };
	size_t i, turn;

	fprintf(to, "\nCommonest return values%s\n", values->keys.nr == KSTROBE_MAX_RESULTS ?
		", of the first 256 seen" : "");
	for (turn = 0; turn < MIN(values->keys.nr, SHOWN_VALUES); turn++) {
		size_t best = SIZE_MAX;

		for (i = 0; i < values->keys.nr; i++) {
			if (!shown[i] &&
			    (best == SIZE_MAX || values->counts.at[i] > values->counts.at[best]))
				best = i;
		}
		shown[best] = true;
		fprintf(to, "  %10" PRIu64 "  ", values->counts.at[best]);
		write_value(values->keys.at[best].a, to);
	}
}

void kstrobe_histogram_write(const struct kstrobe_event *event, FILE *to)
{
	if (event->latencies && event->latencies->count)
		write_durations(event, to);
	if (event->latencies && event->latencies->results.keys.nr)
		write_values(&event->latencies->results, to);
}
