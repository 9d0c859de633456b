// SPDX-License-Identifier: GPL-2.0-only
import java.io.IOException;
import java.io.InputStream;
import java.lang.ref.WeakReference;
import java.nio.charset.StandardCharsets;

/**
 * Loads, runs and unloads classes that differ only in a number in their names, and so take one
 * another's place in memory. Each runs in a thread with the same number. Each new class also
 * deoptimizes the code that had inlined the one before.
 */
public final class Churn extends ClassLoader implements Runnable {
	private final Runnable work;

	private Churn(String template, String number) throws ReflectiveOperationException {
		byte[] code = template.replace("0000", number).getBytes(StandardCharsets.ISO_8859_1);

		work = (Runnable) defineClass(null, code, 0, code.length).getConstructor().newInstance();
	}

	private static void drive(Runnable work) {
		work.run();
	}

	@Override
	public void run() {
		for (int round = Work.rounds(20000); round > 0; round--)
			drive(work);
	}

	private static WeakReference<Churn> generation(String template, int count) throws Exception {
		String number = Integer.toString(1000 + count);
		Churn loader = new Churn(template, number);
		Thread thread = new Thread(loader, "t".concat(number));

		thread.start();
		thread.join();
		return new WeakReference<>(loader);
	}

	private static String template() throws IOException {
		try (InputStream file = Churn.class.getResourceAsStream("Gen0000.class")) {
			return new String(file.readAllBytes(), StandardCharsets.ISO_8859_1);
		}
	}

	public static void main(String[] arguments) throws Exception {
		String template = template();

		for (int count = 0; count < Integer.parseInt(arguments[0]); count++) {
			WeakReference<Churn> loader = generation(template, count);

			// While the class is loaded, code that inlined it can lend its name to the next thread.
			for (System.gc(); loader.get() != null; System.gc())
				Thread.sleep(5);
			if (count == 0)
				Work.announce();
		}
	}
}
