// SPDX-License-Identifier: GPL-2.0-only
/* Measures how busy the target is. */
#include "record/meter.h"

#define SLOTS_PER_SECOND 10

void kstrobe_meter_add(struct kstrobe_meter *meter, const struct kstrobe_profile_sample *sample)
{
	uint64_t number = sample->time / (NSEC_PER_SEC / SLOTS_PER_SECOND) + SLOTS_PER_SECOND;
	__auto_type slot = &meter->slots[number % KSTROBE_METER_SLOTS];

	meter->alarms += meter->first_alarm && sample->bucket.event >= meter->first_alarm;
	if (sample->bucket.event + 1 != meter->clock || sample->idle || number < slot->number)
		return;
	slot->time = sample->amount + (slot->number == number ? slot->time : 0);
	slot->number = number;
	meter->first_unread = MIN(meter->first_unread ?: number, number);
	meter->newest = MAX(meter->newest, number);
}

static uint64_t second_up_to(const struct kstrobe_meter *meter, uint64_t last)
{
	uint64_t number, sum = 0;

	for (number = last - SLOTS_PER_SECOND + 1; number <= last; number++) {
		if (meter->slots[number % KSTROBE_METER_SLOTS].number == number)
			sum += meter->slots[number % KSTROBE_METER_SLOTS].time;
	}
	return sum;
}

uint64_t kstrobe_meter_read(struct kstrobe_meter *meter)
{
	uint64_t last, most = 0;

	for (last = meter->first_unread; last && last <= meter->newest; last++)
		most = MAX(most, second_up_to(meter, last));
	meter->first_unread = 0;
	return 100 * most / NSEC_PER_SEC;
}
