// SPDX-License-Identifier: GPL-2.0-only
/* Names, lines and inlined methods from a made-up JVM. */
#include "lib/jvm.h"
#include "lib/test.h"
#include "runtime/hotspot/state.h"

static struct fake_jvm fake;
static struct fake_blob *const nmethod = &fake.blob[FAKE_NMETHOD];
static struct kstrobe_scope scopes[KSTROBE_JVM_MAX_SCOPES];

static struct kstrobe_jvm *create(uint8_t excluded)
{
	struct kstrobe_jvm *jvm = calloc(1, sizeof(*jvm));

	fake_jvm_init(&fake, excluded, &jvm->layout, &jvm->names);
	if (kstrobe_remote_init(&jvm->remote, getpid()))
		abort();
	jvm->view = (struct kstrobe_jvm_view) { .layout = &jvm->layout, .memory = &jvm->memory };
	kstrobe_jvm_refresh(jvm);
	return jvm;
}

static const char *spell(size_t count)
{
	const char *text = "";
	size_t i;

	for (i = 0; i < count; i++)
		text = text_of("%s%s %s:%u;", text, scopes[i].function, scopes[i].source,
			       scopes[i].line);
	return text;
}

static struct kstrobe_jvm_method sample_outer(struct kstrobe_jvm *jvm)
{
	struct kstrobe_jvm_method method = { 0 };

	kstrobe_jvm_method(&jvm->view, ADDRESS(fake.outer), &method);
	return method;
}

static const char *interpreted(struct kstrobe_jvm *jvm, uint32_t stamp, uint32_t bytecode)
{
	kstrobe_jvm_refresh(jvm);
	return spell(kstrobe_jvm_name_interpreted(jvm, ADDRESS(fake.outer), stamp, bytecode,
						  scopes));
}

static const char *compiled(struct kstrobe_jvm *jvm, size_t offset, uint32_t id)
{
	kstrobe_jvm_refresh(jvm);
	return spell(kstrobe_jvm_name_compiled(jvm, ADDRESS(nmethod->code[offset]), id, scopes));
}

TEST(lines_and_inlined_methods_in_both_encodings)
{
	uint8_t excluded;

	for (excluded = 0; excluded < 2; excluded++) {
		struct kstrobe_jvm *jvm = create(excluded);
		struct kstrobe_jvm_method method = sample_outer(jvm);

		EXPECT_STREQ("a.Fake.outer Fake.java:300;", interpreted(jvm, method.weak_stamp, 3));
		EXPECT_STREQ("a.Fake.outer Fake.java:302;", interpreted(jvm, method.stamp, 4));
		EXPECT_STREQ("a.Fake.outer Fake.java:302;a.Fake.inner Fake.java:299;",
			     compiled(jvm, 59, FAKE_COMPILE_ID));
		EXPECT_STREQ("a.Fake.outer Fake.java:0;", compiled(jvm, 60, FAKE_COMPILE_ID));
		kstrobe_jvm_destroy(jvm);
	}
}

TEST(code_that_the_jvm_does_not_describe_has_no_inlined_methods)
{
	struct kstrobe_jvm *jvm = create(0);
	static const bool option = true;

	EXPECT_STREQ("a.Fake.outer Fake.java:0;", compiled(jvm, 58, FAKE_COMPILE_ID));
	jvm->names.describes_all_code = ADDRESS(option);
	EXPECT_STREQ("a.Fake.outer Fake.java:302;a.Fake.inner Fake.java:299;", compiled(jvm, 58, FAKE_COMPILE_ID));
	kstrobe_jvm_destroy(jvm);

	/* A slow path is placed after the method's own last code, so two like descriptors prove nothing. */
	jvm = create(0);
	memcpy(nmethod->descriptors[0], (int32_t[]) { 20, nmethod->descriptors[1][1] }, sizeof(nmethod->descriptors[0]));
	EXPECT_STREQ("a.Fake.outer Fake.java:0;", compiled(jvm, 58, FAKE_COMPILE_ID));
	kstrobe_jvm_destroy(jvm);
}

TEST(what_has_been_replaced_has_no_name)
{
	struct kstrobe_jvm *jvm = create(0);
	struct kstrobe_jvm_method method = sample_outer(jvm);

	/* Another class is at the same addresses. */
	fake.symbol[0].hash++;
	EXPECT_STREQ("", interpreted(jvm, method.stamp, 0));
	EXPECT_STREQ("", compiled(jvm, 59, FAKE_COMPILE_ID - 1));

	/* The nmethod's class is unloaded, and then its block is freed. */
	nmethod->header.method = 0;
	EXPECT_STREQ("", compiled(jvm, 59, FAKE_COMPILE_ID));
	kstrobe_jvm_destroy(jvm);
	jvm = create(0);
	EXPECT_STRNE("", compiled(jvm, 60, FAKE_COMPILE_ID));
	nmethod->used = 0;
	EXPECT_STREQ("", compiled(jvm, 59, FAKE_COMPILE_ID));
	kstrobe_jvm_destroy(jvm);
}

/* The sanitizers judge this one too. */
TEST(any_memory_gives_names_or_none)
{
	uint64_t random = 1, named = 0, round;

	for (round = 0; round < 1000; round++) {
		struct kstrobe_jvm *jvm = create(round % 2);
		uint64_t pc = ADDRESS(nmethod->code[59]);

		fake_jvm_scribble(&fake, &random);
		kstrobe_jvm_name_interpreted(jvm, ADDRESS(fake.outer), sample_outer(jvm).stamp, 5,
					     scopes);
		kstrobe_jvm_name_stub(jvm, ADDRESS(fake.blob[FAKE_INTERPRETER].code), scopes);
		named += !!kstrobe_jvm_name_compiled(jvm, pc, FAKE_COMPILE_ID, scopes);
		kstrobe_jvm_destroy(jvm);
	}
	EXPECT_GT(named, 100);
	EXPECT_LT(named, 1000);
}

TEST_MAIN
