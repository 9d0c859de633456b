/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * libkstrobe: compiles unwind tables, records profiles, and writes them out.
 *
 * A function that can fail returns a negative errno, and kstrobe_last_error()
 * then says what failed. The library never prints and never exits. One thread
 * uses a handle at a time.
 *
 * A structure that starts with a size may grow: zero it, and set that to its
 * sizeof. In options, zero asks for the default.
 */
#ifndef KSTROBE_KSTROBE_H
#define KSTROBE_KSTROBE_H

#include "common.h"
#include "profile.h"
#include "recorder.h"
#include "sink.h"
#include "table.h"

#endif
