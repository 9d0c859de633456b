// SPDX-License-Identifier: GPL-2.0-only
/** With -XX:-OmitStackTraceInFastThrow, C2's code for trap() is deoptimized at each other call. */
public final class Traps {
	private static final int[] ONE = new int[1];

	static int trap(int index) {
		try {
			return ONE[index];
		} catch (ArrayIndexOutOfBoundsException e) {
			return 1;
		}
	}

	static int round(int count) {
		return Burn.fib(2) + trap(count & 1);
	}

	public static void main(String[] arguments) {
		for (int count = 0; count < 60000; count++)
			Work.sink += round(count);
	}
}
