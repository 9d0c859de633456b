# SPDX-License-Identifier: GPL-2.0-only
# Builds kstrobe under $(O). "make help" lists the targets and the variables.

TOP := $(CURDIR)
include tools/config.mk

KDIR_DEFAULT := /lib/modules/$(shell uname -r)/build
ifeq ($(origin KDIR),undefined)
KDIR := $(KDIR_DEFAULT)
MODULE := $(if $(wildcard $(KDIR)/Makefile),module,no-module)
else
MODULE := module
endif

all: user $(MODULE)
install: install-user $(if $(filter module,$(MODULE)),install-module,no-module)

include user/build.mk

# Older kernels build a module only beside its sources, so it gets a tree of links.
MODULE_DIR := $(O)/module
# To kbuild, O is where the kernel itself was built.
MAKEOVERRIDES := $(filter-out O=%,$(MAKEOVERRIDES))
unexport O
kbuild = $(MAKE) -C $(KDIR) M=$(MODULE_DIR) ARCH=$(ARCH) CROSS_COMPILE=$(CROSS_COMPILE) \
	$(if $(KCC),CC='$(KCC)')

module:
	@test -f $(KDIR)/Makefile || { echo "no kernel headers in $(KDIR); set KDIR" >&2; exit 1; }
	@mkdir -p $(MODULE_DIR)
	@find $(MODULE_DIR) -xtype l -delete
	@find Kbuild VERSION include kmod -type f \
		\( -name 'Kbuild*' -o -name VERSION -o -name '*.[chS]' -o -name '*.inc' \) \
		! -name probed.h | \
	while read -r file; do \
		test "$(MODULE_DIR)/$$file" -ef "$$file" || { \
			mkdir -p "$(MODULE_DIR)/$$(dirname "$$file")" && \
			ln -sf "$(TOP)/$$file" "$(MODULE_DIR)/$$file"; } || exit; \
	done
	+$(Q)$(kbuild) modules
	@for module in $(MODULE_DIR)/*.ko; do \
		cmp -s $$module $(O)/$${module##*/} || cp $$module $(O) || exit; \
	done

no-module:
	@echo "Skipping the module: $(KDIR_DEFAULT) has no kernel headers. Install them, or set KDIR." >&2

# Packaged headers name a signing key that they lack. They also lack the System.map that kbuild's
# own depmod needs.
SIGNING_KEY = $(shell sed -n 's/^CONFIG_MODULE_SIG_KEY="\(.*\)"/\1/p' $(KDIR)/.config 2>/dev/null)
CAN_SIGN = $(filter pkcs11:%,$(SIGNING_KEY))$(wildcard $(KDIR)/$(SIGNING_KEY) $(SIGNING_KEY))

install-module: module
	+$(Q)$(kbuild) INSTALL_MOD_PATH=$(DESTDIR) DEPMOD=true $(if $(CAN_SIGN),,CONFIG_MODULE_SIG_ALL=) \
		modules_install
	$(if $(DESTDIR),,PATH="$$PATH:/sbin"; depmod "$$(modinfo -F vermagic $(O)/kstrobe.ko | cut -d' ' -f1)")

# libelf's own needs differ from one version to the next.
STATIC_LIBS = -lyajl_s -lelf -lz -lm $(if $(shell $(CC) $(SYSROOT_FLAGS) -print-file-name=libzstd.a | grep /),-lzstd)
BUNDLE := $(O)/bundle

bundle: module
	+$(Q)$(MAKE) O=$(O)/static RECORD_ONLY=1 LIBS='$(STATIC_LIBS)' \
		CPPFLAGS='$(CPPFLAGS) -DKSTROBE_STATIC' LDFLAGS='$(LDFLAGS) -static -s -Wl,--gc-sections' \
		CFLAGS='$(CFLAGS) -g0 -ffunction-sections -fdata-sections' $(O)/static/kstrobe
	$(Q)install -d $(BUNDLE)/run
	$(Q)install -C -t $(BUNDLE) $(O)/static/kstrobe Documentation/examples/boot-init
	$(Q)$(STRIP) --strip-debug -o $(BUNDLE)/kstrobe.ko $(O)/kstrobe.ko
	@echo "The bundle is in $(BUNDLE)."

deb:
	@tools/deb $(O)/deb

bench:
	@tools/bench $(if $(HERE),--here)

demo test lint fuzz stress sweep:
	@tools/$@

test-all:
	@tools/test all

clean:
	rm -rf $(O)

help:
	@echo 'all      the command, the library and the module, in $$(O)'
	@echo 'user     the command and the library alone'
	@echo 'module   the module alone'
	@echo 'install  install them'
	@echo 'bundle   a static command and the module, for a board'
	@echo 'deb      Debian packages'
	@echo 'demo     draw a flame graph of xz in a guest'
	@echo 'test     run the tests on the host and in guests'
	@echo 'test-all run the full tier: every kernel, every JDK and the packages'
	@echo 'stress   ten minutes of storms on each debug kernel'
	@echo 'sweep    probe every function of three kernels'
	@echo 'lint     run the linters'
	@echo 'bench    measure cost beside the peers, in guests or with HERE=1 on this machine'
	@echo 'fuzz     fuzz the parsers, the validator and the walker'
	@echo
	@echo 'Variables: O KDIR KCC ARCH CROSS_COMPILE SYSROOT CC CFLAGS LDFLAGS PREFIX LIBDIR UNITDIR DESTDIR V'
	@echo 'To leave out a library, set NO_DEBUGINFOD, NO_JANSSON, NO_LIBCURL, NO_LIBDW, NO_LIBEVENT, NO_LIBIBERTY, NO_LIBKMOD,'
	@echo 'NO_LIBLZMA, NO_LIBPFM, NO_LIBTRACEEVENT, NO_NCURSES or NO_PROTOBUF_C to 1. RECORD_ONLY=1 leaves out them all.'

.PHONY: all install module no-module install-module bundle deb demo test test-all lint bench fuzz \
	stress sweep clean help
