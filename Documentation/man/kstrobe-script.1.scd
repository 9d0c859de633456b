kstrobe-script(1)

# NAME

kstrobe-script - print each sample, as perf does

# SYNOPSIS

*kstrobe script* [_OPTION_]... [_CAPTURE_]...

# DESCRIPTION

Prints the samples in the order of time, in the layout of *perf script -F +pid*.
A kprobe or uprobe has its argument registers, and a return probe its value and
duration. A time off the CPU has its nanoseconds as its period. Kernel frames
have no address.

It takes the filters and the naming options of *kstrobe-report*(1), and the
output options of *kstrobe-record*(1).

# EXAMPLES

```
kstrobe script | less
kstrobe script app.kstrobe -e 'kretprobe:*' --time 10s-
```

# SEE ALSO

*kstrobe*(1)
