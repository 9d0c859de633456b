kstrobe-list(1)

# NAME

kstrobe-list - show what an event's pattern matches

# SYNOPSIS

*kstrobe list* [*-p* _PID_] [_PATTERN_]... [*--* _COMMAND_]

# DESCRIPTION

Prints the events that *kstrobe record -e* _PATTERN_ would take, one to a line.
With no pattern, it prints the counters and timers. A uprobe with no file is
looked for in the process or in the command, which does not run.

# SEE ALSO

*kstrobe*(1)
