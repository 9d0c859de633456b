// SPDX-License-Identifier: GPL-2.0-only
/* Where requests go, and the headers that the user has for them. */
#include <arpa/inet.h>
#include <ctype.h>
#include <strings.h>
#include <unistd.h>

#include "os/files.h"
#include "push/endpoint.h"

#define DIGITS			"0123456789"
#define LETTERS_AND_DIGITS	"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz" DIGITS
#define BYTE_ORDER_MARK		"\xef\xbb\xbf"
#define MAX_HOST_LENGTH		255
#define MAX_PORT		65535
#define MAX_HEADERS_SIZE	65536
#define READABLE_BY_ALL		0004

static bool has_prefix(const char *text, const char *prefix)
{
	return !strncasecmp(text, prefix, strlen(prefix));
}

static bool is_loopback(const char *host)
{
	struct in_addr address;

	if (inet_pton(AF_INET, host, &address) == 1)
		return ntohl(address.s_addr) >> IN_CLASSA_NSHIFT == IN_LOOPBACKNET;
	return !strcasecmp(host, "localhost") || !strcmp(host, "[::1]");
}

static size_t host_length(const char *text)
{
	size_t length;

	if (*text != '[')
		return strspn(text, LETTERS_AND_DIGITS ".-_");
	length = strspn(text + 1, DIGITS "abcdefABCDEF:.");
	return length && text[1 + length] == ']' ? length + 2 : 0;
}

/* This takes only plain URLs, so that libcurl cannot find another host in one than we have. */
static int check_url(struct kstrobe_endpoint *endpoint, const char *url)
{
	char host[MAX_HOST_LENGTH + 1], *rest;
	size_t length;

	if (strpbrk(url, "@?"))
		return kstrobe_fail(-EINVAL, "the URL to push to may have no user, password or query, which every user could see; %s",
				    "put an Authorization header in a file of headers");
	endpoint->is_encrypted = has_prefix(url, "https://");
	if (!endpoint->is_encrypted && !has_prefix(url, "http://"))
		return kstrobe_fail(-EINVAL, "the URL to push to has to start with https:// or http://");
	rest = strchr(url, '/') + 2;
	length = host_length(rest);
	if (!length || length > MAX_HOST_LENGTH)
		return kstrobe_fail(-EINVAL, "the URL to push to has no valid host");
	snprintf(host, sizeof(host), "%.*s", (int)length, rest);
	endpoint->is_loopback = is_loopback(host);
	rest += length;
	if (*rest == ':' && (!isdigit((unsigned char)rest[1]) || strtoul(rest + 1, &rest, 10) - 1 >= MAX_PORT))
		return kstrobe_fail(-EINVAL, "the URL to push to has no valid port");
	if (*rest && (*rest != '/' || rest[strspn(rest, LETTERS_AND_DIGITS "/.-_~%!$&'()*+,;=:")]))
		return kstrobe_fail(-EINVAL, "the URL to push to has a character that a URL cannot have there");
	return 0;
}

int kstrobe_endpoint_init(struct kstrobe_endpoint *endpoint, const char *base, const char *path, const char *headers_path)
{
	size_t length = strlen(base);
	int error;

	*endpoint = (struct kstrobe_endpoint) { .headers_path = headers_path };
	error = check_url(endpoint, base);
	if (error)
		return error;
	while (base[length - 1] == '/')
		length--;
	if (length > strlen(path) + strlen("https://") && kstrobe_starts_with(base + length - strlen(path), path))
		path = "";
	if (asprintf(&endpoint->url, "%.*s%s", (int)length, base, path) >= 0)
		return 0;
	endpoint->url = NULL;
	return kstrobe_no_memory();
}

void kstrobe_endpoint_deinit(struct kstrobe_endpoint *endpoint)
{
	free(endpoint->url);
}

