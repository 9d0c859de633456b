SUMMARY = "A profiler that unwinds user stacks in a kernel module: the command and the library"

require kstrobe.inc

DEPENDS = "elfutils yajl zlib"
RRECOMMENDS:${PN} = "kernel-module-kstrobe"

COMPATIBLE_HOST = "(x86_64|aarch64|i.86|arm).*-linux"
COMPATIBLE_HOST:libc-musl = "null"

inherit bash-completion

EXTRA_OEMAKE += "O=${B} PREFIX=${prefix} LIBDIR=${libdir} RECORD_ONLY=1 NO_LIBDW=0"

do_compile() {
	oe_runmake user
}

do_install() {
	oe_runmake DESTDIR=${D} install-user
}

FILES:${PN} += "${datadir}/zsh"
