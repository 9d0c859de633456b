// SPDX-License-Identifier: GPL-2.0-only
/** Fixed work under 32 compiled frames. Once it is warm, prints the nanoseconds that it takes. */
public final class Deep {
	static long leaf(long seed) {
		for (int i = 0; i < 20000; i++)
			seed = seed * 6364136223846793005L + (seed >> 7);
		return seed;
	}

	static long descend(int depth, long seed) {
		return depth == 0 ? leaf(seed) : descend(depth - 1, seed) + 1;
	}

	static long time(int rounds) {
		long start = System.nanoTime();

		for (int round = 0; round < rounds; round++)
			Work.sink += descend(31, round);
		return System.nanoTime() - start;
	}

	public static void main(String[] arguments) {
		time(3000);
		System.out.println("ns " + time(15000));
	}
}
