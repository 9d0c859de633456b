// SPDX-License-Identifier: GPL-2.0-only
/* A profile's samples as one capture. */
#include "base/log.h"
#include "capture/writer.h"
#include "output/format.h"

static int put(const void *data, size_t size, void *to)
{
	return fwrite(data, 1, size, to) == size ? 0 :
	       kstrobe_fail(kstrobe_errno(), "%s", strerror(errno));
}

static int write_capture(const struct kstrobe_view *view, FILE *to)
{
	const struct kstrobe_profile *profile = view->profile;
	const struct kstrobe_sample_list *samples = &profile->samples;
	uint64_t later = profile->start - MIN(profile->start, profile->origin.monotonic);
	struct kstrobe_origin origin = profile->origin;
	struct kstrobe_writer writer;
	int error;
	size_t i;

	origin.wall += later;
	origin.monotonic += later;
	origin.boot += later;
	kstrobe_writer_init(&writer, profile, &origin, put, to);
	for (i = 0; i < samples->nr; i++)
		kstrobe_writer_add(&writer, &samples->at[i],
				   kstrobe_sample_values(samples, &samples->at[i]));
	error = kstrobe_writer_finish(&writer, profile->end, &profile->losses);
	kstrobe_writer_deinit(&writer);
	return error;
}

const struct kstrobe_format kstrobe_capture_format = {
	"capture", { ".kstrobe", ".data" }, write_capture,
	KSTROBE_FORMAT_TIME | KSTROBE_FORMAT_SAMPLES,
};
