# SPDX-License-Identifier: GPL-2.0-only
# The scripts, styles and markup that svg.c and html.c embed. user/build.mk includes this.

$(O)/user/output/svg.o: user/output/svg.css user/output/svg.js user/output/flame.js
$(O)/user/output/html.o: user/output/flame.js $(wildcard user/output/page/*)
