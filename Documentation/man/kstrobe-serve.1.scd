kstrobe-serve(1)

# NAME

kstrobe-serve - watch in a browser

# SYNOPSIS

*kstrobe serve* [_OPTION_]... [_FILE_... | *--* _COMMAND_ [_ARG_]...]

# DESCRIPTION

Serves the HTML page of the last minute, or of *--last* _TIME_, and keeps it up to
date. It records everything unless there is a target. With files it serves
those.

It prints the page's address on standard error. The address holds a secret token
that is new for each run, and a request without the token is refused. The server
holds at most 64 connections, and drops those without the token first.

It takes the targets, events and limits of *kstrobe-record*(1), and the filters
and the naming options of *kstrobe-report*(1).

# OPTIONS

*--listen* _ADDRESS_[:_PORT_]; *--port* _PORT_
	The default is 127.0.0.1:8765. Port 0 takes any that is free. The
	connection is not encrypted.

*--allow-host* _NAME_
	Answer requests for this name too. Others are refused unless they are for
	localhost; or, away from loopback, for an address or this machine's name.

# EXAMPLES

```
kstrobe serve -p 1234
ssh -L 8765:localhost:8765 board kstrobe serve -F 99
```

# SEE ALSO

*kstrobe*(1)
