/* SPDX-License-Identifier: GPL-2.0-only */
/* Gives each CPU's ring and rule cache the size that its load calls for. */
#ifndef KSTROBE_ROOM_H
#define KSTROBE_ROOM_H

#include "cpu.h"

/* For a CPU that is not yet published. @cpu starts out zeroed. Returns 0 or -ENOMEM. */
int kstrobe_room_init(struct kstrobe_session *session, struct kstrobe_cpu *cpu, unsigned int number);
void kstrobe_room_deinit(struct kstrobe_cpu *cpu);

/* The session is running, and its lock is held by the caller or on the caller's behalf. */

/* For a caller that is about to write many records on this CPU. */
void kstrobe_room_grow_here(struct kstrobe_session *session);
/* Serves the CPUs that have asked for more room. Returns false if one has to be tried again. */
bool kstrobe_room_grow_wanted(struct kstrobe_session *session);
/* Takes the room back from CPUs that have been quiet. Call it a few times a second. */
void kstrobe_room_shrink_quiet(struct kstrobe_session *session);

#endif
