"""--threads never changes the output."""

import numpy
import pytest

SOURCE = """
    #version 450
    layout(local_size_x = 32) in;
    layout(binding = 0) coherent buffer Out { int dst[]; };
    layout(push_constant) uniform Push { int which; };
    void main() {
        int id = int(gl_GlobalInvocationID.x);
        // Long enough that a second thread gets its share.
        int spin = id;
        for (int i = 0; i < 200; i++) spin = spin * 3 + 1;
        dst[8192 + id] = spin;
        switch (which) {
        case 0: dst[id] += id; break;
        case 1: atomicAdd(dst[id % 7], id); break;
        case 2: atomicMax(dst[id % 7], id % 1000 - 3); break;
        case 3: atomicXor(dst[id % 7], id * id); break;
        case 4: if (id % 64 == 0) atomicAdd(dst[0], 5); else if (id == 8191) atomicMin(dst[0], 9); break;
        case 5: dst[0] = id; break;
        case 6: dst[id] = id >= 32 ? dst[id - 32] + 1 : 0; break;
        case 7: dst[id * 3] = 1; break;
        }
    }
"""
IDS = numpy.arange(8192)


def expected(which):
    """For the kernels without a fault; the buffer starts as 2s."""
    dst = numpy.full(8192, 2)
    operations = [
        (numpy.add, IDS, IDS),
        (numpy.add, IDS % 7, IDS),
        (numpy.maximum, IDS % 7, IDS % 1000 - 3),
        (numpy.bitwise_xor, IDS % 7, IDS * IDS),
    ]
    operation, indices, values = operations[which]
    operation.at(dst, indices, values)
    return dst


@pytest.mark.parametrize("mode", ["fast", "checked"])
def test_threads_give_the_output_of_one(wavestep, mode):
    module = wavestep.compile("k.comp", SOURCE)
    for which in range(8):
        launch = wavestep.launch(
            module, groups=256, args={"dst": {"count": 16384, "fill": 2}, "which": which}
        )
        outputs = []
        for threads in (1, 3):
            done = wavestep(
                "run",
                launch,
                "--mode",
                mode,
                "--threads",
                threads,
                "--json",
                "--save",
                "dst=dst.bin",
                status=None,
            )
            outputs.append((done.returncode, done.stdout, (wavestep.directory / "dst.bin").read_bytes()))
        assert outputs[0] == outputs[1]
        if which < 4:
            numpy.testing.assert_array_equal(numpy.frombuffer(outputs[1][2], "i4")[:8192], expected(which))
