kstrobe-table(1)

# NAME

kstrobe-table - compile a file's unwind table

# SYNOPSIS

*kstrobe table* [_OPTION_]... _ELF_...

# DESCRIPTION

Prints the rows and the size of each file's table, for x86_64 or arm64. The name
*[vdso]* stands for this kernel's vDSO.

# OPTIONS

*-o*, *--output* _DIR_
	Write each to _DIR_/_NAME_.table, ready to upload.

*-s*, *--summary*
	Print no rows.

# SEE ALSO

*kstrobe*(1)
