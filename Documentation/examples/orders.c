// SPDX-License-Identifier: GPL-2.0-only
/* The tutorial's program. It bills 20,000 orders, and is much slower than it should be. */
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>

#define NR_CUSTOMERS	200
#define NR_ORDERS	20000
#define NR_ITEMS	1500

struct customer {
	unsigned int id;
	unsigned long owed;
};

static struct customer customers[NR_CUSTOMERS];
static bool is_sorted;

static unsigned int id_of(unsigned int number)
{
	return number % NR_CUSTOMERS * 7919 % 10007;
}

static int compare_ids(const void *a, const void *b)
{
	const struct customer *left = a, *right = b;

	return (left->id > right->id) - (left->id < right->id);
}

static void sort_customers(void)
{
	qsort(customers, NR_CUSTOMERS, sizeof(*customers), compare_ids);
	is_sorted = false;
}

static struct customer *find_customer(unsigned int id)
{
	const struct customer key = { .id = id };

	if (!is_sorted)
		sort_customers();
	return bsearch(&key, customers, NR_CUSTOMERS, sizeof(*customers), compare_ids);
}

static unsigned long price_order(unsigned int order)
{
	unsigned long price = 0;

	for (unsigned int item = 1; item <= NR_ITEMS; item++)
		price += order % item;
	return price;
}

int main(void)
{
	unsigned long total = 0;

	for (unsigned int i = 0; i < NR_CUSTOMERS; i++)
		customers[i].id = id_of(i);
	for (unsigned int order = 0; order < NR_ORDERS; order++)
		find_customer(id_of(order))->owed += price_order(order);
	for (unsigned int i = 0; i < NR_CUSTOMERS; i++)
		total += customers[i].owed;
	printf("billed %lu\n", total);
	return 0;
}
