// SPDX-License-Identifier: GPL-2.0-only
/** Calls down into the library that its argument names, which calls up again. */
public final class Bridge {
	private static native void down();

	static void up() {
		Work.sink += Burn.fib(18);
	}

	public static void main(String[] arguments) {
		System.load(arguments[0]);
		for (int round = Work.rounds(1000); round > 0; round--)
			down();
	}
}
