"""`wavestep debug`, from a script and through a pseudo-terminal."""

import os
import pty
import re
import select
import signal
import subprocess
import termios
import time

import debug_kernels
import pytest
from conftest import BUILD, ROOT

PROMPT = "(wavestep) "
MARK = "123456789 = 123456789\n"


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("debug")
    debug_kernels.write_all(folder)
    return folder


def answers(launch, *commands, flags=(), status=0):
    """What each command prints. One string may hold several, with ';' between them."""
    script = "".join(f"p 123456789\n{command.replace(';', chr(10))}\n" for command in commands)
    command = [BUILD / "wavestep", "debug", launch.name, *map(str, flags)]
    done = subprocess.run(
        command, input=script, cwd=launch.parent, capture_output=True, text=True, timeout=300
    )
    assert done.returncode == status, done.stdout + done.stderr
    return [answer.rstrip("\n") for answer in done.stdout.split(MARK)[1:]]


def where(answer):
    """The workgroup, wave and line of the last stop."""
    return tuple(map(int, re.findall(r"workgroup (\d+), wave (\d+), .* at \S+:(\d+)", answer)[-1]))


def lines(stops):
    return [where(stop)[2] for stop in stops]


def lanes(answer):
    return [cell for row in re.findall(r"^  lanes? \S+(.*)", answer, re.M) for cell in row.split()]


def numbers(values):
    return [str(value) for value in values]


def value(answer):
    return answer.rsplit(" = ", 1)[1]


# Moving


def test_step_enters_calls_and_visits_both_sides_of_a_branch(folder):
    trip = [17, 8, 9, 17, 16]
    stops = answers(folder / "calls.yaml", *["step"] * 20)
    assert lines(stops) == [15, 16, *trip, *trip, 18, 19, 20, 21, 22, 23, 25, 26]
    assert "lanes 0-7," in stops[-3] and "lanes 8-31," in stops[-2] and "lanes 0-31," in stops[-1]


def test_next_and_finish_in_both_directions(folder):
    stops = answers(folder / "calls.yaml", "n 3", "n", "n", "s", "fin", "rs", "rf", "n 2", "rn", "rn", "rn")
    assert lines(stops) == [17, 16, 17, 8, 17, 9, 17, 18, 16, 17, 17]


def test_stepi_follows_the_spirv(folder):
    stops = answers(folder / "calls.yaml", "advance 8", "si", "si", "si", "rsi", "rsi")
    assert [re.search(r"Op\w+", stop)[0] for stop in stops[1:]] == [
        "OpIMul",
        "OpStore",
        "OpLoad",
        "OpStore",
        "OpIMul",
    ]


def test_barrier_brings_the_whole_workgroup(folder):
    first, waves, tile, second, back = answers(
        folder / "calls.yaml", "barrier", "waves", "p tile[63]", "bar", "rb"
    )
    assert [where(stop) for stop in (first, second, back)] == [(0, 0, 20), (1, 0, 20), (0, 0, 20)]
    assert "wave 0  line 20   lanes 0-31  waits at the barrier for wave 1" in waves
    assert value(tile) == str(3 * 63 + 1)


@pytest.mark.parametrize("kernel", ["calls", "bare"])
@pytest.mark.parametrize("move, count", [("step", 50), ("next", 38), ("stepi", 200), ("barrier", 2)])
def test_steps_forward_and_back_restore_the_state(folder, kernel, move, count):
    state = "checksum;time;frame;locals;divergence;lds;buffers"
    # After `stepi`, `frame` shows the instruction too, so even the first state follows a step.
    commands = [f"reverse-{move}", state, *[move, state] * count, *[f"reverse-{move}", state] * count]
    states = answers(folder / f"{kernel}.yaml", *commands)[1::2]
    assert len(set(states)) == count + 1
    assert states == states[::-1]


