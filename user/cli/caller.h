/* SPDX-License-Identifier: GPL-2.0-only */
/* The user who ran us through sudo. Without one, these do nothing. */
#ifndef KSTROBE_CLI_CALLER_H
#define KSTROBE_CLI_CALLER_H

/* Has the library give that user the files that it makes. */
void caller_own_files(void);
/* Takes on the user's ids, groups and home, for good. Returns 0 or a negative errno. */
int caller_become(void);

#endif
