kstrobe-script(1)

# NAME

kstrobe-script - print each sample, as perf does

# SYNOPSIS

*kstrobe script* [_OPTION_]... [_CAPTURE_]...

# DESCRIPTION

Prints the samples in the order of time, in the layout of *perf script -F +pid*.
The default capture is _kstrobe.data_. A time off the CPU has its nanoseconds as
its period. Kernel frames have no address.

A sample's heading ends in its fields, each as _NAME_=_VALUE_. Those are a
tracepoint's own fields, a probe's arguments or the values that it fetched, a
return probe's result and duration, or the address and the size of a block of the
heap. A string is in double quotes, and a double quote inside it is *\\x22*. A value
that could not be read is *(fault)*.

; include samples

; include filters

; include output
; include weights

# EXAMPLES

Page through the last recording:

```
kstrobe script | less
```

Print the calls that returned after the tenth second:

```
kstrobe script app.kstrobe -e 'kretprobe:*' --time 10s-
```

# SEE ALSO

*kstrobe*(1), *kstrobe-report*(1)
