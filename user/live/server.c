// SPDX-License-Identifier: GPL-2.0-only
/* Serves the HTML page and its data, through libevent. */
#include <arpa/inet.h>
#include <event2/buffer.h>
#include <event2/event.h>
#include <event2/http.h>
#include <event2/listener.h>
#include <netdb.h>
#include <strings.h>
#include <sys/mman.h>
#include <sys/random.h>
#include <unistd.h>

#include "base/log.h"
#include "live/server.h"
#include "output/format.h"
#include "output/page_data.h"

#define HTTP_FORBIDDEN	403
#define MAX_HEADERS	16384
#define IDLE_SECONDS	30
#define LOAD_INTERVAL	(500 * NSEC_PER_MSEC)

static bool is_loopback(const char *name)
{
	struct in6_addr six;
	struct in_addr four;

	return (inet_pton(AF_INET, name, &four) > 0 &&
		ntohl(four.s_addr) >> 24 == IN_LOOPBACKNET) ||
	       (inet_pton(AF_INET6, name, &six) > 0 && IN6_IS_ADDR_LOOPBACK(&six));
}

static bool is_address(const char *name)
{
	struct in6_addr any;

	return inet_pton(AF_INET, name, &any) > 0 || inet_pton(AF_INET6, name, &any) > 0;
}

/* The port is not looked at, since a tunnel may change it. */
static bool split_host(const char *header, char name[NI_MAXHOST])
{
	bool has_brackets = *header == '[';
	size_t length = strcspn(header + has_brackets, has_brackets ? "]" : ":");
	const char *rest = header + has_brackets + length;

	if (length >= NI_MAXHOST || (has_brackets && *rest++ != ']'))
		return false;
	snprintf(name, NI_MAXHOST, "%.*s", (int)length, header + has_brackets);
	return !*rest || (*rest == ':' && !rest[1 + strspn(rest + 1, "0123456789")]);
}

/* A page from elsewhere can point a name of its own at our address, and then read what we serve. */
static bool is_our_host(const struct server *server, const char *header)
{
	char name[NI_MAXHOST], own[NI_MAXHOST] = "";
	size_t i;

	if (!header || !split_host(header, name))
		return false;
	for (i = 0; i < server->hosts.nr; i++) {
		if (!strcasecmp(name, server->hosts.at[i]))
			return true;
	}
	if (!strcasecmp(name, "localhost") || !strcasecmp(name, server->address) ||
	    is_loopback(name))
		return true;
	return !server->is_loopback &&
	       (is_address(name) || (!gethostname(own, sizeof(own) - 1) && !strcasecmp(name, own)));
}

/*
 * The token is in the path, and not in a cookie, because a browser sends the cookies of localhost
 * to every port there, whoever listens on it.
 */
static int make_token(struct server *server)
{
	uint8_t secret[SERVER_TOKEN_BYTES];
	char *to = server->root;
	size_t i;

	if (getentropy(secret, sizeof(secret)))
		return kstrobe_fail(kstrobe_errno(), "cannot make a token: %s", strerror(errno));
	*to++ = '/';
	for (i = 0; i < sizeof(secret); i++)
		to += sprintf(to, "%02x", secret[i]);
	*to = '/';
	return 0;
}

/* The time that this takes does not tell how much of a guess was right. */
static bool has_token(const struct server *server, const char *path)
{
	size_t i, length = strlen(server->root);
	unsigned int difference = 0;

	if (strlen(path) < length)
		return false;
	for (i = 0; i < length; i++)
		difference |= path[i] ^ server->root[i];
	return !difference;
}

static int write_reply(struct server *server, enum server_reply reply, FILE *to)
{
	const struct feed *feed = server->feed;
	struct kstrobe_view view;

	kstrobe_view_init(&view, feed->profile, &(struct kstrobe_write_opts) { 0 });
	if (feed->length)
		view.liveness = feed->is_running ? KSTROBE_LIVE_RUNNING : KSTROBE_LIVE_ENDED;
	return kstrobe_write_in_c_locale(reply == SERVER_PAGE ? kstrobe_html_format.write :
								kstrobe_page_write_data, &view, to);
}

static void free_text(const void *text, size_t size, void *context)
{
	free((void *)text);
}

static int render_in_memory(struct server *server, enum server_reply reply, struct evbuffer *body)
{
	char *text = NULL;
	size_t size = 0;
	FILE *to = open_memstream(&text, &size);
	int error;

	if (!to)
		return kstrobe_no_memory();
	error = write_reply(server, reply, to);
	fclose(to);
	if (!error && evbuffer_add_reference(body, text, size, free_text, NULL))
		error = kstrobe_no_memory();
	if (error)
		free(text);
	return error;
}

static void unmap_text(const void *text, size_t size, void *context)
{
	munmap((void *)text, size);
}

