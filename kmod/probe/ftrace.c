// SPDX-License-Identifier: GPL-2.0-only
/*
 * Keeps ftrace switched on for as long as it carries one of our kprobes.
 *
 * While kernel.ftrace_enabled is 0, such a probe arms and never fires. Worse, disarming it in that
 * state leaves stale flags in ftrace's records. The next user of ftrace trips over them, ftrace
 * shuts itself down for good, and kprobes can then no longer be removed. The kernel refuses to
 * switch ftrace off while a permanent callback is registered, so we register one.
 */
#include <linux/mutex.h>

#include "compat/ftrace.h"
#include "probe/ftrace.h"

static DEFINE_MUTEX(lock);
static unsigned int users;
static bool was_called;

/* The permanent callback is attached to this function alone. */
static noinline void anchor(void)
{
	barrier();
}

static void notrace on_anchor(unsigned long ip, unsigned long parent_ip, struct ftrace_ops *ops,
			      struct ftrace_regs *regs)
{
	WRITE_ONCE(was_called, true);
}

static struct ftrace_ops permanent = {
	.func = on_anchor,
	.flags = FTRACE_OPS_FL_PERMANENT,
};

/* A kernel that has no permanent callbacks takes ours while ftrace is off, and never calls it. */
static bool callback_runs(void)
{
	/* The call goes through a pointer, or the compiler could pick a clone of the function. */
	void (*call)(void) = anchor;

	OPTIMIZER_HIDE_VAR(call);
	WRITE_ONCE(was_called, false);
	call();
	return READ_ONCE(was_called);
}

static int set_filter(struct ftrace_ops *ops, unsigned long address)
{
	return ftrace_set_filter_ip(ops, address, 0, 0);
}

static int clear_filter(struct ftrace_ops *ops, unsigned long address)
{
	return ftrace_set_filter_ip(ops, address, 1, 0);
}

static int attach(void)
{
	int error = set_filter(&permanent, (unsigned long)anchor);

	if (error)
		goto out;
	error = register_ftrace_function(&permanent);
	if (!error) {
		if (callback_runs())
			return 0;
		unregister_ftrace_function(&permanent);
	}
	clear_filter(&permanent, (unsigned long)anchor);
out:
	return error == -ENOMEM ? error : -ESHUTDOWN;
}

int kstrobe_ftrace_get(void)
{
	int error = 0;

	mutex_lock(&lock);
	if (!users)
		error = attach();
	if (!error)
		users++;
	mutex_unlock(&lock);
	return error;
}

void kstrobe_ftrace_put(void)
{
	mutex_lock(&lock);
	if (!--users) {
		unregister_ftrace_function(&permanent);
		clear_filter(&permanent, (unsigned long)anchor);
	}
	mutex_unlock(&lock);
}

/*
 * ftrace exports no lookup. But taking an address out of an empty filter fails with -ENOENT if
 * ftrace can patch that function, and with another error if it cannot.
 */
bool kstrobe_ftrace_excludes(unsigned long address)
{
	static struct ftrace_ops empty;
	int error;

	mutex_lock(&lock);
	error = clear_filter(&empty, address);
	mutex_unlock(&lock);
	return error != -ENOENT;
}
