kstrobe-report(1)

# NAME

kstrobe-report - show, merge or convert captures

# SYNOPSIS

*kstrobe report* [_OPTION_]... [_FILE_]...

# DESCRIPTION

Adds up captures, pprof files and folded stacks, and shows the result. The default
file is _kstrobe.data_, and *-* is standard input. A sample that is in several
captures counts once. A capture that is cut short or damaged is read up to the
fault, with a warning.

Without *-o*, it prints each event's heaviest threads, functions and stacks. In
the table of functions, *Self* is the share in the function itself, and *Total*
adds all that it calls. The column after those has the weight behind *Total*.

Off-CPU time has a table of the calls that blocked, in place of that of functions.
A row names the program's innermost function, the library's or the kernel's
function that it called, and the state or the waker. A return probe also has a
histogram and percentiles of its calls' durations.

Each stack starts with the name of its thread. A function's name ends in *\_[k]* if
it is the kernel's, in *\_[i]* if it was inlined, and in *\_[j]* if a JIT made it.

An output that would destroy one of the inputs is refused.

# WHAT TO SHOW

*-n*, *--rows* _N_
	Show this many rows in each table. The default is 20.

*--sort* self|total
	Sort the functions by this column. The default is *self*. For off-CPU time,
	*total* adds the table of functions.

*--tree*
	Show a call tree, down to 0.5%. Each line is called by the line above it,
	except that *+* starts a thread, or one of several branches under one caller.

*--callers* _FN_
	Show who calls this function, as a tree in which each line calls the line above
	it. Each branch ends in the name of its thread, and *Self* has the share that
	ends there. An SVG and folded stacks can show this too.

*--invert*
	Show the callers of every innermost function. An SVG and folded stacks can
	show this too.

*--hide-interpreter*
	In each stack that has frames of Python or JavaScript, leave out the
	interpreter's own native frames. This applies to an SVG and folded stacks too. The page has a button for it.

; include frames
*--busiest*
	Show the intervals that have the most samples, and what ran in each.

*--interval* _TIME_
	Do as *--busiest* does, with intervals of this length. The default is about a
	hundredth of the recording.

*--processes*
	Show the start, the end and the CPU time of each process that has samples.

*--slow* _TIME_
	Keep only the calls of return probes that took at least this long, and the
	samples that their threads gave inside them. This applies to every output. The
	text report also lists the slowest calls, with their starts and their fields.
	The captures are read twice, so none may be a pipe.

*--slowest* _N_
	Do as *--slow* does, for the _N_ slowest calls of all the return probes together.

; include samples

; include filters

; include output
; include weights

# ENVIRONMENT

*TMPDIR*
	A large profile is kept and sorted in temporary files, so that it takes a
	fixed amount of memory. They are made in this directory, or else in
	_/var/tmp_ or _/tmp_.

# EXAMPLES

See who called malloc between the second and the fifth second:

```
kstrobe report --callers malloc --time 2s-5s
```

See what the ten slowest calls of a recorded return probe were doing:

```
kstrobe report --slowest 10
```

Split the stacks of a probe by one field, and weigh them by another:

```
kstrobe report --by fd --weight size -o bytes.svg
```

Make a page of a board's capture, with names from its SDK:

```
kstrobe report board.kstrobe --symfs ~/sysroot -o board.html
```

Merge a day's captures into one:

```
kstrobe report host-*.kstrobe -o day.kstrobe
```

# SEE ALSO

*kstrobe*(1), *kstrobe-record*(1), *kstrobe-diff*(1)