def test_a_search_backward_finds_the_stops_of_the_way_forward(folder):
    forward = answers(folder / "calls.yaml", *["step;time"] * 19)
    moment = re.search(r"(\d+) wave instructions", forward[-1])[1]
    backward = answers(folder / "calls.yaml", f"goto {moment}", *["reverse-step;time"] * 18)
    assert backward[1:] == forward[-2::-1]


def test_the_far_past_is_as_it_was(folder):
    """Past many checkpoints, with a buffer that changes all the time."""
    times = [50, 40_000, 333_333, 700_001]
    visits = [f"goto {each};checksum;print results[3];print i" for each in times]
    seen = answers(folder / "endless.yaml", *visits, *reversed(visits), *visits)
    assert len(set(seen)) == len(times)
    assert seen[:4] == seen[7:3:-1] == seen[8:]


def test_both_ends_of_the_run_keep_the_prompt(folder):
    start, end, again, result, back = answers(folder / "calls.yaml", "rs", "c", "s", "p results[64]", "rs")
    assert "beginning" in start and where(start) == (0, 0, 14)
    assert end == again == "The run has finished."
    assert value(result) == str(3 * 127 + 1)
    assert where(back) == (1, 1, 26)


def test_loops_on_one_line_and_bare_jumps_are_stops(tmp_path):
    source = """#version 450
    layout(local_size_x = 4) in;
    layout(binding = 0) buffer Output { uint results[]; };
    void main() {
        uint id = gl_LocalInvocationID.x, x = 0;
        for (uint i = 0; i < 2; i++) x += 5;
        if (id == 3)
            return;
        { uint x = 7; results[id] = x; }
        results[id] += x;
    }
    """
    launch = debug_kernels.write_launch(tmp_path, "k", source, groups=1, args={"results": {"count": 4}})
    *stops, x = answers(launch, *["s"] * 7, "p x")
    assert lines(stops) == [6, 6, 6, 7, 8, 9, 10] and "lane 3," in stops[4]
    assert x == "x = 10  (lane 3 inactive)"


# Stopping


def test_a_breakpoint_stops_each_wave_once_in_both_directions(folder):
    stops = answers(folder / "calls.yaml", "break 14", *["continue"] * 5, *["reverse-continue"] * 4)[1:]
    order = [(0, 0, 14), (0, 1, 14), (1, 0, 14), (1, 1, 14)]
    assert stops[4] == "The run has finished."
    assert [where(stop) for stop in stops[:4] + stops[5:]] == order + order[::-1]


def test_a_return_into_a_line_and_the_end_of_an_else_are_no_hits(folder):
    _, listed = answers(folder / "calls.yaml", "b 17;b 25;b scaled;c 1000", "info breakpoints")
    assert re.findall(r"hit (\d+)", listed) == ["8", "4", "8"]


@pytest.mark.parametrize(
    "condition, group, wave, lane",
    [
        ("if sum == 3 * 100 + 1", 1, 1, 4),
        ("wave 1", 0, 1, 0),
        ("group 1 lane 9", 1, 0, 9),
        ("workgroup 1 if wave == 1 && lane > 29", 1, 1, 30),
        ("if gl_GlobalInvocationID.x == 77", 1, 0, 13),
    ],
)
def test_conditions(folder, condition, group, wave, lane):
    stop, focus = answers(folder / "calls.yaml", f"break 19 {condition};continue", "lane")
    assert where(stop) == (group, wave, 19) and focus.startswith(f"lane {lane} ")


def test_delete_disable_and_temporary_breakpoints(folder):
    stops = answers(
        folder / "calls.yaml", "tbreak 15;b 19;b 21;c", "disable 2;c", "enable;d 3 9;c", "d 3;c", "clear 19;c"
    )
    assert [where(stop) for stop in stops[:4]] == [(0, 0, 15), (0, 0, 21), (0, 1, 21), (1, 0, 19)]
    assert stops[4] == "The run has finished."