static int map_file(FILE *file, struct evbuffer *body)
{
	size_t size = ftello(file);
	void *text = mmap(NULL, size, PROT_READ, MAP_SHARED, fileno(file), 0);

	if (text == MAP_FAILED)
		return kstrobe_fail(kstrobe_errno(), "cannot map it: %s", strerror(errno));
	if (!evbuffer_add_reference(body, text, size, unmap_text, NULL))
		return 0;
	munmap(text, size);
	return kstrobe_no_memory();
}

/* The kernel can drop the pages of a file when memory is short, and read them again. */
static int render_in_file(struct server *server, enum server_reply reply, struct evbuffer *body)
{
	int error, fd = kstrobe_temporary_file();
	FILE *file;

	if (fd < 0)
		return fd;
	file = fdopen(fd, "w");
	if (!file) {
		close(fd);
		return kstrobe_no_memory();
	}
	error = write_reply(server, reply, file);
	if (!error)
		error = map_file(file, body);
	else if (ferror(file))
		kstrobe_temporary_file_failed(error);
	fclose(file);
	return error;
}

/* The page of a profile that has outgrown memory is likely to outgrow it too. */
static int render(struct server *server, enum server_reply reply, struct evbuffer *body)
{
	if (kstrobe_profile_spill_limit(server->feed->profile) == KSTROBE_SPILL_NEVER)
		return render_in_memory(server, reply, body);
	return render_in_file(server, reply, body);
}

/* A reply's text lives on until the last client that is being sent it has gone. */
static void forget_replies(struct server *server)
{
	size_t i;

	for (i = 0; i < ARRAY_SIZE(server->replies); i++) {
		if (server->replies[i])
			evbuffer_free(server->replies[i]);
		server->replies[i] = NULL;
	}
}

static int fill_cache(struct server *server, enum server_reply reply)
{
	struct evbuffer *body = evbuffer_new();
	int error = body ? render(server, reply, body) : kstrobe_no_memory();

	if (!error)
		server->replies[reply] = body;
	else if (body)
		evbuffer_free(body);
	return error;
}

/* However many clients ask, the recording gets at least half of the time. */
static int update_cache(struct server *server, enum server_reply reply)
{
	uint64_t start = kstrobe_now(), now;
	int error = 0;

	if (server->feed->is_stale && start >= server->next_load) {
		forget_replies(server);
		clients_outdate_replies(&server->clients);
		error = server->feed->load(server->feed);
		server->next_load = start + LOAD_INTERVAL;
	}
	if (server->replies[reply])
		return 0;
	if (!error)
		error = fill_cache(server, reply);
	now = kstrobe_now();
	server->next_load = MAX(server->next_load, now) + (now - start);
	return error;
}

static void send_reply(struct server *server, struct evhttp_request *request,
		       enum server_reply reply)
{
	struct evhttp_connection *connection = evhttp_request_get_connection(request);
	struct evkeyvalq *headers = evhttp_request_get_output_headers(request);
	struct evbuffer *body = evhttp_request_get_output_buffer(request);
	int error = update_cache(server, reply);

	if (!error && evbuffer_add_buffer_reference(body, server->replies[reply]))
		error = kstrobe_no_memory();
	if (error) {
		kstrobe_warn("cannot make the page: %s", kstrobe_last_error());
		evhttp_send_error(request, HTTP_INTERNAL, NULL);
		return;
	}
	clients_note_reply(&server->clients, evhttp_connection_get_bufferevent(connection),
			   evbuffer_get_length(body));
	evhttp_add_header(headers, "Content-Type",
			  reply == SERVER_PAGE ? "text/html; charset=utf-8" : "application/json");
	evhttp_add_header(headers, "Cache-Control", "no-store");
	evhttp_add_header(headers, "Connection", "close");
	evhttp_add_header(headers, "Referrer-Policy", "no-referrer");
	evhttp_add_header(headers, "X-Content-Type-Options", "nosniff");
	evhttp_add_header(headers, "X-Frame-Options", "DENY");
	evhttp_add_header(headers, "Cross-Origin-Resource-Policy", "same-origin");
	evhttp_send_reply(request, HTTP_OK, "OK", NULL);
}

static void answer(struct evhttp_request *request, void *context)
{
	const char *path = evhttp_uri_get_path(evhttp_request_get_evhttp_uri(request));
	const char *host = evhttp_find_header(evhttp_request_get_input_headers(request), "Host");
	struct server *server = context;
	size_t root_length = strlen(server->root);

	if (!is_our_host(server, host))
		evhttp_send_error(request, HTTP_FORBIDDEN, "Unknown host; see --allow-host");
	else if (!path || !has_token(server, path))
		evhttp_send_error(request, HTTP_FORBIDDEN,
				  "Open the whole address that kstrobe serve printed");
	else if (!path[root_length])
		send_reply(server, request, SERVER_PAGE);
	else if (!strcmp(path + root_length, KSTROBE_LIVE_DATA))
		send_reply(server, request, SERVER_DATA);
	else
		evhttp_send_error(request, HTTP_NOTFOUND, NULL);
}

