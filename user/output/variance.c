// SPDX-License-Identifier: GPL-2.0-only
/*
 * Estimates from one profile how much each function's share would vary from run to run.
 *
 * Samples are not independent. If requests arrive at random and each gets ten samples, a share has
 * ten times the binomial variance. So the samples are put in the order of time and cut into batches
 * of equal weight, and each function gives a series of its weights in those batches. The variance of
 * the sum of a series is its power at the lowest frequencies.
 *
 * A program's loops and phases also put power there, but they are the same in every run, and are no
 * noise. Their power lies at a few frequencies, while that of random bursts is spread over all. The
 * estimate is therefore the median of the powers, and not their mean. It takes the square root of
 * the number of samples as the number of frequencies, so a longer recording both allows for longer
 * bursts and is less disturbed by phases.
 */
#include <math.h>

#include "output/variance.h"

#define NR_BATCHES	256
#define MIN_FREQUENCIES	16
/* This is the last one below half the number of batches. */
#define MAX_FREQUENCIES	127
/* With fewer samples than this, a clock's total varies as any other count does. */
#define MIN_STEADY_SAMPLES NR_BATCHES
/* Time off the CPU is measured and not sampled. It is given the noise of a clock with this period. */
#define INTERVAL_PERIOD	NSEC_PER_MSEC

struct series {
	double weight, squares;		/* The sums of its samples' weights, and of their squares. */
	uint64_t last_stack;		/* Under recursion, a stack counts once towards a total. */
	float *batches;			/* This is NULL if it has too few samples. */
};

struct estimator {
	struct kstrobe_variances *variances;
	const struct kstrobe_view *view;
	struct kstrobe_labeler labeler;
	DECLARE_ARRAY(struct series, series);	/* There is one for each of the variances. */
	struct kstrobe_numbers current;		/* The series that the current stack adds to. */
	uint64_t nr_stacks;
	struct series whole;
	bool has_only_time;			/* Every sample is of a clock, or of time off the CPU. */

	float by_time[NR_BATCHES];		/* The whole weight, in batches of equal duration. */
	double cosines[NR_BATCHES];
};

/* Sets estimator->current. */
static int list_series(struct estimator *estimator, const struct kstrobe_sum *sum)
{
	const struct kstrobe_numbers *path = &estimator->labeler.path;
	struct kstrobe_numbers *current = &estimator->current;
	int result = kstrobe_labeler_make_path(&estimator->labeler, sum);
	size_t i;

	current->nr = 0;
	if (result <= 0)
		return result;
	estimator->nr_stacks++;
	for (i = 0; i < path->nr; i++) {
		size_t index = kstrobe_variance_index(path->at[i], true);

		if (estimator->series.at[index].last_stack == estimator->nr_stacks)
			continue;
		estimator->series.at[index].last_stack = estimator->nr_stacks;
		if (kstrobe_array_push(current, index))
			return -ENOMEM;
	}
	return kstrobe_array_push(current, kstrobe_variance_index(path->at[path->nr - 1], false));
}

static int add_sum(struct estimator *estimator, const struct kstrobe_sum *sum)
{
	const struct kstrobe_view *view = estimator->view;
	const struct kstrobe_event *event = kstrobe_view_event(view, sum->bucket.event);
	double weight = (double)kstrobe_view_exact_weight(view, sum->bucket.event, sum->amount);
	double each = weight / (double)MAX(sum->amount.count, 1);
	int error = list_series(estimator, sum);
	uint64_t samples = sum->amount.count;
	size_t i;

	if (error)
		return error;
	if (kstrobe_event_is(event, KSTROBE_EVENT_INTERVAL) && each > INTERVAL_PERIOD) {
		each = INTERVAL_PERIOD;
		samples = (uint64_t)(weight / each);
	}
	for (i = 0; i < estimator->current.nr; i++) {
		size_t index = estimator->current.at[i];

		estimator->variances->at[index].samples += samples;
		estimator->series.at[index].weight += weight;
		estimator->series.at[index].squares += weight * each;
	}
	estimator->variances->whole.samples += samples;
	estimator->whole.weight += weight;
	estimator->whole.squares += weight * each;
	if (!kstrobe_event_is(event, KSTROBE_EVENT_CLOCK | KSTROBE_EVENT_INTERVAL))
		estimator->has_only_time = false;
	return 0;
}