def test_watchpoints(folder):
    written, read, back, result, variable = answers(
        folder / "calls.yaml",
        "awatch tile[40];c",
        "c",
        "rc 2",
        "delete;watch results if results[70] != 0;c",
        "delete;restart;s;watch sum;c 2",
    )
    assert "tile[40] was written at line 19 by lane 8 of wave 1 in workgroup 0: undefined -> 121" in written
    assert "tile[40] was read at line 21 by lane 23 of wave 0 in workgroup 0: 121" in read
    assert "about to be written" in back and where(back) == (0, 1, 19)
    assert "results[71] was written at line 23 by lanes 0-7 of wave 0 in workgroup 1: 0 -> 361" in result
    assert "sum was written at line 17 by lanes 0-31 of wave 0 in workgroup 0: 0 -> 31" in variable


def test_who_runs_back_to_the_store(folder):
    early, buffer, lds, never, still = answers(
        folder / "calls.yaml", "who tile[3]", "c;who results[41]", "who tile[22]", "who numbers[3]", "frame"
    )
    assert early == "Nothing has written tile[3] so far."
    assert "line 25 by lane 9 of wave 1 in workgroup 0: 0 -> -67" in buffer
    assert "line 19 by lane 22 of wave 0 in workgroup 0: undefined -> 67" in lds
    assert "Nothing has written" in never and where(still) == where(lds)


def test_findings_stop_a_run_in_both_directions():
    race, end, back, again = answers(
        ROOT / "examples/tile_sum.yaml", "c", "c", "rc", "restart;catch off;c", status=1
    )
    assert "data-race" in race and where(race) == (0, 0, 15) and back == race
    assert "total[0] is 96, not 128" in end
    assert "data-race" in again and again.endswith("The run has finished.")


def test_the_command_that_check_prints_goes_to_its_finding(wavestep):
    printed = wavestep("check", ROOT / "examples/tile_sum.yaml", status=1).stdout
    arguments = re.search(r"wavestep (debug .*--finding data-race\S*)", printed)[1].split()
    session = wavestep(*arguments, input="", status=1).stdout
    assert "data-race" in session and where(session)[2] == 15


def test_two_races_of_one_line_have_a_command_each(wavestep):
    source = """#version 450
    layout(local_size_x = 1) in;
    layout(binding = 0) buffer B { uint v[]; };
    void main() {
        uint group = gl_WorkGroupID.x;
        if (group == 0) v[0] = 1;
        if (group == 1) v[1] = 2;
        if (group >= 2) v[group] = v[group - 2];
    }
    """
    launch = wavestep.launch("k.comp", source, groups=4, args={"v": {"count": 4}})
    findings = wavestep.json("check", launch, "--waves", 32, status=1)["findings"]
    commands = [each["debug"].split()[1:] for each in findings if each["kind"] == "data-race"]
    stops = [where(wavestep(*command, input="", status=1).stdout) for command in commands]
    assert stops == [(2, 0, 8), (3, 0, 8)]


@pytest.mark.parametrize(
    "statement, kind",
    [
        ("results[id + 40] = 1;", "out-of-bounds"),
        ("uint unset; results[id] = unset;", "uninitialized"),
        ("if (id < 32) barrier();", "barrier-divergence"),
        ("while (results[0] == 0) {}", "hang"),
    ],
)
def test_each_kind_of_finding_is_a_place(tmp_path, statement, kind):
    source = f"""#version 450
    layout(local_size_x = 64) in;
    layout(binding = 0) buffer Output {{ uint results[]; }};
    void main() {{
        uint id = gl_LocalInvocationID.x;
        {statement}
    }}
    """
    launch = debug_kernels.write_launch(tmp_path, "k", source, groups=1, args={"results": {"count": 64}})
    flags = ["--finding", f"{kind}:6", "--step-limit", 5000]
    here, listed, there = answers(launch, "time", "findings", "rc;finding 1;time", flags=flags, status=1)
    assert listed.startswith(f"Finding 1, {kind} at k.comp:6") and there.endswith(here)


# Focus


