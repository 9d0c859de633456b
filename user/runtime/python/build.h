/* SPDX-License-Identifier: GPL-2.0-only */
/* Works out the layout of a build of CPython from its file alone. */
#ifndef KSTROBE_RUNTIME_PYTHON_BUILD_H
#define KSTROBE_RUNTIME_PYTHON_BUILD_H

#include "elf/image.h"
#include "uapi/kstrobe_python.h"

struct kstrobe_python_build {
	struct kstrobe_python_layout layout;
	/* Before 3.11: the file offsets of the evaluation loop, and of the part that the compiler has split off. */
	struct kstrobe_extent loop[2];
};

bool kstrobe_python_is_in(struct kstrobe_image *image);
/* Fails with -ENOTSUP, and a message that names the version, if the build is not understood. */
int kstrobe_python_read_build(struct kstrobe_image *image, struct kstrobe_python_build *build);

#endif
