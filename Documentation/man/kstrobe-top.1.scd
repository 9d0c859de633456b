kstrobe-top(1)

# NAME

kstrobe-top - watch in the terminal

# SYNOPSIS

*kstrobe top* [_OPTION_]... [_FILE_... | *--* _COMMAND_ [_ARG_]...]

# DESCRIPTION

Shows the functions, the processes and a flame graph of the last 10 seconds, or
of *--last* _TIME_. It records everything unless there is a target. With files it
shows those, and the target chooses among their samples. A very large flame graph
leaves out its narrowest frames, and its last line then says so.

It takes the targets, events and limits of *kstrobe-record*(1), and the filters
and the naming options of *kstrobe-report*(1).

# KEYS

*1*, *2*, *3*, *Tab*
	Turn to the functions, the processes or the flame graph.

Arrows, or *h*, *j*, *k*, *l*
	Move.

*Enter*, *Backspace*, *Esc*
	Show a function's callers, or zoom in; zoom out by one frame; go back.

*/*, *s*, *i*, *e*
	Search; sort by self or total; invert; take the next event.

*p*, *r*, *?*, *q*
	Pause; reset; show these keys; quit.

# EXAMPLES

```
kstrobe top -p 1234 --off-cpu --last 1m
kstrobe top kstrobe.data
```

# SEE ALSO

*kstrobe*(1)
