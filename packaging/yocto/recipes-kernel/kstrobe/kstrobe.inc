LICENSE = "GPL-2.0-only"
LIC_FILES_CHKSUM = "file://COPYING;md5=b234ee4d69f5fce4486a80fdaf4a4263"

inherit externalsrc

EXTERNALSRC = "${KSTROBE_SOURCE}"
EXTERNALSRC_SYMLINKS = ""
PV = "${@oe.utils.read_file('${KSTROBE_SOURCE}/VERSION')}"

EXTRA_OEMAKE += "-C ${S}"

# The Makefile's "clean" would remove the checkout's own build directory.
CLEANBROKEN = "1"