/* Each turn of the loop takes one connection, so a flood of them holds up nothing else. */
static struct bufferevent *admit(struct event_base *base, void *context)
{
	struct server *server = context;

	evconnlistener_disable(server->listener);
	return clients_add(&server->clients, base);
}

static void describe(struct server *server, int fd)
{
	char address[INET6_ADDRSTRLEN] = "", port[8] = "";
	struct sockaddr_storage bound;
	socklen_t size = sizeof(bound);
	bool is_six;

	if (!getsockname(fd, (struct sockaddr *)&bound, &size))
		getnameinfo((struct sockaddr *)&bound, size, address, sizeof(address), port,
			    sizeof(port), NI_NUMERICHOST | NI_NUMERICSERV);
	is_six = strchr(address, ':');
	server->is_loopback = is_loopback(address);
	snprintf(server->url, sizeof(server->url), "http://%s%s%s:%s%s", is_six ? "[" : "", address,
		 is_six ? "]" : "", port, server->root);
}

int server_listen(struct server *server)
{
	const struct addrinfo hints = { .ai_flags = AI_NUMERICSERV, .ai_socktype = SOCK_STREAM };
	struct evconnlistener *listener;
	struct addrinfo *found;
	int error = make_token(server);

	if (error)
		return error;
	server->base = event_base_new();
	server->http = server->base ? evhttp_new(server->base) : NULL;
	if (!server->http)
		return kstrobe_no_memory();
	error = getaddrinfo(server->address, server->port, &hints, &found);
	if (error)
		return kstrobe_fail(-EINVAL, "cannot listen on %s: %s", server->address,
				    gai_strerror(error));
	listener = evconnlistener_new_bind(server->base, NULL, NULL, LEV_OPT_CLOSE_ON_FREE |
					   LEV_OPT_CLOSE_ON_EXEC | LEV_OPT_REUSEABLE, -1,
					   found->ai_addr, (int)found->ai_addrlen);
	error = listener ? 0 : kstrobe_errno();
	freeaddrinfo(found);
	if (error)
		return kstrobe_fail(error, "cannot listen on port %s of %s: %s", server->port,
				    server->address, strerror(-error));
	if (!evhttp_bind_listener(server->http, listener)) {
		evconnlistener_free(listener);
		return kstrobe_no_memory();
	}
	server->listener = listener;
	describe(server, evconnlistener_get_fd(listener));
	evhttp_set_allowed_methods(server->http, EVHTTP_REQ_GET);
	evhttp_set_max_headers_size(server->http, MAX_HEADERS);
	evhttp_set_max_body_size(server->http, 0);
	evhttp_set_timeout(server->http, IDLE_SECONDS);
	evhttp_set_bevcb(server->http, admit, server);
	evhttp_set_gencb(server->http, answer, server);
	return 0;
}

static void wake(evutil_socket_t fd, short what, void *context)
{
	struct server *server = context;

	server->error = server->feed->work(server->feed);
	if (server->error || server->feed->wants_quit)
		event_base_loopbreak(server->base);
}

int server_run(struct server *server, struct feed *feed)
{
	const struct timeval interval = { .tv_usec = FEED_WORK_MS * 1000L };
	struct event *events[ARRAY_SIZE(feed->fds)];
	size_t i;

	server->feed = feed;
	for (i = 0; i < ARRAY_SIZE(events); i++) {
		events[i] = event_new(server->base, feed->fds[i],
				      EV_PERSIST | (feed->fds[i] < 0 ? 0 : EV_READ), wake, server);
		if (!events[i] || event_add(events[i], &interval))
			server->error = kstrobe_no_memory();
	}
	while (!server->error && !feed->wants_quit) {
		if (event_base_loop(server->base, EVLOOP_ONCE) < 0)
			server->error = kstrobe_fail(-EIO, "cannot wait for requests");
		clients_reap(&server->clients);
		evconnlistener_enable(server->listener);
		if (feed->fds[1] < 0)
			event_del(events[1]);
	}
	for (i = 0; i < ARRAY_SIZE(events); i++) {
		if (events[i])
			event_free(events[i]);
	}
	return server->error;
}

void server_init(struct server *server)
{
	*server = (struct server) { .address = SERVER_ADDRESS, .port = SERVER_PORT };
}

void server_deinit(struct server *server)
{
	if (server->http)
		evhttp_free(server->http);
	clients_reap(&server->clients);
	forget_replies(server);
	if (server->base)
		event_base_free(server->base);
	free(server->hosts.at);
}
