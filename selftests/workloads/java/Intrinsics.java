// SPDX-License-Identifier: GPL-2.0-only
import java.lang.ref.WeakReference;
import java.util.zip.CRC32;

/** Calls methods that the interpreter runs with no frame, over the remains of other frames. */
public final class Intrinsics {
	private static final WeakReference<Object> WEAK = new WeakReference<>(Intrinsics.class);
	private static final CRC32 SUM = new CRC32();

	// The more locals a method has, the lower its frame lies.
	static long small(int n) {
		long a = n;

		return a;
	}

	static long medium(int n) {
		long a = n, b = a;

		return b;
	}

	static long large(int n) {
		long a = n, b = a, c = b;

		return c;
	}

	static void round(int n) {
		small(n);
		WEAK.get();
		medium(n);
		WEAK.get();
		large(n);
		WEAK.get();
		Math.sqrt(n);
		Math.exp(1);
		SUM.update(n);
	}

	public static void main(String[] arguments) {
		for (int round = Work.rounds(300000); round > 0; round--)
			round(round);
	}
}
