# SPDX-License-Identifier: GPL-2.0-only
# The library and the command. The top Makefile includes this.

NO_PUSH := $(NO_LIBCURL)$(NO_PROTOBUF_C)
PROTOS := $(if $(NO_PROTOBUF_C),,$(O)/generated/otlp.pb-c.c $(O)/generated/pprof.pb-c.c)
LEFT_OUT := $(if $(NO_NCURSES),user/live/top%) $(if $(NO_LIBEVENT),user/live/server%) \
	$(if $(NO_PROTOBUF_C),user/capture/pprof% $(addprefix user/output/,dictionary% measure% otlp% pprof% task_sums%)) \
	$(if $(filter-out 0,$(RECORD_ONLY)),$(addprefix user/output/,codeguru% columns% firefox%)) \
	$(if $(NO_PUSH),$(filter-out %/no_pusher.c,$(wildcard user/push/*.c)),user/push/no_pusher.c) \
	$(if $(NO_LIBDW),user/symbol/dwarf_%,user/symbol/no_dwarf.c)
SOURCES := $(filter-out $(LEFT_OUT),$(wildcard user/*/*.c user/*/*/*.c))
CLI_SOURCES := $(filter user/cli/% user/check/% user/doctor/% user/live/%,$(SOURCES))
LIB_SOURCES := $(filter-out $(CLI_SOURCES),$(SOURCES))
CLI_OBJECTS := $(CLI_SOURCES:%.c=$(O)/%.o) $(O)/user/check/classes.o
LIB_OBJECTS := $(LIB_SOURCES:%.c=$(O)/%.o) $(PROTOS:.c=.o)

MAN_PAGES := $(if $(shell command -v scdoc),$(patsubst Documentation/%.scd,$(O)/%,$(wildcard Documentation/man/*.scd)))

UNITS := $(if $(NO_PUSH),,$(O)/kstrobe-push.service)

SONAME := libkstrobe.so.1
SHARED := $(if $(filter -static%,$(LDFLAGS)),,$(O)/$(SONAME))

user: $(O)/kstrobe $(O)/libkstrobe.a $(SHARED)

# A page's line "; include NAME" stands for the options in Documentation/man/shared/NAME.scd.
$(O)/man/%: Documentation/man/%.scd $(wildcard Documentation/man/shared/*.scd)
	$(call show,SCDOC)
	@mkdir -p $(@D)
	$(Q)sed -E 's|^; include (.*)|cat Documentation/man/shared/\1.scd|e' $< | scdoc >$@

# Writes its argument to the target, but keeps the target's time if it has that text already.
define remember
@mkdir -p $(@D)
@echo '$(subst ','\'',$(1))' >$@.new
@if cmp -s $@.new $@; then rm $@.new; else mv $@.new $@; fi
endef

# Everything is compiled again when the toolchain or one of its flags changes.
$(O)/compile-flags: FORCE
	$(call remember,$(CC) $(ALL_CFLAGS))

# Everything is linked again when a library or a source file is added or removed.
$(O)/link-flags: FORCE
	$(call remember,$(LDFLAGS) $(CLI_LIBS) $(LIBS) $(SOURCES))

# Nothing is compiled until the libraries are known to be there.
$(O)/flags: $(O)/compile-flags
	@tools/check-libraries '$(if $(NO_PROTOBUF_C),,$(PROTOC_C))' '$(NEEDED)' \
		$(CC) $(SYSROOT_FLAGS) $(CPPFLAGS) $(CFLAGS)
	@touch $@

$(O)/user/%.o: user/%.c $(O)/flags
	$(call show,CC)
	@mkdir -p $(@D)
	$(Q)$(CC) $(ALL_CFLAGS) -fPIC -fvisibility=hidden -Wa,-I$(TOP)/user -MMD -MP -c -o $@ $<

$(O)/user/%.o: user/%.S $(O)/flags
	$(call show,AS)
	@mkdir -p $(@D)
	$(Q)$(CC) $(SYSROOT_FLAGS) $(ALL_CPPFLAGS) $(CPPFLAGS) $(CFLAGS) -MMD -MP -c -o $@ $<

include user/output/assets.mk

generated: $(PROTOS)

$(filter $(addprefix $(O)/user/,capture/pprof% output/otlp% output/pprof.o push/protocol.o),$(LIB_OBJECTS)): $(PROTOS)

$(O)/generated/%.pb-c.c: user/output/%.proto | $(O)/flags
	$(call show,PROTOC)
	@mkdir -p $(@D)
	$(Q)$(PROTOC_C) --c_out=$(@D) -I$(<D) $<

$(O)/generated/%.o: $(O)/generated/%.c $(O)/flags
	$(call show,CC)
	$(Q)$(CC) $(ALL_CFLAGS) -fPIC -fvisibility=hidden -c -o $@ $<

$(O)/libkstrobe.a: $(LIB_OBJECTS) $(O)/link-flags
	$(call show,AR)
	@rm -f $@
	$(Q)$(AR) qcs $@ $(LIB_OBJECTS)

$(O)/$(SONAME): $(LIB_OBJECTS) user/libkstrobe.map $(O)/link-flags
	$(call show,LD)
	$(Q)$(CC) $(ALL_CFLAGS) $(LDFLAGS) -shared -Wl,-soname,$(SONAME),--gc-sections \
		-Wl,--version-script,user/libkstrobe.map -o $@ $(LIB_OBJECTS) $(LIBS)

$(O)/kstrobe.pc: user/kstrobe.pc.in FORCE
	$(Q)sed -e 's|@PREFIX@|$(PREFIX)|; s|@LIBDIR@|$(LIBDIR)|; s|@VERSION@|$(VERSION)|' \
		-e 's|@LIBS@|$(strip $(LIBS))|' $< >$@

$(O)/%.service: user/%.service.in FORCE
	$(Q)sed 's|@PREFIX@|$(PREFIX)|' $< >$@

$(O)/kstrobe: $(CLI_OBJECTS) $(O)/libkstrobe.a
	$(call show,LD)
	$(Q)$(CC) $(ALL_CFLAGS) $(LDFLAGS) -o $@ $^ $(CLI_LIBS) $(LIBS)

install-user: user $(O)/kstrobe.pc $(UNITS) $(MAN_PAGES)
	$(Q)install -C -D -m 755 -t $(DESTDIR)$(PREFIX)/bin $(O)/kstrobe
	$(Q)install -C -D -m 644 -t $(DESTDIR)$(LIBDIR) $(O)/libkstrobe.a $(SHARED)
	$(if $(SHARED),$(Q)ln -sf $(SONAME) $(DESTDIR)$(LIBDIR)/libkstrobe.so)
	$(if $(DESTDIR),,$(Q)PATH="$$PATH:/sbin"; [ "$$(id -u)" != 0 ] || $(LDCONFIG))
	$(Q)install -C -D -m 644 -t $(DESTDIR)$(LIBDIR)/pkgconfig $(O)/kstrobe.pc
	$(Q)install -C -D -m 644 -t $(DESTDIR)$(PREFIX)/include/kstrobe include/kstrobe/*.h
	$(Q)install -C -D -m 644 -t $(DESTDIR)$(PREFIX)/include/kstrobe/uapi include/uapi/*.h
	$(Q)install -C -D -m 644 user/completion/bash $(DESTDIR)$(PREFIX)/share/bash-completion/completions/kstrobe
	$(Q)install -C -D -m 644 user/completion/zsh $(DESTDIR)$(PREFIX)/share/zsh/site-functions/_kstrobe
	$(if $(UNITS),$(Q)install -C -D -m 644 -t $(DESTDIR)$(UNITDIR) $(UNITS))
	$(if $(MAN_PAGES),$(Q)install -C -D -m 644 -t $(DESTDIR)$(PREFIX)/share/man/man1 $(MAN_PAGES), \
		@echo "The man pages are left out for want of scdoc." >&2)

-include $(CLI_OBJECTS:.o=.d) $(LIB_OBJECTS:.o=.d)

.PHONY: user generated install-user FORCE
