// SPDX-License-Identifier: GPL-2.0-only
/** A virtual thread that yields at a known depth, and works after each time. It needs JDK 21. */
public final class Resumed {
	static final int DEPTH = 60;

	static void hot(int steps) {
		for (int step = 0; step < steps; step++)
			Work.sink += step;
	}

	static void bottom(int steps) {
		Thread.yield();
		hot(steps);
	}

	/** Some of so many arguments are passed on the stack. */
	static long descend(int depth, int steps, long a, long b, long c, long d, long e, long f, long g) {
		if (depth > 1)
			return descend(depth - 1, steps, b, c, d, e, f, g, a) + 1;
		for (int turn = 0; turn < 20; turn++)
			bottom(steps);
		return a;
	}

	static void start(int steps) {
		for (int round = Work.rounds(150); round > 0; round--)
			Work.sink += descend(DEPTH, steps, 1, 2, 3, 4, 5, 6, 7);
	}

	public static void main(String[] arguments) throws ReflectiveOperationException, InterruptedException {
		Runnable task = () -> start(Integer.parseInt(arguments[0]));

		((Thread)Thread.class.getMethod("startVirtualThread", Runnable.class).invoke(null, task)).join();
	}
}
