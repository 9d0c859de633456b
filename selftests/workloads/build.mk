# SPDX-License-Identifier: GPL-2.0-only
# The programs that the tests profile. One whose toolchain is missing is left out, and
# its tests then skip.

W := $(OUT)/workloads
WORK_FLAGS := -O2 -fomit-frame-pointer -D_GNU_SOURCE -pthread $(SYSROOT_FLAGS)
CPU := $(subst arm64,aarch64,$(ARCH))
OBJCOPY := $(CROSS_COMPILE)objcopy
MUSL := $(SYSROOT)/usr/lib/$(CPU)-linux-musl
RUSTC := $(wildcard /usr/bin/rustc)
have = $(shell command -v $(1))

# $(call workload,NAME,SOURCES,FLAGS)
define workload
WORKLOADS += $(W)/$(1)
$(W)/$(1): $(addprefix workloads/,$(2)) workloads/work.h workloads/build.mk | $(W)
	$$(call show,CC)
	$(Q)$(or $(4),$(CC)) $(WORK_FLAGS) -o $$@ $(addprefix workloads/,$(2)) $(3)
endef
add = $(eval $(call workload,$(1),$(2),$(3),$(4)))
comma := ,
to_linker = $(addprefix -Wl$(comma),$(1))

NO_CFI := -fno-asynchronous-unwind-tables -fno-unwind-tables
PLUGIN := -L$(W) -lone $(call to_linker,-rpath='$$$$ORIGIN' -z$(comma)lazy)

$(call add,deep,deep.c,-DPAD=64)
$(call add,deep-512,deep.c,-DPAD=512)
$(call add,deep-fp,deep.c,-fno-omit-frame-pointer)
$(call add,deep-calls,deep.c,-DCALLS)
$(call add,chores,chores.c,-static)
$(call add,peak,peak.c)
$(call add,pauses,pauses.c,-O0)
$(call add,frames,frames.c handmade.S bare.S,-g)
$(call add,frames-rows,frames.c handmade.S bare.S rows.S,-DROUND_FILE='"$(W)/round.bin"')
$(call add,signals,signals.c)
$(call add,fibers,fibers.c bare.S)
$(call add,fibers-static,fibers.c bare.S,-static -s)
$(call add,counted,counted.c)
$(call add,resident,resident.c)
$(call add,changing,changing.c)
$(call add,fuse,fuse.c)
$(call add,process,process.c)
$(call add,jit,jit.c)
$(call add,generated,generated.c generated_code.S)
$(call add,remapped,remapped.c)
$(call add,bushy,bushy.c)
$(call add,novel,novel.c)
$(call add,unruly,unruly.c)
$(call add,tidy,tidy.c)
$(call add,probed,probed.c)
$(call add,probed-g,probed.c,-g)
$(call add,fields,fields.c)
$(call add,heap,heap.c)
$(call add,bank,../../Documentation/examples/bank.c)
$(call add,lookup,../../Documentation/examples/lookup.c)
$(call add,server,../../Documentation/examples/server.c)
$(call add,leaving,leaving.c leaving_asm.S)
$(call add,libhold.so,hold.c,-shared -fPIC)
$(call add,libloader.so,loader.c,-shared -fPIC $(call to_linker,-rpath='$$$$ORIGIN'))
$(call add,libone.so,plugin.c,-shared -fPIC -DHOT=hot_one)
$(call add,libtwo.so,plugin.c,-shared -fPIC -DHOT=hot_two)
# GNU ld's build id leaves the symbols out, so those two share one.
$(call add,libother.so,plugin.c,-shared -fPIC -DHOT=hot_two $(call to_linker,--build-id=0x$(shell printf %040d 2)))
$(call add,library,library.c,$(PLUGIN))
$(call add,library-rpath,library.c,$(PLUGIN) $(call to_linker,--disable-new-dtags))
$(call add,harness,../../Documentation/examples/harness.c,-Wall -Wextra -I$(TOP)/include/uapi)