def test_switching_workgroup_wave_and_lane(folder):
    later, wave, lane, one, earlier, refused = answers(
        folder / "calls.yaml", "group 1", "wave 1;step", "lane 7", "p/l id", "workgroup 0,0", "wave 2"
    )
    assert [where(stop) for stop in (later, wave, earlier)] == [(1, 0, 14), (1, 1, 15), (0, 0, 14)]
    assert lane.endswith("local id {39, 0, 0}, global id {103, 0, 0}") and one == "id = 39"
    assert refused == "error: the wave must be from 0 to 1, not '2'"


def test_running_one_wave_alone_decides_a_race():
    """With wave 1's sums in place before wave 0 reads them, the faulty kernel gets the right answer."""
    _, blocked, total, replayed, forgotten = answers(
        ROOT / "examples/tile_sum.yaml",
        "catch off;continue;goto 0;barrier;step",
        "solo 1;continue",
        "solo off;continue;print total",
        "reverse-continue;continue;print total",
        "run;print total",
        status=1,
    )
    assert "Wave 1 runs alone, and has ended" in blocked
    assert [value(each) for each in (total, replayed, forgotten)] == ["128", "128", "96"]


def test_several_dispatches(folder, tmp_path):
    launch = tmp_path / "twice.yaml"
    launch.write_text(
        f"""
        kernel: {folder}/calls.spv
        groups: 1
        args: {{a: {{count: 64, fill: iota}}, b: {{count: 64}}, c: {{count: 64}}}}
        dispatches:
          - {{args: {{numbers: {{use: a}}, results: {{use: b}}}}}}
          - {{args: {{numbers: {{use: b}}, results: {{use: c}}}}}}
        """
    )
    second, read, writer, unwritten, result = answers(
        launch, "dispatch 1", "p numbers[0]", "who numbers[63]", "p b[63]", "c;p c[0]"
    )
    assert second.startswith("dispatch 1,") and "dispatch 0," in writer
    assert [value(each) for each in (read, unwritten, result)] == ["190", "0", str(3 * -1 + 1)]


# Values and views


def test_print_shows_all_lanes(folder):
    _, varying, uniform, inactive, with_inactive, undefined, sets, outside = answers(
        folder / "calls.yaml",
        "advance 23",
        "p mirrored",
        "p gl_WorkGroupSize",
        "p i",
        "p/ax id",
        "p unset + 1",
        "p id < 3",
        "p tile[id * 20]",
    )
    assert (
        lanes(varying) == numbers(3 * (63 - id) + 1 for id in range(8)) and "lanes 8-31 inactive" in varying
    )
    assert value(uniform) == "{64, 1, 1}"
    assert value(inactive) == "2  (lanes 8-31 inactive)"
    assert lanes(with_inactive) == [hex(id) if id < 8 else f"({hex(id)})" for id in range(32)]
    assert value(undefined).startswith("undefined")
    assert value(sets) == "true in lanes 0-2; false in lanes 3-7  (lanes 8-31 inactive)"
    assert lanes(outside) == ["1", "61", "121", "181", *"!!!!"]


def test_neighbours_with_the_same_long_value_share_a_row(folder):
    _, printed = answers(folder / "calls.yaml", "advance 21", "p/x tile[id / 8 * 8]@12")
    rows = re.findall(r"lanes (\S+) +{(\w+)", printed)
    assert rows == [(f"{lane}-{lane + 7}", hex(3 * lane + 1)) for lane in range(0, 32, 8)]


