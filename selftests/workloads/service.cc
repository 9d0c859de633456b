// SPDX-License-Identifier: GPL-2.0-only
/* C++ that looks at its return addresses: exceptions, cancellation and coroutines of both kinds. */
#include <algorithm>
#include <coroutine>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <sstream>
#include <stdexcept>
#include <string>
#include <thread>
#include <vector>

#include <execinfo.h>
#include <pthread.h>
#include <semaphore.h>
#include <ucontext.h>
#include <unistd.h>

#include "work.h"

struct Server {
	long handle(long request);
};

/* One request in three fails. */
KEEP long Server::handle(long request)
{
	std::string name = "request " + std::to_string(request);

	if (request % 3 == 2)
		throw std::runtime_error(name);
	return name.size();
}

KEEP long serve(long request)
{
	try {
		return Server().handle(request);
	} catch (const std::exception &error) {
		return -(long)strlen(error.what());
	}
}

KEEP void requests()
{
	long sum = 0;

	for (long i = 0; i < 90; i++)
		sum += serve(i);
	printf("served %ld\n", sum);
}

KEEP void forever()
{
	serve(2);
	puts("ready");
	fflush(stdout);
	for (long i = 0; access("stop", F_OK); i++)
		serve(i);
	puts("stopped");
}

/* One call site reaches each of these, with the same stack pointer and return address. */
KEEP long accepts(long request) { STAY(); return request; }
KEEP long rejects(long request) { throw request; }
KEEP long forwards(long request) { return request % 2 ? accepts(request) : rejects(request) + 1; }

KEEP void dispatch()
{
	static long (*volatile handlers[])(long) = { rejects, accepts, forwards, accepts, forwards };
	long sum = 0;

	for (long i = 0; i < 100; i++) {
		try {
			sum += handlers[i % 5](i);
		} catch (long) {
			sum--;
		}
	}
	printf("dispatched %ld\n", sum);
}

static std::mutex held;
static sem_t locked;

KEEP void *sleeper(void *)
{
	std::lock_guard<std::mutex> guard(held);

	sem_post(&locked);
	sleep(1000);
	return nullptr;
}

KEEP void cancel()
{
	pthread_t thread;

	pthread_create(&thread, nullptr, sleeper, nullptr);
	sem_wait(&locked);
	pthread_cancel(thread);
	pthread_join(thread, nullptr);
	puts(held.try_lock() ? "the mutex was released" : "the mutex is still held");
}

/* Each round resumes every fiber from a new thread, in the middle of a call. */
struct Fiber {
	ucontext_t own, *scheduler;
	char stack[65536];
	long sum;
};

static Fiber fiber[4];

KEEP long yields(Fiber *self, long round)
{
	swapcontext(&self->own, self->scheduler);
	STAY();
	return round;
}

KEEP void fiber_main(int index)
{
	for (long round = 0; round < 5; round++)
		fiber[index].sum += yields(&fiber[index], round) * index;
	setcontext(fiber[index].scheduler);
}

KEEP void resume_all()
{
	ucontext_t scheduler;

	for (Fiber &next : fiber) {
		next.scheduler = &scheduler;
		swapcontext(&scheduler, &next.own);
	}
}

KEEP void fibers()
{
	for (int i = 0; i < 4; i++) {
		getcontext(&fiber[i].own);
		fiber[i].own.uc_stack = { fiber[i].stack, 0, sizeof(fiber[i].stack) };
		makecontext(&fiber[i].own, (void (*)())fiber_main, 1, i);
	}
	for (int round = 0; round < 6; round++) {
		std::thread(resume_all).join();
		usleep(10000);
	}
	for (Fiber &each : fiber)
		printf("fiber %ld\n", each.sum);
}

struct Words {
	struct promise_type {
		std::string word;

		Words get_return_object() { return { Handle::from_promise(*this) }; }
		std::suspend_always initial_suspend() { return {}; }
		std::suspend_always final_suspend() noexcept { return {}; }
		std::suspend_always yield_value(std::string next) { word = next; return {}; }
		void return_void() {}
		void unhandled_exception() { throw; }
	};
	using Handle = std::coroutine_handle<promise_type>;

	Handle handle;
};

KEEP Words split(std::string text)
{
	std::istringstream stream(text);

	for (std::string word; stream >> word;) {
		if (word == "!")
			throw std::invalid_argument("a stray mark");
		co_yield word;
	}
}

KEEP void words()
{
	Words source = split("the stack is the key and the address is the proof ! unread");
	std::map<std::string, int> counts;

	try {
		for (source.handle.resume(); !source.handle.done(); source.handle.resume())
			counts[source.handle.promise().word]++;
	} catch (const std::logic_error &error) {
		puts(error.what());
	}
	source.handle.destroy();

	std::vector<std::pair<std::string, int>> ranked(counts.begin(), counts.end());
	std::stable_sort(ranked.begin(), ranked.end(),
			 [](auto &a, auto &b) { return a.second > b.second; });
	for (auto &[word, count] : ranked)
		printf("%s %d\n", word.c_str(), count);
}

KEEP void depth()
{
	void *frames[32];

	printf("%d frames\n", backtrace(frames, 32));
}

KEEP void everything()
{
	for (std::function<void()> part : { requests, dispatch, cancel, fibers, words, depth })
		part();
}

MAIN(MODE(requests), MODE(forever), MODE(dispatch), MODE(cancel), MODE(fibers), MODE(everything))
