#!/usr/bin/env python3
# SPDX-License-Identifier: GPL-2.0-only
"""Reads the JSON of report or diff.

usage: json_check.py FILE schema PAGE       fails unless the file has just the keys and types of the page's tables
       json_check.py FILE get KEY...        prints a value; in an array, a key is the name of an item
"""

import json
import pathlib
import re
import sys
from typing import Any

PLAIN = {"string": str, "integer": int, "number": float, "boolean": bool}
TOPS = {"kstrobe-report": "report", "kstrobe-diff": "difference"}


def read_tables(page: str) -> dict[str, dict[str, str]]:
    """Each section has a table of keys and their types. A type is plain, or links to a section."""
    tables = {}
    for title, text in re.findall(r"^#+ ([^\n]*)\n(.*?)(?=^#|\Z)", page, re.M | re.S):
        rows = re.findall(r"^\| (`[^|]*`) \| ([^|]*) \|", text, re.M)
        tables[title.lower()] = {key: kind for keys, kind in rows for key in re.findall(r"`(\w+)`", keys)}
    return tables


def check(value: Any, kind: str, tables: dict[str, dict[str, str]]) -> None:
    kind = re.sub(r"\[[^]]*\]\(#(\w+)\)|, optional", r"\1", kind)
    if kind.startswith("array of "):
        assert isinstance(value, list), value
        for item in value:
            check(item, kind.removeprefix("array of "), tables)
    elif kind in PLAIN:
        assert type(value) is PLAIN[kind], f"{value!r} is no {kind}"
    else:
        needed = {key for key, its_kind in tables[kind].items() if not its_kind.endswith("optional")}
        assert needed <= set(value) <= set(tables[kind]), f"a {kind} has the keys {list(value)}"
        for key, item in value.items():
            check(item, tables[kind][key], tables)


def main() -> None:
    value = json.loads(pathlib.Path(sys.argv[1]).read_text(encoding="utf-8"))
    if sys.argv[2] == "schema":
        check(value, TOPS[value["schema"]], read_tables(pathlib.Path(sys.argv[3]).read_text()))
        return
    for key in sys.argv[3:]:
        value = next(item for item in value if item["name"] == key) if isinstance(value, list) else value[key]
    print(" ".join(item["name"] for item in value) if isinstance(value, list) else value)


if __name__ == "__main__":
    main()
