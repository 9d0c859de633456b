// SPDX-License-Identifier: GPL-2.0-only
/** Works just ahead of a method that C1 inlines, and that never runs. */
public final class Untaken {
	static int[] never = new int[1];

	static long untaken(long seed) {
		return System.identityHashCode(never) + never[(int) seed];
	}

	static long hot(long seed, boolean takes) {
		seed = (seed * 6 + (seed >> 7)) * 7 + (seed >> 5);
		seed = (seed * 9 + (seed >> 3)) * 11 + (seed >> 9);
		seed = (seed * 13 + (seed >> 2)) * 15 + (seed >> 11);
		seed = (seed * 17 + (seed >> 4)) * 19 + (seed >> 13);
		return takes ? untaken(seed) : seed;
	}

	public static void main(String[] arguments) {
		long seed = 1;

		Work.announce();
		never[0] = 1;
		System.identityHashCode(never);
		for (int round = Work.rounds(3000000); round > 0; round--)
			seed = hot(seed, arguments.length > 0);
		Work.sink += seed;
	}
}
