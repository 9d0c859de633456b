kstrobe-top(1)

# NAME

kstrobe-top - watch in the terminal

# SYNOPSIS

*kstrobe top* [_OPTION_]... [_FILE_... | *--* _COMMAND_ [_ARG_]...]

# DESCRIPTION

Shows the functions, the processes and a flame graph of the last few seconds. It
records every task unless there is a target. Recording needs root. Given files, it
shows those, and the targets and events choose among their samples.

The columns are those of *kstrobe-report*(1), and a star marks the one by which
the table is sorted. A very large flame graph leaves out its narrowest frames, and
its last line then says so.

# KEYS

*1*, *2*, *3*, *Tab*
	Turn to the functions, the processes or the flame graph.

Arrows, or *h*, *j*, *k*, *l*
	Move the cursor.

*Enter*
	Show the callers of a function, or zoom in on a process or a frame.

*Backspace*, *Esc*
	Zoom out by one frame, or all the way.

*/*
	Search.

*s*, *i*, *e*
	Sort by the other column, invert the stacks, or show the next event.

*p*, *r*
	Pause, or forget the samples so far.

*?*, *q*
	List these keys, or quit.

# THE VIEW

*--last* _TIME_
	Show this much of the recording. The default is 10 seconds.

; include targets

; include cpus

; include events

; include filters

; include limits

# EXAMPLES

Watch where a process has waited in the last minute:

```
sudo kstrobe top -p 1234 --off-cpu --last 1m
```

Browse a capture:

```
kstrobe top kstrobe.data
```

# SEE ALSO

*kstrobe*(1), *kstrobe-serve*(1)
