/* SPDX-License-Identifier: GPL-2.0-only */
/* Works out the layout of a build of V8 from its file alone. */
#ifndef KSTROBE_RUNTIME_V8_BUILD_H
#define KSTROBE_RUNTIME_V8_BUILD_H

#include "elf/image.h"
#include "uapi/kstrobe_v8.h"

bool kstrobe_v8_is_in(struct kstrobe_image *image);
/* The error for a build that is not understood names its version. */
int kstrobe_v8_read_layout(struct kstrobe_image *image, struct kstrobe_v8_layout *layout);

#endif