$(call add,chain,chain.c)
$(call add,chain-g,chain.c,-g)
# A static C library puts its DWARF far from the pages that it maps.
$(call add,chain-padded,chain.c,-g -static)
$(call add,chain-one,chain.c,-no-pie -DHOT=hot_one)
$(call add,chain-two,chain.c,-no-pie -DHOT=hot_two)
$(call add,chain-stripped,chain.c,-s -rdynamic -fno-toplevel-reorder)
$(call add,chain-64k,chain.c,$(call to_linker,-z$(comma)max-page-size=65536 -z$(comma)separate-code))
$(call add,chain-segments,chain.c,-ffunction-sections -T workloads/segments.ld)
$(call add,chain-static,chain.c,-static $(call to_linker,--no-eh-frame-hdr))
$(call add,chain-debug-frame,chain.c,$(NO_CFI) -g)
$(call add,chain-no-cfi,chain.c,$(NO_CFI))
$(call add,chain-no-cfi-fp,chain.c,$(NO_CFI) -fno-omit-frame-pointer)
$(call add,chain-no-cfi-stripped,chain.c,$(NO_CFI) -s)
$(call add,chain-protected,chain.c,$(if $(filter arm64,$(ARCH)),-mbranch-protection=standard,-fcf-protection))

$(W)/library $(W)/library-rpath: $(W)/libone.so
$(W)/frames-rows: $(W)/round.bin

# A compiler finds another linker as "ld" in a directory of its own.
define with_linker
$(call add,chain-$(1),chain.c,-B$(W)/.$(1))
$(call add,remapped-$(1),remapped.c,-B$(W)/.$(1))
$(call add,library-$(1),library.c,-B$(W)/.$(1) $(PLUGIN))
$(W)/chain-$(1) $(W)/remapped-$(1) $(W)/library-$(1): $(W)/libone.so | $(W)/.$(1)/ld
$(W)/.$(1)/ld:
	$(Q)mkdir -p $$(@D) && ln -sf $(call have,ld.$(1)) $$@ && ln -sf ld $$@.$(1)
endef
$(foreach linker,lld mold,$(if $(call have,ld.$(linker)),$(eval $(call with_linker,$(linker)))))

ifneq ($(wildcard $(MUSL)/libc.a),)
MUSL_FLAGS := -nostdinc -isystem $(subst /lib/,/include/,$(MUSL)) -nostdlib $(MUSL)/crti.o
$(call add,library-musl,library.c plugin.c,-DHOT=unused $(MUSL_FLAGS) $(MUSL)/Scrt1.o -L$(MUSL) -lc \
	$(MUSL)/crtn.o -lgcc $(call to_linker,-dynamic-linker=/lib/ld-musl-$(CPU).so.1))
$(call add,heap-musl,heap.c,$(MUSL_FLAGS) $(MUSL)/Scrt1.o -L$(MUSL) -lc $(MUSL)/crtn.o -lgcc \
	$(call to_linker,-dynamic-linker=/lib/ld-musl-$(CPU).so.1))
$(call add,signals-musl,signals.c,-static $(MUSL_FLAGS) $(MUSL)/crt1.o $(MUSL)/libc.a $(MUSL)/crtn.o -lgcc)
endif

ifneq ($(call have,$(CROSS_COMPILE)g++),)
$(call add,shapes,shapes.cc,,$(CROSS_COMPILE)g++)
$(call add,heap-new,heap_new.cc,,$(CROSS_COMPILE)g++)
$(call add,service,service.cc,-std=c++20,$(CROSS_COMPILE)g++)
$(call add,flow,flow.cc,-static-libstdc++ -static-libgcc $(call to_linker,-z$(comma)lazy),$(CROSS_COMPILE)g++)
endif

ifneq ($(and $(call have,clang),$(call have,ld.lld)),)
$(call add,chain-clang,chain.c,-g -fuse-ld=lld,clang --target=$(CPU)-linux-gnu)
endif

# Builds for one machine can share the compiled standard library.
GO_CACHE ?= $(O)/go-cache

ifneq ($(call have,go),)
WORKLOADS += $(W)/chain-go $(W)/chain-go-stripped
$(W)/chain-go $(W)/chain-go-stripped: workloads/chain.go | $(W)
	$(call show,GO)
	$(Q)CGO_ENABLED=0 GOARCH=$(subst x86_64,amd64,$(ARCH)) GOCACHE=$(GO_CACHE) GOPATH=$(O)/go \
		go build $(if $(findstring stripped,$(@F)),-ldflags='-s -w') -o $@ $<

