kstrobe-record(1)

# NAME

kstrobe-record - sample or probe, with whole stacks

# SYNOPSIS

*kstrobe record* [_OPTION_]... [*--*] [_COMMAND_ [_ARG_]...]

# DESCRIPTION

Records the stacks of a command, of running processes, of a cgroup or of the
whole machine. It needs root, and loads the module if that is installed. With no
target, _COMMAND_ is the target. With a target, _COMMAND_ only sets the duration.
Under *sudo*(8), the outputs belong to the user who called sudo.

The recording stops when the command or the target exits, when the duration is
over, or on SIGINT, SIGTERM or SIGHUP. After that, those signals have no further
effect: *kstrobe* prints a summary on standard error, writes the outputs, and
waits while the kernel removes the probes. SIGQUIT (Ctrl-\\) gives up at any time.

If standard error is not a terminal, the line *kstrobe: recording has started*
appears there as soon as samples are being taken.

Without *-o*, the output is the capture _kstrobe.data_. *-o -* streams a capture,
and sends the command's own output to standard error.

; include targets

; include cpus

; include events

; include output
; include weights

*--max-size* _SIZE_
	Stop recording before the capture grows past this size. With *--last*, this
	is the memory for the window, which is 16M by default.

# ALWAYS ON

These options write a series of files. Each has its time, in UTC, before its
extension.

*--rotate* _TIME_
	Write each output once for each interval of this length. Every sample is in
	exactly one file.

*--last* _TIME_
	Be a flight recorder: hold a window of this length in memory, and save it on
	SIGUSR2. At the end, it is saved under the output's plain name.

*--save-on* _PROBE_
	With *--last*, also save the window a second after this event is hit. The
	option may be repeated.

*--save-on-cpu* _PERCENT_
	With *--last*, also save the window when the target has used more than this
	share of one CPU for a second. Each burst is saved once.

*--keep* _N_
	Remove all but the newest _N_ files of each series, including those of earlier
	runs. An old file is removed only once a new one is whole.

# PUSHING

The recorder never waits for the server. Requests wait in a spool on disk, and
are tried again as each protocol allows. Samples that are dropped are counted.

*--push* _URL_
	Send the profile to this server: each interval of *--rotate* as it ends, or
	else the whole recording at its end. The protocol's own path is added to the
	URL, which may have no user, password or query. No file is written unless *-o*
	is given too.

*--push-protocol* otlp|pyroscope|parca
	The default is the protocol whose path the URL ends in, or else OTLP over HTTP.

*--push-headers* _FILE_
	Add each line of this file, such as *Authorization: Bearer* _TOKEN_, to each
	request as a header. The file must not be readable by all users, and is read
	again for each request. Only *X-Scope-OrgID* may go to another machine without
	TLS.

*--push-ca* _FILE_
	Check the server's certificate against the authorities in this PEM file, and
	not against the system's. The check cannot be turned off.

*--push-spool* _DIR_
	Keep unsent requests under this directory, and not _/var/spool/kstrobe_. The
	next run with the same URL and file of headers sends those that are left.

*--push-spool-size* _SIZE_
	Drop the oldest unsent requests to keep them within this size, which is 64M by
	default.

; include limits

# FILES

Every output has mode 0600. A file that is there already is replaced only once
the new one is whole, and never by a recording that has no samples.

_FILE_.old
	The capture that _FILE_ replaced.

_FILE_.part
	A capture that is being written while an older one has its name, or that
	belongs to a series. It stays, and can be read, if the recorder is killed or
	the disk fills. If this name is taken, the next is _FILE_.2.part.

_FILE_.failed
	The output of a run whose command exited with status 126 or 127, if _FILE_
	was there already. A shell gives those when it cannot run a program, so such
	a run leaves _FILE_ as it was.

_/etc/default/kstrobe_
	The settings of _kstrobe-push.service_, which is off by default: the URL in
	*KSTROBE_PUSH_URL*, and further options in *KSTROBE_OPTIONS*.

# ENVIRONMENT

*https_proxy*, *http_proxy*, *no_proxy*
	These apply to *--push* as they do to *curl*(1), except for a server on
	loopback.

*TMPDIR*
	A very large profile is kept in temporary files in this directory, or else in
	_/var/tmp_ or _/tmp_.

# EXIT STATUS

The status is that of the command, or 0 if there was none or *kstrobe* had to end
it. It is 1 if recording or writing failed, 2 for a bad option, and 126 or 127 if
the command could not run. If a signal comes before the recording begins, the
command is not run, and the status is 128 plus the signal's number.

With *--push*, the status is 1 if any sample was dropped. Without *--rotate*, it is
also 1 if samples are left in the spool.

# EXAMPLES

Draw a flame graph of a command:

```
sudo kstrobe record -o xz.svg -- xz -9 FILE
```

See where a process has spent 30 seconds, whether it ran or waited:

```
sudo kstrobe record -p 1234 -d 30s --off-cpu -F 99 -o wall.svg
```

See which files a build opens, and from where:

```
sudo kstrobe record -e 'kprobe:do_sys_openat2 path=+0($arg2):ustring' \\
	--by path -o opens.svg -- make
```

Find the callers of the reads that take more than 5 ms:

```
sudo kstrobe record -a -d 10 -e kretprobe:vfs_read --filter 'duration > 5ms'
```

See who ends the waits of a server and its workers:

```
sudo kstrobe record -p 1234 --children --wakers -d 10 -o waits.svg
```

See what a program allocates in a minute and does not free:

```
sudo kstrobe record --heap=live --name nginx -d 1m -o leaks.svg
```

Profile the machine all the time, and keep the last hour:

```
sudo kstrobe record -a -F 19 --rotate 60s --keep 60 -o /var/tmp/host.pb.gz
```

Send the same to Pyroscope, with a token from a file:

```
sudo kstrobe record -a -F 19 --rotate 60s --push https://pyroscope.example.com \\
	--push-protocol pyroscope --push-headers /etc/kstrobe-headers --label env=prod
```

Record another machine, and keep the capture here:

```
ssh root@board kstrobe record -a -d 30 -o - >board.kstrobe
```

# SEE ALSO

*kstrobe*(1), *kstrobe-report*(1), *kstrobe-list*(1), *kstrobe-stacks*(1)
