SUMMARY = "A profiler that unwinds user stacks in a kernel module: the module"

inherit module

require kstrobe.inc

COMPATIBLE_HOST = "(x86_64|aarch64).*-linux"

# The class gives make the kernel's build directory as O. These come after that, and so replace it.
KSTROBE_ARGUMENTS = "O=${B} KDIR=${STAGING_KERNEL_BUILDDIR}"
MAKE_TARGETS = "${KSTROBE_ARGUMENTS} module"
MODULES_INSTALL_TARGET = "${KSTROBE_ARGUMENTS} DESTDIR=${D} install-module"
MODULES_MODULE_SYMVERS_LOCATION = "module"

RPROVIDES:${PN} += "kernel-module-kstrobe"
