# Speed and memory against the peers. It takes some minutes, most of them Oclgrind's.
BENCH_PACKAGES := oclgrind pocl-opencl-icd python3-pyopencl time

.PHONY: bench
bench: $(BUILD)/wavestep $(BUILD)/vulkan_peer
	WAVESTEP_BUILD=$(abspath $(BUILD)) $(PYTHON) bench/speed.py
