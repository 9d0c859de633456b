// SPDX-License-Identifier: GPL-2.0-only
import java.util.ArrayList;
import java.util.List;
import javax.tools.ToolProvider;

/** Runs javac on its arguments, and then stays alive with all that the JIT has compiled meanwhile. */
public final class Compile {
	public static void main(String[] files) throws InterruptedException {
		List<String> arguments = new ArrayList<>(List.of("-d", "classes"));

		arguments.addAll(List.of(files));
		for (int round = Work.rounds(1); round > 0; round--)
			ToolProvider.getSystemJavaCompiler().run(null, null, null, arguments.toArray(new String[0]));
		Work.announce();
		Thread.currentThread().join();
	}
}