EXPRESSIONS = {
    "1 + 2 * 3 - 4 / 2": "5",
    "-7 / 2": "-3",
    "-7 % 3": "-1",
    "1 << 4 | 3 & 2 ^ 1": "19",
    "-8 >> 1": "-4",
    "0u - 1": "4294967295",
    "-1 < 1u": "false",
    "2147483647 + 1": "-2147483648",
    "2147483648 + 1": "2147483649",
    "~0x0f & 0xff": "240",
    "1.5 * 3": "4.5",
    "(float)1 / 3": "0.33333334",
    "(double)1 / 10 == 0.1": "true",
    "int(-2.9) + (uchar)257": "-1",
    "!3 || 2 >= 2 && 1 != 1": "false",
    "0 && 1 / 0": "false",
    "1 / 0": "division by zero",
    "numbers[5] > 4 ? min(3, -2) : 9": "-2",
    "abs(-3) + max(1, 2.5)": "5.5",
    "numbers[numbers[3] + 1]@3": "{4, 5, 6}",
    "*(&numbers[2] + 7)": "9",
    "&numbers[2]": "&numbers[2]",
    "numbers[128]": "out of bounds",
    "gl_NumWorkGroups.yx": "{1, 2}",
    "gl_NumWorkGroups * 3 - gl_NumWorkGroups.zzx": "{5, 2, 1}",
    "length(gl_NumWorkGroups.xy + 2) + dot(gl_WorkGroupSize, gl_NumWorkGroups)": "135",
    "max(gl_WorkGroupSize, 3)": "{64, 3, 3}",
    "floor(-sqrt(2)) + ceil(0.1)": "-1",
    "&tile[3] - &tile[10]": "-7",
    "sizeof(tile)": "256",
    "get_global_size(0) + gl_SubgroupSize + gl_NumSubgroups": "162",
}


def test_expressions_follow_c(folder):
    printed = answers(folder / "calls.yaml", *[f"print {each}" for each in EXPRESSIONS])
    assert dict(zip(EXPRESSIONS, map(value, printed))) == EXPRESSIONS


def test_frames_and_displays(folder):
    trace, inner, hidden, outer, shown, dropped = answers(
        folder / "calls.yaml",
        "b 9 if factor == 2;c;bt",
        "p product",
        "p i",
        "up;p i",
        "display i;fin",
        "down;b 8;c",
    )
    assert trace.endswith("*#0  scaled at calls.comp:9\n #1  main at calls.comp:17")
    assert lanes(inner) == numbers(range(0, 64, 2))
    assert hidden == "error: 'i' is not in scope here" and value(outer) == "1"
    assert shown.startswith("i = 1") and "i =" not in dropped


def test_finish_shows_what_the_call_returned(folder):
    first, second = answers(folder / "calls.yaml", "b scaled;c;fin", "c;fin")
    assert "$return =" in first and lanes(first) == numbers(range(32))
    assert lanes(second) == numbers(range(1, 64, 2))


SCOPES = """\
#version 450
#ifndef TILE
#define TILE 4
#endif
#define AREA TILE * TILE // no parentheses
#define SAME AREA
#define LOOP (LOOP + 1)
#if TILE > 2
#define MODE 1
#else
#define MODE 2
#endif
layout(local_size_x = 2) in;
layout(binding = 0) buffer Output { uint results[]; };
layout(push_constant) uniform Push { uint bias; } push;
const float HALF = 1, QUARTER = HALF / 4; /* const float HALF = 3; */
uint x = 1;
void main() {
    uint y = push.bias;
    for (uint x = 20; x < 21; x++)
        if (x == 0) results[0] = y;
        else {
            const int QUARTER = 25;
            uint y = x + 10;
            results[gl_LocalInvocationID.x] = y;
            results[gl_LocalInvocationID.x] += QUARTER;
        }
    results[gl_LocalInvocationID.x] += x;
}
"""


def test_the_source_gives_scopes_macros_and_constants(wavestep):
    arguments = {"results": {"count": 2}, "bias": 7}
    launch = wavestep.launch("k.comp", SCOPES, groups=1, defines={"TILE": 3}, args=arguments)
    inner = {"x": "20", "y": "30", "QUARTER": "25"}
    outer = {"x": "1", "y": "7", "QUARTER": "0.25", "SAME": "9", "18 / (AREA)": "2", "bias + TILE": "10"}
    refused = {"18 / SAME": "parentheses", "MODE": "on line 9 and on line 11", "LOOP": "too many"}
    for line, expected in (26, inner), (28, outer):
        _, *printed, listed = answers(
            launch, f"advance {line}", *[f"p {each}" for each in expected], "locals"
        )
        assert dict(zip(expected, map(value, printed))) == expected
    assert listed == "y = 7"
    for error, reason in zip(answers(launch, *[f"p {each}" for each in refused]), refused.values()):
        assert error.startswith("error: ") and reason in error


