// SPDX-License-Identifier: GPL-2.0-only
/*
 * A stand-in for a service, which the how-to pages profile.
 *
 *	server [REQUESTS]
 *
 * Two workers each handle that many requests, or go on for ever. SIGUSR1 makes the server rebuild
 * its index, which takes two seconds of CPU time. A build with -DVALIDATE also checks each request.
 */
#include <pthread.h>
#include <signal.h>
#include <stdbool.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <time.h>
#include <unistd.h>

#define NR_WORKERS 2

/* Each step stays a function of its own, as it would in a program of several files. */
#define STEP __attribute__((noipa, optimize("no-optimize-sibling-calls")))

static pthread_mutex_t log_lock = PTHREAD_MUTEX_INITIALIZER;
static long nr_requests = -1;

/* Stands for real work. */
#define CHURN(state, rounds)					\
	do {							\
		for (int round = 0; round < (rounds); round++)	\
			(state) = (state) * 31 + ((state) >> 7);	\
	} while (0)

#ifdef VALIDATE
static STEP unsigned int validate_utf8(unsigned int request)
{
	CHURN(request, 300000);
	return request;
}
#endif

static STEP unsigned int parse_request(unsigned int request)
{
#ifdef VALIDATE
	request = validate_utf8(request);
#endif
	CHURN(request, 100000);
	return request;
}

static STEP unsigned int escape_html(unsigned int text)
{
	CHURN(text, 400000);
	return text;
}

static STEP unsigned int render_page(unsigned int request)
{
	CHURN(request, 30000);
	return escape_html(request);
}

/* Stands for a write to a slow disk. */
static STEP void flush_log(void)
{
	usleep(5000);
}

static STEP void log_request(unsigned int page)
{
	pthread_mutex_lock(&log_lock);
	flush_log();
	pthread_mutex_unlock(&log_lock);
}

static STEP void handle_request(unsigned int request)
{
	log_request(render_page(parse_request(request)));
}

static void *run_worker(void *unused)
{
	prctl(PR_SET_NAME, "worker");
	for (long request = 0; request != nr_requests; request++)
		handle_request(request);
	return NULL;
}

static STEP unsigned int rebuild_index(unsigned int index)
{
	clock_t end = clock() + 2 * CLOCKS_PER_SEC;

	while (clock() < end)
		CHURN(index, 1000000);
	return index;
}

int main(int argc, char **argv)
{
	pthread_t workers[NR_WORKERS];
	sigset_t signals;
	int signal;

	if (argc > 1)
		nr_requests = atol(argv[1]);
	sigemptyset(&signals);
	sigaddset(&signals, SIGUSR1);
	pthread_sigmask(SIG_BLOCK, &signals, NULL);
	for (int i = 0; i < NR_WORKERS; i++) {
		if (pthread_create(&workers[i], NULL, run_worker, NULL))
			return 1;
	}
	while (nr_requests < 0 && !sigwait(&signals, &signal))
		rebuild_index(signal);
	for (int i = 0; i < NR_WORKERS; i++)
		pthread_join(workers[i], NULL);
	return 0;
}
