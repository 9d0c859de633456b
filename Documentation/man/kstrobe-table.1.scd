kstrobe-table(1)

# NAME

kstrobe-table - compile a file's unwind table

# SYNOPSIS

*kstrobe table* [_OPTION_]... _ELF_...

*kstrobe table* *--sysroot* _ROOT_ *-o* _DIR_ [_PATH_]...

# DESCRIPTION

Prints the rows and the size of each file's table, for x86_64 or arm64. The name
*[vdso]* stands for this kernel's vDSO.

# OPTIONS

*-o*, *--output* _DIR_
	Write each to _DIR_/_NAME_.table, ready to upload.

*-s*, *--summary*
	Print no rows.

*--sysroot* _ROOT_
	Write tables by build id, for *kstrobe record --tables* on another machine. It
	takes every file in _ROOT_, or under each _PATH_ in it, with their debug files.

# SEE ALSO

*kstrobe*(1)
