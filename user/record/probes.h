/* SPDX-License-Identifier: GPL-2.0-only */
/* Makes sources of the places that a probe's name stands for. */
#ifndef KSTROBE_RECORD_PROBES_H
#define KSTROBE_RECORD_PROBES_H

#include "event/program.h"
#include "record/recorder.h"

/* Adds a probe, or all those that a pattern matches, with their events. */
int kstrobe_recorder_add_probes(struct kstrobe_recorder *recorder, const struct kstrobe_spec *spec,
				const struct kstrobe_event_opts *opts);
/*
 * Adds a source at @match, with @program unless that is NULL. @source comes with the kind of probe, its period, its
 * flags and its max_active. After a success, the caller calls kstrobe_recorder_assign().
 */
int kstrobe_recorder_add_site(struct kstrobe_recorder *recorder, struct kstrobe_ioc_source source,
			      const struct kstrobe_match *match, const struct kstrobe_program *program);
/* Fails with a message that says why kstrobe_recorder_add_site() gave @error. */
int kstrobe_recorder_explain_refusal(const struct kstrobe_recorder *recorder, enum kstrobe_source_kind kind,
				     const struct kstrobe_match *match, int error);

#endif
