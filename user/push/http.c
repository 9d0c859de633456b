// SPDX-License-Identifier: GPL-2.0-only
/*
 * Posts requests to one endpoint through libcurl.
 *
 * The kernel takes a connection, and a small request, for a server that hangs. Once that server woke, it would read
 * every copy that we had given up on. So a request asks for "100 Continue" before it sends its body. Some servers never
 * give that, and get the body after a moment anyway, but one that has given it once gets no body without.
 */
#define CURL_DISABLE_TYPECHECK
#include <curl/curl.h>
#include <dlfcn.h>
#include <pthread.h>
#include <strings.h>
#include <unistd.h>

#include "os/files.h"
#include "push/http.h"

#define LIBCURL			"libcurl.so.4"
#define CONNECT_TIMEOUT_MS	30000L
#define TIMEOUT_MS		120000L
#define CONTINUE_TIMEOUT_MS	1000L
/* A new connection costs far more CPU time than a request, so one is kept for as long as the server allows. */
#define MAX_IDLE_SECONDS	3600L
/* OTLP advises this limit. */
#define MAX_REPLY_SIZE		(4UL << 20)

#define LOOK_UP(library, name)	(curl.name = dlsym(library, "curl_" #name))

static struct {
	char fault[CURL_ERROR_SIZE];	/* This is empty if the library is ready. */
	typeof(&curl_global_init) global_init;
	typeof(&curl_easy_init) easy_init;
	typeof(&curl_easy_cleanup) easy_cleanup;
	typeof(&curl_easy_setopt) easy_setopt;
	typeof(&curl_easy_getinfo) easy_getinfo;
	typeof(&curl_easy_perform) easy_perform;
	typeof(&curl_easy_strerror) easy_strerror;
	typeof(&curl_slist_append) slist_append;
	typeof(&curl_slist_free_all) slist_free_all;
} curl;

struct kstrobe_http {
	struct kstrobe_http_opts opts;
	CURL *handle;
	bool has_continued;
	char fault[CURL_ERROR_SIZE];
};

static void load_once(void)
{
	void *library = dlopen(LIBCURL, RTLD_LAZY | RTLD_LOCAL);

	if (!library || !LOOK_UP(library, global_init) || !LOOK_UP(library, easy_init) || !LOOK_UP(library, easy_cleanup) ||
	    !LOOK_UP(library, easy_setopt) || !LOOK_UP(library, easy_getinfo) || !LOOK_UP(library, easy_perform) ||
	    !LOOK_UP(library, easy_strerror) || !LOOK_UP(library, slist_append) || !LOOK_UP(library, slist_free_all))
		snprintf(curl.fault, sizeof(curl.fault), "%s", dlerror());
	else if (curl.global_init(CURL_GLOBAL_DEFAULT) != CURLE_OK)
		snprintf(curl.fault, sizeof(curl.fault), "it would not start");
}

static size_t take_header(char *line, size_t one, size_t size, void *context)
{
	static const char go_on[] = "HTTP/1.1 100";
	struct kstrobe_http *http = context;

	if (size >= strlen(go_on) && !memcmp(line, go_on, strlen(go_on)))
		http->has_continued = true;
	return size;
}

static size_t take_body(char *data, size_t one, size_t size, void *context)
{
	struct kstrobe_buffer *body = context;

	return body->nr + size > MAX_REPLY_SIZE || kstrobe_array_append(body, data, size) ? 0 : size;
}

static int check_progress(void *context, curl_off_t to_take, curl_off_t taken, curl_off_t to_send, curl_off_t sent)
{
	const struct kstrobe_http *http = context;

	return http->opts.wants_stop(http->opts.context);
}

