// SPDX-License-Identifier: GPL-2.0-only
import java.io.FileOutputStream;
import java.io.IOException;
import java.util.concurrent.Semaphore;

/** One thread parks for good, under code that has been compiled. The main one sleeps and writes. */
public final class Waits extends Thread {
	private final Semaphore never = new Semaphore(0);

	private Waits() {
		super("parked");
		setDaemon(true);
	}

	private int wait(int depth, boolean really) {
		if (depth > 0)
			return relay(depth, really) + 1;
		if (really)
			never.acquireUninterruptibly();
		return 0;
	}

	private int relay(int depth, boolean really) {
		return wait(depth - 1, really);
	}

	@Override
	public void run() {
		for (int i = 0; i < 20000; i++) {
			never.release();
			wait(3, true);
		}
		wait(3, true);
	}

	private static void nap() throws InterruptedException {
		Thread.sleep(50);
	}

	private static void save(FileOutputStream file) throws IOException {
		file.write(new byte[100]);
	}

	public static void main(String[] arguments) throws IOException, InterruptedException {
		Thread parked = new Waits();

		parked.start();
		while (parked.getState() != State.WAITING)
			nap();
		Work.announce();
		try (FileOutputStream file = new FileOutputStream("saved")) {
			for (int i = Integer.parseInt(arguments[0]); i > 0; i--) {
				nap();
				save(file);
			}
		}
	}
}
