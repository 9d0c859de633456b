# TARGETS

*-p*, *--pid* _PID_[,_PID_]...
	Record these processes with all their threads, and any process that they
	start from now on. Child processes that exist already are not recorded,
	and a message lists them.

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

*--idle*
	Sample the idle task too. Without this option, its samples are only counted.

*-C*, *--cpu* _LIST_
	Record only on these CPUs, as in *0-3,6*. With no other target and no
	command, this records every task on them.
