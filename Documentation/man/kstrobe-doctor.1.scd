kstrobe-doctor(1)

# NAME

kstrobe-doctor - check that this machine can record

# SYNOPSIS

*kstrobe doctor* [*--module* _FILE_]

# DESCRIPTION

Checks privileges, the kernel's options, lockdown, and the module's vermagic and
signature. It says whether the kernel runs 32-bit programs. Then it records itself
by each kind of event, and looks at the stacks. Each fault comes with its cure.

A verdict is *ok*, *absent* for a feature that the machine need not have,
*unknown*, or *FAILED*.

# OPTIONS

*--module* _FILE_
	Check this kstrobe.ko, and not the installed one.

# EXIT STATUS

The status is 1 if a check has failed, and 0 otherwise.

# EXAMPLES

Check this machine and the installed module:

	sudo kstrobe doctor

# SEE ALSO

*kstrobe*(1)
