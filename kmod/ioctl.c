// SPDX-License-Identifier: GPL-2.0-only
/* Checks an ioctl's argument, and passes it on. */
#include <linux/nospec.h>
#include <linux/uaccess.h>

#include "arch/arch.h"
#include "config.h"
#include "ioctl.h"
#include "jit.h"
#include "session.h"
#include "source/returns.h"
#include "symbol.h"
#include "table.h"

#define MAX_ARGUMENT 4096

union argument {
	struct kstrobe_ioc common;
	struct kstrobe_ioc_info info;
	struct kstrobe_ioc_config config;
	struct kstrobe_ioc_target target;
	struct kstrobe_ioc_source source;
	struct kstrobe_ioc_stats stats;
	struct kstrobe_ioc_file file;
	struct kstrobe_ioc_file_add file_add;
	struct kstrobe_ioc_file_info file_info;
	struct kstrobe_ioc_file_prune file_prune;
	struct kstrobe_ioc_table table;
	struct kstrobe_ioc_symbol symbol;
	struct kstrobe_ioc_source_stats source_stats;
	struct kstrobe_ioc_function function;
	struct kstrobe_ioc_check_arm check_arm;
	struct kstrobe_ioc_check_read check_read;
	struct kstrobe_ioc_space space;
	struct kstrobe_ioc_jvm jvm;
	struct kstrobe_ioc_call_stats call_stats;
};

struct command {
	int (*run)(struct kstrobe_session *session, union argument *argument);
	u32 size;
	u32 min_size;	/* set if the argument has grown: the size that it had at first */
	u32 flags;	/* the valid ones */
	u32 states;	/* if set, it runs only in these, and under the session's lock */
	bool replies;
};

static int run_info(struct kstrobe_session *session, union argument *argument)
{
	struct kstrobe_ioc_info *info = &argument->info;

	info->features = KSTROBE_FEATURE_PERF | KSTROBE_FEATURE_JVM;
	if (IS_ENABLED(CONFIG_KPROBES))
		info->features |= KSTROBE_FEATURE_MAP_HOOKS | KSTROBE_FEATURE_KPROBE;
	if (IS_ENABLED(CONFIG_KRETPROBES))
		info->features |= KSTROBE_FEATURE_KRETPROBE;
	if (IS_ENABLED(CONFIG_UPROBES))
		info->features |= KSTROBE_FEATURE_UPROBE | KSTROBE_FEATURE_USER_RETURN;
	if (IS_ENABLED(CONFIG_TRACEPOINTS))
		info->features |= KSTROBE_FEATURE_TASK_HOOKS | KSTROBE_FEATURE_OFF_CPU;
	if (IS_ENABLED(CONFIG_EVENT_TRACING))
		info->features |= KSTROBE_FEATURE_TRACEPOINT;
	info->machine = KSTROBE_MACHINE->elf_machine;
	info->table_version = KSTROBE_TABLE_VERSION;
	return 0;
}

static int run_config(struct kstrobe_session *session, union argument *argument)
{
	return kstrobe_config_set(session, &argument->config);
}

static int run_target(struct kstrobe_session *session, union argument *argument)
{
	return kstrobe_session_add_target(session, &argument->target);
}

static int run_source(struct kstrobe_session *session, union argument *argument)
{
	struct kstrobe_ioc_source *request = &argument->source;
	struct kstrobe_spot spot;
	int error = kstrobe_spot_init(&spot, request->kind, &request->site);

	if (error)
		return error;
	error = kstrobe_session_lock(session, KSTROBE_UNSTARTED);
	if (!error) {
		error = kstrobe_session_add_source(session, request, &spot);
		mutex_unlock(&session->lock);
	}
	kstrobe_spot_deinit(&spot);
	return error;
}

static int run_source_stats(struct kstrobe_session *session, union argument *argument)
{
	return argument->source_stats.reserved ? -EINVAL :
	       kstrobe_source_stats(session, &argument->source_stats);
}

static int run_start(struct kstrobe_session *session, union argument *argument)
{
	return kstrobe_session_start(session);
}

static int run_stop(struct kstrobe_session *session, union argument *argument)
{
	kstrobe_session_stop(session, !(argument->common.flags & KSTROBE_STOP_NO_WAIT));
	return 0;
}

static int run_sample_now(struct kstrobe_session *session, union argument *argument)
{
	return kstrobe_session_sample_now(session);
}

static int run_stats(struct kstrobe_session *session, union argument *argument)
{
	kstrobe_session_stats(session, &argument->stats);
	return 0;
}

