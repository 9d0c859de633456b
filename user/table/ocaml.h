/* SPDX-License-Identifier: GPL-2.0-only */
/* Corrects the CFI that OCaml's compiler writes. */
#ifndef KSTROBE_TABLE_OCAML_H
#define KSTROBE_TABLE_OCAML_H

#include "table/builder.h"

/* This does nothing to a file that has no OCaml in it. */
int kstrobe_ocaml_correct(struct kstrobe_builder *builder);

#endif
