kstrobe(1)

# NAME

kstrobe - profile with whole stacks, without BPF or frame pointers

# SYNOPSIS

*kstrobe* _SUBCOMMAND_ [_OPTION_]...

*kstrobe* *--help* | *--version*

# DESCRIPTION

A kernel module unwinds each sample against tables that are compiled from a
program's own unwind information. Recording needs root; reading does not.

A stack that does not reach the entry of its program or thread is marked
*[cut: *_REASON_*]*.

Each subcommand has a man page of its own, and lists its options for *--help*.

# SUBCOMMANDS

*record*
	Sample or probe, into a capture or any other output.

*report*
	Show, merge or convert captures.

*script*
	Print each sample, as perf does.

*diff*
	Compare two profiles.

*annotate*
	Show a function's samples by line and by instruction.

*stacks*
	Print every thread's stack, as it is now.

*top*
	Watch in the terminal.

*serve*
	Watch in a browser.

*list*
	Show what an event's pattern matches.

*probe-check*
	Check that the kernel's probes work.

*table*
	Compile a file's unwind table.

*doctor*
	Check that this machine can record.

# VALUES

A time is in seconds, or has units: *10*, *500ms*, *1m30s*. A size is in bytes,
or has *K*, *M* or *G*. A list of CPUs is as in *0-3,6*.

# ENVIRONMENT

*DEBUGINFOD_URLS*
	The servers from which the subcommands that read captures fetch the debug files
	of programs that were recorded without DWARF. *annotate* also fetches programs
	and sources. No server is asked while kstrobe records. See
	*debuginfod-client-config*(7) for the cache and the time limits.

# EXAMPLES

Check that this machine can record, record a command, and read the result:

```
sudo kstrobe doctor
sudo kstrobe record -- xz -9 -k FILE
kstrobe report
```

# SEE ALSO

*kstrobe-record*(1), *kstrobe-report*(1), *kstrobe-script*(1),
*kstrobe-diff*(1), *kstrobe-annotate*(1), *kstrobe-stacks*(1),
*kstrobe-top*(1), *kstrobe-serve*(1),
*kstrobe-list*(1), *kstrobe-probe-check*(1), *kstrobe-table*(1),
*kstrobe-doctor*(1)
