// SPDX-License-Identifier: GPL-2.0-only
/* Checks an ioctl's argument, and passes it on. */
#include <linux/nospec.h>
#include <linux/uaccess.h>

#include "access/request.h"
#include "arch/arch.h"
#include "file/table.h"
#include "file/watch.h"
#include "ioctl.h"
#include "probe/symbol.h"
#include "session.h"
#include "source/returns.h"
#include "track/describe.h"
#include "unwind/runtime/python/interpreter.h"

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
	struct kstrobe_ioc_file_watch file_watch;
	struct kstrobe_ioc_table table;
	struct kstrobe_ioc_symbol symbol;
	struct kstrobe_ioc_source_stats source_stats;
	struct kstrobe_ioc_function function;
	struct kstrobe_ioc_check_arm check_arm;
	struct kstrobe_ioc_check_read check_read;
	struct kstrobe_ioc_space space;
	struct kstrobe_ioc_jvm jvm;
	struct kstrobe_ioc_call_stats call_stats;
	struct kstrobe_ioc_python python;
	struct kstrobe_ioc_v8 v8;
};

struct command {
	int (*run)(struct kstrobe_session *session, union argument *argument);
	u32 size;	/* of the argument, as this module knows it */
	u32 min_size;	/* the size that the argument had when it was first released */
	u32 flags;	/* the valid ones */
	u32 states;	/* if set, the command runs only in these, and under the session's lock */
	bool replies;
};

static int run_info(struct kstrobe_session *session, union argument *argument)
{
	struct kstrobe_ioc_info *info = &argument->info;

	info->features = KSTROBE_FEATURE_PERF | KSTROBE_FEATURE_JVM | KSTROBE_FEATURE_DEFER_JIT |
			 KSTROBE_FEATURE_PYTHON | KSTROBE_FEATURE_V8 | KSTROBE_FEATURE_FILE_WATCH |
			 KSTROBE_FEATURE_PROGRAM;
	if (IS_ENABLED(CONFIG_COMPAT))
		info->features |= KSTROBE_FEATURE_32_BIT;
	if (!IS_ENABLED(CONFIG_PERF_EVENTS))
		info->features |= KSTROBE_FEATURE_OWN_TIMER;
	if (IS_ENABLED(CONFIG_KPROBES) && IS_ENABLED(CONFIG_PERF_EVENTS))
		info->features |= KSTROBE_FEATURE_MAP_HOOKS;
	if (IS_ENABLED(CONFIG_KPROBES))
		info->features |= KSTROBE_FEATURE_KPROBE;
	if (IS_ENABLED(CONFIG_KRETPROBES))
		info->features |= KSTROBE_FEATURE_KRETPROBE;
	if (IS_ENABLED(CONFIG_UPROBES))
		info->features |= KSTROBE_FEATURE_UPROBE | KSTROBE_FEATURE_USER_RETURN;
	if (IS_ENABLED(CONFIG_UPROBES) && KSTROBE_UPROBES_HAVE_SEMAPHORES)
		info->features |= KSTROBE_FEATURE_SEMAPHORE;
	if (IS_ENABLED(CONFIG_TRACEPOINTS))
		info->features |= KSTROBE_FEATURE_TASK_HOOKS | KSTROBE_FEATURE_OFF_CPU | KSTROBE_FEATURE_WAKERS;
	if (IS_ENABLED(CONFIG_EVENT_TRACING) && IS_ENABLED(CONFIG_PERF_EVENTS))
		info->features |= KSTROBE_FEATURE_TRACEPOINT;
	info->machine = KSTROBE_MACHINE->elf_machine;
	info->table_version = KSTROBE_TABLE_VERSION;
	return 0;
}

static int run_config(struct kstrobe_session *session, union argument *argument)
{
	return kstrobe_session_configure(session, &argument->config);
}

static int run_target(struct kstrobe_session *session, union argument *argument)
{
	return kstrobe_session_add_target(session, &argument->target);
}

