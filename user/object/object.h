/* SPDX-License-Identifier: GPL-2.0-only */
/* This header has moved. */
#ifndef KSTROBE_OBJECT_OBJECT_H
#define KSTROBE_OBJECT_OBJECT_H

#include "symbol/object.h"

#endif
