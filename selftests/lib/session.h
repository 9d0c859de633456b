/* SPDX-License-Identifier: GPL-2.0-only */
/* Drives /dev/kstrobe by its ioctls alone. Failure in a helper is fatal. */
#ifndef KSTROBE_TEST_SESSION_H
#define KSTROBE_TEST_SESSION_H

#include "device/device.h"
#include "device/records.h"
#include "lib/native.h"

/* An argument by its type's suffix. These return the result, or a negative errno. */
#define ARGUMENT(type, ...) (&(struct kstrobe_ioc_##type) { .size = 0, __VA_ARGS__ })
#define CALL(fd, request, argument) kstrobe_device_call(fd, KSTROBE_IOC_##request, argument)
#define PLAIN(fd, request) kstrobe_device_call(fd, KSTROBE_IOC_##request, &(struct kstrobe_ioc) { 0 })

/* Non-blocking. */
int open_session(void);
/* @config may be NULL. It has no target or source, and is running. */
int start_session(struct kstrobe_ioc_config *config);
/* cpu-clock */
int add_clock(int fd, uint64_t frequency);
struct kstrobe_ioc_stats stats_of(int fd);

/* Compiles and loads the table of a file, and returns its id. */
uint32_t load_table(int fd, const char *path);
/* For this program and libc. */
void load_own_tables(int fd);

#define KPROBES_SWITCH "/sys/kernel/debug/kprobes/enabled"

bool has_feature(uint64_t feature);
#define NEEDS_FEATURE(feature, tag) do {		\
	if (!has_feature(KSTROBE_FEATURE_##feature))	\
		SKIP(return, tag);			\
} while (0)

#if defined(__x86_64__) || defined(__i386__)
#define ON_X86 true
#else
#define ON_X86 false
#endif

/* The next record, valid until the next call; NULL if there is none. */
const struct kstrobe_record *next_record(int fd);
/* Likewise, for a sample. It adds up losses. */
const struct kstrobe_sample *next_sample(int fd, uint64_t *lost);
/* Uses this much of the thread's CPU time. */
void burn(unsigned int milliseconds);
/* Polls a condition, for a long time. */
#define EVENTUALLY(condition) ({				\
	int tries = 0;						\
								\
	while (!(condition) && ++tries < 3000)			\
		usleep(10000);					\
	tries < 3000;						\
})

#endif