def test_views_of_a_divergent_wave(folder):
    _, source, stack, lds, word, bank = answers(
        folder / "calls.yaml", "b 23;c", "list", "divergence", "lds", "lds tile[35]", "lds bank 3"
    )
    assert source.startswith("wave 0: ######## ........ ........ ........\n")
    assert re.search(r"^=>\* +23 .*<- lanes 0-7$", source, re.M)
    assert re.search(r"^ +25 .*<- waiting: lanes 8-31$", source, re.M)
    assert re.findall(r"(\w+) +(lanes \S+) at line (\d+)", stack) == [
        ("active", "lanes 0-7", "23"),
        ("waiting", "lanes 8-31", "25"),
    ]
    assert re.search(r"tile\[32\] to tile\[63\] +line 19, wave 1, lanes 0-31", lds)
    assert word.split("\n")[1].split() == "140 3 tile[35] 106 line 19, wave 1, lane 3".split()
    assert re.findall(r"tile\[\d+\]", bank) == ["tile[3]", "tile[35]"]


def test_banks_look_ahead_and_leave_no_trace(tmp_path):
    source = """#version 450
    layout(local_size_x = 32) in;
    shared vec4 wide[32];
    shared uint tile[128];
    void main() {
        tile[gl_LocalInvocationID.x * 4] = 1;
        wide[gl_LocalInvocationID.x] = vec4(1);
    }
    """
    launch = debug_kernels.write_launch(tmp_path, "k", source, groups=1)
    before, strided, after, wide, none = answers(
        launch, "checksum", "banks", "checksum", "s;banks", "s;banks"
    )
    assert lanes(strided) == numbers(4 * lane % 32 for lane in range(32)) and "a 4-way conflict" in strided
    assert before == after and "no further access" in none
    assert "16 bytes a lane" in wide and "4 cycles, no conflict" in wide


# Languages


def test_opencl_has_scopes_signedness_and_members(wavestep):
    source = """
    typedef struct Node { int weight; union { float real; uint bits; } as; global struct Node *next; } Node;
    int negated(int x) { return -x; }  enum { A = 2 + 3, B };
    kernel void k(global int *out, local short *scratch, int n, global Node *nodes)
    {
        uint id = get_local_id(0);
        Node node = {n, {1.0f}, nodes};
        float4 v = (float4)(1, 2, 3, 4);
        int i = 7;
        for (int i = 1; i < 2; i++)
            scratch[id] = negated(id + i);
        out[id] = scratch[id] + i;
        printf("%d,", out[id]);
    }
    """
    arguments = {"out": {"count": 4}, "scratch": {"count": 4}, "n": -5, "nodes": {"type": "u8", "count": 16}}
    launch = wavestep.launch("k.cl", source, global_=4, local=4, args=arguments)
    start, _, inner, member, vector, call, outer, lds, printed, replayed = answers(
        launch,
        "frame;p n + B",
        "b 10;c",
        "p i",
        "p node",
        "p v.s30",
        "s;bt;p n",
        "advance 11;p i",
        "p scratch",
        "c",
        "rc;c",
    )
    assert where(start)[2] == 5 and value(start) == "1"
    assert (value(inner), value(outer), value(vector)) == ("1", "7", "{4, 1}")
    assert member == "node = {weight = -5, as = {real = 1, bits = 1065353216}, next = &nodes[0]}"
    assert re.findall(r"#\d +(\w+)", call) == ["negated", "k"] and value(call) == "-5"
    assert lds == "scratch = &scratch[0] -> {-1, -2, -3, -4}"
    assert printed.startswith("6,5,4,3,") and "6,5" not in replayed


