*--by-library*
	Show each run of frames of one program or library as a single frame, which has
	the name of that file. *Self* is then the share in the library's own code. This
	applies to text, JSON, an SVG and folded stacks. The page has a button for it.

*--hide-inlined*
	Leave out inlined frames, so that their samples count for the function that
	holds their code. This applies to the same outputs, and the page has a button.

*--full-names*
	Show C++ and Rust names whole. By default, text, an SVG and the page show each
	list of template arguments or parameters that has more than 16 characters as
	*<...>* or *(...)*. That changes no figure, so two rows may look alike. The
	other formats always have the full names.

