// SPDX-License-Identifier: GPL-2.0-only
/*
 * A program that hangs, which the how-to page on hangs looks into.
 *
 * Two threads take two locks in opposite orders. Three tellers then queue up behind them.
 */
#include <pthread.h>
#include <stdio.h>
#include <sys/prctl.h>

#define NR_TELLERS 3

/* Each step stays a function of its own, as it would in a program of several files. */
#define STEP __attribute__((noipa, optimize("no-optimize-sibling-calls")))

static pthread_mutex_t accounts = PTHREAD_MUTEX_INITIALIZER, journal = PTHREAD_MUTEX_INITIALIZER;
static pthread_barrier_t both_hold_one;

static STEP void append_to_journal(void)
{
	pthread_mutex_lock(&journal);
}

static STEP void read_accounts(void)
{
	pthread_mutex_lock(&accounts);
}

static STEP void *audit(void *unused)
{
	prctl(PR_SET_NAME, "auditor");
	pthread_mutex_lock(&journal);
	pthread_barrier_wait(&both_hold_one);
	read_accounts();
	return NULL;
}

static STEP void *show_balance(void *unused)
{
	prctl(PR_SET_NAME, "teller");
	read_accounts();
	return NULL;
}

static STEP void transfer(void)
{
	pthread_t thread;

	pthread_mutex_lock(&accounts);
	pthread_create(&thread, NULL, audit, NULL);
	for (int i = 0; i < NR_TELLERS; i++)
		pthread_create(&thread, NULL, show_balance, NULL);
	pthread_barrier_wait(&both_hold_one);
	append_to_journal();
}

int main(void)
{
	pthread_barrier_init(&both_hold_one, NULL, 2);
	transfer();
	puts("done");
	return 0;
}