/* libcurl checks certificates and follows no redirection unless it is told otherwise. Returns whether an option failed. */
static bool set_options(struct kstrobe_http *http)
{
	const struct kstrobe_http_opts *opts = &http->opts;
	CURL *handle = http->handle;

#if LIBCURL_VERSION_NUM >= 0x075700
	/* A request that is abandoned then does not wait for a name server. An older library refuses this, and waits. */
	curl.easy_setopt(handle, CURLOPT_QUICK_EXIT, 1L);
#endif
	if (opts->certificates) {
		if (curl.easy_setopt(handle, CURLOPT_CAINFO, opts->certificates))
			return true;
		curl.easy_setopt(handle, CURLOPT_CAPATH, NULL);
	}
	/* Secrets may go unencrypted to loopback, and must not reach a proxy that the environment names. */
	if (opts->endpoint->is_loopback && curl.easy_setopt(handle, CURLOPT_PROXY, ""))
		return true;
	return curl.easy_setopt(handle, CURLOPT_URL, opts->endpoint->url) ||
	       curl.easy_setopt(handle, CURLOPT_HTTP_VERSION, (long)CURL_HTTP_VERSION_1_1) ||
	       curl.easy_setopt(handle, CURLOPT_USERAGENT, "kstrobe/" KSTROBE_VERSION) ||
	       curl.easy_setopt(handle, CURLOPT_NOSIGNAL, 1L) ||
	       curl.easy_setopt(handle, CURLOPT_CONNECTTIMEOUT_MS, CONNECT_TIMEOUT_MS) ||
	       curl.easy_setopt(handle, CURLOPT_TIMEOUT_MS, TIMEOUT_MS) ||
	       curl.easy_setopt(handle, CURLOPT_MAXAGE_CONN, MAX_IDLE_SECONDS) ||
	       curl.easy_setopt(handle, CURLOPT_TCP_KEEPALIVE, 1L) ||
	       curl.easy_setopt(handle, CURLOPT_ERRORBUFFER, http->fault) ||
	       curl.easy_setopt(handle, CURLOPT_HEADERFUNCTION, take_header) ||
	       curl.easy_setopt(handle, CURLOPT_HEADERDATA, http) ||
	       curl.easy_setopt(handle, CURLOPT_WRITEFUNCTION, take_body) ||
	       curl.easy_setopt(handle, CURLOPT_XFERINFOFUNCTION, check_progress) ||
	       curl.easy_setopt(handle, CURLOPT_XFERINFODATA, http) ||
	       curl.easy_setopt(handle, CURLOPT_NOPROGRESS, 0L);
}

static int check_files(const struct kstrobe_http_opts *opts)
{
	struct kstrobe_strings headers = { 0 };
	int fd, error = kstrobe_endpoint_read_headers(opts->endpoint, &headers);

	kstrobe_strings_deinit(&headers);
	if (error || !opts->certificates)
		return error;
	if (!opts->endpoint->is_encrypted)
		return kstrobe_fail(-EINVAL, "certificates are of no use unless the URL starts with https://");
	fd = kstrobe_open_regular(opts->certificates);
	if (fd < 0)
		return kstrobe_fail(fd, "cannot take certificates from %s: %s", opts->certificates, kstrobe_last_error());
	close(fd);
	return 0;
}

int kstrobe_http_create(const struct kstrobe_http_opts *opts, struct kstrobe_http **result)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;
	int error = check_files(opts);
	struct kstrobe_http *http;

	if (error)
		return error;
	pthread_once(&once, load_once);
	if (*curl.fault)
		return kstrobe_fail(-ELIBACC, "pushing needs libcurl: %s", curl.fault);
	http = calloc(1, sizeof(*http));
	if (!http)
		return kstrobe_no_memory();
	http->opts = *opts;
	http->handle = curl.easy_init();
	if (!http->handle || set_options(http)) {
		kstrobe_http_destroy(http);
		return kstrobe_fail(-ELIBBAD, "pushing needs libcurl 7.66 or later, with HTTP and TLS");
	}
	*result = http;
	return 0;
}

