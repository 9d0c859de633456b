// SPDX-License-Identifier: GPL-2.0-only
import java.io.BufferedReader;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Paths;
import java.util.HashMap;
import java.util.Map;

/**
 * Holds folded stacks, written with --lines, against the class files: each Java frame's method and
 * line must exist, and that line must call a method with the next frame's name. It prints each pair
 * that fails, and then the samples that have Java frames and those that have such a pair.
 */
public final class Audit {
	private static final Map<String, Calls> CLASSES = new HashMap<>();
	private static final Map<String, Boolean> VERDICTS = new HashMap<>();

	/** "Class.method (File.java:LINE)_[j]" */
	private static final class Frame {
		final String holder, method, place;

		Frame(String text) {
			int space = text.indexOf(" ("), end = space < 0 ? text.length() - 4 : space;
			int dot = text.lastIndexOf('.', end);

			holder = text.substring(0, dot);
			method = text.substring(dot + 1, end);
			place = space < 0 ? method : method.concat(text.substring(text.lastIndexOf(':'), text.length() - 5));
		}
	}

	private static boolean isJava(String frame) {
		return (frame.endsWith("_[j]") || frame.endsWith("_[i]")) && frame.indexOf('.') > 0 &&
		       !frame.contains("::");
	}

	private static boolean holds(Frame caller, Frame callee) throws IOException {
		if (!CLASSES.containsKey(caller.holder))
			CLASSES.put(caller.holder, Calls.of(caller.holder));
		Calls calls = CLASSES.get(caller.holder);

		if (calls == null)
			return caller.holder.matches(".*\\$\\$.*|java\\.lang\\.invoke\\..*|jdk\\.internal\\.reflect\\..*");
		if (callee == null || calls.facts.contains(caller.place + ":" + callee.method))
			return calls.facts.contains(caller.place);
		/* The JVM links these calls to adapters, and its own adapters to any method. */
		if (calls.facts.contains(caller.place + ":" + Calls.DYNAMIC) || calls.facts.contains(Calls.DYNAMIC))
			return callee.holder.startsWith("java.lang.invoke.") || caller.holder.startsWith("java.lang.invoke.");
		return caller.holder.equals("java.lang.invoke.MethodHandle") && caller.place.equals(caller.method);
	}

	private static boolean check(String caller, String callee) throws IOException {
		String pair = caller + ";" + callee;

		if (!VERDICTS.containsKey(pair)) {
			VERDICTS.put(pair, holds(new Frame(caller), callee.isEmpty() ? null : new Frame(callee)));
			if (!VERDICTS.get(pair))
				System.out.println("no such call: " + pair);
		}
		return VERDICTS.get(pair);
	}

	public static void main(String[] arguments) throws IOException {
		BufferedReader file = Files.newBufferedReader(Paths.get(arguments[0]), StandardCharsets.ISO_8859_1);
		long total = 0, wrong = 0;

		for (String line; (line = file.readLine()) != null;) {
			int space = line.lastIndexOf(' ');
			String[] frames = line.substring(0, space).split(";");
			long count = Long.parseLong(line.substring(space + 1));
			boolean any = false, right = true;

			for (int i = 1; i < frames.length; i++) {
				String next = i + 1 < frames.length && isJava(frames[i + 1]) ? frames[i + 1] : "";

				any |= isJava(frames[i]);
				right &= !isJava(frames[i]) || check(frames[i], next);
			}
			if (!right)
				System.out.println("in " + line);
			total += any ? count : 0;
			wrong += right ? 0 : count;
		}
		System.out.println(total + " " + wrong);
	}
}
