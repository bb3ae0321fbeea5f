"""The compilers and the peer of random_kernels.py. Starting one costs more than a kernel, so they live long."""

import ctypes
import os
import re
import select
import struct
import subprocess
from pathlib import Path
from typing import Optional, Sequence

from libwavestep import BUILD
from random_kernel import LAYOUT, Kernel

PRELUDE = "".join(f"#define {name} {value}u\n" for name, value in LAYOUT.items())
PRELUDE += Path(__file__).with_name("random_kernel.h").read_text()
PEER_SECONDS = 120
MAX_SPIRV_WORDS = 1 << 17


def glsl_source(kernel: Kernel) -> str:
    return f"#version 450\n{PRELUDE}{kernel.text}"


def opencl_source(kernels: Sequence[Kernel]) -> str:
    return PRELUDE + "".join(kernel.text for kernel in kernels)


def compile_glsl(kernel: Kernel) -> bytes:
    words = (ctypes.c_uint32 * MAX_SPIRV_WORDS)()
    compiler = ctypes.CDLL(str(BUILD / "glsl_compiler.so"))
    count = compiler.compile_glsl(glsl_source(kernel).encode(), words, ctypes.c_size_t(len(words)))
    if not count:
        raise ValueError(f"glslang refuses seed {kernel.seed}")
    return ctypes.string_at(words, 4 * count)


def optimized_glsl(kernel: Kernel) -> Optional[bytes]:
    """None where spirv-opt gives up."""
    done = subprocess.run(
        ["spirv-opt", "-O", "-", "-o", "-"], input=compile_glsl(kernel), capture_output=True
    )
    return None if done.returncode else done.stdout


def optimized_opencl(source: Path, release: int = 15) -> Optional[bytes]:
    """None where llvm-spirv cannot translate what clang -O2 makes."""
    flags = ["-O2", "-fno-vectorize", "-fno-slp-vectorize", "-fno-jump-tables", "-w", "-cl-std=CL1.2"]
    command = [f"clang-{release}", "-S", "-emit-llvm", "-target", "spir64", *flags, str(source), "-o", "-"]
    assembly = subprocess.run(command, capture_output=True, check=True).stdout
    # llvm-spirv lacks `freeze`, and these kernels have nothing undefined to freeze.
    assembly = re.sub(rb"= freeze (<.*?>|\S+) (\S+)", rb"= bitcast \1 \2 to \1", assembly)
    bitcode = subprocess.run([f"llvm-as-{release}"], input=assembly, capture_output=True, check=True).stdout
    done = subprocess.run([f"llvm-spirv-{release}", "-o", "-"], input=bitcode, capture_output=True)
    return None if done.returncode else done.stdout


def lavapipe_manifest() -> Optional[Path]:
    return next(Path("/usr/share/vulkan/icd.d").glob("lvp_icd*.json"), None)


class Peer:
    """A Vulkan driver, in a process of its own."""

    def __init__(self, manifest: Path):
        # LLVM's optimizer would take most of the time.
        settings = dict(GALLIVM_PERF="nopt", LP_NUM_THREADS="0", MESA_SHADER_CACHE_DISABLE="true")
        self.environment = {**os.environ, **settings, "VK_ICD_FILENAMES": str(manifest)}
        self.process: Optional[subprocess.Popen[bytes]] = None

    def run(self, spirv: bytes, groups: int, buffers: Sequence[bytearray]) -> bool:
        """False where the driver crashed or hung."""
        pipe = subprocess.PIPE
        self.process = self.process or subprocess.Popen(
            [BUILD / "vulkan_peer"], stdin=pipe, stdout=pipe, env=self.environment
        )
        requests, answers = self.process.stdin, self.process.stdout
        assert requests and answers
        try:
            requests.write(
                b"".join([struct.pack("5I", len(spirv), *map(len, buffers), groups), spirv, *buffers])
            )
            requests.flush()
        except BrokenPipeError:
            pass
        if select.select([answers], [], [], PEER_SECONDS)[0]:
            results = [answers.read(len(buffer)) for buffer in buffers]
            if len(results[-1]) == len(buffers[-1]):
                for buffer, result in zip(buffers, results):
                    buffer[:] = result
                return True
        self.close()
        return False

    def close(self) -> None:
        if self.process:
            self.process.kill()
            self.process.wait()
        self.process = None
