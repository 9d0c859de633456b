// SPDX-License-Identifier: GPL-2.0-only
/*
 * A program with a small leak, which the how-to page on leaks profiles.
 *
 * It serves 15,000 requests, and allocates about 300 MB for them. One request in fifty is
 * refused, and its 512 bytes of reasons are never freed.
 */
#include <stdlib.h>
#include <string.h>

/* Each step stays a function of its own, as it would in a program of several files. */
#define STEP __attribute__((noipa, optimize("no-optimize-sibling-calls")))

static STEP char *copy_text(size_t size)
{
	char *text = malloc(size);

	if (!text)
		abort();
	return strcpy(text, "text");
}

static STEP void send_page(int request)
{
	free(copy_text(16384 + request % 8192));
}

static STEP void refuse_login(void)
{
	copy_text(512);
}

static STEP void handle_request(int request)
{
	if (request % 50)
		send_page(request);
	else
		refuse_login();
}

int main(void)
{
	for (int request = 0; request < 15000; request++)
		handle_request(request);
	return 0;
}
