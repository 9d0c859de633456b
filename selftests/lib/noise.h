/* SPDX-License-Identifier: GPL-2.0-only */
/* Random ioctls and tables. */
#ifndef KSTROBE_TEST_NOISE_H
#define KSTROBE_TEST_NOISE_H

#include <stdint.h>

/* Opens a session, has several threads make random calls on it, and returns how many succeeded. */
uint64_t make_noise(uint64_t seed);

#endif
