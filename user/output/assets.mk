# SPDX-License-Identifier: GPL-2.0-only
# The scripts, styles and markup that svg.c and html.c embed. user/build.mk includes this.
# They are compressed, because they would otherwise be a twentieth of a board's bundle.

ASSETS := $(O)/generated/assets

$(ASSETS)/flame.js.gz: $(sort $(wildcard user/output/flame/*.js)) user/output/flame
$(ASSETS)/flame.css.gz: user/output/flame/style.css
$(ASSETS)/page.js.gz: $(sort $(wildcard user/output/page/*.js)) user/output/page
$(ASSETS)/page.css.gz: user/output/page/style.css
$(ASSETS)/page.html.gz: user/output/page/body.html
$(ASSETS)/svg.js.gz: user/output/svg/main.js
$(ASSETS)/svg.css.gz: user/output/svg/style.css
$(ASSETS)/svg.html.gz: user/output/svg/body.html

$(ASSETS)/%.gz:
	$(call show,GZIP)
	@mkdir -p $(@D)
	$(Q)cat $(filter %.js %.css %.html,$^) | gzip -9n >$@

$(O)/user/output/assets.o: private ALL_CPPFLAGS += -Wa,-I$(ASSETS)
$(O)/user/output/assets.o: $(addprefix $(ASSETS)/,flame.js.gz flame.css.gz $(foreach kind,js css html,page.$(kind).gz svg.$(kind).gz))
