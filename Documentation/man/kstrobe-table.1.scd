kstrobe-table(1)

# NAME

kstrobe-table - compile a file's unwind table

# SYNOPSIS

*kstrobe table* [_OPTION_]... _ELF_...

*kstrobe table* *--sysroot* _ROOT_ *-o* _DIR_ [_PATH_]...

# DESCRIPTION

Prints the rows and the size of each file's table, for x86_64, arm64, i386 or
32-bit ARM. The name *[vdso]* stands for this kernel's vDSO.

# OPTIONS

*-o*, *--output* _DIR_
	Write each table to _DIR_/_NAME_.table, ready to upload. No rows are printed.

*-s*, *--summary*
	Print only each table's size, and how much code it covers.

*--sysroot* _ROOT_
	Write tables by build id, for *kstrobe record --tables* on another machine. It
	takes every file in _ROOT_, or under each _PATH_ in it, with their debug files.

# EXAMPLES

Show how much of a program's code has unwind rules:

	kstrobe table -s /usr/bin/xz

Prepare the tables for a board, from the unstripped files in its SDK:

	kstrobe table --sysroot sdk/sysroot -o tables

# SEE ALSO

*kstrobe*(1)
