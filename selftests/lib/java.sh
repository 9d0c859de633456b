# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash disable=SC2034 # the variables are for the tests
# What the Java tests share. The runner puts each JDK in turn on the path, and in $JAVA_HOME.

# shellcheck source=../lib/recording.sh
. "${BASH_SOURCE[0]%/*}/recording.sh"

JAVA=(java -cp "$W/java")

# Parts of patterns. $J follows the name of a method, whether that is inlined or not.
J='( \([^;]*\))?_\[[ji]\]'
INTO_JAVA='JavaCalls::call_helper;call_stub;'
LAUNCHER="$THREAD(ThreadJavaMain;)?JavaMain;(invokeStaticMainWithArgs;)?"
LAUNCHER+="jni_CallStaticVoidMethod;jni_invoke_static[^;]*;$INTO_JAVA"

# start_jvm COMMAND...: the JVM runs until it is ended. This waits for its word, and sets $pid.
start_jvm() {
	mkfifo said
	WORK_ROUNDS=2000000000 "$@" >said &
	pid=$!
	exec 3<said
	read -rt "$PATIENCE" <&3
}
