// SPDX-License-Identifier: GPL-2.0-only
/** What the Java workloads share. */
final class Work {
	static volatile long sink;

	private Work() {
	}

	/** What a JIT gets to compile depends on the work done, so no workload goes by the clock. */
	static int rounds(int usual) {
		String rounds = System.getenv("WORK_ROUNDS");

		return rounds == null ? usual : Integer.parseInt(rounds);
	}

	/** Tells a test, through standard output, that it may begin. */
	static void announce() {
		System.out.println("ready");
	}
}
