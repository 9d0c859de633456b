// SPDX-License-Identifier: GPL-2.0-only
/* The URLs and headers of pushing, as text alone. Nothing here opens a connection. */
#include "lib/test.h"
#include "push/endpoint.h"

/* Returns the URL that requests would go to, or the reason that there would be none. */
static const char *judge(const char *base, const char *header)
{
	static char verdict[512];
	struct kstrobe_strings headers = { 0 };
	struct kstrobe_endpoint endpoint;
	char *text = strdup(header);
	int error = kstrobe_endpoint_init(&endpoint, base, "/v1/p", NULL);

	if (!error)
		error = kstrobe_endpoint_parse_headers(&endpoint, text, strlen(text), &headers);
	snprintf(verdict, sizeof(verdict), "%s", error ? kstrobe_last_error() : endpoint.url);
	kstrobe_strings_deinit(&headers);
	kstrobe_endpoint_deinit(&endpoint);
	free(text);
	return verdict;
}

TEST(the_protocols_path_is_added_once)
{
	EXPECT_STREQ("https://a.invalid/v1/p", judge("https://a.invalid", ""));
	EXPECT_STREQ("https://a.invalid:1/under/v1/p", judge("https://a.invalid:1/under//", ""));
	EXPECT_STREQ("http://[::1]:65535/v1/p", judge("http://[::1]:65535/v1/p/", ""));
	EXPECT_STREQ("http://v1/p/v1/p", judge("http://v1/p", ""));
}

TEST(a_secret_goes_unencrypted_only_to_loopback)
{
	static const char *const safe[] = { "https://a.invalid", "http://localhost:1", "http://127.9.9.9", "HTTP://[::1]/" };
	static const char *const unsafe[] = { "http://a.invalid", "http://localhost.invalid", "http://127.0.0.1.invalid:1" };
	size_t i;

	for (i = 0; i < ARRAY_SIZE(safe); i++)
		EXPECT_TRUE(kstrobe_ends_with(judge(safe[i], "Authorization: x"), "/v1/p")) TH_LOG("URL %zu", i);
	for (i = 0; i < ARRAY_SIZE(unsafe); i++) {
		EXPECT_TRUE(kstrobe_starts_with(judge(unsafe[i], "x-scope-orgid: a\rX-Api-Key: x"), "line 2: it may be a secret"));
		EXPECT_TRUE(kstrobe_ends_with(judge(unsafe[i], "X-Scope-OrgID: a"), "/v1/p"));
	}
}

TEST(a_url_that_could_be_read_in_two_ways_is_refused)
{
	static const char *const urls[] = {
		"http://localhost\\.invalid", "http://localhost#.invalid", "http://localhost%2einvalid", "http://", "http://:1",
		"http://[::1", "http://localhost:", "http://localhost:0", "http://localhost:1x", "http://localhost/a b", "",
	};
	size_t i;

	for (i = 0; i < ARRAY_SIZE(urls); i++)
		EXPECT_TRUE(kstrobe_starts_with(judge(urls[i], ""), "the URL to push to ")) TH_LOG("URL %zu", i);
}

TEST_HARNESS_MAIN
