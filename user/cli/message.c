// SPDX-License-Identifier: GPL-2.0-only
/* Talks to the user, on standard error. */
#include <getopt.h>
#include <stdarg.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "base/text.h"
#include "cli/cli.h"
#include "sink/relay.h"

#define ERASE_LINE	"\r\033[K"
#define BAR		"##############################"
#define BAR_DELAY	(500 * NSEC_PER_MSEC)
#define BAR_INTERVAL	(100 * NSEC_PER_MSEC)

static bool status_shown;
static FILE *relay;

static FILE *messages(void)
{
	return relay ? relay : stderr;
}

int messages_start_relay(void)
{
	relay = kstrobe_relay_open_messages();
	if (relay)
		return 0;
	say("cannot start a thread: %s", strerror(errno));
	return EXIT_FAILURE;
}

void messages_finish(void)
{
	if (relay)
		fclose(relay);
	relay = NULL;
}

void say(const char *format, ...)
{
	va_list arguments;
	char line[4096];

	va_start(arguments, format);
	kstrobe_text_format(line, sizeof(line), format, arguments);
	va_end(arguments);
	fprintf(messages(), "%skstrobe: %s\n", status_shown ? ERASE_LINE : "", line);
	fflush(messages());
	status_shown = false;
}

/* The cursor stays at the start, so that the command's own output writes over it. */
void show_status(const char *format, ...)
{
	struct winsize window;
	va_list arguments;
	char line[256];

	if (tcgetpgrp(STDERR_FILENO) != getpgrp() || ioctl(STDERR_FILENO, TIOCGWINSZ, &window))
		return;
	va_start(arguments, format);
	kstrobe_text_format(line, MIN(sizeof(line), window.ws_col ? window.ws_col : 80U), format, arguments);
	va_end(arguments);
	fprintf(messages(), ERASE_LINE "%s\r", line);
	fflush(messages());
	status_shown = true;
}

void clear_status(void)
{
	if (!status_shown)
		return;
	fputs(ERASE_LINE, messages());
	fflush(messages());
	status_shown = false;
}

void show_progress_bar(const char *work, uint64_t done, uint64_t total, void *context)
{
	static uint64_t next;
	static bool is_shown;
	uint64_t now = kstrobe_now();

	if (!next)
		next = now + BAR_DELAY;
	if (done == total) {
		if (is_shown)
			clear_status();
		is_shown = false;
		next = 0;
	} else if (now >= next) {
		show_status("kstrobe: %s [%-*.*s] %d%%", work, (int)strlen(BAR),
			    (int)(strlen(BAR) * done / total), BAR, (int)(100 * done / total));
		is_shown = true;
		next = now + BAR_INTERVAL;
	}
}

int bad_option(const char *subcommand, int result, char **argv)
{
	const char letter[] = { '-', (char)optopt, '\0' };
	const char *word = argv[optind - 1];

	if (result == ':')
		say("%s needs a value", word);
	else
		say("unknown option '%s'; try 'kstrobe %s --help'",
		    optopt > 0 && optopt < 128 && !kstrobe_starts_with(word, "--") ? letter : word,
		    subcommand);
	return EXIT_USAGE;
}

int fail(const char *cure)
{
	if (cure)
		say("%s; %s", kstrobe_last_error(), cure);
	else
		say("%s", kstrobe_last_error());
	return EXIT_FAILURE;
}
