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

	*off-cpu* is the same as *--off-cpu*, and *wall-clock* is that together with
	*cpu-clock*.

*-F*, *--freq* _HZ_
	Take this many samples for each second that a target runs. The default is
	999. It does not apply to probes, which take every hit. An event can have a
	rate of its own, as in *cycles/freq=99/u*.

*-c*, *--count* _PERIOD_
	Take one sample for this many events or hits, in place of *-F*. An event can
	have a period of its own, as in *page-faults/period=1/*.

*--off-cpu*
	Record where threads sleep or wait for a CPU, and for how many microseconds.
	With *-F* or *-e cpu-clock* as well, the two make one profile of wall-clock
	time.

*--min-block* _TIME_
	With *--off-cpu*, leave out each time off the CPU that is shorter than this.

*--max-block* _TIME_
	With *--off-cpu*, leave out each time off the CPU that is longer than this.

*-d*, *--duration* _TIME_
	Stop recording after this long. A command that is still running is ended.

*--keep-root*
	Under *sudo*(8), run _COMMAND_ as root. By default it runs as the user who
	called sudo.

# STACKS

*--unwind* auto|fp
	Choose how user stacks are walked. *auto*, the default, uses unwind tables.
	*fp* follows frame pointers. It still loads the tables, to check each link,
	so it is no cheaper.

*--tables* _DIR_
	Add the unwind rules that *kstrobe table --sysroot* wrote to _DIR_, for
	programs whose own unwind information has been stripped.

*--no-inline*
	Read no DWARF. That saves time and memory with large programs, and the
	profile then has no inlined frames or source lines.

*--no-scripts*
	Show the native frames of CPython or V8, and not the functions of the script
	that it runs. That is for work on the interpreter itself.

*-g*, *--stacks*
	This has no effect, since stacks are always taken. It is accepted for those
	who are used to perf.
