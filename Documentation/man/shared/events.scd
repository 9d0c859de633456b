# EVENTS

*-e*, *--event* _EVENT_[,_EVENT_]...
	Take a sample when this event occurs. The option may be repeated, and
	*kstrobe-list*(1) shows what there is. The default is *cpu-clock*, a timer.

	A counter has perf's name, such as *page-faults* or *cycles*, a raw code
	*r*_NNN_, or the vendor's name. *:u* or *:k* after it keeps to user or
	kernel mode.

	A probe is *kprobe:*_FN_[+_OFFSET_], *kretprobe:*_FN_,
	*uprobe:*[_FILE_:]_FN_[+_OFFSET_], *uretprobe:*[_FILE_:]_FN_ or
	*tracepoint:*_GROUP_:_NAME_. _FN_ is a name, a glob, a /regex/, or
	_SOURCE_:_LINE_.

	*usdt:*[_FILE_:]_PROVIDER_:_NAME_ is a probe that a program defines for itself.
	_PROVIDER_ and _NAME_ may be globs.

	A probe may be followed by values to fetch, with spaces between them. See
	*FIELDS*.

	*off-cpu* is the same as *--off-cpu*, and *wall-clock* is that together with
	*cpu-clock*. *heap*, *heap-live* and *heap-resident* are the three views of
	*--heap*.

*--filter* _EXPR_
	Sample only the hits for which _EXPR_ holds. It applies to each event of the
	*-e* before it, and those must be probes or tracepoints. If it is repeated, every
	expression must hold. The module tests it before it walks the stack. See
	*FIELDS*.

*-F*, *--freq* _HZ_
	Take this many samples for each second that a target runs. The default is
	999. It does not apply to probes, which take every hit. An event can have a
	rate of its own, as in *cycles/freq=99/u*.

*-c*, *--count* _PERIOD_
	Take one sample for this many events or hits, in place of *-F*. An event can
	have a period of its own, as in *page-faults/period=1/*. A hit that *--filter*
	rejects is not counted. For *--heap*, the period is in bytes.

*--off-cpu*
	Record where threads sleep or wait for a CPU, and for how many microseconds.
	With *-F* or *-e cpu-clock* as well, the two make one profile of wall-clock
	time.

*--wakers*
	Do as *--off-cpu* does, and continue the stack of each sleep with
	*[woken by *_COMM_*]* and the stack of the thread that ended it, which may be in
	any process. A sleep that no thread ended has *[woken by a timer]* or
	*[woken by an interrupt]*.

*--min-block* _TIME_
	With *--off-cpu*, leave out each time off the CPU that is shorter than this.

*--max-block* _TIME_
	With *--off-cpu*, leave out each time off the CPU that is longer than this.

*--heap*[=live|resident]
	Weigh stacks by bytes of memory. *--heap* alone counts all that *malloc*(3), its
	relatives and C++'s *new* allocate. It also counts the anonymous mappings of
	*mmap*(2) that are not PROT_NONE. Every such call is probed, which slows a
	program that makes many.

	*--heap=live* counts only what was allocated during the recording and has not
	been freed at its end.

	*--heap=resident* probes no function. It takes each page fault, and counts the
	private anonymous pages that are still in RAM at the end. The target must then
	be alive, so a command needs *-d*. This view takes no *-c*.

	A recording has one of these views. The last two are known only at its end, and
	need every CPU. They are refused with *-C*, *--rotate* and *--last*, and in
	*top* and *serve*.

*-d*, *--duration* _TIME_
	Stop recording after this long. A command that is still running is ended.

*--keep-root*
	Under *sudo*(8), run _COMMAND_ as root. By default it runs as the user who
	called sudo.

# FIELDS

A field is a named value that comes with a hit. A tracepoint has the fields that
tracefs lists for it. A kprobe, a uprobe and a USDT probe have *arg1*, *arg2* and
so on, unless you give them values to fetch. A return probe has *retval*.

A value to fetch is written as in tracefs: [_NAME_=]_FETCH_[:_TYPE_]. Put the event
in single quotes, so that the shell leaves it alone. _FETCH_ is one of these:

*$argN*
	Argument N, counted from 1. A return probe reads it, and any memory behind it,
	as the call begins.

*$retval*, *$comm*
	The result of a return probe's call, or the thread's name.

*$*_FIELD_
	One of a tracepoint's own fields.

*%*_REGISTER_, *$stack*, *$stackN*
	A register, the stack pointer, or the word at index N of the stack.

*@*_ADDRESS_, *@*_SYMBOL_[+_OFFSET_]
	The memory at an address, or in a variable of the file that a uprobe is in.

*\\*_NUMBER_
	A constant.

*+*_OFFSET_*(*_FETCH_*)*, *-*_OFFSET_*(*_FETCH_*)*
	The memory at this distance from another value. These nest up to 8 deep. With
	*u* before _OFFSET_, only user memory is read.

_TYPE_ is *u8* to *u64*, *s8* to *s64*, *x8* to *x64*, *string*, or *ustring* for a
string in user memory. With no type, a value is a word in hex. A string is cut at
1023 bytes. A value that cannot be read is shown as *(fault)*.

A filter compares fields with constants, and joins the comparisons with *&&*, *||*,
*!* and brackets. A number takes *==*, *!=*, *<*, *<=*, *>*, *>=* and *&*. A string
takes *==*, *!=*, and *~* for a glob. A filter can also name a probe's arguments,
*comm*, *cpu*, *common_pid*, and the *duration* of a return probe's call, as in
*duration > 5ms*. No comparison holds for a value that cannot be read.

# STACKS

*--unwind* auto|fp
	Choose how user stacks are walked. *auto*, the default, uses unwind tables.
	*fp* follows frame pointers. It still loads the tables, to check each link,
	so it is no cheaper.

*--tables* _DIR_
	Add the unwind rules that *kstrobe table --sysroot* wrote to _DIR_, for
	programs whose own unwind information has been stripped.

*--table-cache* _DIR_|none
	Keep compiled unwind tables in _DIR_ for later recordings, or keep none. The
	default is _/var/cache/kstrobe_, except in a build for boards. The directory
	is made if need be, only root may be able to write to it, and its tables
	take at most 128M.

*--no-inline*
	Read no DWARF. That saves time and memory with large programs, and the
	profile then has no inlined frames or source lines.

*--no-scripts*
	Show the native frames of CPython or V8, and not the functions of the script
	that it runs. That is for work on the interpreter itself.

*-g*, *--stacks*
	This has no effect, since stacks are always taken. It is accepted for those
	who are used to perf.