static int add_sums(struct estimator *estimator)
{
	struct kstrobe_sum_reader sums;
	int result;

	kstrobe_sum_reader_init(&sums, estimator->view->profile, NULL);
	while ((result = kstrobe_sum_reader_next(&sums)) > 0) {
		result = add_sum(estimator, &sums.current);
		if (result)
			break;
	}
	kstrobe_sum_reader_deinit(&sums);
	return result;
}

/* Shares @weight out among the batches from @from to @until, which are fractions of the series. */
static void spread(float *batches, double from, double until, double weight)
{
	size_t batch = (size_t)MIN(MAX(from, 0) * NR_BATCHES, NR_BATCHES - 1);
	double rest = weight;

	for (; batch < NR_BATCHES - 1; batch++) {
		double end = (double)(batch + 1) / NR_BATCHES, part;

		if (until <= end)
			break;
		part = rest * (end - from) / (until - from);
		batches[batch] += (float)part;
		rest -= part;
		from = end;
	}
	batches[batch] += (float)rest;
}

/* @done is the share of the samples before this one, and grows by this one's. */
static int add_sample(struct estimator *estimator, const struct kstrobe_logged_sample *logged, double *done)
{
	const struct kstrobe_profile_sample *sample = &logged->sample;
	const struct kstrobe_view *view = estimator->view;
	const struct kstrobe_sum sum = {
		.bucket = sample->bucket, .amount = kstrobe_sample_amount(sample), .stack_id = logged->stack_id,
	};
	const struct kstrobe_event *event = kstrobe_view_event(view, sum.bucket.event);
	double share = (double)kstrobe_view_exact_weight(view, sum.bucket.event, sum.amount) / estimator->whole.weight;
	double span = (double)MAX(view->profile->end - view->profile->start, 1);
	double start = ((double)sample->time - (double)view->profile->start) / span, length = 0;
	int error = list_series(estimator, &sum);
	size_t i;

	if (error)
		return error;
	for (i = 0; i < estimator->current.nr; i++) {
		float *batches = estimator->series.at[estimator->current.at[i]].batches;

		if (batches)
			spread(batches, *done, *done + share, share);
	}
	*done += share;
	if (kstrobe_event_is(event, KSTROBE_EVENT_INTERVAL))
		length = (double)sample->amount / span;
	spread(estimator->by_time, start, start + length, share);
	return 0;
}

static int add_samples(struct estimator *estimator)
{
	struct kstrobe_sample_reader samples;
	double done = 0;
	int result;
	size_t i;

	for (i = 0; i < estimator->series.nr; i++) {
		if (estimator->variances->at[i].samples < KSTROBE_FEW_SAMPLES)
			continue;
		estimator->series.at[i].batches = calloc(NR_BATCHES, sizeof(float));
		if (!estimator->series.at[i].batches)
			return kstrobe_no_memory();
	}
	kstrobe_sample_reader_init(&samples, &estimator->view->profile->samples, NULL);
	result = kstrobe_sample_reader_sort(&samples, kstrobe_view_spill_limit(estimator->view));
	while (!result && (result = kstrobe_sample_reader_next(&samples)) > 0)
		result = add_sample(estimator, &samples.current, &done);
	kstrobe_sample_reader_deinit(&samples);
	return result;
}

static int by_size(const void *a, const void *b)
{
	return COMPARE(*(const double *)a, *(const double *)b);
}

