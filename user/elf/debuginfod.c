// SPDX-License-Identifier: GPL-2.0-only
/* Fetches files by build id from the servers in $DEBUGINFOD_URLS. */
#include <stdlib.h>

#include "base/log.h"
#include "elf/debuginfod.h"
#include "elf/image.h"

bool kstrobe_debuginfod_is_set(void)
{
	const char *urls = secure_getenv(KSTROBE_DEBUGINFOD_URLS);

	return urls && urls[strspn(urls, " ")];
}

#ifdef KSTROBE_NO_DEBUGINFOD
char *kstrobe_debuginfod_fetch(enum kstrobe_artifact artifact, const char *build, const char *name)
{
	static bool has_warned;

	if (kstrobe_debuginfod_is_set() && !__atomic_exchange_n(&has_warned, true, __ATOMIC_RELAXED))
		kstrobe_warn("DEBUGINFOD_URLS is set, but no server is asked: %s", "this build lacks libdebuginfod");
	return NULL;
}
#else
#include <dlfcn.h>
#include <elfutils/debuginfod.h>
#include <pthread.h>
#include <unistd.h>

/* A fetch that takes longer than this is mentioned. */
#define PATIENCE NSEC_PER_SEC

#define LOOK_UP(library, name)	(calls.name = dlsym(library, #name))

/* libdebuginfod brings in libcurl and some thirty libraries more, so it is loaded on first use. */
static struct {
	typeof(&debuginfod_begin) debuginfod_begin;
	typeof(&debuginfod_set_progressfn) debuginfod_set_progressfn;
	typeof(&debuginfod_find_debuginfo) debuginfod_find_debuginfo;
	typeof(&debuginfod_find_executable) debuginfod_find_executable;
	typeof(&debuginfod_find_source) debuginfod_find_source;
} calls;

/* All requests share one client, which keeps its connections open. */
static struct {
	pthread_mutex_t lock;		/* This guards the rest, and is held during a request. */
	debuginfod_client *client;
	bool has_tried, has_warned;
	bool has_timed_out;		/* Each further request would wait as long. */
	const char *unmentioned;	/* The name of what is being fetched, until it has been mentioned. */
	uint64_t start;
} session = { .lock = PTHREAD_MUTEX_INITIALIZER };

static int mention_wait(debuginfod_client *client, long done, long total)
{
	if (session.unmentioned && kstrobe_now() - session.start > PATIENCE) {
		kstrobe_notice("waiting for debuginfod to send a file for %s; clear DEBUGINFOD_URLS to do without",
			       session.unmentioned);
		session.unmentioned = NULL;
	}
	return 0;
}

static void begin(void)
{
	void *library = dlopen(DEBUGINFOD_SONAME, RTLD_NOW | RTLD_LOCAL);

	if (!library || !LOOK_UP(library, debuginfod_begin) || !LOOK_UP(library, debuginfod_set_progressfn) ||
	    !LOOK_UP(library, debuginfod_find_debuginfo) || !LOOK_UP(library, debuginfod_find_executable) ||
	    !LOOK_UP(library, debuginfod_find_source)) {
		kstrobe_warn("DEBUGINFOD_URLS is set, but no server is asked: %s", dlerror());
		return;
	}
	session.client = calls.debuginfod_begin();
	if (session.client)
		calls.debuginfod_set_progressfn(session.client, mention_wait);
	else
		kstrobe_warn("DEBUGINFOD_URLS is set, but no server is asked: %s", "libdebuginfod cannot start");
}

/* Returns a descriptor, or a negative errno. A length of zero says that the build id is in hex. */
static int ask(enum kstrobe_artifact artifact, const char *build, const char *name, char **path)
{
	const unsigned char *id = (const unsigned char *)build;

	switch (artifact) {
	case KSTROBE_ARTIFACT_DEBUGINFO:
		return calls.debuginfod_find_debuginfo(session.client, id, 0, path);
	case KSTROBE_ARTIFACT_EXECUTABLE:
		return calls.debuginfod_find_executable(session.client, id, 0, path);
	default:
		return calls.debuginfod_find_source(session.client, id, 0, name, path);
	}
}

static char *fetch(enum kstrobe_artifact artifact, const char *build, const char *name)
{
	char *path = NULL;
	int result;

	session.unmentioned = name;
	session.start = kstrobe_now();
	result = ask(artifact, build, name, &path);
	if (result >= 0) {
		close(result);
		return path;
	}
	if (result == -ENOENT)
		return NULL;
	session.has_timed_out = result == -ETIME || result == -ETIMEDOUT;
	if (!session.has_warned || session.has_timed_out)
		kstrobe_warn("debuginfod has failed to send a file for %s: %s", name,
			     session.has_timed_out ? "it took too long, and is not asked again" : strerror(-result));
	session.has_warned = true;
	return NULL;
}

/* The id comes from a capture, and becomes a part of a URL and of a path in the cache. */
static bool is_build_id(const char *build)
{
	size_t length = strspn(build, "0123456789abcdef");

	return length && !build[length] && length % 2 == 0 && length <= 2UL * KSTROBE_BUILD_ID_MAX;
}

char *kstrobe_debuginfod_fetch(enum kstrobe_artifact artifact, const char *build, const char *name)
{
	char *path = NULL;

	if (!kstrobe_debuginfod_is_set() || !is_build_id(build))
		return NULL;
	pthread_mutex_lock(&session.lock);
	if (!session.has_tried)
		begin();
	session.has_tried = true;
	if (session.client && !session.has_timed_out)
		path = fetch(artifact, build, name);
	pthread_mutex_unlock(&session.lock);
	return path;
}
#endif
