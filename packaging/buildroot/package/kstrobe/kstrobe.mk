################################################################################
#
# kstrobe
#
################################################################################

KSTROBE_SITE = $(BR2_EXTERNAL_KSTROBE_PATH)/../..
KSTROBE_SITE_METHOD = local
KSTROBE_OVERRIDE_SRCDIR_RSYNC_EXCLUSIONS = --exclude /build
KSTROBE_LICENSE = GPL-2.0
KSTROBE_LICENSE_FILES = COPYING
KSTROBE_INSTALL_STAGING = YES
KSTROBE_DEPENDENCIES = elfutils yajl zlib

KSTROBE_MAKE_OPTS = $(TARGET_CONFIGURE_OPTS) O=$(@D)/build PREFIX=/usr RECORD_ONLY=1 NO_LIBDW=0

define KSTROBE_BUILD_CMDS
	$(TARGET_MAKE_ENV) $(MAKE) -C $(@D) $(KSTROBE_MAKE_OPTS) user
endef

define KSTROBE_INSTALL_STAGING_CMDS
	$(TARGET_MAKE_ENV) $(MAKE) -C $(@D) $(KSTROBE_MAKE_OPTS) DESTDIR=$(STAGING_DIR) install-user
endef

define KSTROBE_INSTALL_TARGET_CMDS
	$(TARGET_MAKE_ENV) $(MAKE) -C $(@D) $(KSTROBE_MAKE_OPTS) DESTDIR=$(TARGET_DIR) install-user
endef

ifeq ($(BR2_PACKAGE_KSTROBE_MODULE),y)
define KSTROBE_LINUX_CONFIG_FIXUPS
	$(call KCONFIG_ENABLE_OPT,CONFIG_KALLSYMS)
endef

$(eval $(kernel-module))
endif

$(eval $(generic-package))
