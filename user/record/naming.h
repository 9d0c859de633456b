/* SPDX-License-Identifier: GPL-2.0-only */
/* Turns the raw stacks into the profile's named ones. */
#ifndef KSTROBE_RECORD_NAMING_H
#define KSTROBE_RECORD_NAMING_H

#include "record/ledger.h"

/* Every file has been named. */
int kstrobe_ledger_name(const struct kstrobe_ledger *ledger);

#endif
