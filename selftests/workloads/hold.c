// SPDX-License-Identifier: GPL-2.0-only
/*
 * Under LD_PRELOAD, this stops a program once its libraries are mapped, and again as it exits.
 * A profiler can so attach to all of its work.
 */
#include <signal.h>

__attribute__((constructor, destructor)) static void hold(void)
{
	raise(SIGSTOP);
}
