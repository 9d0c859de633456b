/* SPDX-License-Identifier: GPL-2.0-only */
/* What the fuzz targets share. */
#ifndef KSTROBE_FUZZ_H
#define KSTROBE_FUZZ_H

#include <assert.h>

#include "event/exits.h"
#include "event/hazard.h"
#include "profile/symbolize.h"
#include "runtime/python/build.h"
#include "runtime/v8/build.h"
#include "unwind/validate.h"

/* NULL stands for the code itself. */
#define FUZZ_SECTIONS { ".eh_frame", ".debug_frame", ".gopclntab", NULL, ".ARM.exidx" }
#define FUZZ_MACHINES { EM_X86_64, EM_AARCH64, EM_386, EM_ARM }

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* Whatever the file, a table that comes of it must be one that the module accepts. */
static inline void fuzz_image(struct kstrobe_image *image)
{
	struct kstrobe_object_opts opts = {
		.machine = kstrobe_image_machine(image),
		.max_rows = 100000,
	};
	struct kstrobe_object *object = kstrobe_object_create(image);
	struct kstrobe_profile *profile = kstrobe_profile_create();
	struct kstrobe_tally strings = { 0 };
	struct kstrobe_naming naming;
	uint32_t frames[KSTROBE_MAX_SCOPES], at;
	size_t i;

	kstrobe_python_read_build(image, &(struct kstrobe_python_build) { 0 });
	kstrobe_v8_read_layout(image, &(struct kstrobe_v8_layout) { 0 });
	kstrobe_object_read(object, &opts, "/nonexistent/fuzz", NULL);
	kstrobe_naming_init(&naming, object, "fuzz", profile, &strings);
	if (object->table)
		assert(!kstrobe_table_validate(object->table->data,
					       kstrobe_table_size(object->table->data),
					       opts.machine, &at));
	for (i = 0; i < MIN(object->symbols.nr, 32); i++)
		assert(kstrobe_object_name(&naming, object->symbols.at[i].start, frames) > 0);
	kstrobe_tally_deinit(&strings);
	kstrobe_profile_destroy(profile);
	kstrobe_object_destroy(object);
}

/* Whatever the file, a function that is not refused has one entry, and points that lie in it. */
static inline void fuzz_probes(struct kstrobe_image *image)
{
	struct kstrobe_points points = { 0 };
	struct kstrobe_object *object = kstrobe_object_create(image);
	struct kstrobe_exits exits;
	const char *objection;
	size_t i, point;

	kstrobe_object_read_for_probes(object, "/nonexistent/fuzz", NULL);
	assert(!kstrobe_load_cfi(object));
	kstrobe_exits_init(&exits, object);
	for (i = 0; i < MIN(object->symbols.nr, 32); i++) {
		const struct kstrobe_symbol *symbol = &object->symbols.at[i];

		points.nr = 0;
		assert(!kstrobe_exits_find(&exits, symbol->start, &points, &objection));
		assert(!!objection == !points.nr && points.nr <= KSTROBE_MAX_POINTS);
		for (point = 0; point < points.nr; point++) {
			assert((points.at[point].kind == KSTROBE_POINT_ENTRY) == !point);
			assert(points.at[point].offset < image->size);
		}
		assert(!kstrobe_hazard_find(object, symbol->start,
					    symbol->start + (symbol->end - symbol->start) / 2, false,
					    &objection));
	}
	free(points.at);
	kstrobe_exits_deinit(&exits);
	kstrobe_object_destroy(object);
}

#endif
