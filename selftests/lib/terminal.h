/* SPDX-License-Identifier: GPL-2.0-only */
/* Runs a program on an 80 by 24 terminal, in tmux. */
#ifndef KSTROBE_TEST_TERMINAL_H
#define KSTROBE_TEST_TERMINAL_H

#include <stdbool.h>

void terminal_open(const char *command);
/* Sends keys, as tmux names them, and waits for the screen to match. If not, it prints that. */
bool terminal_shows(const char *keys, const char *pattern);
/* Sends the last keys, and returns the exit status. */
int terminal_close(const char *keys);

#endif
