kstrobe-probe-check(1)

# NAME

kstrobe-probe-check - check that the kernel's probes work

# SYNOPSIS

*kstrobe probe-check* [_OPTION_]... _SYMBOL_... [*--* _COMMAND_ [_ARG_]...]

# DESCRIPTION

Tries a kprobe on the entry and the return of each kernel function, runs the
command, and reports what the kernel did. A _SYMBOL_ may be a glob or a /regex/.

A site where the kernel would accept a probe and could then crash is not armed.
It is reported as *unsafe*, which is not a failure.

# OPTIONS

*--entry*, *--return*, *--every-insn*
	Only that site; or each instruction.

*-d*, *--duration* _TIME_
	How long to wait for hits.

*--self-test*
	Check kprobes and uprobes on known code. With *--inject-fault*, it must fail.

*--format* table|tap|json, *--tap*, *--json*
	The form of the report.

*--expect* _BASELINE_
	Accept the failures that an earlier report has too.

# EXIT STATUS

1 if a site or the command failed, and 4 if nothing in some function was
verified.

# SEE ALSO

*kstrobe*(1)
