// SPDX-License-Identifier: GPL-2.0-only
/*
 * Lets "kstrobe top" quit even if its terminal takes no output, as after Ctrl-S. ncurses writes to
 * the descriptor itself, so it cannot be given a relay. A timer interrupts its write instead, and
 * the write starts again on /dev/null.
 */
#include <fcntl.h>
#include <signal.h>
#include <stdatomic.h>
#include <sys/time.h>
#include <termios.h>
#include <unistd.h>

#include "cli/watchdog.h"
#include "sink/relay.h"

static const struct feed *watched;
static struct termios first_modes;
static atomic_int seconds_late;

static void leave_terminal(void)
{
	int null = open("/dev/null", O_WRONLY | O_CLOEXEC);

	dup2(null, STDOUT_FILENO);
	close(null);
}

static void tick(int number)
{
	int saved_errno = errno;

	if ((watched->wants_quit || kstrobe_stop_signal_is_pending()) &&
	    ++seconds_late == KSTROBE_RELAY_PATIENCE_SECONDS)
		leave_terminal();
	errno = saved_errno;
}

void watchdog_start(const struct feed *feed)
{
	const struct itimerval each_second = { .it_interval.tv_sec = 1, .it_value.tv_sec = 1 };
	const struct sigaction action = { .sa_handler = tick, .sa_flags = SA_RESTART };

	watched = feed;
	tcgetattr(STDIN_FILENO, &first_modes);
	sigaction(SIGALRM, &action, NULL);
	setitimer(ITIMER_REAL, &each_second, NULL);
}

void watchdog_stop(void)
{
	setitimer(ITIMER_REAL, &(struct itimerval) { 0 }, NULL);
	/* ncurses has had no terminal on which to restore them. */
	if (seconds_late >= KSTROBE_RELAY_PATIENCE_SECONDS)
		tcsetattr(STDIN_FILENO, TCSANOW, &first_modes);
}
