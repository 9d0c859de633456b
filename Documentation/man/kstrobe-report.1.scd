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

*-e*, *--event* _NAME_; *--comm* _NAME_
	By a name or a glob; *--comm* is a thread's or its process's. Each may be
	repeated.

*-p*, *--pid* _PID_[,_PID_]; *-t*, *--tid* _TID_[,_TID_]; *-C*, *--cpu* _LIST_
	By number.

*--cgroup* _PATH_
	In this cgroup or below it. A name with no slash may be at any depth.

*--time* _FROM_-_UNTIL_
	From the start of the earliest capture. Either end may be left out. With a
	comma between them, or with six decimals, they are timestamps as
	*kstrobe-script*(1) prints them.

*--match* _REGEX_; *--exclude* _REGEX_
	The stacks in which a frame or the thread has such a name; or the others.

*--idle*
	Keep the samples of the idle task.

*--group* comm|process|thread|cgroup|cpu|none
	What stands at the root of each stack.

# NAMES

*--symfs* _DIR_
	Take names, lines and inlined frames from this copy of the recorded
	machine's root. A file of another build is refused.

*--debug-dir* _DIR_
	Likewise, by build id, by path or by name. May be repeated.

# WHAT TO SHOW

*-n*, *--rows* _N_; *--sort* self|total
	The length of a table (20), and the order of the functions.

*--tree*
	A call tree, down to 0.5%.

*--callers* _FN_; *--invert*
	The callers of a function, or of every leaf. SVG and folded stacks show
	these too.

*--busiest*; *--interval* _TIME_
	The intervals with the most samples, and their length.

*--processes*
	Each process's start, end and CPU time, and nothing else.

# EXAMPLES

```
kstrobe report --callers malloc --time 2s-5s
kstrobe report board.kstrobe --symfs ~/sysroot -o board.html
```

# SEE ALSO

*kstrobe*(1)
