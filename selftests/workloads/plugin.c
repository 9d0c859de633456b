// SPDX-License-Identifier: GPL-2.0-only
/* A library. -DHOT gives its leaf a name. */
#include "work.h"

static LEAF(HOT)
CALLER(plugin_run, HOT)

KEEP void plugin_call(void (*callback)(void))
{
	callback();
	STAY();
}

KEEP void plugin_nothing(void)
{
}
