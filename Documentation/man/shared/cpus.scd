*--idle*
	Sample the idle task too. Without this option, its samples are only counted.

*-C*, *--cpu* _LIST_
	Record only on these CPUs, as in *0-3,6*. With no other target and no
	command, this records every task on them.
