kstrobe-report(1)

# NAME

kstrobe-report - show, merge or convert captures

# SYNOPSIS

*kstrobe report* [_OPTION_]... [_FILE_]...

# DESCRIPTION

Adds up captures and files of folded stacks. The default is _kstrobe.data_, and
*-* is standard input. It prints the top functions and stacks, unless it is
given the output options of *kstrobe-record*(1). A capture that is cut short or
damaged is read up to the fault, with a warning. An output that would destroy
one of the inputs is refused. A sample that is in several captures counts once.

# FILTERS

*-e*, *--event* _NAME_
	Keep the samples of this event. The name may be a glob, and the option may
	be repeated.

*--comm* _NAME_
	Keep the threads that have this name, or whose process has it. The name may
	be a glob, and the option may be repeated.

*-p*, *--pid* _PID_[,_PID_]; *-t*, *--tid* _TID_[,_TID_]; *-C*, *--cpu* _LIST_
	Keep the samples of these processes, threads or CPUs.

*--cgroup* _PATH_
	Keep the samples in this cgroup or below it. A name with no slash may be at any depth.

*--time* _FROM_-_UNTIL_
	Keep this range, which counts from the start of the earliest capture. Either
	end may be left out. With a
	comma between them, or with six decimals, they are timestamps as
	*kstrobe-script*(1) prints them.

*--match* _REGEX_; *--exclude* _REGEX_
	Keep, or drop, the stacks in which a frame or the thread has such a name.

*--idle*
	Keep the samples of the idle task.

*--group* comm|process|thread|cgroup|cpu|none
	Choose what stands at the root of each stack.

# NAMES

*--symfs* _DIR_
	Take names, lines and inlined frames from this copy of the recorded
	machine's root. A file of another build is refused.

*--debug-dir* _DIR_
	Look for unstripped copies in this directory, by build id, by path or by
	name. The option may be repeated.

# WHAT TO SHOW

*-n*, *--rows* _N_; *--sort* self|total
	Set the length of each table, which is 20 by default, and the order of the
	functions.

*--tree*
	Show a call tree, down to 0.5%.

*--callers* _FN_; *--invert*
	Show the callers of a function, or of every leaf. SVG and folded stacks show
	these too.

*--busiest*; *--interval* _TIME_
	Show the intervals with the most samples. *--interval* sets their length.

*--processes*
	Show each process's start, end and CPU time, and nothing else.

# ENVIRONMENT

*TMPDIR*
	A large profile is kept and sorted in temporary files, so that it takes a
	fixed amount of memory. They are made in this directory, or else in
	_/var/tmp_ or _/tmp_.

# EXAMPLES

```
kstrobe report --callers malloc --time 2s-5s
kstrobe report board.kstrobe --symfs ~/sysroot -o board.html
```

# SEE ALSO

*kstrobe*(1)
