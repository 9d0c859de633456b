// SPDX-License-Identifier: GPL-2.0-only
/* A library to preload. The loader answers its two questions by the address that they come from. */
#include <dlfcn.h>
#include <stdio.h>

static void __attribute__((constructor)) ask(void)
{
	printf("plugin %s\n", dlopen("libtwo.so", RTLD_NOW) ? "found" : "missing");
	printf("next %s\n", dlsym(RTLD_NEXT, "getppid") ? "found" : "missing");
}
