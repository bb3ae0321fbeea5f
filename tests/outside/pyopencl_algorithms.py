#!/usr/bin/python3
"""PyOpenCL's sum, scan and radix sort against numpy. Run it under `wavestep exec`."""

import sys

import numpy
import pyopencl
import pyopencl.array
from pyopencl.algorithm import RadixSort
from pyopencl.scan import InclusiveScanKernel


def main() -> int:
    context = pyopencl.create_some_context(interactive=False)
    values = numpy.random.default_rng(1).integers(0, 1024, 10000).astype(numpy.int32)
    array = pyopencl.array.to_device(pyopencl.CommandQueue(context), values)

    scanned = array.copy()
    InclusiveScanKernel(context, numpy.int32, "a + b", neutral="0")(scanned)
    (ordered,), _ = RadixSort(context, "int *a", key_expr="a[i]", sort_arg_names=["a"])(array, key_bits=10)
    outcomes = {
        "sum": pyopencl.array.sum(array).get() == values.sum(),
        "scan": numpy.array_equal(scanned.get(), values.cumsum()),
        "sort": numpy.array_equal(ordered.get(), numpy.sort(values)),
    }
    for name, matches in outcomes.items():
        print(name, "matches numpy" if matches else "DIFFERS")
    return 0 if all(outcomes.values()) else 1


if __name__ == "__main__":
    sys.exit(main())
