// SPDX-License-Identifier: GPL-2.0-only
/** A thread is stopped again and again at the poll of a loop, in a method that makes no call. */
public final class Polls {
	private static volatile boolean done;
	private static volatile long turns;

	static void spin() {
		for (long seen = turns; seen == turns && !done;)
			Work.sink++;
	}

	static void round() {
		spin();
	}

	public static void main(String[] arguments) {
		Thread stopper = new Thread(() -> {
			for (int rounds = Work.rounds(400); turns < rounds; turns++)
				Thread.getAllStackTraces();
			done = true;
		});

		stopper.start();
		while (!done)
			round();
	}
}