static int check_header(const struct kstrobe_endpoint *endpoint, const char *line)
{
	static const char *const ours[] = { "Content-Type:", "Content-Length:", "Content-Encoding:", "Transfer-Encoding:", "Expect:" };
	size_t i, name = strspn(line, LETTERS_AND_DIGITS "!$%&'*+-.^_`|~");

	if (!name || line[name] != ':' || !line[name + 1])
		return kstrobe_fail(-EINVAL, "it is not NAME: VALUE, as in 'Authorization: Bearer TOKEN'");
	for (i = name; line[i]; i++) {
		if ((unsigned char)line[i] < ' ' && line[i] != '\t')
			return kstrobe_fail(-EINVAL, "it has a control character");
	}
	for (i = 0; i < ARRAY_SIZE(ours); i++) {
		if (has_prefix(line, ours[i]))
			return kstrobe_fail(-EINVAL, "kstrobe sets that header itself");
	}
	/* The name of a tenant is the one header that is known to be no secret. */
	if (!endpoint->is_encrypted && !endpoint->is_loopback && !has_prefix(line, "X-Scope-OrgID:"))
		return kstrobe_fail(-EINVAL, "it may be a secret, and would cross the network unencrypted; push to https://");
	return 0;
}

static int add_line(const struct kstrobe_endpoint *endpoint, char *line, struct kstrobe_strings *headers)
{
	size_t length;

	line += strspn(line, " \t");
	length = strlen(line);
	while (length && strchr(" \t", line[length - 1]))
		line[--length] = '\0';
	if (!*line || *line == '#')
		return 0;
	if (check_header(endpoint, line))
		return -EINVAL;
	return kstrobe_strings_add(headers, line) < 0 ? -ENOMEM : 0;
}

int kstrobe_endpoint_parse_headers(const struct kstrobe_endpoint *endpoint, char *text, size_t size, struct kstrobe_strings *headers)
{
	size_t number = 0;

	if (strlen(text) != size)
		return kstrobe_fail(-EINVAL, "it has a NUL byte, so it is not text in UTF-8");
	if (kstrobe_starts_with(text, BYTE_ORDER_MARK))
		text += strlen(BYTE_ORDER_MARK);
	while (*text) {
		char *line = text, *end = line + strcspn(line, "\r\n");
		int error;

		text = end + (kstrobe_starts_with(end, "\r\n") ? 2 : *end != '\0');
		*end = '\0';
		number++;
		error = add_line(endpoint, line, headers);
		if (error)
			return kstrobe_fail(error, "line %zu: %s", number, kstrobe_last_error());
	}
	return 0;
}

static int read_open_headers(const struct kstrobe_endpoint *endpoint, int fd, struct kstrobe_strings *headers)
{
	struct stat status;
	ssize_t size;
	char *text;
	int error;

	if (fstat(fd, &status))
		return kstrobe_fail(kstrobe_errno(), "%s", strerror(errno));
	if (status.st_mode & READABLE_BY_ALL)
		return kstrobe_fail(-EPERM, "it is for secrets, and every user can read it; give it mode 600");
	if (status.st_size > MAX_HEADERS_SIZE)
		return kstrobe_fail(-EFBIG, "it is larger than 64 KiB");
	text = calloc(status.st_size + 1, 1);
	if (!text)
		return kstrobe_no_memory();
	size = read(fd, text, status.st_size);
	if (size < 0)
		error = kstrobe_fail(kstrobe_errno(), "%s", strerror(errno));
	else
		error = kstrobe_endpoint_parse_headers(endpoint, text, size, headers);
	free(text);
	/* A file that is being replaced may be empty for a moment, and a server would refuse a request without its token for good. */
	if (!error && !headers->copies.nr)
		return kstrobe_fail(-EINVAL, "it has none");
	return error;
}

int kstrobe_endpoint_read_headers(const struct kstrobe_endpoint *endpoint, struct kstrobe_strings *headers)
{
	int fd, error;

	if (!endpoint->headers_path)
		return 0;
	fd = kstrobe_open_regular(endpoint->headers_path);
	error = fd < 0 ? fd : read_open_headers(endpoint, fd, headers);
	if (fd >= 0)
		close(fd);
	return error ? kstrobe_fail(error, "cannot take headers from %s: %s", endpoint->headers_path, kstrobe_last_error()) : 0;
}
