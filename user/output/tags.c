// SPDX-License-Identifier: GPL-2.0-only
/* Lists the tags of a sample, under the names that pprof files or OTLP have for them. */
#include "output/tags.h"

#define LETTERS		"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz_"
#define HEX_DIGITS	"0123456789abcdef"

/* The user may give the first two. */
enum known_tag { HOST, SERVICE, PROCESS, PROCESS_ID, CGROUP, CONTAINER, THREAD, THREAD_ID, EVENT, NR_KNOWN_TAGS };

static const struct {
	char pprof[16], otlp[24];
} names[NR_KNOWN_TAGS] = {
	[HOST] = { .pprof = "host", .otlp = "host.name" },
	[SERVICE] = { .pprof = "service_name", .otlp = "service.name" },
	[PROCESS] = { .pprof = "process", .otlp = "process.executable.name" },
	[PROCESS_ID] = { .pprof = "process_id", .otlp = "process.pid" },
	[CGROUP] = { .pprof = "cgroup", .otlp = "process.linux.cgroup" },
	[CONTAINER] = { .pprof = "container_id", .otlp = "container.id" },
	[THREAD] = { .pprof = "thread", .otlp = "thread.name" },
	[THREAD_ID] = { .pprof = "thread_id", .otlp = "thread.id" },
	[EVENT] = { .pprof = "event", .otlp = "event" },
};

/* Each key ends at an equals sign or a NUL. Pyroscope and Parca get an underscore for each dot. */
static bool is_same_key(const char *key, const char *other)
{
	size_t i, length = strcspn(key, "=");

	if (length != strcspn(other, "="))
		return false;
	for (i = 0; i < length; i++) {
		if (key[i] != other[i] && !(strchr("._", key[i]) && strchr("._", other[i])))
			return false;
	}
	return true;
}

/* Returns NR_KNOWN_TAGS for a key of the user's own. */
static enum known_tag find_known(const char *key)
{
	enum known_tag tag = HOST;

	while (tag < NR_KNOWN_TAGS && !is_same_key(key, names[tag].pprof) && !is_same_key(key, names[tag].otlp))
		tag++;
	return tag;
}

static int check_label(const char *const *labels, size_t index)
{
	const char *label = labels[index];
	int length = (int)strspn(label, LETTERS ".0123456789");
	enum known_tag known = find_known(label);
	size_t i;

	if (!strspn(label, LETTERS) || kstrobe_starts_with(label, "__") || label[length] != '=' || !label[length + 1])
		return kstrobe_fail(-EINVAL, "the label '%s' is not KEY=VALUE, with a key such as env or k8s.pod_name", label);
	if (length > KSTROBE_MAX_LABEL_KEY || strlen(label + length + 1) > KSTROBE_MAX_LABEL_VALUE)
		return kstrobe_fail(-EINVAL, "the label %.*s is too long; a key may have %d bytes, and a value %d", length, label,
				    KSTROBE_MAX_LABEL_KEY, KSTROBE_MAX_LABEL_VALUE);
	if (known > SERVICE && known < NR_KNOWN_TAGS)
		return kstrobe_fail(-EINVAL, "each sample has its own label %.*s; choose another key", length, label);
	for (i = 0; i < index; i++) {
		if (is_same_key(label, labels[i]) || (known < NR_KNOWN_TAGS && known == find_known(labels[i])))
			return kstrobe_fail(-EINVAL, "the label %.*s is given twice", length, label);
	}
	return 0;
}

int kstrobe_tags_check_labels(const char *const *labels)
{
	size_t i;

	for (i = 0; labels && labels[i]; i++) {
		if (i == KSTROBE_MAX_USER_LABELS)
			return kstrobe_fail(-EINVAL, "there may be at most %d labels", KSTROBE_MAX_USER_LABELS);
		if (check_label(labels, i))
			return -EINVAL;
	}
	return 0;
}

static const char *name_of(const struct kstrobe_tags *tags, enum known_tag tag)
{
	return tags->flags & KSTROBE_TAGS_FOR_OTLP ? names[tag].otlp : names[tag].pprof;
}

static void add_text(struct kstrobe_tags *tags, const char *key, const char *text)
{
	if (*text)
		tags->at[tags->nr++] = (struct kstrobe_tag) { .key = key, .text = text };
}

static void add_number(struct kstrobe_tags *tags, enum known_tag tag, uint32_t number)
{
	tags->at[tags->nr++] = (struct kstrobe_tag) { .key = name_of(tags, tag), .number = number };
}

