kstrobe-record(1)

# NAME

kstrobe-record - sample or probe, with whole stacks

# SYNOPSIS

*kstrobe record* [_OPTION_]... [*--*] [_COMMAND_ [_ARG_]...]

# DESCRIPTION

Records until the command or the target exits, the duration is over, or SIGINT,
SIGTERM or SIGHUP comes. With no target, _COMMAND_ is the target; with one, it
only sets the duration. New threads and children are followed. Under sudo,
_COMMAND_ runs as the caller, who also owns the outputs.

Once the recording has stopped, those signals have no further effect. The
outputs are written first, and then *kstrobe* waits while the kernel removes the
probes. SIGQUIT (Ctrl-\\) gives up at any time.

# TARGETS

*-p*, *--pid* _PID_[,_PID_]; *-t*, *--tid* _TID_[,_TID_]
	These processes, or threads.

*--cgroup* _PATH_; *--unit* _NAME_
	A cgroup and those below it; or that of a systemd unit.

*-a*, *--all-cpus*
	Everything. *--idle* adds the idle task.

*-C*, *--cpu* _LIST_
	Only on these CPUs.

# EVENTS

*-e*, *--event* _NAME_
	One of perf's names, such as *cpu-clock* (the default) or *cycles:u*;
	*kprobe:*_FN_[+_OFF_], *kretprobe:*_FN_, *tracepoint:*_GROUP_:_NAME_,
	*uprobe:*[_FILE_:]_FN_[+_OFF_] or *uretprobe:*[_FILE_:]_FN_. May be repeated.

*-F*, *--freq* _HZ_; *-c*, *--count* _PERIOD_
	Samples a second (999); or one in so many events or hits. An event may have
	a rate of its own, as in *page-faults/period=1/* or *cycles/freq=99/u*.

*--off-cpu*
	The time that threads sleep or wait for a CPU. With *-F*, wall-clock time.
	*--min-block* _TIME_ and *--max-block* _TIME_ bound what counts.

*-d*, *--duration* _TIME_
	Stop after this long.

*--unwind* auto|fp
	By table, or by frame pointer. *-g* and *--stacks* do nothing.

*--tables* _DIR_
	Add the unwind rules that *kstrobe table --sysroot* wrote there.

*--no-inline*
	Read no DWARF, and so find no lines or inlined frames.

*--keep-root*
	Run _COMMAND_ as root under sudo too.

# OUTPUT

*-o*, *--output* _FILE_
	By its extension: *.kstrobe* or *.data*, *.folded*, *.svg*, *.html*, *.pb.gz*,
	*.txt* or *.script*. May be repeated. The default is _kstrobe.data_, and *-*
	streams a capture. See *FILES*.

*--format* capture|folded|svg|html|pprof|text|script
	For a file with another name.

*--weight* time|count
	Weigh stacks in microseconds, or count their samples. By default, a sample
	of a counter or a probe weighs as many events as it stands for. Folded
	stacks are refused for events of different units, except with *count*.

*--lines*
	Tell frames apart by source line.

*--max-size* _SIZE_
	Stop before the capture is larger. With *--last*, the window's memory.

# ALWAYS ON

Each of these files has its time, in UTC, before its extension.

*--rotate* _TIME_
	Write a file for each interval, with no gap.

*--last* _TIME_
	Hold this much in memory, and save it on SIGUSR2 and at the end.

*--save-on* _PROBE_; *--save-on-cpu* _PERCENT_
	Save it also when the event is hit; or when one second has used this much
	of one CPU.

*--keep* _N_
	Remove all but the newest _N_ files of each output. An old file is removed
	only once a new one is whole.

# LIMITS

*--max-depth* _N_ (512), *--stack-copy* _SIZE_ (32K), *--ring-size* _SIZE_ (up to
4M), *--table-memory* _SIZE_ (1/16 of RAM), *--max-rows* _N_ (by RAM, to 16000000),
*--max-ranges* _N_ (16384), *--max-files* _N_ (32768), *--max-rate* _HZ_ (25000),
*--cpu-share* _PERCENT_ (25), *--max-active* _N_ (up to 2048 for a kretprobe, and
65536 for a uretprobe). The summary names any that is reached.

*-r*, *--realtime* _PRIORITY_
	Record under SCHED_FIFO, to keep up beside real-time tasks.

# FILES

Every output has mode 0600. A file that is there already is replaced only once
the new one is whole, and never by a recording that has no samples. If no output
can be written, the profile is saved as folded stacks or as a page, in
*$TMPDIR*, _/var/tmp_ or _/dev/shm_.

_FILE_.old
	The capture that _FILE_ replaced.

_FILE_.part
	A capture that is being written while an older one has its name, or that
	belongs to a series. It stays, and can be read, if the recorder is killed or
	the disk fills.

_FILE_.failed
	The output of a run whose command exited with status 126 or 127, if _FILE_
	was there already. A shell or *env*(1) gives those when it cannot run a
	program, so such a run leaves _FILE_ as it was.

The reader of a pipe may pause for as long as it likes, until the duration is
over or a signal comes. After that, a reader that takes nothing for 5 seconds is
given up.

# EXIT STATUS

That of the command; 0 if kstrobe had to end it; 1 if recording or writing
failed; 2 for a bad option; 126 or 127 if the command could not run; 128 plus
the signal's number if a signal came before the recording began.

# EXAMPLES

```
kstrobe record -o xz.svg -- xz -9 FILE
kstrobe record -a -F 19 --rotate 60s --keep 60 -o /var/tmp/host.pb.gz
ssh board kstrobe record -a -d 30 -o - >board.kstrobe
```

# SEE ALSO

*kstrobe*(1), *kstrobe-report*(1)
