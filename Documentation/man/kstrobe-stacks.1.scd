kstrobe-stacks(1)

# NAME

kstrobe-stacks - print every thread's stack, as it is now

# SYNOPSIS

*kstrobe stacks* [_OPTION_]... [_PID_]...

# DESCRIPTION

Prints the stack of each thread of the targets, with its kernel, native, Java and
script frames. With no target, it prints those of the whole machine. A _PID_ is the
same as *-p* _PID_. It needs root, and a kernel with CONFIG_TRACEPOINTS.

No thread is stopped or signalled, so this also works on a thread in
uninterruptible sleep. The command records for 20 ms, and prints the first stack
that each thread gives. A thread that is off its CPU gives one at the start, and a
running thread at its next tick. The stacks are therefore not all of one instant.

Threads that have the same stack and the same state are printed together. A group's
heading has their number, their state, and each thread as _NAME_ _PID_/_TID_. Further
threads of that name and process have only their _TID_.

The groups come in the order of their states: in uninterruptible sleep, stopped,
running, waiting for a CPU, sleeping, and idle, as kernel threads are. Within a
state, the largest is first.

A stack starts with its innermost frame. A frame has its source file and line where
those are known. A function's name ends in *\_[k]* if it is the kernel's, in *\_[i]*
if it was inlined, and in *\_[j]* if a JIT or an interpreter runs it. A stack that is
not whole ends in *[cut: *_REASON_*]*.

; include targets

; include limits

# EXIT STATUS

The status is 0 if the stacks were printed, 1 if the recording failed or the target
had no threads left, and 2 for a bad option.

# EXAMPLES

See where a process is stuck:

```
sudo kstrobe stacks 1234
```

Print the stacks of all of a server's processes:

```
sudo kstrobe stacks --name postgres
```

Page through the whole machine, with the threads in uninterruptible sleep first:

```
sudo kstrobe stacks | less
```

# SEE ALSO

*kstrobe*(1), *kstrobe-record*(1)
