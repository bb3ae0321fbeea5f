# The OpenCL driver, and what it shares with the Vulkan driver.
DRIVER_COMMON_OBJECTS := $(patsubst %.c,$(BUILD)/%.o,$(wildcard drivers/common/*.c))
