*--weight* time|count|_FIELD_
	*time* weighs stacks in microseconds, where the event has a duration. *count*
	makes every sample weigh 1, and lets events of different units share an
	output. By default, a sample weighs as many events or hits as it stands for.

	Any other word names a field, such as a size, whose values then weigh the
	stacks. A value that is negative or could not be read weighs nothing.

*--by* _FIELD_[,_FIELD_]...
	End each stack in *[*_FIELD_*=*_value_*]*, for up to four fields. The option may
	be repeated. An event that lacks a field of *--by* or *--weight* is shown as it
	would be without that option. It is an error if no event has the field.

*--lines*
	Tell frames apart by source line, and show each frame's line.
