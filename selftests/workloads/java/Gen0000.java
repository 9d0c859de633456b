// SPDX-License-Identifier: GPL-2.0-only
/** The template for Churn. */
public final class Gen0000 implements Runnable {
	public static long sink;

	private static long step0000(int n) {
		return n < 2 ? n : step0000(n - 1) + step0000(n - 2);
	}

	@Override
	public void run() {
		sink += step0000(6);
	}
}
