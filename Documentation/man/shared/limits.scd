# LIMITS

The summary of a recording names any of these limits that was reached.

*--max-depth* _N_
	Walk at most this many frames of a stack, the innermost ones, with the
	kernel's included. Inlined calls, and on arm64 up to two restored callers
	in the kernel, come on top of that. The default is 512, and the most is
	16384.

*--stack-copy* _SIZE_
	Copy this much of the stack for a sample that has to wait until a table has
	been compiled, or that has a JIT's code. A stack of up to four times this size
	is copied whole if there is room, and any other is cut where the copy ends. The
	default is 32K, and no copy is larger than 128K.

*--ring-size* _SIZE_
	Give each CPU a buffer of this size, which is a power of two. When a buffer
	is full, samples are lost and counted. By default the buffers share 1/64 of
	RAM, and each has from 256K to 4M.

*--table-memory* _SIZE_
	Let unwind tables take this much of the kernel's memory. Beyond that, tables
	are evicted, and their samples cost more. The default is 1/16 of RAM.

*--max-rows* _N_
	Refuse a table that has more rows than this, and cut the stacks that pass
	through its file. The default is one row for each 128 bytes of RAM, up to
	16000000.

*--max-ranges* _N_
	Follow at most this many executable mappings in one process. Stacks are cut
	in the others. The default is 16384.

*--max-files* _N_
	Follow at most this many mapped files at one time. Stacks are cut in the
	others. The default is 32768.

*--max-rate* _HZ_
	Refuse an event that would be sampled more often than this. The default is
	25000, and the most is 100000.

*--cpu-share* _PERCENT_
	Let timers and hardware events take at most this share of a CPU. Beyond it,
	samples are lost and counted, and a timer slows to under 1000 Hz until the
	next tenth of a second. The default is 25, and the most is 90.

*--max-active* _N_
	Let a return probe follow this many open calls of one function. A warning
	counts the calls beyond that. The default is 65536 for a uretprobe. For a
	kretprobe it is 2048, or fewer if a pattern has many matches.

*-r*, *--realtime* _PRIORITY_
	Run the recorder under SCHED_FIFO at this priority, from 1 to 99, so that
	real-time tasks cannot starve it.
