// SPDX-License-Identifier: GPL-2.0-only
// Leaves its functions in every way there is, for the single-stepping oracle.
#include <csetjmp>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <ctime>
#include <stdexcept>
#include <string>

#define KEEP __attribute__((noipa))

static std::jmp_buf back;
static volatile int ways;

KEEP static void on_signal(int)
{
	ways = ways + 1;
}

KEEP static void jump_from(int depth)
{
	if (!depth)
		std::longjmp(back, 1);
	if (depth > 0)
		jump_from(depth - 1);
	ways = 0;
}

KEEP static void throw_from(int depth)
{
	std::string cleaned(40, 'x');

	if (!depth)
		throw std::runtime_error(cleaned);
	if (depth > 0)
		throw_from(depth - 1);
}

KEEP static int compare(const void *a, const void *b)
{
	return *static_cast<const int *>(a) - *static_cast<const int *>(b);
}

int main()
{
	int numbers[] = { 5, 3, 9, 1, 7, 2, 8 };
	timespec now;

	std::signal(SIGUSR1, on_signal);
	std::raise(SIGUSR1);
	if (setjmp(back))
		ways = ways + 1;
	else
		jump_from(3);
	try {
		throw_from(3);
	} catch (const std::exception &) {
		ways = ways + 1;
	}
	std::qsort(numbers, 7, sizeof(*numbers), compare);
	clock_gettime(CLOCK_MONOTONIC_COARSE, &now);
	std::printf("%d %g\n", numbers[0], 0.1 * ways);
	return ways == 3 ? 0 : 1;
}
