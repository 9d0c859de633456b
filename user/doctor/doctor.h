/* SPDX-License-Identifier: GPL-2.0-only */
/* The checks of "kstrobe doctor". Each prints its own verdicts. */
#ifndef KSTROBE_DOCTOR_DOCTOR_H
#define KSTROBE_DOCTOR_DOCTOR_H

#include "base/util.h"

enum verdict {
	VERDICT_OK,
	VERDICT_ABSENT,		/* a feature that this machine need not have */
	VERDICT_UNKNOWN,
	VERDICT_FAILED,
};

/* A zeroed doctor has found nothing wrong. */
struct doctor {
	unsigned int nr_failed;
};

/* Prints the subject of a check before the check runs, so that a hang shows its cause. */
void doctor_begin(const char *subject);
/* Prints the check's result, and also @cure unless that is NULL or the check has passed. */
void doctor_end(struct doctor *doctor, enum verdict verdict, const char *cure, const char *format,
		...) __printf(4, 5);

/* Returns what to do about an error in opening the device, or NULL. */
const char *doctor_device_cure(int error);

void doctor_check_kernel(struct doctor *doctor);
/* @path is that of kstrobe.ko, or NULL for the installed one. */
void doctor_check_module(struct doctor *doctor, const char *path);
void doctor_try_sources(struct doctor *doctor);

#endif
