// SPDX-License-Identifier: GPL-2.0-only
/* Which JVM a command is thought to start. */
#include <stdio.h>

#include "lib/scratch.h"
#include "lib/test.h"
#include "runtime/foresee.h"

static const char *foresee(char *const argv[])
{
	static char result[64];
	char *path = kstrobe_foresee_launcher(argv[0], argv);

	snprintf(result, sizeof(result), "%s", path ?: "none");
	free(path);
	return result;
}

#define FORESEE(...) foresee((char *[]) { __VA_ARGS__, NULL })

TEST(a_full_path_comes_before_java_home_and_that_before_the_search_path)
{
	scratch_create();
	ASSERT_EQ(0, shell("mkdir -p src/java && for jdk in home path other; do install -D /dev/null $jdk/bin/java; done &&"
			    "printf '#!/bin/sh\\r\\nJ=\"${JAVA_HOME}\"/bin/java\\r\\n' >script && echo java >data"));
	setenv("JAVA_HOME", "home", 1);
	setenv("PATH", "path/bin", 1);

	EXPECT_STREQ("path/bin/java", FORESEE("sh", "-c", "cd /tmp;java -jar app.jar"));
	EXPECT_STREQ("other/bin/java", FORESEE("env", "JAVA_HOME=x", "'other'/bin/java"));
	EXPECT_STREQ("home/bin/java", FORESEE("./script"));
	EXPECT_STREQ("home/bin/java", FORESEE("/bin/bash", "script"));
	EXPECT_STREQ("none", FORESEE("cat", "script"));
	EXPECT_STREQ("none", FORESEE("./data"));
	EXPECT_STREQ("none", FORESEE("sh", "-c", "ls App.java src/java $JAVA_HOME"));
	unsetenv("JAVA_HOME");
	EXPECT_STREQ("path/bin/java", FORESEE("./script"));
}

TEST_MAIN