static int run_file_add(struct kstrobe_session *session, union argument *argument)
{
	return kstrobe_file_add(session, &argument->file_add);
}

static int run_file_info(struct kstrobe_session *session, union argument *argument)
{
	return argument->file_info.reserved ? -EINVAL :
					      kstrobe_file_info(session, &argument->file_info);
}

static int run_file_open(struct kstrobe_session *session, union argument *argument)
{
	return argument->file.reserved ? -EINVAL : kstrobe_file_open(session, &argument->file);
}

static int run_file_prune(struct kstrobe_session *session, union argument *argument)
{
	return kstrobe_files_prune(session, &argument->file_prune);
}

static int run_table_load(struct kstrobe_session *session, union argument *argument)
{
	return kstrobe_table_load(session, &argument->table);
}

static int run_table_drop(struct kstrobe_session *session, union argument *argument)
{
	return argument->file.reserved ? -EINVAL :
					 kstrobe_table_drop(session, argument->file.file_id);
}

static int run_symbol(struct kstrobe_session *session, union argument *argument)
{
	return argument->symbol.reserved ? -EINVAL : kstrobe_symbol_name(&argument->symbol);
}

static int run_function(struct kstrobe_session *session, union argument *argument)
{
	return kstrobe_symbol_function(&argument->function);
}

static int run_check_arm(struct kstrobe_session *session, union argument *argument)
{
	return kstrobe_check_arm(session, &argument->check_arm);
}

static int run_check_read(struct kstrobe_session *session, union argument *argument)
{
	return kstrobe_check_read(session, &argument->check_read);
}

static int run_space(struct kstrobe_session *session, union argument *argument)
{
	return kstrobe_jit_describe(session, &argument->space);
}

static int run_jvm_load(struct kstrobe_session *session, union argument *argument)
{
	return kstrobe_jit_load(session, &argument->jvm);
}

static int run_call_stats(struct kstrobe_session *session, union argument *argument)
{
	if (argument->call_stats.reserved)
		return -EINVAL;
	if (!IS_ENABLED(CONFIG_UPROBES))
		return -ENOENT;
	return kstrobe_returns_stats(session, &argument->call_stats);
}

