kstrobe-list(1)

# NAME

kstrobe-list - show what an event's pattern matches

# SYNOPSIS

*kstrobe list* [*-p* _PID_] [_PATTERN_]... [*--* _COMMAND_]

# DESCRIPTION

Prints the events that match, one to a line, as *kstrobe record -e* takes them.
With no pattern, it prints perf's counters and timers, *off-cpu*, and the views of
the heap.

A pattern with no prefix is tried on those, on the hardware events of this CPU's
model, on tracepoints and on kernel functions. The hardware events have their
vendor's names, from libpfm4. Only those that a raw event code can express are
shown.

*usdt:* lists the USDT probes of a process or a command, and *usdt:*_PATH_ those of
one file. After *#*, each line has the size and the place of each argument, as the
file gives them. A negative size means a signed number.

# OPTIONS

*-p*, *--pid* _PID_
	Look for a uprobe or a USDT probe that names no file in the files that this
	process has mapped.

*--* _COMMAND_
	Look for such a probe in this command and in its libraries. The command
	does not run.

# EXAMPLES

List the kernel functions that start with vfs\_:

	kstrobe list 'kprobe:vfs\_\*'

List this CPU's events for memory accesses:

	kstrobe list 'mem\_\*'

List the encoders and decoders in xz and its libraries:

	kstrobe list 'uprobe:/^lzma\_.\*coder$/' -- xz

List the USDT probes of a running process:

	kstrobe list usdt: -p 1234

# SEE ALSO

*kstrobe*(1)
