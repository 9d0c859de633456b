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

*--entry*
	Probe only the entry of each function.

*--return*
	Probe only the return of each function.

*--every-insn*
	Probe each instruction of each function. This reads the kernel's code, which
	needs CAP_SYS_RAWIO.

*-d*, *--duration* _TIME_
	Wait this long for hits. The default is until the command ends, or one second
	if there is no command.

*--self-test*
	Check kprobes and uprobes on known code, in a companion module and in the
	command itself. Each class of instruction must give the same results with
	probes as without.

*--inject-fault*
	With *--self-test*, add a probe that changes a register, to show that the test
	can fail.

*--format* table|tap|json
	Print the report in this format. The default is a table.

*--tap*, *--json*
	These are short for *--format tap* and *--format json*.

*--expect* _BASELINE_
	Accept the failures that an earlier report has too. The report may be in any
	of the three formats.

# EXIT STATUS

The status is 0 if nothing failed and each function has a verified site. It is 1
if a site, the command or the check itself failed, and 2 for a bad option or
baseline. It is 4 if nothing failed, but some function was never hit or was unsafe
to try.

# EXAMPLES

Check this kernel's kprobes and uprobes on known code:

	sudo kstrobe probe-check --self-test

Probe every instruction of a function while a command calls it:

	sudo kstrobe probe-check --every-insn vfs\_read -- cat /etc/passwd

# SEE ALSO

*kstrobe*(1)
