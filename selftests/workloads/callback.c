// SPDX-License-Identifier: GPL-2.0-only
/* A JNI library that works a little, then calls back into Java. */
#include <jni.h>

#include "work.h"

static LEAF(native_hot)

void Java_Bridge_down(const struct JNINativeInterface_ **env, jclass bridge)
{
	native_hot();
	(*env)->CallStaticVoidMethod(env, bridge,
				     (*env)->GetStaticMethodID(env, bridge, "up", "()V"));
	STAY();
}
