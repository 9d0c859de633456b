/* SPDX-License-Identifier: GPL-2.0-only */
/* For the tests that read profiles on the host. */
#ifndef KSTROBE_TEST_DESK_H
#define KSTROBE_TEST_DESK_H

#include "lib/scratch.h"

#define KSTROBE "$TESTS/../kstrobe"
#define HOSTILE "]]></title></script><script>document.title='owned'</script>&amp;\"\033\xff"

/* Leaves what it printed in the files "output" and "messages". */
int kstrobe(const char *format, ...) __printf(1, 2);
/* What a shell command printed. */
const char *printed(const char *format, ...) __printf(1, 2);

/* Takes the steps of host/browser.py on a file or a URL. Returns all that it printed. */
const char *browse(const char *place, const char *const *steps);
#define BROWSE(place, ...) browse(place, (const char *const []) { __VA_ARGS__, NULL })

/*
 * Ten seconds of a made-up machine, from @second on:
 *
 *	web, 10/10, /web.service, CPU 0: main;serve;parse 300, and main;serve;read;vfs_read 100
 *	worker, 10/11, /web.service/pool, CPU 1: clone;work;parse 200, all in the fourth second
 *	HOSTILE, 20/20, /other, CPU 1: a cut stack of one HOSTILE frame, 50
 *	the idle task: 40
 *
 * web also returns from a probed call of parse 4 times, and 7 samples are lost.
 */
void write_story(const char *path, unsigned int second);

#endif
