kstrobe-annotate(1)

# NAME

kstrobe-annotate - show a function's samples by source line and by instruction

# SYNOPSIS

*kstrobe annotate* [_OPTION_]... _FUNCTION_ [_CAPTURE_]...

# DESCRIPTION

Shows where the samples of _FUNCTION_ lie, in the captures or in _kstrobe.data_.
Give the name as *kstrobe-report*(1) prints it. A suffix such as *\_[k]* keeps to
the frames of that kind.

*Self* is the samples that were taken at a line or an instruction, also in code
that was inlined there. *Total* adds those in the calls that are made from there.
Both are in percent of the function's total.

The instructions come from *objdump*(1), and only ever from a file that has the
recorded build id. kstrobe looks for that in *--symfs* and *--debug-dir*, at the
recorded path, and on the servers in *DEBUGINFOD_URLS*. A kernel function needs
the kernel's _vmlinux_. Java, Python and other generated code has no instructions
to show, and neither has a kernel module.

# WHAT TO SHOW

*--only* lines|instructions
	Show just that part. The lines need no objdump. If they were known while
	recording, they do not need the program either.

*-n*, *--copies* _N_
	Show the instructions of this many of the functions and inlined copies that have
	the name, starting with the heaviest. The default is 5. The lines count them all.

*--source-dir* _DIR_
	Look for sources in this directory, by the recorded path and by each shorter
	tail of it. The option may be repeated. A source that is found at its recorded
	path is not shown if it is newer than the program, but one from here always is.

*-k*, *--vmlinux* _FILE_
	Take the kernel's code from this uncompressed ELF file. By default, kstrobe looks
	in _/boot_, _/lib/modules_, _/usr/lib/debug_ and the working directory.

*--objdump* _PROGRAM_
	Disassemble with this objdump, which may be GNU's or LLVM's. The default is
	*objdump*, or for another machine's code, *aarch64-linux-gnu-objdump*,
	*arm-linux-gnueabihf-objdump* or *x86_64-linux-gnu-objdump*.

; include samples

; include filters

# EXIT STATUS

If only the lines or only the instructions can be shown, a message says why, and
the status is 0. It is 1 if neither can, and 2 for a wrong command line.

# EXAMPLES

Annotate a function of the last recording:

```
kstrobe annotate parse_request
```

Annotate a program that ran on a board:

```
kstrobe annotate hot board.kstrobe --symfs ~/sysroot --source-dir ~/src/app
```

Annotate a function of a kernel that you have built:

```
kstrobe annotate tcp_sendmsg -k ~/linux/vmlinux
```

# SEE ALSO

*kstrobe*(1), *kstrobe-report*(1), *objdump*(1)
