// SPDX-License-Identifier: GPL-2.0-only
/* Runs a program on an 80 by 24 terminal, in tmux. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#include "lib/scratch.h"
#include "lib/terminal.h"

#define TMUX "LANG=C.UTF-8 tmux -S tmux.socket -f /dev/null "
#define PATIENCE 120

void terminal_open(const char *command)
{
	const char *script = text_of("%s\necho $? >status\n", command);

	unlink("status");
	write_file("terminal.sh", script, strlen(script));
	shell(TMUX "new -d -x 80 -y 24 bash terminal.sh");
}

bool terminal_shows(const char *keys, const char *pattern)
{
	time_t until = time(NULL) + PATIENCE;

	if (*keys)
		shell(TMUX "send %s", keys);
	while (time(NULL) < until && !shell(TMUX "capture-pane -p >screen")) {
		if (matches(read_file("screen", NULL), pattern))
			return true;
		usleep(100000);
	}
	printf("# after '%s', the screen is:\n%s", keys, read_file("screen", NULL));
	return false;
}

int terminal_close(const char *keys)
{
	shell(TMUX "send %s; while [ ! -s status ] && ((SECONDS < %d)); do sleep 0.1; done\n"
	      TMUX "kill-server 2>/dev/null; while " TMUX "ls >/dev/null 2>&1; do sleep 0.1; done",
	      keys, PATIENCE);
	return access("status", F_OK) ? -1 : (int)strtol(read_file("status", NULL), NULL, 10);
}
