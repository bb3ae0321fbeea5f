# The debugger. libedit is loaded when the prompt starts, so only its header is needed here.
BUILD_PACKAGES += libedit-dev
CLI_LIBS += -ldl