def test_hlsl_has_its_parameters_and_buffers(wavestep):
    source = """
    struct Pair { float low; int high; };
    RWStructuredBuffer<Pair> pairs;
    cbuffer Constants { int bias; };
    [numthreads(4, 1, 1)]
    void main(uint3 thread : SV_DispatchThreadID)
    {
        float2 halves = float2(0.5, thread.x);
        pairs[thread.x].high = halves.y + bias;
    }
    """
    launch = wavestep.launch(
        "k.hlsl", source, groups=2, args={"pairs": {"type": "i32", "count": 16}, "bias": -9}
    )
    trace, thread, halves, pair, writer = answers(
        launch, "group 1;bt", "p thread.x", "s;p halves.y + bias", "s;p pairs[6]", "who pairs[6]"
    )
    assert trace.endswith("k.hlsl:7") and trace.count("#") == 1
    assert lanes(thread) == numbers(range(4, 8)) and lanes(halves) == numbers(range(-5, -1))
    assert pair.endswith("pairs[6] = {low = 0, high = -3}")
    assert writer.startswith("pairs[6].high is about to be written")


def test_a_bare_module_is_stepped_on_its_disassembly(folder):
    listing = subprocess.run(["spirv-dis", folder / "bare.spv"], capture_output=True, text=True).stdout.split(
        "\n"
    )
    number, text = next((i + 1, line.strip()) for i, line in enumerate(listing) if "OpIMul" in line)
    result = text.split()[0]
    stop, before, after, kept, buffer = answers(
        folder / "bare.yaml",
        f"b {number};c",
        f"p {result}",
        f"c;s;p {result}",
        f"d;fin;p {result}",
        "c;p second[0]",
    )
    assert stop.endswith(text) and value(before) == "undefined"
    assert lanes(after) == numbers(range(0, 64, 2)) and "not in scope" in kept
    assert value(buffer) == "190"


# Mistakes

MISTAKES = {
    "contineu": "the nearest is 'continue'",
    "reverse": "could be any of reverse-step",
    "step x": "whole number",
    "print": "usage: print",
    "print idd": "the nearest is 'id'",
    "print id = 3": "compare with ==",
    "print tile + 1": "a number is needed",
    "print id[0]": "can be indexed",
    "print/q id": "not 'q'",
    "print " + "-" * 500 + "1": "nested",
    "print 1" + "+1" * 500: "nested",
    "break 99": "no code at line 99",
    "break other.comp:3": "comes from other.comp",
    "break scald": "the nearest is 'scaled'",
    "break 19 if summ > 1": "the nearest is 'sum'",
    "watch 1 + 1": "not in memory",
    "watch tile[64]": "out of bounds",
    "delete 4": "no breakpoint 4",
    "finish": "outermost",
    "finding race": "no kind of finding",
    "group 2": "from 0 to 1",
    "lds numbers": "not in the LDS",
    "\u00e4\u00f6": "no command",
}


def test_a_mistake_is_explained_and_loses_nothing(folder):
    state = "checksum;time;frame;breakpoints"
    before, *errors, after = answers(folder / "calls.yaml", f"b 21;n 4;p 0;{state}", *MISTAKES, state)
    for error, expected in zip(errors, MISTAKES.values()):
        assert error.startswith("error: ") and expected in error
    assert before.endswith(after)


@pytest.mark.parametrize(
    "arguments", [[], ["absent.yaml"], ["--dap", "calls.yaml"], ["calls.yaml", "--finding", "nothing"]]
)
def test_unusable_input(wavestep, folder, arguments):
    wavestep.directory = folder
    assert wavestep("debug", *arguments, input="", status=2).stderr.startswith("wavestep: ")


# At a terminal


