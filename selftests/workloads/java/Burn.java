// SPDX-License-Identifier: GPL-2.0-only
/** Recurses, to the depth that its argument gives before it starts on fib. */
public final class Burn {
	static int fib(int n) {
		return n < 2 ? n : fib(n - 1) + fib(n - 2);
	}

	static int descend(int depth) {
		return depth == 1 ? fib(18) : descend(depth - 1) + 1;
	}

	public static void main(String[] arguments) {
		int depth = arguments.length > 0 ? Integer.parseInt(arguments[0]) : 0;

		Work.announce();
		for (int round = Work.rounds(200); round > 0; round--)
			Work.sink += depth > 0 ? descend(depth) : fib(18);
	}
}
