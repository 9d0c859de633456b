# FILTERS

*--comm* _NAME_
	Keep the threads that have this name, or whose process has it. The name may
	be a glob, and the option may be repeated.

*--time* _FROM_-_UNTIL_
	Keep this range of time, which counts from the start of the earliest capture,
	as in *2-5*, *1m30s-* or *-500ms*. With a comma between them, or with six
	decimals, the two are timestamps as *kstrobe-script*(1) prints them. A time
	off the CPU is cut to the range.

*--match* _REGEX_
	Keep the stacks in which the name of a frame or of the thread matches this
	extended regular expression, or holds it as plain text. Case matters, unless
	the expression starts with *(?i)*. A C++ name is tried both whole and
	shortened. The searches of the page, an SVG and *top* follow the same rule.

	Leave out a suffix such as *\_[k]*, which is not
	part of the name. Markers such as *[cut: *_REASON_*]* and *[sleeping]* are not
	matched, and neither are those of *--by*.

*--exclude* _REGEX_
	Drop the stacks that *--match* would keep for this expression.

*--group* comm|process|thread|cgroup|cpu|none
	Choose what stands at the root of each stack. *comm* is the thread's name, so
	threads of one name are added up. It is the default, except that *top* has
	*process*.

# NAMES

*--symfs* _DIR_
	Take names, lines and inlined frames from this copy of the recorded machine's
	root. A file of another build is not used, and a warning names it.

*--debug-dir* _DIR_
	Look for unstripped copies or debug files in this directory, by build id, by
	path and by name. The option may be repeated.