class Terminal:
    def __init__(self, home, directory, *arguments):
        self.master, slave = pty.openpty()
        # libedit copies the name and help of a key's function, and never frees them.
        (home / "leaks").write_text("leak:wcsdup\n")
        environment = {
            **os.environ,
            "LSAN_OPTIONS": f"suppressions={home / 'leaks'}:print_suppressions=0",
            "TERM": "xterm",
            "NO_COLOR": "1",
            "HOME": str(home),
            "XDG_STATE_HOME": "",
        }
        # setsid makes it the controlling terminal, so that Ctrl-C becomes a signal.
        command = ["setsid", "--ctty", "--wait", BUILD / "wavestep", *arguments]
        self.process = subprocess.Popen(
            command, cwd=directory, env=environment, stdin=slave, stdout=slave, stderr=slave
        )
        os.close(slave)
        self.is_at_prompt = True
        self.greeting = self.read_until(PROMPT)

    def read_until(self, ending):
        seen = b""
        while not re.search(
            ending if ending != PROMPT else r"\n\(wavestep\) $", seen.decode(errors="replace")
        ):
            assert select.select([self.master], [], [], 120)[0], seen
            seen += os.read(self.master, 65536)
        return seen.decode().replace("\r", "").removesuffix(PROMPT)

    def type(self, keys, until=PROMPT):
        # libedit prints its prompt just before it takes over the terminal, which until then echoes too.
        while self.is_at_prompt and termios.tcgetattr(self.master)[3] & termios.ECHO:
            time.sleep(0.001)
        self.is_at_prompt = until == PROMPT
        os.write(self.master, keys.encode())
        return self.read_until(until)

    def leave(self, keys="quit\n"):
        os.write(self.master, keys.encode())
        return self.process.wait(timeout=120)


@pytest.fixture
def terminal(tmp_path):
    opened = []

    def open_terminal(directory, *arguments):
        opened.append(Terminal(tmp_path, directory, *arguments))
        return opened[-1]

    yield open_terminal
    for each in opened:
        each.process.send_signal(signal.SIGKILL)
        each.process.wait()
        os.close(each.master)


def test_history_completion_and_the_empty_line(terminal, folder):
    first = terminal(folder, "debug", "calls.yaml")
    before = first.type("checksum\n")
    assert lines([first.type("step\n"), first.type("\n"), first.type("\x1b[A\n")]) == [15, 16, 17]
    assert where(first.type("reverse-st\t 3\n"))[2] == 14
    assert first.type("checksum\n") == before
    assert "numbers[9] = 9" in first.type("pri\tnumb\t[9]\n")
    assert "in scaled" in first.type("b sc\t\n")
    first.type("reverse-\t", until=r"reverse-next .*reverse-barrier")
    first.type("\x15print 6 * 7\n", until=r"= 42\r\n\(wavestep\) $")
    assert first.leave("\x04") == 0

    second = terminal(folder, "debug", "calls.yaml")
    assert "6 * 7 = 42" in second.type("\x1b[A\n")
    assert second.leave() == 0


def test_ctrl_c_stops_the_kernel_and_keeps_the_prompt(terminal, wavestep):
    source = (
        'kernel void k(volatile global int *flag) { printf("begun\\n"); for (int i = 0; !*flag; i++) {} }'
    )
    wavestep.launch("k.cl", source, global_=1, local=1, args={"flag": {"count": 1}})
    session = terminal(wavestep.directory, "debug", "launch.yaml")
    session.type("continue\n", until="begun")
    assert "Interrupted." in session.type("\x03")
    session.type("print nonsense", until="nonsense")
    session.type("\x03")
    assert int(value(session.type("print i\n"))) > 0
    assert session.leave() == 0


def test_the_manuals_transcript(terminal):
    manual = (ROOT / "docs/debugging.md").read_text()
    transcript = "".join(re.findall(r"^```console\n(.*?)^```", manual, re.M | re.S))
    start, *exchanges = transcript.split(PROMPT)
    command, greeting = start.split("\n", 1)
    session = terminal(ROOT, *command.split()[2:])
    assert session.greeting == greeting and len(exchanges) > 5
    for exchange in exchanges:
        assert session.type(exchange.split("\n")[0] + "\n") == exchange
    assert session.leave() == 1
