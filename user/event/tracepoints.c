// SPDX-License-Identifier: GPL-2.0-only
/* Finds tracepoints, and their ids, in tracefs. */
#include <glob.h>
#include <unistd.h>

#include "base/log.h"
#include "event/finder.h"
#include "os/files.h"

static const char *const roots[] = {
	"/sys/kernel/tracing/events", "/sys/kernel/debug/tracing/events",
};

static int find_root(const char **root)
{
	bool forbidden = false;
	size_t i;

	for (i = 0; i < ARRAY_SIZE(roots); i++) {
		*root = roots[i];
		if (!access(*root, R_OK))
			return 0;
		forbidden |= errno == EACCES;
	}
	if (forbidden)
		return kstrobe_fail(-EPERM, "reading the list of tracepoints needs root");
	if (access("/sys/kernel", F_OK))
		return kstrobe_fail(-ENODEV,
				    "tracepoints need sysfs; run 'mount -t sysfs sys /sys'");
	if (access("/sys/kernel/tracing", F_OK))
		return kstrobe_fail(-EPROTONOSUPPORT,
				    "tracepoints need a kernel with CONFIG_EVENT_TRACING");
	return kstrobe_fail(-ENODEV, "tracefs is not mounted; %s",
			    "run 'mount -t tracefs nodev /sys/kernel/tracing'");
}

static int offer(struct kstrobe_finder *finder, struct kstrobe_matches *matches,
		 enum kstrobe_fit fit, const char *directory, const char *name)
{
	struct kstrobe_match match = { .name = name, .directory = directory };
	char path[PATH_MAX];

	if (!fit || snprintf(path, sizeof(path), "%s/id", directory) >= PATH_MAX ||
	    kstrobe_read_number(path, &match.start))
		return 0;
	return kstrobe_matches_offer(finder, matches, fit, &match);
}

/* ftrace's own records are listed among the tracepoints, but are none. */
static int offer_all(struct kstrobe_finder *finder, const struct kstrobe_spec *spec,
		     struct kstrobe_matches *matches, const char *root,
		     struct kstrobe_nearest *nearest)
{
	char path[PATH_MAX], name[2 * NAME_MAX + 2];
	int error = 0;
	glob_t found;
	size_t i;

	snprintf(path, sizeof(path), "%s/*/*/", root);
	if (glob(path, 0, NULL, &found))
		return 0;
	for (i = 0; i < found.gl_pathc && !error; i++) {
		enum kstrobe_fit fit;
		char *slash;

		snprintf(name, sizeof(name), "%s", found.gl_pathv[i] + strlen(root) + 1);
		slash = strchrnul(name, '/');
		*strchrnul(slash + !!*slash, '/') = '\0';
		if (!*slash || kstrobe_starts_with(name, "ftrace/"))
			continue;
		*slash = ':';
		fit = kstrobe_pattern_fit(&spec->pattern, name);
		if (!fit)
			fit = kstrobe_pattern_fit(&spec->pattern, slash + 1);
		error = offer(finder, matches, fit, found.gl_pathv[i], name);
		if (!matches->nr)
			kstrobe_nearest_offer(nearest, name);
	}
	globfree(&found);
	return error;
}

/* Tries an exact name directly, since listing all tracepoints takes long on a small machine. */
static int offer_named(struct kstrobe_finder *finder, const char *name,
		       struct kstrobe_matches *matches, const char *root)
{
	int length = (int)strcspn(name, ":");
	char path[PATH_MAX];

	if (!name[length] || strchr(name, '/') || kstrobe_starts_with(name, "ftrace:"))
		return 0;
	snprintf(path, sizeof(path), "%s/%.*s/%s", root, length, name, name + length + 1);
	return offer(finder, matches, KSTROBE_FIT_EXACT, path, name);
}

int kstrobe_find_tracepoints(struct kstrobe_finder *finder, const struct kstrobe_spec *spec,
			     struct kstrobe_matches *matches)
{
	struct kstrobe_nearest nearest;
	const char *root;
	int error = find_root(&root);

	if (error)
		return error;
	error = offer_named(finder, spec->pattern.text, matches, root);
	if (error || matches->nr)
		return error;

	kstrobe_nearest_init(&nearest, spec->pattern.text);
	error = offer_all(finder, spec, matches, root, &nearest);
	if (error || matches->nr)
		return error;
	return kstrobe_fail(-ENOENT, "no tracepoint matches '%s'%s", spec->pattern.text,
			    kstrobe_nearest_hint(&nearest));
}
