// SPDX-License-Identifier: GPL-2.0-only
/** A chain of calls, whose middle either compiler inlines. */
public final class Chain {
	/** Three kinds of leaf share one call site, which keeps them from being inlined. */
	private static final Leaf[] LEAVES = { new Even(), new Odd(), new Third() };

	interface Leaf {
		long hot(long seed);
	}

	static final class Even implements Leaf {
		public long hot(long seed) {
			for (int i = 0; i < 100; i++)
				seed = seed * 6 + (seed >> 7);
			return seed;
		}
	}

	static final class Odd implements Leaf {
		public long hot(long seed) {
			for (int i = 0; i < 100; i++)
				seed = seed * 7 + (seed >> 5);
			return seed;
		}
	}

	static final class Third implements Leaf {
		public long hot(long seed) {
			for (int i = 0; i < 100; i++)
				seed = seed * 9 + (seed >> 3);
			return seed;
		}
	}

	static long inner(int i) {
		return LEAVES[i % 3].hot(i) + 1; // inner calls
	}

	static long middle(int i) {
		return inner(i) + 1; // middle calls
	}

	static long outer() {
		long sum = 0;

		for (int i = 0; i < 60; i++)
			sum += middle(i); // outer calls
		return sum;
	}

	public static void main(String[] arguments) {
		Work.announce();
		for (int round = Work.rounds(15000); round > 0; round--)
			Work.sink += outer(); // main calls
	}
}
