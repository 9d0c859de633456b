*--weight* time|count
	*time* weighs stacks in microseconds, where the event has a duration. *count*
	makes every sample weigh 1, and lets events of different units share an
	output. By default, a sample weighs as many events or hits as it stands for.

*--lines*
	Tell frames apart by source line, and show each frame's line.
