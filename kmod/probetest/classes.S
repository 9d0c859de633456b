/* SPDX-License-Identifier: GPL-2.0-only */
#include "probetest/classes.inc"
