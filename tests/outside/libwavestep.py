"""The part of libwavestep's public interface that the outside suites need, through ctypes."""

import ctypes
import json
import os
from ctypes import POINTER, c_bool, c_char_p, c_float, c_int32, c_size_t, c_uint32, c_uint64, c_void_p
from enum import IntEnum
from pathlib import Path
from typing import Any, Iterator, Mapping, Optional, Sequence

BUILD = Path(os.environ.get("WAVESTEP_BUILD", Path(__file__).resolve().parents[2] / "build"))
UNIMPLEMENTED = 3

# Where a sanitizer was preloaded for the library's sake, the compilers that it starts do without.
os.environ.pop("LD_PRELOAD", None)

Triple = tuple[int, int, int]
Report = dict[str, Any]


class Kind(IntEnum):
    BUFFER = 0
    LOCAL = 1
    VALUE = 2
    CONSTANT = 3
    IMAGE = 4
    SAMPLER = 5


class Error(ctypes.Structure):
    _fields_ = [("status", c_int32), ("message", ctypes.c_char * 4096)]


class Constant(ctypes.Structure):
    _fields_ = [("id", c_uint32), ("bits", c_uint64)]


class Parameter(ctypes.Structure):
    _fields_ = [
        ("name", c_char_p),
        *((name, c_int32) for name in ("kind", "position", "set", "binding", "spec_id")),
        *((name, c_uint32) for name in ("elements", "offset", "size")),
        ("used", c_bool),
        ("read_only", c_bool),
    ]


class Image(ctypes.Structure):
    _fields_ = [
        ("format", c_char_p),
        *((name, c_uint32) for name in ("width", "height", "depth", "layers", "samples", "levels")),
        ("layout", c_void_p),
        ("swizzle", c_char_p),
    ]


class Sampler(ctypes.Structure):
    _fields_ = [
        *((name, c_int32) for name in ("mag_filter", "min_filter", "mip_filter")),
        ("address", c_int32 * 3),
        ("unnormalized", c_bool),
        ("border", c_uint32 * 4),
        ("compare", c_int32),
        *((name, c_float) for name in ("lod_bias", "min_lod", "max_lod")),
    ]


class Refusal(Exception):
    """A call failed. `status` is a ws_status."""

    def __init__(self, error: Error):
        super().__init__(error.message.decode(errors="replace"))
        self.status: int = error.status


class Library:
    """Frees every handle that it made when its `with` block ends."""

    def __init__(self) -> None:
        self.c = ctypes.CDLL(str(BUILD / "libwavestep.so"))
        self.c.ws_kernel_parameter.restype = POINTER(Parameter)
        self.c.ws_kernel_local_size.restype = c_bool
        self.c.ws_report_json.restype = POINTER(ctypes.c_char)
        self.handles: list[tuple[str, c_void_p]] = []

    def __enter__(self) -> "Library":
        return self

    def __exit__(self, *_: object) -> None:
        while self.handles:
            kind, handle = self.handles.pop()
            self.c[f"ws_{kind}_free"](handle)

    def call(self, name: str, *arguments: Any, result: Any = c_bool) -> Any:
        function, error = self.c[f"ws_{name}"], Error()
        function.restype = result
        value = function(*arguments, ctypes.byref(error))
        if not value:
            raise Refusal(error)
        return value

    def make(self, kind: str, name: str, *arguments: Any) -> c_void_p:
        handle = c_void_p(self.call(name, *arguments, result=c_void_p))
        self.handles.append((kind, handle))
        return handle

    def module(self, spirv: bytes, name: str) -> c_void_p:
        return self.make("module", "module_from_spirv", spirv, c_size_t(len(spirv)), name.encode())

    def open_module(self, path: Path) -> c_void_p:
        return self.make("module", "module_open", bytes(path), None, None)

    def buffer(self, memory: bytearray) -> c_void_p:
        address = ctypes.addressof(ctypes.c_char.from_buffer(memory)) if memory else None
        return self.make("buffer", "buffer_create", c_void_p(address), c_size_t(len(memory)))


class Dispatch:
    """A kernel with its arguments. The bytearrays that it is given must keep their size while it lives."""

    def __init__(self, library: Library, module: c_void_p, entry: str, constants: Mapping[int, int]):
        listed = (Constant * len(constants))(*constants.items())
        self.library = library
        self.kernel = library.make(
            "kernel", "kernel_create", module, entry.encode(), listed, c_size_t(len(constants))
        )
        self.handle = library.make("dispatch", "dispatch_create", self.kernel)
        self.buffers: dict[int, c_void_p] = {}

    def parameters(self) -> Iterator[tuple[int, Parameter]]:
        index = 0
        while parameter := self.library.c.ws_kernel_parameter(self.kernel, c_size_t(index)):
            yield index, parameter.contents
            index += 1

    def fixes_local_size(self) -> bool:
        return bool(self.library.c.ws_kernel_local_size(self.kernel, (c_uint32 * 3)()))

    def _set(self, what: str, index: int, *arguments: Any) -> None:
        self.library.call(f"dispatch_set_{what}", self.handle, c_size_t(index), *arguments)

    def _buffer_over(self, memory: bytearray) -> c_void_p:
        """One handle for each piece of memory, so that the checks see two bindings of it as one."""
        if id(memory) not in self.buffers:
            self.buffers[id(memory)] = self.library.buffer(memory)
        return self.buffers[id(memory)]

    def set_buffer(self, index: int, element: int, memory: bytearray, offset: int, size: int) -> None:
        self._set("buffer", index, element, self._buffer_over(memory), c_size_t(offset), c_size_t(size))

    def set_image(self, index: int, element: int, memory: bytearray, image: Image) -> None:
        self._set("image", index, element, self._buffer_over(memory), ctypes.byref(image))

    def set_sampler(self, index: int, element: int, sampler: Sampler) -> None:
        self._set("sampler", index, element, ctypes.byref(sampler))

    def set_value(self, index: int, value: bytes) -> None:
        self._set("value", index, value, c_size_t(len(value)))

    def run(self, groups: Sequence[int], local: Optional[Triple], options: Mapping[str, object]) -> Report:
        library, triple = self.library, c_uint32 * 3
        library.call("dispatch_set_grid", self.handle, 3, triple(*groups), local and triple(*local), None)
        settings = library.make("options", "options_create")
        for key, value in options.items():
            library.call("options_set", settings, key.encode(), str(value).encode())
        text = library.c.ws_report_json(library.make("report", "dispatch_run", self.handle, settings))
        report: Report = json.loads(ctypes.string_at(text))
        ctypes.CDLL(None).free(text)
        return report


def describe_finding(finding: Mapping[str, Any]) -> str:
    place = f"{finding.get('file')}:{finding.get('line')}"
    return f"{place}: {finding['severity']}: {finding['kind']}: {finding['message']}"
