# WHICH SAMPLES

A sample must pass each of these options, and each filter, that is given.

*-e*, *--event* _NAME_
	Keep the samples of this event. The name may be a glob, and the option may be
	repeated. *wall-clock* stands for *cpu-clock* and *off-cpu* together.

*-p*, *--pid* _PID_[,_PID_]...
	Keep the samples of these processes.

*-t*, *--tid* _TID_[,_TID_]...
	Keep the samples of these threads.

*--cgroup* _PATH_
	Keep the samples in this cgroup or below it. A name with no slash, such as a
	unit's, may be at any depth. The option may be repeated.

*-C*, *--cpu* _LIST_
	Keep the samples that were taken on these CPUs, as in *0-3,6*.

*--idle*
	Keep the samples of the idle task, if *record --idle* took any.
