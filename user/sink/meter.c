// SPDX-License-Identifier: GPL-2.0-only
/* Measures how busy the target is. */
#include "sink/meter.h"

#define SLOTS_PER_SECOND 10

void kstrobe_meter_add(struct kstrobe_meter *meter, uint64_t time, uint64_t cpu_time)
{
	uint64_t number = time / (NSEC_PER_SEC / SLOTS_PER_SECOND) + SLOTS_PER_SECOND;
	__auto_type slot = &meter->slots[number % KSTROBE_METER_SLOTS];

	if (number < slot->number)
		return;
	slot->time = cpu_time + (slot->number == number ? slot->time : 0);
	slot->number = number;
	if (!meter->first_unread || number < meter->first_unread)
		meter->first_unread = number;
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
