kstrobe-script(1)

# NAME

kstrobe-script - print each sample, as perf does

# SYNOPSIS

*kstrobe script* [_OPTION_]... [_CAPTURE_]...

# DESCRIPTION

Prints the samples in the order of time, in the layout of *perf script -F +pid*.
The default capture is _kstrobe.data_. A kprobe or uprobe has its argument
registers, and a return probe has its value and its duration. A time off the CPU
has its nanoseconds as its period. Kernel frames have no address.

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
