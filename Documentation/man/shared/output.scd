# OUTPUT

*-o*, *--output* _FILE_
	Write the profile to _FILE_, or for *-* to standard output. The option may be
	repeated. The extension chooses the format:

	*.kstrobe* or *.data* is a capture, which holds every sample for reading
	later. *.html* is a page with a flame graph, a table and a timeline. *.svg*
	is a flame graph. *.txt* is a text report. *.json* has the functions and their
	shares, for programs to read. *.script* has each sample as perf prints it.
	*.folded* has one line for each stack.

	*.pb.gz* is for pprof, *.otlp* for OpenTelemetry, *.firefox.json.gz* for the
	Firefox Profiler, and *.codeguru.json* for Amazon CodeGuru Profiler.

*--format* capture|html|svg|text|json|script|folded|pprof|otlp|firefox|codeguru
	Choose the format for standard output, or for a file whose name has none of
	those extensions.

*--label* _KEY_=_VALUE_
	Give this label to every sample of a pprof or OTLP output, and of a profile
	that is pushed. The option may be given 16 times. A key has letters, digits,
	dots and underscores. Each sample already has labels for its host, process,
	thread, cgroup and container; of those, only *host* can be replaced.