static int run_source(struct kstrobe_session *session, union argument *argument)
{
	return kstrobe_session_add_source(session, &argument->source);
}

static int run_source_stats(struct kstrobe_session *session, union argument *argument)
{
	if (argument->source_stats.reserved)
		return -EINVAL;
	return kstrobe_source_stats(&session->sources, &argument->source_stats);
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
	return kstrobe_file_add(&session->files, &argument->file_add);
}

static int run_file_info(struct kstrobe_session *session, union argument *argument)
{
	if (argument->file_info.reserved)
		return -EINVAL;
	return kstrobe_file_info(&session->access, &argument->file_info);
}

static int run_file_open(struct kstrobe_session *session, union argument *argument)
{
	if (argument->file.reserved)
		return -EINVAL;
	return kstrobe_file_open(&session->access, &argument->file);
}

static int run_file_prune(struct kstrobe_session *session, union argument *argument)
{
	return kstrobe_files_prune(&session->files, &argument->file_prune,
				   session->sampler.clock_offset);
}

static int run_file_watch(struct kstrobe_session *session, union argument *argument)
{
	return kstrobe_watch_add(&session->files, &argument->file_watch);
}

static int run_file_next(struct kstrobe_session *session, union argument *argument)
{
	if (argument->file.reserved)
		return -EINVAL;
	return kstrobe_watch_next(&session->files, &argument->file);
}

static int run_table_load(struct kstrobe_session *session, union argument *argument)
{
	return kstrobe_table_load(&session->files, &argument->table);
}

static int run_table_drop(struct kstrobe_session *session, union argument *argument)
{
	if (argument->file.reserved)
		return -EINVAL;
	return kstrobe_table_drop(&session->files, argument->file.file_id);
}

static int run_symbol(struct kstrobe_session *session, union argument *argument)
{
	if (argument->symbol.reserved)
		return -EINVAL;
	return kstrobe_symbol_name(&argument->symbol);
}

static int run_function(struct kstrobe_session *session, union argument *argument)
{
	return kstrobe_symbol_function(&argument->function);
}

static int run_check_arm(struct kstrobe_session *session, union argument *argument)
{
	return kstrobe_check_arm(&session->checks, &argument->check_arm);
}

static int run_check_read(struct kstrobe_session *session, union argument *argument)
{
	return kstrobe_check_read(&session->checks, &argument->check_read);
}

static int run_space(struct kstrobe_session *session, union argument *argument)
{
	return kstrobe_space_describe(&session->spaces, session->pid_ns, &argument->space);
}

/* No offset in the layout needs a check, since each only ever goes into a user address. */
static int run_jvm_load(struct kstrobe_session *session, union argument *argument)
{
	const struct kstrobe_jvm_layout *layout = &argument->jvm.layout;

	if (layout->flags &
	    ~(KSTROBE_JVM_OFFSETS | KSTROBE_JVM_SENDER_X19 | KSTROBE_JVM_VIRTUAL_THREADS |
	      KSTROBE_JVM_JDK_8))
		return -EINVAL;
	return kstrobe_space_add_runtime(&session->spaces, argument->jvm.space,
					 KSTROBE_UNWIND_HOTSPOT, layout, sizeof(*layout));
}

static int run_call_stats(struct kstrobe_session *session, union argument *argument)
{
	if (argument->call_stats.reserved)
		return -EINVAL;
	if (!IS_ENABLED(CONFIG_UPROBES))
		return -ENOENT;
	return kstrobe_returns_stats(&session->sources, &argument->call_stats);
}

static int load_interpreter(struct kstrobe_session *session, u32 file_id,
			    const struct kstrobe_interpreter *interpreter)
{
	return kstrobe_buffers_add_scripts(&session->buffers) ?:
	       kstrobe_table_load_interpreter(&session->files, file_id, interpreter);
}