void kstrobe_http_destroy(struct kstrobe_http *http)
{
	if (http)
		curl.easy_cleanup(http->handle);
	free(http);
}

static int append_header(struct curl_slist **list, const char *header)
{
	struct curl_slist *longer = curl.slist_append(*list, header);

	if (!longer)
		return kstrobe_no_memory();
	*list = longer;
	return 0;
}

/* The user's file is read for each request, so that a token can be renewed while the recorder runs. */
static int list_headers(const struct kstrobe_http *http, struct curl_slist **list)
{
	struct kstrobe_strings theirs = { 0 };
	int error = kstrobe_endpoint_read_headers(http->opts.endpoint, &theirs);
	size_t i;

	for (i = 0; i < theirs.copies.nr && !error; i++)
		error = append_header(list, kstrobe_strings_get(&theirs, i));
	for (i = 0; http->opts.headers[i] && !error; i++)
		error = append_header(list, http->opts.headers[i]);
	kstrobe_strings_deinit(&theirs);
	return error ? error : append_header(list, "Expect: 100-continue");
}

static void describe_reply(CURL *handle, size_t request_size, struct kstrobe_http_reply *reply)
{
	curl_off_t sent = 0, retry_after = 0;
	const char *type = NULL;

	curl.easy_getinfo(handle, CURLINFO_RESPONSE_CODE, &reply->status);
	curl.easy_getinfo(handle, CURLINFO_SIZE_UPLOAD_T, &sent);
	curl.easy_getinfo(handle, CURLINFO_RETRY_AFTER, &retry_after);
	curl.easy_getinfo(handle, CURLINFO_CONTENT_TYPE, &type);
	reply->was_sent = (uint64_t)sent >= request_size;
	reply->retry_after = MAX(retry_after, 0);
	reply->is_page = type && !strncasecmp(type, "text/html", strlen("text/html")) && reply->body.nr;
}

static int perform(struct kstrobe_http *http, const struct kstrobe_buffer *body, struct curl_slist *headers,
		   struct kstrobe_http_reply *reply)
{
	CURL *handle = http->handle;
	CURLcode result;

	curl.easy_setopt(handle, CURLOPT_HTTPHEADER, headers);
	curl.easy_setopt(handle, CURLOPT_POSTFIELDSIZE_LARGE, (curl_off_t)body->nr);
	curl.easy_setopt(handle, CURLOPT_POSTFIELDS, body->at);
	curl.easy_setopt(handle, CURLOPT_WRITEDATA, &reply->body);
	curl.easy_setopt(handle, CURLOPT_EXPECT_100_TIMEOUT_MS, http->has_continued ? 2 * TIMEOUT_MS : CONTINUE_TIMEOUT_MS);
	*http->fault = '\0';
	result = curl.easy_perform(handle);
	describe_reply(handle, body->nr, reply);
	/* The status tells what became of the request, even if the rest of the reply is lost. */
	if (reply->status >= KSTROBE_HTTP_OK)
		return 0;
	if (result == CURLE_ABORTED_BY_CALLBACK)
		return kstrobe_fail(-ECANCELED, "it has not answered");
	/* libcurl's details of a failed connection have the time that it took, which would make each one a new cause. */
	if (result == CURLE_COULDNT_CONNECT || result == CURLE_OPERATION_TIMEDOUT || !*http->fault)
		return kstrobe_fail(-ECONNABORTED, "%s", curl.easy_strerror(result ? result : CURLE_GOT_NOTHING));
	return kstrobe_fail(-ECONNABORTED, "%s", http->fault);
}

int kstrobe_http_post(struct kstrobe_http *http, const struct kstrobe_buffer *body, struct kstrobe_http_reply *reply)
{
	struct curl_slist *headers = NULL;
	int error = list_headers(http, &headers);

	*reply = (struct kstrobe_http_reply) { 0 };
	if (!error)
		error = perform(http, body, headers, reply);
	curl.slist_free_all(headers);
	return error;
}
