include $(sort $(wildcard $(BR2_EXTERNAL_KSTROBE_PATH)/package/*/*.mk))
