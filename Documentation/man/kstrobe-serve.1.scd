kstrobe-serve(1)

# NAME

kstrobe-serve - watch in a browser

# SYNOPSIS

*kstrobe serve* [_OPTION_]... [_FILE_... | *--* _COMMAND_ [_ARG_]...]

# DESCRIPTION

Serves the HTML page of the last minute, or of *--last* _TIME_, and keeps it up to
date. It records everything unless there is a target. With files it serves
those. There is no password: whoever can reach the port can read the profile.

It takes the targets, events and limits of *kstrobe-record*(1), and the filters
and the naming options of *kstrobe-report*(1).

# OPTIONS

*--listen* _ADDRESS_[:_PORT_]; *--port* _PORT_
	The default is 127.0.0.1:8765. Port 0 takes any that is free.

*--allow-host* _NAME_
	Answer requests for this name too. Others are refused unless they are for
	localhost; or, away from loopback, for an address or this machine's name.

# SEE ALSO

*kstrobe*(1)
