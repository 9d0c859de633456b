kstrobe-diff(1)

# NAME

kstrobe-diff - compare two profiles

# SYNOPSIS

*kstrobe diff* [_OPTION_]... [_BEFORE_ _AFTER_]

# DESCRIPTION

Compares two captures or files of folded stacks. The defaults are
_kstrobe.data.old_ and _kstrobe.data_, which are the last two recordings. Each
function is taken as a share of its own profile's total, so runs of different
lengths compare.

Both profiles must measure the same thing. The hits of several probes are added
up, but a capture that has, say, both CPU time and page faults needs *-e* to choose
one. If one of the files is folded stacks, *-e* applies to the other alone.

# OUTPUT

*-o*, *--output* _FILE_
	Write the difference to _FILE_, or for *-* to standard output. The option may
	be repeated. *.txt* is the table. *.svg* is a flame graph with the widths of
	_AFTER_, in which red has grown and blue has shrunk.

*--format* text|svg
	Choose the format for standard output, or for a file with another name.

*-n*, *--rows* _N_
	Show this many functions in the table. The default is 20.

*--sort* self|total
	Start the table with the function whose share in this column has changed most.
	*self*, the default, finds the code that has become hot. *total* also finds a
	function that calls such code more often.

; include frames
; include weights

; include samples

; include filters

# EXAMPLES

Draw what has changed between two captures:

```
kstrobe diff old.kstrobe new.kstrobe -o change.svg
```

Compare another profiler's folded stacks with a capture's CPU time:

```
kstrobe diff old.folded new.kstrobe -e cpu-clock
```

# SEE ALSO

*kstrobe*(1), *kstrobe-report*(1)
