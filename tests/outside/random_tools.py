"""The compilers and the peers of random_kernels.py. Starting one is slow, so they live long."""

import contextlib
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


def run_on_pocl(kernel: Kernel, buffers: Sequence[bytearray]) -> bool:
    """The OpenCL C form. False where PyOpenCL or PoCL is missing."""
    try:
        import pyopencl
    except ImportError:
        return False
    platform = next((each for each in pyopencl.get_platforms() if "Portable" in each.name), None)
    if not platform:
        return False
    context = pyopencl.Context(platform.get_devices())
    queue = pyopencl.CommandQueue(context)
    program = pyopencl.Program(context, opencl_source([kernel])).build("-w")
    memories = [pyopencl.Buffer(context, pyopencl.mem_flags.COPY_HOST_PTR, hostbuf=host) for host in buffers]
    entry = getattr(program, f"k{kernel.seed}")
    entry(queue, [kernel.groups * kernel.local_size], [kernel.local_size], *memories[: entry.num_args])
    for host, memory in zip(buffers, memories):
        pyopencl.enqueue_copy(queue, host, memory)
    return True


class Peer:
    """A Vulkan driver, in a process of its own."""

    def __init__(self, manifest: Path, optimizes: bool = False):
        settings = dict(VK_ICD_FILENAMES=str(manifest), LP_NUM_THREADS="0", MESA_SHADER_CACHE_DISABLE="true")
        # For a small kernel, LLVM's optimizer would take most of the time.
        self.environment = {**os.environ, **settings, "GALLIVM_PERF": "" if optimizes else "nopt"}
        self.process: Optional[subprocess.Popen[bytes]] = None

    def run(
        self, spirv: bytes, groups: Sequence[int], buffers: Sequence[bytearray], submits: int = 1
    ) -> Optional[float]:
        """The seconds that the last submit took. None where the driver crashed or hung."""
        pipe = subprocess.PIPE
        self.process = self.process or subprocess.Popen(
            [BUILD / "vulkan_peer"], stdin=pipe, stdout=pipe, env=self.environment
        )
        requests, answers = self.process.stdin, self.process.stdout
        assert requests and answers
        sizes = [*map(len, buffers), 0, 0][:3]
        with contextlib.suppress(BrokenPipeError):
            requests.write(
                b"".join([struct.pack("8I", len(spirv), *sizes, *groups, submits), spirv, *buffers])
            )
            requests.flush()
        if select.select([answers], [], [], PEER_SECONDS)[0]:
            seconds = bytearray(8)
            if all(answers.readinto(part) == len(part) for part in (seconds, *buffers)):  # type: ignore
                return float(struct.unpack("d", seconds)[0])
        self.close()
        return None

    def time(self, spirv: bytes, groups: Sequence[int], buffers: Sequence[bytearray]) -> float:
        """After a first submit, in which the driver compiles."""
        seconds = self.run(spirv, groups, buffers, submits=2)
        if seconds is None:
            raise RuntimeError("the peer crashed or hung")
        return seconds

    def close(self) -> None:
        if self.process:
            self.process.kill()
            self.process.wait()
        self.process = None