/* The power of noise has an exponential distribution, whose median is ln 2 times its mean. */
static double observe(const struct estimator *estimator, const float *batches)
{
	size_t frequency, batch, nr = estimator->variances->freedom;
	double powers[MAX_FREQUENCIES];

	for (frequency = 1; frequency <= nr; frequency++) {
		double real = 0, imaginary = 0;

		for (batch = 0; batch < NR_BATCHES; batch++) {
			size_t angle = frequency * batch;

			real += batches[batch] * estimator->cosines[angle % NR_BATCHES];
			imaginary += batches[batch] * estimator->cosines[(angle + NR_BATCHES / 4) % NR_BATCHES];
		}
		powers[frequency - 1] = real * real + imaginary * imaginary;
	}
	qsort(powers, nr, sizeof(*powers), by_size);
	return powers[nr / 2] / M_LN2;
}

static void estimate_shares(const struct estimator *estimator)
{
	const struct series *whole = &estimator->whole;
	size_t i;

	for (i = 0; i < estimator->series.nr; i++) {
		struct kstrobe_variance *variance = &estimator->variances->at[i];
		const struct series *series = &estimator->series.at[i];
		double share = series->weight / whole->weight, rest = 1 - share;

		variance->share = share;
		variance->independent = (series->squares * rest * rest + (whole->squares - series->squares) * share * share) /
					(whole->weight * whole->weight);
		if (series->batches)
			variance->observed = observe(estimator, series->batches);
	}
}

/* A clock ticks evenly, so it gives the time of a steady load to within one sample. */
static void estimate_whole(const struct estimator *estimator, bool has_times)
{
	struct kstrobe_variances *variances = estimator->variances;
	struct kstrobe_variance *whole = &variances->whole;

	whole->share = 1;
	whole->independent = variances->granularity;
	if (has_times && estimator->has_only_time && whole->samples >= MIN_STEADY_SAMPLES)
		whole->independent *= variances->granularity;
	if (has_times)
		whole->observed = observe(estimator, estimator->by_time);
}

static int estimate(struct estimator *estimator, size_t nr_labels)
{
	bool has_times = kstrobe_profile_has_each_sample(estimator->view->profile);
	struct kstrobe_variances *variances = estimator->variances;
	const struct series *whole = &estimator->whole;
	int error;
	size_t i;

	if (kstrobe_array_extend(variances, kstrobe_variance_index(nr_labels, false)) ||
	    kstrobe_array_extend(&estimator->series, variances->nr))
		return -ENOMEM;
	error = add_sums(estimator);
	if (error)
		return error;
	if (!whole->weight)
		return kstrobe_fail(-ENODATA, "the samples of one profile all weigh nothing, so it has no shares");
	error = has_times ? add_samples(estimator) : 0;
	if (error)
		return error;

	variances->granularity = whole->squares / (whole->weight * whole->weight);
	variances->freedom = (unsigned int)MIN(MAX(sqrt(1 / variances->granularity), MIN_FREQUENCIES), MAX_FREQUENCIES);
	for (i = 0; i < NR_BATCHES; i++)
		estimator->cosines[i] = cos(2 * M_PI * (double)i / NR_BATCHES);
	estimate_shares(estimator);
	estimate_whole(estimator, has_times);
	return 0;
}

int kstrobe_variances_init(struct kstrobe_variances *variances, struct kstrobe_labels *labels,
			   const struct kstrobe_view *view)
{
	struct estimator estimator = { .variances = variances, .view = view, .has_only_time = true };
	int error = kstrobe_labeler_init(&estimator.labeler, labels, view);
	size_t i;

	*variances = (struct kstrobe_variances) { 0 };
	if (!error)
		error = estimate(&estimator, labels->nr);
	for (i = 0; i < estimator.series.nr; i++)
		free(estimator.series.at[i].batches);
	free(estimator.series.at);
	free(estimator.current.at);
	kstrobe_labeler_deinit(&estimator.labeler);
	return error;
}
