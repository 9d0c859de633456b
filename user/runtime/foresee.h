/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Guesses which runtime a command will start, from the words in its arguments and in its script.
 * A right guess has that runtime's tables ready for its first samples. A wrong one only costs time.
 */
#ifndef KSTROBE_RUNTIME_FORESEE_H
#define KSTROBE_RUNTIME_FORESEE_H

/* @path is the file of the command @argv. Returns a launcher's path, which the caller frees, or NULL. */
char *kstrobe_foresee_launcher(const char *path, char *const argv[]);

#endif
