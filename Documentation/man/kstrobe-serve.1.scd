kstrobe-serve(1)

# NAME

kstrobe-serve - watch in a browser

# SYNOPSIS

*kstrobe serve* [_OPTION_]... [_FILE_... | *--* _COMMAND_ [_ARG_]...]

# DESCRIPTION

Serves a page with a flame graph, a table and a timeline, and keeps it up to
date. It records every task unless there is a target. Recording needs root. Given
files, it serves those, and the targets and events choose among their samples.
The page says when it has gone stale because the server fails, hangs or stops, and
it recovers once the server answers again.

It prints the page's address on standard error. The address holds a secret token
that is new for each run, and a request without the token is refused. The server
holds at most 64 connections, and drops those without the token first.

# THE SERVER

*--listen* _ADDRESS_[:_PORT_]
	Listen on this address. The default is 127.0.0.1:8765. The connection is not
	encrypted, so prefer *ssh -L* to any other address.

*--port* _PORT_
	Listen on this port. Port 0 takes any that is free.

*--allow-host* _NAME_
	Answer requests for this host name too. The option may be repeated. By
	default the server answers only to localhost. On an address other than
	loopback, it also answers to any IP address and to this machine's name.

*--last* _TIME_
	Show this much of the recording. The default is one minute.

; include targets

; include cpus

; include events

; include filters

; include limits

# EXAMPLES

Watch a process:

```
sudo kstrobe serve -p 1234
```

Watch another machine through ssh:

```
ssh -L 8765:localhost:8765 root@board kstrobe serve -F 99
```

# SEE ALSO

*kstrobe*(1), *kstrobe-top*(1)
