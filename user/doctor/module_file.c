// SPDX-License-Identifier: GPL-2.0-only
/* Checks that the module's file suits the running kernel. */
#include <sys/utsname.h>
#include <unistd.h>

#ifndef KSTROBE_NO_LIBKMOD
#include <libkmod.h>
#endif

#include "base/log.h"
#include "device/module.h"
#include "doctor/doctor.h"
#include "elf/section.h"
#include "os/files.h"

/* What the module's file says of itself. */
struct facts {
	char vermagic[256];
	bool is_signed;
};

#ifdef KSTROBE_NO_LIBKMOD
#define SIGNATURE_MARK "~Module signature appended~\n"

static void read_facts(const char *path, struct facts *facts)
{
	char mark[sizeof(SIGNATURE_MARK) - 1];
	struct kstrobe_bytes info = { 0 };
	struct kstrobe_section section;
	struct kstrobe_image *image;

	if (kstrobe_image_open(path, &image))
		return;
	if (kstrobe_image_find_section(image, ".modinfo", &section))
		info = kstrobe_section_bytes(&section);
	while (!info.bad && kstrobe_bytes_left(&info)) {
		const char *entry = kstrobe_read_string(&info);

		if (kstrobe_starts_with(entry, "vermagic="))
			snprintf(facts->vermagic, sizeof(facts->vermagic), "%s",
				 strchr(entry, '=') + 1);
	}
	facts->is_signed = !kstrobe_image_read(image, image->size - sizeof(mark), mark,
					       sizeof(mark)) &&
			   !memcmp(mark, SIGNATURE_MARK, sizeof(mark));
	kstrobe_image_close(image);
}
#else
/* libkmod also reads a compressed module. */
static void read_facts(const char *path, struct facts *facts)
{
	struct kmod_ctx *context = kmod_new(NULL, NULL);
	struct kmod_list *entry, *info = NULL;
	struct kmod_module *module = NULL;

	if (!context)
		return;
	kmod_set_log_fn(context, NULL, NULL);
	if (!kmod_module_new_from_path(context, path, &module))
		kmod_module_get_info(module, &info);
	kmod_list_foreach(entry, info) {
		if (!strcmp(kmod_module_info_get_key(entry), "vermagic"))
			snprintf(facts->vermagic, sizeof(facts->vermagic), "%s",
				 kmod_module_info_get_value(entry));
		facts->is_signed |= !strcmp(kmod_module_info_get_key(entry), "sig_id");
	}
	kmod_module_info_free_list(info);
	kmod_module_unref(module);
	kmod_unref(context);
}
#endif

static void check_vermagic(struct doctor *doctor, char *vermagic)
{
	struct utsname system = { 0 };

	uname(&system);
	*strchrnul(vermagic, ' ') = '\0';
	doctor_begin("vermagic");
	if (!strcmp(vermagic, system.release))
		doctor_end(doctor, VERDICT_OK, NULL, "built for %s", vermagic);
	else
		doctor_end(doctor, VERDICT_FAILED, "rebuild it against this kernel's headers",
			   "built for %s, but this is %s", vermagic, system.release);
}

static bool file_has(const char *path, const char *word)
{
	char *text = NULL;
	bool found = kstrobe_read_whole(path, &text) >= 0 && strstr(text, word);

	free(text);
	return found;
}

static void check_signature(struct doctor *doctor, bool is_signed)
{
	bool is_wanted = file_has("/sys/module/module/parameters/sig_enforce", "Y") ||
			 file_has("/sys/kernel/security/lockdown", "none [") ||
			 file_has("/sys/kernel/security/lockdown", "integrity [");

	doctor_begin("signature");
	doctor_end(doctor, is_wanted && !is_signed ? VERDICT_FAILED : VERDICT_OK,
		   "sign it with the kernel's sign-file, and enrol the key with 'mokutil --import'",
		   "%s, and the kernel %s", is_signed ? "signed" : "unsigned",
		   is_wanted ? "wants a key that it trusts" : "takes any module");
}

void doctor_check_module(struct doctor *doctor, const char *path)
{
	struct facts facts = { 0 };
	char installed[PATH_MAX];

	doctor_begin("module file");
	if (!path && !kstrobe_module_find("kstrobe", installed)) {
		doctor_end(doctor, VERDICT_ABSENT, "run 'make install', or 'insmod kstrobe.ko'",
			   "none is installed for this kernel");
		return;
	}
	if (!path)
		path = installed;
	read_facts(path, &facts);
	if (!*facts.vermagic) {
		doctor_end(doctor, VERDICT_FAILED, "give the path of kstrobe.ko, or reinstall it",
			   "%s: %s", path, access(path, R_OK) ? strerror(errno) : "it is not a kernel module");
		return;
	}
	doctor_end(doctor, VERDICT_OK, NULL, "%s", path);
	check_vermagic(doctor, facts.vermagic);
	check_signature(doctor, facts.is_signed);
}
