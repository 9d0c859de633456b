// SPDX-License-Identifier: GPL-2.0-only
/* How the library reports failures and warnings. */
#include <pthread.h>
#include <stdarg.h>
#include <stdlib.h>

#include "base/log.h"
#include "base/text.h"

#define MESSAGE_SIZE		1024
#define MAX_WAITING_MESSAGES	256

struct listener {
	kstrobe_warning_fn handler;
	void *context;
};

struct waiting_message {
	const struct listener *listener;
	char *text;
};

static __thread char last_error[MESSAGE_SIZE];
static __thread bool is_background;
static struct listener warnings, notices;
static kstrobe_progress_fn progress_handler;
static void *progress_context;

/* The messages of the library's own threads, oldest first. The lock guards the array and its count. */
static pthread_mutex_t waiting_lock = PTHREAD_MUTEX_INITIALIZER;
static struct waiting_message waiting[MAX_WAITING_MESSAGES];
static size_t nr_waiting;

const char *kstrobe_version(void)
{
	return KSTROBE_VERSION;
}

const char *kstrobe_last_error(void)
{
	return last_error;
}

void kstrobe_set_warning_handler(kstrobe_warning_fn handler, void *context)
{
	warnings = (struct listener) { .handler = handler, .context = context };
}

void kstrobe_set_notice_handler(kstrobe_warning_fn handler, void *context)
{
	notices = (struct listener) { .handler = handler, .context = context };
}

void kstrobe_set_progress_handler(kstrobe_progress_fn handler, void *context)
{
	progress_handler = handler;
	progress_context = context;
}

void kstrobe_progress(const char *work, uint64_t done, uint64_t total)
{
	if (!is_background && progress_handler && total)
		progress_handler(work, MIN(done, total), total, progress_context);
}

void kstrobe_set_error(const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	kstrobe_text_format(last_error, sizeof(last_error), format, arguments);
	va_end(arguments);
}

void kstrobe_log_from_background(void)
{
	is_background = true;
}

static void deliver(const struct listener *listener, const char *text)
{
	if (text && listener->handler)
		listener->handler(text, listener->context);
}

__printf(2, 0)
static void send_message(const struct listener *listener, const char *format, va_list arguments)
{
	char text[MESSAGE_SIZE];

	kstrobe_text_format(text, sizeof(text), format, arguments);
	if (!is_background) {
		deliver(listener, text);
		return;
	}
	pthread_mutex_lock(&waiting_lock);
	if (nr_waiting < ARRAY_SIZE(waiting))
		waiting[nr_waiting++] = (struct waiting_message) { .listener = listener, .text = strdup(text) };
	pthread_mutex_unlock(&waiting_lock);
}

void kstrobe_warn(const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	send_message(&warnings, format, arguments);
	va_end(arguments);
}

void kstrobe_notice(const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	send_message(&notices, format, arguments);
	va_end(arguments);
}

void kstrobe_deliver_messages(void)
{
	struct waiting_message messages[ARRAY_SIZE(waiting)];
	size_t i, nr;

	pthread_mutex_lock(&waiting_lock);
	nr = nr_waiting;
	memcpy(messages, waiting, nr * sizeof(*messages));
	nr_waiting = 0;
	pthread_mutex_unlock(&waiting_lock);

	for (i = 0; i < nr; i++) {
		deliver(messages[i].listener, messages[i].text);
		free(messages[i].text);
	}
}

#define NAMED(name) { name, #name }

const char *kstrobe_errno_name(int number)
{
	static const struct {
		int number;
		const char *name;
	} names[] = {
		NAMED(EPERM), NAMED(ENOENT), NAMED(EIO), NAMED(E2BIG), NAMED(EBADF), NAMED(ENOMEM),
		NAMED(EACCES), NAMED(EFAULT), NAMED(EBUSY), NAMED(EEXIST), NAMED(ENODEV),
		NAMED(EINVAL), NAMED(ENOSPC), NAMED(ERANGE), NAMED(EDEADLK), NAMED(ENAMETOOLONG),
		NAMED(EILSEQ), NAMED(EOPNOTSUPP), NAMED(EADDRNOTAVAIL), NAMED(ESHUTDOWN),
		NAMED(ESTALE),
	};
	size_t i = 0;

	while (i < ARRAY_SIZE(names) && names[i].number != number)
		i++;
	return i < ARRAY_SIZE(names) ? names[i].name : "EUNKNOWN";
}
