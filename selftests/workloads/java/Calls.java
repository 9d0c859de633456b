// SPDX-License-Identifier: GPL-2.0-only
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;

/** What each line of a class's methods calls, by the class file. */
final class Calls {
	/** Stands for whatever a method handle or an invokedynamic leads to. */
	static final String DYNAMIC = "*";

	private static final int[] CONSTANT_SIZES = { 0, 0, 0, 4, 4, 8, 8, 2, 2, 4, 4, 4, 4, 0, 0, 3, 2, 4, 4, 2, 2 };
	private static final int UTF8 = 1, METHOD = 10, INTERFACE_METHOD = 11, INVOKE_DYNAMIC = 18;
	private static final int FIRST_INVOKE = 0xb6, LAST_INVOKE = 0xba;

	/** "method", "method:line" and "method:line:callee" */
	final Set<String> facts = new HashSet<>();
	private final ByteBuffer file;
	private final int[] constants;

	private Calls(byte[] bytes) {
		file = ByteBuffer.wrap(bytes).position(8);
		constants = new int[file.getChar()];
		for (int i = 1; i < constants.length; i++) {
			int tag = file.get(constants[i] = file.position());

			skip(1);
			skip(tag == UTF8 ? file.getChar() : CONSTANT_SIZES[tag]);
			i += CONSTANT_SIZES[tag] / 8;
		}
		skip(6);
		skip(2 * file.getChar());
		readMembers(false);
		readMembers(true);
	}

	/** Null for a class that was made at run time. */
	static Calls of(String name) throws IOException {
		try (InputStream stream = ClassLoader.getSystemResourceAsStream(name.replace('.', '/').concat(".class"))) {
			return stream == null ? null : new Calls(stream.readAllBytes());
		}
	}

	private void skip(int bytes) {
		file.position(file.position() + bytes);
	}

	private String text(int index) {
		return new String(file.array(), constants[index] + 3, file.getChar(constants[index] + 1),
				  StandardCharsets.ISO_8859_1);
	}

	private int part(int index, int which) {
		return file.getChar(constants[index] + 1 + 2 * which);
	}

	/** Returns where the named attribute's body is, or 0. */
	private int readAttributes(String wanted) {
		int found = 0;

		for (int count = file.getChar(); count > 0; count--) {
			if (text(file.getChar()).equals(wanted))
				found = file.position() + 4;
			skip(file.getInt());
		}
		return found;
	}

	private void readMembers(boolean methods) {
		for (int count = file.getChar(); count > 0; count--) {
			String name = text(file.getChar(file.position() + 2));

			skip(6);
			int code = readAttributes("Code"), next = file.position();

			if (methods)
				facts.add(name);
			if (code != 0)
				readCode(name, code + 8, file.getInt(code + 4));
			file.position(next);
		}
	}

	/** It tries every byte as an opcode, and so may find a call too many. */
	private void readCode(String name, int start, int length) {
		Map<Integer, String> lines = new HashMap<>();
		String place = name;

		file.position(start + length);
		skip(8 * file.getChar());
		int table = readAttributes("LineNumberTable");

		for (int i = 0; table != 0 && i < file.getChar(table); i++)
			lines.putIfAbsent((int) file.getChar(table + 2 + 4 * i),
					  name + ":" + (int) file.getChar(table + 4 + 4 * i));
		facts.addAll(lines.values());
		for (int at = 0; at < length; at++) {
			int opcode = file.get(start + at) & 0xff;

			place = lines.getOrDefault(at, place);
			if (opcode >= FIRST_INVOKE && opcode <= LAST_INVOKE)
				facts.add(place + ":" + callee(file.getChar(start + at + 1)));
		}
	}

	private String callee(int index) {
		int tag = index < constants.length && constants[index] != 0 ? file.get(constants[index]) : 0;

		if (tag != METHOD && tag != INTERFACE_METHOD)
			return tag == INVOKE_DYNAMIC ? DYNAMIC : "";
		if (text(part(part(index, 0), 0)).matches("java/lang/invoke/(Method|Var)Handle"))
			facts.add(DYNAMIC);
		return text(part(part(index, 1), 0));
	}
}
