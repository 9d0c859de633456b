kstrobe-diff(1)

# NAME

kstrobe-diff - compare two profiles

# SYNOPSIS

*kstrobe diff* [_OPTION_]... [_BEFORE_ _AFTER_]

# DESCRIPTION

Compares two captures, pprof files or files of folded stacks. The defaults are
_kstrobe.data.old_ and _kstrobe.data_, which are the last two recordings. Each
function is taken as a share of its own profile's total, so runs of different
lengths compare.

Both profiles must measure the same thing. The hits of several probes are added
up, but a capture that has, say, both CPU time and page faults needs *-e* to choose
one. If one of the files is folded stacks, *-e* applies to the other alone.

# OUTPUT

*-o*, *--output* _FILE_
	Write the difference to _FILE_, or for *-* to standard output. The option may
	be repeated. *.txt* is the table. *.json* has every function and the noise of
	its change, for programs to read. *.svg* is a flame graph with the widths of
	_AFTER_, in which red has grown and blue has shrunk, and beside which is drawn
	what is gone. *.html* is a page with the graphs of before, after and what is
	gone, and a table.

*--format* text|json|svg|html
	Choose the format for standard output, or for a file with another name.

*-n*, *--rows* _N_
	Show this many functions in the table. The default is 20.

*--sort* self|total
	Start the table with the function whose share in this column has changed most.
	*self*, the default, finds the code that has become hot. *total* also finds a
	function that calls such code more often.

*--absolute*
	Compare time itself, since shares hide a slowdown of everything alike. A change
	is then in percent of the whole of _BEFORE_, so both runs must have done the
	same work. An event that has no time is compared in its own unit, such as page
	faults. This applies to the table, to JSON and to *--fail-above*. It is refused
	if a capture is incomplete, or has lost more than 1% of its samples.

*--fail-above* _POINTS_
	Exit with status 3 if a function has grown by more than this many percentage
	points, and also by more than the noise of sampling explains. Both its own share
	and its total are tested, and with *--absolute*, so is the whole. The outputs
	are written all the same, and the verdict goes to standard error.

	The noise allows for samples that come in bursts, and for the number of
	functions. Folded stacks have no times, so each of their counts is taken for so
	many independent samples.

; include frames
; include weights

; include samples

; include filters

# EXIT STATUS

The status is 0 on success, 1 if the profiles cannot be read or compared, 2 for
a wrong command line, and 3 if *--fail-above* has found a regression.

# EXAMPLES

Fail a job if anything takes more time, by over 5% of the old total:

```
kstrobe diff main.kstrobe branch.kstrobe --absolute --fail-above 5 -o change.json
```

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
