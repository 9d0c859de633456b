# TARGETS

*-p*, *--pid* _PID_[,_PID_]...
	Record these processes with all their threads, and any process that they
	start from now on. Child processes that exist already are recorded only with
	*--children*. Without it, a message counts them.

*--name* _NAME_
	Do as *-p* does, for each process that has this name at the start. _NAME_ may
	be a glob. It is compared with the name that *ps -e* shows, and with the name of
	the program's file, or with its whole path if _NAME_ has a slash. The option may
	be repeated. It is an error if no process matches.

*--children*
	With *-p* or *--name*, also record all the descendants that those processes
	have already, such as the workers of a server.

*-t*, *--tid* _TID_[,_TID_]...
	Record these threads, and any thread or process that they start from now on.

*--cgroup* _PATH_
	Record the tasks in this cgroup and below it, on cgroup v1 or v2. _PATH_ is
	a directory under _/sys/fs/cgroup_, or a path as _/proc/PID/cgroup_ shows
	it. The recording goes on if the cgroup is removed and made again. The
	option may be repeated.

*--unit* _NAME_
	Record the cgroup of this systemd unit, which must be running. A name with
	no suffix is that of a service.

*-a*, *--all-cpus*
	Record every task but the idle task.