GO_BUILD := GOARCH=$(subst x86_64,amd64,$(ARCH)) GOCACHE=$(GO_CACHE) GOPATH=$(O)/go go build
WORKLOADS += $(W)/growing-go $(if $(call have,ld.lld),$(W)/growing-go-lld)
WORKLOADS += $(W)/cgo
$(W)/cgo: $(wildcard workloads/cgo/*) | $(W)
	$(call show,GO)
	$(Q)cd workloads/cgo && GO111MODULE=off CGO_ENABLED=1 CC='$(CC) $(SYSROOT_FLAGS)' $(GO_BUILD) -buildvcs=false -o $@
$(W)/growing-go: workloads/growing.go | $(W)
	$(call show,GO)
	$(Q)CGO_ENABLED=0 $(GO_BUILD) -o $@ $<
$(W)/growing-go-lld: workloads/growing.go | $(W)/.lld/ld
	$(call show,GO)
	$(Q)CGO_ENABLED=1 CC='$(CC) $(SYSROOT_FLAGS)' $(GO_BUILD) -buildmode=pie \
		-ldflags='-linkmode=external -extldflags "-B$(W)/.lld -fuse-ld=lld"' -o $@ $<
endif

# Only Debian's rustc can use the standard library in a Debian sysroot.
ifneq ($(RUSTC),)
WORKLOADS += $(W)/chain-rust
$(W)/chain-rust: workloads/chain.rs | $(W)
	$(call show,RUSTC)
	$(Q)$(RUSTC) -O --target $(CPU)-unknown-linux-gnu --sysroot $(SYSROOT)/usr -C linker=$(CC) \
		-C strip=debuginfo -o $@ $<
endif

JDK := $(firstword $(wildcard $(SYSROOT)/usr/lib/jvm/*/include/jni.h))
ifneq ($(and $(call have,javac),$(JDK)),)
$(call add,libcallback.so,callback.c,-shared -fPIC -I$(dir $(JDK)) -I$(dir $(JDK))linux)
WORKLOADS += $(W)/java
$(W)/java: $(wildcard workloads/java/*.java) | $(W)
	$(call show,JAVAC)
	$(Q)rm -rf $@ $@.new && mkdir $@.new && cp $^ $@.new && \
		javac --release 11 -XDstringConcat=inline -Xlint:all -Werror -d $@.new $^ && mv $@.new $@
endif

COPIED := $(addprefix $(W)/,real.sh survey.sh storm.sh commotion.sh mixed.py calls.py service.py functions.py \
	chain.js calls.js process.c frames.c probed.c work.h)
WORKLOADS += $(COPIED) $(W)/harness.py
$(COPIED): $(W)/%: workloads/% | $(W)
	$(Q)cp $< $@
$(W)/harness.py: $(TOP)/Documentation/examples/harness.py | $(W)
	$(Q)cp $< $@

# system/manual follows these pages.
MANUAL := $(patsubst $(TOP)/%,$(W)/manual/%,$(TOP)/README.md \
	$(wildcard $(TOP)/Documentation/howto/*.md $(TOP)/Documentation/examples/*))
WORKLOADS += $(MANUAL)
$(MANUAL): $(W)/manual/%: $(TOP)/%
	$(Q)install -D $< $@

# A large program with no CFI
ifneq ($(wildcard $(SYSROOT)/bin/busybox),)
WORKLOADS += $(W)/busybox
$(W)/busybox: $(SYSROOT)/bin/busybox | $(W)
	$(Q)cp $< $@
endif

# For rows.S: 20,000 times "the CFA is 16 bytes further; advance by one".
$(W)/round.bin: | $(W)
	$(Q)perl -e 'print pack("C*", 14, $$_ * 16 % 128 + 128, $$_ / 8 % 128 + 128, $$_ / 1024, 65) for 1..20000' >$@

$(W):
	$(Q)mkdir -p $@
