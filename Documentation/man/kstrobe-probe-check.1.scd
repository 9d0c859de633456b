kstrobe-probe-check(1)

# NAME

kstrobe-probe-check - check that the kernel's probes work

# SYNOPSIS

*kstrobe probe-check* [_OPTION_]... _SYMBOL_... [*--* _COMMAND_ [_ARG_]...]

*kstrobe probe-check* [_OPTION_]... *--self-test*

# DESCRIPTION

Tries a kprobe on the entry and the return of each kernel function, runs the
command, and reports what the kernel did. A _SYMBOL_ may be a glob or a /regex/.

A site where the kernel would accept a probe and could then crash is not armed.
It is reported as *unsafe*, which is not a failure.

# OPTIONS

*--entry*, *--return*
	Probe only the entry, or only the return, of each function.

*--every-insn*
	Probe each instruction of each function.

*-d*, *--duration* _TIME_
	Wait this long for hits. The default is until the command ends, or one second
	if there is no command.

*--self-test*
	Check kprobes and uprobes on known code. With *--inject-fault*, it must fail.

*--format* table|tap|json, *--tap*, *--json*
	Print the report in this format. The default is a table.

*--expect* _BASELINE_
	Accept the failures that an earlier report has too.

# EXIT STATUS

The status is 1 if a site or the command failed, 2 for a bad option or baseline,
and 4 if nothing in some function was verified.

# EXAMPLES

Check this kernel's kprobes and uprobes on known code:

	sudo kstrobe probe-check --self-test

Probe every instruction of a function while a command calls it:

	sudo kstrobe probe-check --every-insn vfs\_read -- cat /etc/passwd

# SEE ALSO

*kstrobe*(1)
