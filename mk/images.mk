# PNG files for images, and the tools of tests/outside/random_kernels.py.
BUILD_PACKAGES += libpng-dev
TEST_PACKAGES += glslang-dev libvulkan-dev mesa-vulkan-drivers
PACKAGE_CFLAGS += $(patsubst -I%,-isystem %,$(shell $(PKG_CONFIG) --cflags libpng 2>/dev/null))
LIBS += $(shell $(PKG_CONFIG) --libs libpng 2>/dev/null)

.PHONY: random-kernel-tools
random-kernel-tools: $(BUILD)/libwavestep.so $(BUILD)/vulkan_peer $(BUILD)/glsl_compiler.so
test: random-kernel-tools

# Both without CFLAGS, since a sanitizer would report on other people's code.
$(BUILD)/vulkan_peer: tests/outside/vulkan_peer.c
	@mkdir -p $(@D)
	$(CC) -std=c11 -O1 -Wall $< $(shell $(PKG_CONFIG) --cflags --libs vulkan) -o $@

$(BUILD)/glsl_compiler.so: tests/outside/glsl_compiler.c
	@mkdir -p $(@D)
	$(CC) -std=c11 -O1 -Wall -shared -fPIC $< -Wl,--exclude-libs,ALL,--start-group \
		$(shell $(PKG_CONFIG) --libs spirv glslang) -lglslang-default-resource-limits -Wl,--end-group -lstdc++ -o $@
