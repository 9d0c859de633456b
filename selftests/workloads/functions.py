# SPDX-License-Identifier: GPL-2.0-only
"""Prints a C file of varied functions, for a compiler to work on. usage: functions.py COUNT"""

import random
import sys


def function(name: str, chance: random.Random) -> str:
    def value() -> str:
        return chance.choice(["a", "b", "p[i]", "p[i + 1]", "(int)x", str(chance.randrange(2, 1000))])

    def term() -> str:
        return f"({value()} {chance.choice('+-*&|^')} {value()})"

    def statement() -> str:
        return chance.choice([
            f"a += {term()};", f"p[i] = {term()};", f"x = x * 0.5 + {term()};",
            f"if ({term()} > b) b = other({term()});", f"for (i = 0; i < n; i++) b ^= {term()};",
            f"switch ({term()} & 7) {{ case 1: a++; break; case 2: b--; break; case 5: return {term()}; }}",
        ])

    body = " ".join(statement() for _ in range(8))
    return f"int {name}(int *p, int n, int a, double x) {{ int i = 0, b = n; {body} return a + b; }}"


def main() -> None:
    chance = random.Random(1)
    print("int other(int);")
    for index in range(int(sys.argv[1])):
        print(function(f"f{index}", chance))


if __name__ == "__main__":
    main()