static int run_python_load(struct kstrobe_session *session, union argument *argument)
{
	const struct kstrobe_ioc_python *request = &argument->python;
	const struct kstrobe_interpreter python = { .kind = KSTROBE_FRAME_PYTHON, { .python = request->layout } };

	if (request->reserved || !kstrobe_python_is_valid(&request->layout))
		return -EINVAL;
	return load_interpreter(session, request->file_id, &python);
}

static int run_v8_load(struct kstrobe_session *session, union argument *argument)
{
	const struct kstrobe_ioc_v8 *request = &argument->v8;
	const struct kstrobe_interpreter v8 = { .kind = KSTROBE_FRAME_JAVASCRIPT, { .v8 = request->layout } };

	if (request->reserved || memchr_inv(request->layout.reserved, 0, sizeof(request->layout.reserved)))
		return -EINVAL;
	return load_interpreter(session, request->file_id, &v8);
}

#define SIZE(member) sizeof(((union argument *)NULL)->member)

/*
 * Each min_size is a number, so that it stays as it is when the structure grows. Never change one.
 */
static const struct command commands[] = {
	[_IOC_NR(KSTROBE_IOC_INFO)] = {
		.run = run_info, .size = SIZE(info), .min_size = 24, .replies = true,
	},
	[_IOC_NR(KSTROBE_IOC_CONFIG)] = {
		.run = run_config, .size = SIZE(config), .min_size = 72, .replies = true,
		.flags = KSTROBE_CONFIG_FRAME_POINTERS | KSTROBE_CONFIG_NO_DEFER |
			 KSTROBE_CONFIG_EXCLUDE_SELF | KSTROBE_CONFIG_IDLE |
			 KSTROBE_CONFIG_DEFER_JIT,
	},
	[_IOC_NR(KSTROBE_IOC_TARGET)] = {
		.run = run_target, .size = SIZE(target), .min_size = 16,
		.states = KSTROBE_UNSTOPPED,
		.flags = KSTROBE_TARGET_ON_EXEC,
	},
	[_IOC_NR(KSTROBE_IOC_SOURCE)] = {
		.run = run_source, .size = SIZE(source), .min_size = 80, .replies = true,
		.flags = KSTROBE_SOURCE_FREQUENCY | KSTROBE_SOURCE_EXCLUDE_USER |
			 KSTROBE_SOURCE_EXCLUDE_KERNEL | KSTROBE_SOURCE_EVERY_CPU | KSTROBE_SOURCE_WAKERS |
			 KSTROBE_SOURCE_GROWING_PERIOD | KSTROBE_SOURCE_NO_USER_STACK | KSTROBE_SOURCE_OUTERMOST,
	},
	[_IOC_NR(KSTROBE_IOC_START)] = {
		.run = run_start, .size = SIZE(common), .min_size = 8,
		.states = KSTROBE_UNSTARTED,
	},
	[_IOC_NR(KSTROBE_IOC_STOP)] = {
		.run = run_stop, .size = SIZE(common), .min_size = 8,
		.states = KSTROBE_RUNNING,
		.flags = KSTROBE_STOP_NO_WAIT,
	},
	[_IOC_NR(KSTROBE_IOC_SAMPLE_NOW)] = {
		.run = run_sample_now, .size = SIZE(common), .min_size = 8,
		.states = KSTROBE_RUNNING,
	},
	[_IOC_NR(KSTROBE_IOC_STATS)] = {
		.run = run_stats, .size = SIZE(stats), .min_size = 88, .replies = true,
		.states = KSTROBE_ANY_STATE,
	},
	[_IOC_NR(KSTROBE_IOC_FILE_ADD)] = {
		.run = run_file_add, .size = SIZE(file_add), .min_size = 16, .replies = true,
	},
	[_IOC_NR(KSTROBE_IOC_FILE_INFO)] = {
		.run = run_file_info, .size = SIZE(file_info), .min_size = 32, .replies = true,
	},
	[_IOC_NR(KSTROBE_IOC_FILE_OPEN)] = {
		.run = run_file_open, .size = SIZE(file), .min_size = 16,
		.flags = KSTROBE_FILE_OPEN_PROXY,
	},
	[_IOC_NR(KSTROBE_IOC_FILE_PRUNE)] = {
		.run = run_file_prune, .size = SIZE(file_prune), .min_size = 32, .replies = true,
		.flags = KSTROBE_PRUNE_SPARE_INSTALLED,
	},
	[_IOC_NR(KSTROBE_IOC_TABLE_LOAD)] = {
		.run = run_table_load, .size = SIZE(table), .min_size = 32, .replies = true,
	},
	[_IOC_NR(KSTROBE_IOC_TABLE_DROP)] = {
		.run = run_table_drop, .size = SIZE(file), .min_size = 16,
	},
	[_IOC_NR(KSTROBE_IOC_SYMBOL)] = {
		.run = run_symbol, .size = SIZE(symbol), .min_size = 40, .replies = true,
	},
	[_IOC_NR(KSTROBE_IOC_SOURCE_STATS)] = {
		.run = run_source_stats, .size = SIZE(source_stats), .min_size = 32, .replies = true,
		.states = KSTROBE_ANY_STATE,
	},
	[_IOC_NR(KSTROBE_IOC_FUNCTION)] = {
		.run = run_function, .size = SIZE(function), .min_size = 40, .replies = true,
	},
	[_IOC_NR(KSTROBE_IOC_CHECK_ARM)] = {
		.run = run_check_arm, .size = SIZE(check_arm), .min_size = 64, .replies = true,
		.flags = KSTROBE_CHECK_OBSERVE,
	},
	[_IOC_NR(KSTROBE_IOC_CHECK_READ)] = {
		.run = run_check_read, .size = SIZE(check_read), .min_size = 56, .replies = true,
	},
	[_IOC_NR(KSTROBE_IOC_SPACE)] = {
		.run = run_space, .size = SIZE(space), .min_size = 40, .replies = true,
	},
	[_IOC_NR(KSTROBE_IOC_JVM_LOAD)] = {
		.run = run_jvm_load, .size = SIZE(jvm), .min_size = 104,
		.states = KSTROBE_ANY_STATE,
	},
	[_IOC_NR(KSTROBE_IOC_CALL_STATS)] = {
		.run = run_call_stats, .size = SIZE(call_stats), .min_size = 48, .replies = true,
		.states = KSTROBE_ANY_STATE,
	},
	[_IOC_NR(KSTROBE_IOC_PYTHON_LOAD)] = {
		.run = run_python_load, .size = SIZE(python), .min_size = 72,
		.states = KSTROBE_ANY_STATE,
	},
	[_IOC_NR(KSTROBE_IOC_V8_LOAD)] = {
		.run = run_v8_load, .size = SIZE(v8), .min_size = 48,
		.states = KSTROBE_ANY_STATE,
	},
	[_IOC_NR(KSTROBE_IOC_FILE_WATCH)] = {
		.run = run_file_watch, .size = SIZE(file_watch), .min_size = 32,
		.states = KSTROBE_NEW,
	},
	[_IOC_NR(KSTROBE_IOC_FILE_NEXT)] = {
		.run = run_file_next, .size = SIZE(file), .min_size = 16, .replies = true,
		.states = KSTROBE_ANY_STATE,
	},
};

/* Copies the argument back, cut to the caller's size. */
static int reply(const struct command *command, const union argument *argument, void __user *user)
{
	u32 size = min(argument->common.size, command->size);

	return command->replies && copy_to_user(user, argument, size) ? -EFAULT : 0;
}

/* Copies the argument in. The fields that an older caller lacks are zero. */
static int fetch(const struct command *command, union argument *argument, u32 __user *user)
{
	u32 size;
	int error;

	if (get_user(size, user))
		return -EFAULT;
	if (size < command->min_size)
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

	result = fetch(command, &argument, user);
	if (result)
		return result;
	result = run(command, file->private_data, &argument);
	/* A refused table's reply says what was wrong with it. */
	if ((result >= 0 || result == -ENOEXEC) && reply(command, &argument, user))
		return -EFAULT;
	return result;
}