/* Adds a tag in place of any that has its key. */
static void replace(struct kstrobe_tags *tags, struct kstrobe_tag tag)
{
	size_t i = 0;

	while (i < tags->nr && strcmp(tags->at[i].key, tag.key) != 0)
		i++;
	tags->at[i] = tag;
	tags->nr = MAX(tags->nr, i + 1);
}

/* Docker, containerd, CRI-O and Podman all put a container's id in the name of its cgroup. The innermost one counts. */
static const char *find_container(struct kstrobe_tags *tags, const char *cgroup)
{
	*tags->container = '\0';
	while (*cgroup) {
		size_t length = strspn(cgroup, HEX_DIGITS);

		if (length == KSTROBE_CONTAINER_ID_LENGTH)
			snprintf(tags->container, sizeof(tags->container), "%.*s", KSTROBE_CONTAINER_ID_LENGTH, cgroup);
		cgroup += MAX(length, 1);
	}
	return tags->container;
}

static void add_process(struct kstrobe_tags *tags, const struct kstrobe_profile *profile, const struct kstrobe_task *task)
{
	const char *name = kstrobe_profile_text(profile, task->process), *cgroup = kstrobe_profile_text(profile, task->cgroup);

	if (tags->flags & KSTROBE_TAGS_FOR_OTLP)
		add_text(tags, name_of(tags, SERVICE), name);
	add_text(tags, name_of(tags, PROCESS), name);
	add_number(tags, PROCESS_ID, task->pid);
	add_text(tags, name_of(tags, CGROUP), cgroup);
	add_text(tags, name_of(tags, CONTAINER), find_container(tags, cgroup));
}

static void add_profile(struct kstrobe_tags *tags, const struct kstrobe_view *view)
{
	size_t i;

	add_text(tags, name_of(tags, HOST), kstrobe_origin_host(&view->profile->origin));
	for (i = 0; view->labels && view->labels[i]; i++) {
		const char *label = view->labels[i];
		enum known_tag known = find_known(label);
		int length = (int)strcspn(label, "=");

		snprintf(tags->user_keys[i], sizeof(tags->user_keys[i]), "%.*s", length, label);
		replace(tags, (struct kstrobe_tag) {
			.key = known < NR_KNOWN_TAGS ? name_of(tags, known) : tags->user_keys[i], .text = label + length + 1,
		});
	}
}

static void add_field(struct kstrobe_tags *tags, const struct kstrobe_profile *profile, const struct kstrobe_task_sum *sum,
		      unsigned int index)
{
	const struct kstrobe_profile_sample sample = {
		.bucket = sum->sum.bucket, .nr_values = sum->nr_values, .unreadable = sum->unreadable,
	};
	const struct kstrobe_field *field = &profile->events.at[sample.bucket.event].type.fields[index];
	const char *text = kstrobe_value_text(profile, &sample, sum->values, index, tags->field_texts[index]);
	struct kstrobe_tag tag = { .key = field->name };

	if (text == tags->field_texts[index] && field->type != KSTROBE_VALUE_HEX)
		tag.number = (int64_t)sum->values[index];
	else
		tag.text = *text ? text : "\"\"";
	replace(tags, tag);
}

static void add_sample(struct kstrobe_tags *tags, const struct kstrobe_view *view, const struct kstrobe_task_sum *sum)
{
	const struct kstrobe_profile *profile = view->profile;
	const char *group = kstrobe_profile_text(profile, sum->sum.bucket.comm);
	unsigned int i;

	if (sum->task)
		add_text(tags, name_of(tags, THREAD), kstrobe_profile_text(profile, sum->task->name));
	if (sum->task && !sum->is_of_pool)
		add_number(tags, THREAD_ID, sum->task->tid);
	if (!sum->task && profile->group == KSTROBE_GROUP_COMM)
		add_text(tags, name_of(tags, THREAD), group);
	else if (!sum->task || profile->group == KSTROBE_GROUP_CPU)
		replace(tags, (struct kstrobe_tag) { .key = kstrobe_group_name(profile), .text = group });
	if (view->several)
		add_text(tags, name_of(tags, EVENT), kstrobe_view_heading(view, sum->sum.bucket.event));
	for (i = 0; i < sum->nr_values; i++)
		add_field(tags, profile, sum, i);
}

void kstrobe_tags_list(struct kstrobe_tags *tags, const struct kstrobe_view *view, const struct kstrobe_task_sum *sum,
		       unsigned int flags)
{
	tags->nr = 0;
	tags->flags = flags;
	if (flags & KSTROBE_TAGS_OF_PROCESS && sum->task)
		add_process(tags, view->profile, sum->task);
	if (flags & KSTROBE_TAGS_OF_PROFILE)
		add_profile(tags, view);
	if (flags & KSTROBE_TAGS_OF_SAMPLE)
		add_sample(tags, view, sum);
}
