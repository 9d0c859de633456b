// SPDX-License-Identifier: GPL-2.0-only
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.LongUnaryOperator;

/** Several threads, each of which takes every kind of work in turn. */
public final class Mixed implements Runnable {
	private static final LongUnaryOperator[] STEPS = { x -> x * 3, x -> x ^ x >> 3, Mixed::twist };
	private static final BigInteger MODULUS = BigInteger.ONE.shiftLeft(521).subtract(BigInteger.ONE);

	private final Object[] objects = new Object[512];
	private final byte[] bytes = new byte[16384];

	private static long twist(long x) {
		return Long.rotateLeft(x, 5) + 1;
	}

	private static long interfaces() {
		long value = 1;

		for (int i = 0; i < 3000; i++)
			value = STEPS[i % 3].applyAsLong(value);
		return value;
	}

	private static long lambdas() {
		List<Integer> numbers = new ArrayList<>();

		for (int i = 0; i < 200; i++)
			numbers.add(i * 7919 % 1000);
		numbers.sort((a, b) -> b - a);
		return numbers.stream().filter(n -> n % 2 == 0).mapToLong(n -> n * 3L).sum();
	}

	private static int fail(int depth) {
		if (depth == 0)
			throw new IllegalStateException();
		return fail(depth - 1) + 1;
	}

	private static long exceptions() {
		long caught = 0;

		for (int i = 0; i < 8; i++) {
			try {
				fail(i);
			} catch (IllegalStateException expected) {
				caught++;
			}
		}
		return caught;
	}

	private long copies() {
		for (int i = 1; i < 20; i++) {
			System.arraycopy(bytes, 0, bytes, i, bytes.length - i);
			System.arraycopy(objects, i, objects, 0, objects.length - i);
		}
		return bytes[0];
	}

	private static long arithmetic() {
		BigInteger value = MODULUS.shiftRight(7);

		for (int i = 0; i < 10; i++)
			value = value.multiply(value.add(BigInteger.TEN)).mod(MODULUS);
		return value.modPow(BigInteger.valueOf(65537), MODULUS).longValue();
	}

	private long allocation() {
		Map<String, int[]> map = new HashMap<>();

		for (int i = 0; i < 100; i++)
			objects[i] = map.computeIfAbsent(Integer.toString(i % 60), key -> new int[400]);
		synchronized (Mixed.class) {
			return map.size();
		}
	}

	@Override
	public void run() {
		for (int round = Work.rounds(300); round > 0; round--)
			Work.sink += interfaces() + lambdas() + exceptions() + copies() + arithmetic() + allocation();
	}

	public static void main(String[] arguments) {
		for (int i = 0; i < 3; i++)
			new Thread(new Mixed(), "mixed").start();
	}
}