static const struct command commands[] = {
	[_IOC_NR(KSTROBE_IOC_INFO)] = {
		run_info, sizeof(struct kstrobe_ioc_info), .replies = true,
	},
	[_IOC_NR(KSTROBE_IOC_CONFIG)] = {
		run_config, sizeof(struct kstrobe_ioc_config), .replies = true,
		.flags = KSTROBE_CONFIG_FRAME_POINTERS | KSTROBE_CONFIG_NO_DEFER |
			 KSTROBE_CONFIG_EXCLUDE_SELF | KSTROBE_CONFIG_IDLE,
	},
	[_IOC_NR(KSTROBE_IOC_TARGET)] = {
		run_target, sizeof(struct kstrobe_ioc_target), .states = KSTROBE_UNSTOPPED,
		.flags = KSTROBE_TARGET_ON_EXEC,
	},
	[_IOC_NR(KSTROBE_IOC_SOURCE)] = {
		run_source, sizeof(struct kstrobe_ioc_source), .replies = true,
		.flags = KSTROBE_SOURCE_FREQUENCY | KSTROBE_SOURCE_EXCLUDE_USER |
			 KSTROBE_SOURCE_EXCLUDE_KERNEL | KSTROBE_SOURCE_EVERY_CPU,
	},
	[_IOC_NR(KSTROBE_IOC_START)] = {
		run_start, sizeof(struct kstrobe_ioc), .states = KSTROBE_UNSTARTED,
	},
	[_IOC_NR(KSTROBE_IOC_STOP)] = {
		run_stop, sizeof(struct kstrobe_ioc), .states = KSTROBE_RUNNING,
		.flags = KSTROBE_STOP_NO_WAIT,
	},
	[_IOC_NR(KSTROBE_IOC_SAMPLE_NOW)] = {
		run_sample_now, sizeof(struct kstrobe_ioc), .states = KSTROBE_RUNNING,
	},
	[_IOC_NR(KSTROBE_IOC_STATS)] = {
		run_stats, sizeof(struct kstrobe_ioc_stats), .states = KSTROBE_ANY_STATE,
		.min_size = offsetof(struct kstrobe_ioc_stats, nr_sources), .replies = true,
	},
	[_IOC_NR(KSTROBE_IOC_FILE_ADD)] = {
		run_file_add, sizeof(struct kstrobe_ioc_file_add), .replies = true,
	},
	[_IOC_NR(KSTROBE_IOC_FILE_INFO)] = {
		run_file_info, sizeof(struct kstrobe_ioc_file_info), .replies = true,
	},
	[_IOC_NR(KSTROBE_IOC_FILE_OPEN)] = {
		run_file_open, sizeof(struct kstrobe_ioc_file), .flags = KSTROBE_FILE_OPEN_PROXY,
	},
	[_IOC_NR(KSTROBE_IOC_FILE_PRUNE)] = {
		run_file_prune, sizeof(struct kstrobe_ioc_file_prune), .replies = true,
	},
	[_IOC_NR(KSTROBE_IOC_TABLE_LOAD)] = {
		run_table_load, sizeof(struct kstrobe_ioc_table), .replies = true,
	},
	[_IOC_NR(KSTROBE_IOC_TABLE_DROP)] = {
		run_table_drop, sizeof(struct kstrobe_ioc_file),
	},
	[_IOC_NR(KSTROBE_IOC_SYMBOL)] = {
		run_symbol, sizeof(struct kstrobe_ioc_symbol), .replies = true,
	},
	[_IOC_NR(KSTROBE_IOC_SOURCE_STATS)] = {
		run_source_stats, sizeof(struct kstrobe_ioc_source_stats), .replies = true,
		.min_size = offsetof(struct kstrobe_ioc_source_stats, scaled),
		.states = KSTROBE_ANY_STATE,
	},
	[_IOC_NR(KSTROBE_IOC_FUNCTION)] = {
		run_function, sizeof(struct kstrobe_ioc_function), .replies = true,
	},
	[_IOC_NR(KSTROBE_IOC_CHECK_ARM)] = {
		run_check_arm, sizeof(struct kstrobe_ioc_check_arm), .replies = true,
		.flags = KSTROBE_CHECK_OBSERVE,
	},
	[_IOC_NR(KSTROBE_IOC_CHECK_READ)] = {
		run_check_read, sizeof(struct kstrobe_ioc_check_read), .replies = true,
	},
	[_IOC_NR(KSTROBE_IOC_SPACE)] = {
		run_space, sizeof(struct kstrobe_ioc_space), .replies = true,
	},
	[_IOC_NR(KSTROBE_IOC_JVM_LOAD)] = {
		run_jvm_load, sizeof(struct kstrobe_ioc_jvm), .states = KSTROBE_ANY_STATE,
	},
	[_IOC_NR(KSTROBE_IOC_CALL_STATS)] = {
		run_call_stats, sizeof(struct kstrobe_ioc_call_stats), .replies = true,
		.states = KSTROBE_ANY_STATE,
	},
};

static int reply(const struct command *command, const union argument *argument, void __user *user)
{
	u32 size = min(argument->common.size, command->size);

	return command->replies && copy_to_user(user, argument, size) ? -EFAULT : 0;
}

static int fetch(const struct command *command, union argument *argument, u32 __user *user)
{
	u32 size;
	int error;

	if (get_user(size, user))
		return -EFAULT;
	if (size < (command->min_size ?: command->size))
		return -EINVAL;
	if (size > MAX_ARGUMENT)
		return -E2BIG;
	error = copy_struct_from_user(argument, command->size, user, size);
	if (error)
		return error;
	argument->common.size = size;
	if (argument->common.flags & ~command->flags)
		return -EINVAL;

	/* Find out that the reply cannot be written before acting on the request. */
	return reply(command, argument, user);
}

static int run(const struct command *command, struct kstrobe_session *session,
	       union argument *argument)
{
	int result;

	if (!command->states)
		return command->run(session, argument);

	result = kstrobe_session_lock(session, command->states);
	if (!result) {
		result = command->run(session, argument);
		mutex_unlock(&session->lock);
	}
	return result;
}

long kstrobe_ioctl(struct file *file, unsigned int number, unsigned long address)
{
	unsigned int index = number - KSTROBE_IOC_INFO;
	void __user *user = (void __user *)address;
	const struct command *command;
	union argument argument;
	int result;

	if (index >= ARRAY_SIZE(commands))
		return -ENOTTY;
	command = &commands[array_index_nospec(index, ARRAY_SIZE(commands))];

	result = fetch(command, &argument, user) ?: run(command, file->private_data, &argument);
	/* A refused table's reply says what was wrong with it. */
	if ((result >= 0 || result == -ENOEXEC) && reply(command, &argument, user))
		return -EFAULT;
	return result;
}
