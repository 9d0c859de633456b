/* SPDX-License-Identifier: GPL-2.0-only */
/* What the Java tests share. The runner puts each JDK in turn on the path, and in $JAVA_HOME. */
#ifndef KSTROBE_TEST_JAVA_H
#define KSTROBE_TEST_JAVA_H

#include <stdlib.h>
#include <unistd.h>

#include "lib/recording.h"

#define JAVA		"java -cp $W/java "

/* Parts of patterns: a method, compiled or inlined or not, and the frames under a main method. */
#define J(name)		name "( \\([^;]*\\))?_\\[[ji]\\]"
#define ENTRY		"JavaCalls::call_helper;call_stub;"
#define LAUNCHER	THREAD "(ThreadJavaMain;)?JavaMain;(invokeStaticMainWithArgs;)?" \
			"jni_CallStaticVoidMethod;jni_invoke_static[^;]*;" ENTRY

/* Starts a JVM that runs until it is killed, and waits for its word. Its id is then in $pid. */
#define STARTED(command) "rm -f said; mkfifo said; WORK_ROUNDS=2000000000 " command " >said & pid=$!\n" \
			 "exec 3<said; read -r _ <&3\n"

/*
 * A guest with two CPUs goes by the host's clock. Under KASAN, its recorder then reads names more
 * slowly than a starting JVM runs new methods, and has to catch up before the JVM ends.
 */
static inline bool recorder_lags(void)
{
	return kernel_is_slow() && sysconf(_SC_NPROCESSORS_ONLN) > 1;
}

static inline void lengthen_for_lag(int usual_rounds)
{
	if (recorder_lags())
		setenv("WORK_ROUNDS", text_of("%d", 10 * usual_rounds), true);
}

#endif
