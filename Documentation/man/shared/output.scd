# OUTPUT

*-o*, *--output* _FILE_
	Write the profile to _FILE_, or for *-* to standard output. The option may be
	repeated. The extension chooses the format:

	*.kstrobe* or *.data* is a capture, which holds every sample for reading
	later. *.html* is a page with a flame graph, a table and a timeline. *.svg*
	is a flame graph. *.txt* is a text report. *.pb.gz* is for pprof. *.script*
	has each sample as perf prints it. *.folded* has one line for each stack.

*--format* capture|html|svg|text|pprof|script|folded
	Choose the format for standard output, or for a file whose name has none of
	those extensions.

