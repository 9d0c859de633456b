/* SPDX-License-Identifier: GPL-2.0-only */
/* What the Java tests share. The runner puts each JDK in turn on the path, and in $JAVA_HOME. */
#ifndef KSTROBE_TEST_JAVA_H
#define KSTROBE_TEST_JAVA_H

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

#endif
