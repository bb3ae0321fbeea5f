"""Writes a random kernel from a seed. It has no race, no undefined value and no rounding, so every correct
implementation gives the same bytes. random_kernel.h makes its one text both GLSL and OpenCL C."""

import random
from dataclasses import dataclass, replace
from enum import IntEnum
from typing import Callable

# The buffers, in words. random_kernel.h gets these as macros.
LAYOUT = dict(INPUTS=64, COUNTERS=4, OUTPUTS=3, LOG_HEADER=3, LOG_ENTRIES=24)
LOCAL_SIZES = [1, 5, 16, 32, 33, 48, 64, 70, 136]
CONSTANTS = [0, 1, 2, 3, 5, 7, 8, 16, 31, 32, 255, 256, 0xFFFF, 0x7FFFFFFF, 0x80000000, 0xFFFFFFFF]
MAX_DEPTH, MAX_LOOP_DEPTH, ARRAY_LENGTH = 5, 3, 5


class Spread(IntEnum):
    """How far an expression may differ between work-items."""

    UNIFORM = 0  # the same in the whole workgroup
    SEEMING = 1  # made of uniform values, but perhaps assigned on a path that only some lanes took
    ANY = 2


NAMES = {
    Spread.UNIFORM: ["s0", "s1", "s2"],
    Spread.SEEMING: ["w0", "w1", "w2"],
    Spread.ANY: ["v0", "v1", "v2", "v3"],
}
RESULTS = [
    *(name for names in NAMES.values() for name in names),
    *("U32(q) ^ U32(q >> 32)", "U32(h)", "U32(b)", "U32(I32(f * 4.0f))", "U32(I32(d * 4.0f))", "U32(p)"),
    *("x.x + 3u * x.y + 5u * x.z + 7u * x.w", "a[0] + 3u * a[1] + 5u * a[2] + 7u * a[3] + 9u * a[4]"),
    *("r.first ^ r.rest[0] ^ (r.rest[1] << 1)",),
]


@dataclass(frozen=True)
class Context:
    """What a statement may do where it stands."""

    leave: str  # the statement that returns from this function
    together: bool  # the whole workgroup comes here, so a barrier may stand here
    jumps: tuple[str, ...] = ()  # that any lane may take
    joint_jumps: tuple[str, ...] = ()  # that only the whole workgroup may take, as barriers follow
    counters: tuple[tuple[str, Spread], ...] = ()
    path: str = "path"  # tells apart the trips of the loops and the calls around this place
    may_vote: bool = True  # maximal reconvergence says which lanes are active here
    depth: int = 0

    def nested(self, together: bool) -> "Context":
        return replace(self, together=together, depth=self.depth + 1)

    def allowing(self, *jumps: str, but: tuple[str, ...] = ()) -> "Context":
        """With these jumps going to the construct that this is the body of."""
        free, joint = (tuple(j for j in js if j not in jumps + but) for js in (self.jumps, self.joint_jumps))
        if self.together:
            return replace(self, jumps=free, joint_jumps=joint + jumps)
        return replace(self, jumps=free + jumps, joint_jumps=joint)


@dataclass
class Kernel:
    seed: int
    text: str
    local_size: int
    groups: int
    inputs: list[int]


class Writer:
    def __init__(self, seed: int):
        self.seed, self.random = seed, random.Random(seed)
        self.budget = self.serial = 0
        self.functions: list[tuple[str, bool]] = []
        # Each kernel has its own mix, so that rare combinations are dense in some.
        self.taste: dict[str, float] = {}

    def chance(self, probability: float) -> bool:
        return self.random.random() < probability

    def likes(self, feature: str) -> bool:
        """Memory is what the peer is slow to compile, so each kind is in only some of the kernels."""
        return bool(self.taste.setdefault(feature, self.chance(0.4)))

    def fresh(self, prefix: str) -> str:
        self.serial += 1
        return f"{prefix}{self.serial}"

    def constant(self) -> str:
        return f"{self.random.choice(CONSTANTS) if self.chance(0.7) else self.random.getrandbits(32)}u"

    def spread(self) -> Spread:
        return self.random.choice([Spread.UNIFORM, Spread.SEEMING, Spread.ANY, Spread.ANY])

    def leaf(self, at: Context, spread: Spread) -> str:
        names = [name for level, names in NAMES.items() if level <= spread for name in names] + NAMES[spread]
        names += 2 * [name for name, level in at.counters if level <= spread] + ["GROUP"]
        if spread == Spread.ANY:
            names += [
                "LID",
                "LID",
                "(LID >> 3)",
                "(LID >> 5)",
                "U32(h)",
                "U32(b)",
                "U32(q >> 13)",
                "x.y",
                "r.first",
            ]
        return self.constant() if self.chance(0.15) else self.random.choice(names)

    def value(self, at: Context, spread: Spread, depth: int = 2) -> str:
        if not depth or self.chance(0.25):
            return self.leaf(at, spread)
        forms = [
            *("({} + {})", "({} - {})", "({} * {})", "({} ^ {})", "({} + {})", "({} & {})", "({} | {})"),
            *("({} << ({} & 31u))", "({} >> ({} & 31u))", "U32(I32({}) >> ({} & 31u))", "(~{})"),
            *("({} / (({} & 63u) + 1u))", "({} % ({} | 1u))", "U32(I32({}) / I32(({} & 15u) + 1u))"),
            *("min({}, {})", "U32(max(I32({}), I32({})))", "POPCOUNT({})"),
            *("({} / 8u)", "({} % 7u)", "({} * 4u + 12u)", "U32(I32(I8({})))", "U32(I32(I16({})))", "select"),
        ]
        forms += ["inputs[{} % INPUTS]"] * self.likes("loads")
        if spread == Spread.ANY:
            forms += ["U32(I32(f))", *["own[LID]"] * self.likes("lds")]
            forms += [f"a[{{}} % {ARRAY_LENGTH}u]", "r.rest[{} & 1u]"] * self.likes("arrays")
        form = self.random.choice(forms)
        if form == "select":
            form = f"({self.condition(at, spread, depth - 1)} ? {{}} : {{}})"
        return form.format(*(self.value(at, spread, depth - 1) for _ in range(form.count("{}"))))

    def condition(self, at: Context, spread: Spread, depth: int = 1) -> str:
        if depth and self.chance(0.2):
            left, right = (self.condition(at, spread, depth - 1) for _ in range(2))
            return f"({left} {self.random.choice(['&&', '||'])} {right})"
        forms = [
            "(({0} & 1u) == 0u)",
            "(({0} & 6u) != 0u)",
            "({0} % 3u == 1u)",
            "({0} < {1})",
            "(I32({0}) >= I32({1}))",
        ]
        if spread == Spread.ANY:
            forms += ["p", "(LID < ({0} & 63u))", "((({0} + LID) & 2u) == 0u)", "(f < F32({0} & 255u))"]
        return self.random.choice(forms).format(self.value(at, spread, depth), self.leaf(at, spread))

    def control(self, at: Context) -> tuple[Spread, Context]:
        """How the next construct's condition may vary, and the context of its body."""
        together = at.together and self.chance(0.5)
        return Spread.UNIFORM if together else self.spread(), at.nested(together)

    def disguised(self, value: str) -> str:
        """The same number, though no compiler can tell that it is uniform."""
        return f"({value} + (LID & ZERO))" if self.chance(0.25) else value

    def assignment(self, at: Context) -> str:
        spread = self.spread()
        spread = Spread.SEEMING if spread == Spread.UNIFORM and not at.together else spread
        target, operator = self.random.choice(NAMES[spread]), self.random.choice(["=", "+=", "^="])
        return f"{target} {operator} {self.value(at, spread)};"

    def rotation(self, at: Context) -> str:
        """In a loop, phis that read each other."""
        pools = [NAMES[Spread.ANY], NAMES[Spread.SEEMING]] + [NAMES[Spread.UNIFORM]] * at.together
        names = self.random.sample(self.random.choice(pools), self.random.choice([2, 3]))
        moves = " ".join(f"{to} = {source};" for to, source in zip(names, [*names[1:], "t"]))
        return f"{{ uint t = {names[0]}; {moves} }}"

    def typed_assignment(self, at: Context) -> str:
        form = self.random.choice(
            [
                "q = q * U64({}) + (U64({}) << 29);",
                "q ^= U64(I64(q) >> ({} & 63u)) + U64(I64(I32({})));",
                "q = q / (U64({}) + U64(1u)) + (q << 35);",
                "{{ uint t = U32(q); q = (q >> 32) | (U64(v0) << 32); v0 = t; }}",
                "h = U16(U16(h + U16({})) ^ U16(I16(h) >> 3));",
                "b = U8(U8(b * U8({})) - U8(h));",
                # Quarters below 2^12 times a number below 8 are exact, fused or not.
                "f = clamp(f * F32({} & 7u) - F32({} & 1023u) * 0.25f, -4096.0f, 4096.0f) * -1.0f;",
                "d = F64(I32(d) & 4095) * F64({} & 255u) + F64(f);",
                "p = ({} & 3u) != 0u ? !p : {} > v1;",
                "x = x.wxyz + VEC4({}, {}, 1u, x.x);",
                "x.zx = x.xy * {};",
                *[f"a[{{}} % {ARRAY_LENGTH}u] += {{}};", "r.rest[{} & 1u] = r.first + {};"]
                * self.likes("arrays"),
                "a[1] = a[3] ^ {};",
                "{{ Record t = r; r.first = t.rest[1] + {}; r.rest[1] = t.first; }}",
            ]
        )
        return form.format(*(self.value(at, self.spread(), 1) for _ in range(form.count("{}"))))

    def memory(self, at: Context) -> str:
        form = self.random.choice(
            [
                "OUTPUT(0u) = OUTPUT(0u) * 33u + {1};",
                *["own[LID] += {1};", "ATOMIC_ADD(tally[{0} & 1u], {1});"] * self.likes("lds"),
                "ATOMIC_ADD(outputs[{0} & 1u], {1});",
                "ATOMIC_MAX(outputs[2], {1});",
                "ATOMIC_XOR(outputs[3], {1});",
            ]
        )
        return form.format(self.leaf(at, self.spread()), self.value(at, self.spread()))

    def exchange(self, at: Context) -> str:
        spread = self.spread()
        read = f"{self.random.choice(NAMES[spread])} += own[{self.value(at, spread, 1)} % LOCAL_SIZE];"
        read = f"s0 ^= tally[{self.random.randrange(2)}];" if self.chance(0.25) else read
        return f"own[LID] ^= {self.value(at, Spread.ANY, 1)};\nBARRIER;\n{read}\nBARRIER;"

    def vote(self, at: Context) -> str:
        kind = self.random.choice(["BALLOT", "BALLOT", "SUM", "FIRST", "PREFIX"])
        return f"VOTE({kind}, MIX({at.path}, {self.fresh('')}u), {self.value(at, self.spread(), 1)});"

    def branch(self, at: Context) -> str:
        spread, inner = self.control(at)
        text = f"if ({self.disguised(f'U32({self.condition(at, spread)})')} != 0u) {self.block(inner)}"
        return f"{text} else {self.block(inner)}" if self.chance(0.5) else text

    def jump(self, at: Context) -> str:
        jump = self.random.choice(at.jumps + at.joint_jumps)
        if jump in at.jumps:
            condition, inner = self.condition(at, self.spread()), at.nested(False)
        elif at.together and self.chance(0.6):
            condition, inner = self.condition(at, Spread.UNIFORM), at.nested(True)
        else:
            # Nobody takes it, yet it moves the post-dominator past the barriers.
            condition, inner = "LID > ZERO + 999u", at.nested(False)
        before = self.statement(inner) if self.chance(0.5) else ""
        return f"if ({condition}) {{\n{before}\n{at.leave if jump == 'return' else jump + ';'}\n}}"

    def loop(self, at: Context) -> str:
        spread, inner = self.control(at)
        counter = self.fresh("i")
        trips = self.disguised(f"({self.value(at, spread, 1)} % 5u)" if self.chance(0.8) else "3u")
        inner = replace(
            inner.allowing("break", "continue"),
            counters=(*at.counters, (counter, Spread.UNIFORM if inner.together else Spread.SEEMING)),
            path=f"MIX({at.path}, {counter})",
        )
        form = self.random.choice(
            [
                "for (; {i} < {trips}; {i}++) {body}",
                "for (; {i} < {trips}; {i}++) {body}",
                "while ({i}++ < {trips}) {body}",
                "do {body} while (++{i} < {trips});",
                "for (;;) {{\n{i}++;\nif ({i} > 4u) break;\n{body}\nif ({i} >= {trips}) break;\n}}",
            ]
        )
        text = form.format(i=counter, trips=trips, body=self.block(inner))
        after = f"{self.random.choice(NAMES[Spread.SEEMING])} += {counter};" if self.chance(0.6) else ""
        return f"{{\nuint {counter} = 0u;\n{text}\n{after}\n}}"

    def switch(self, at: Context) -> str:
        spread, inner = self.control(at)
        falls_through = self.chance(0.4)
        inner = replace(inner.allowing("break"), may_vote=at.may_vote and not falls_through)
        labels = [f"case {value}u:" for value in self.random.sample(range(6), self.random.randint(1, 4))]
        if self.chance(0.6):
            labels.insert(self.random.randint(0, len(labels)), "default:")
        cases = [
            f"{label} {self.block(inner)} {'' if falls_through and self.chance(0.5) else 'break;'}"
            for label in labels
        ]
        return "\n".join([f"switch ({self.disguised(self.value(at, spread, 1))} % 6u) {{", *cases, "}"])

    def gotos(self, at: Context) -> str:
        """States that go to one another at will, which in OpenCL C is often irreducible."""
        spread, inner = self.control(at)
        name, count = self.fresh("m"), self.random.randint(2, 4)
        inner = replace(
            inner.allowing(but=("break", "continue")),
            counters=(*at.counters, (name, Spread.UNIFORM if inner.together else Spread.SEEMING)),
            may_vote=False,
        )
        lines = [f"{{\nuint {name} = 0u;\nSTATES({name})"]
        for state in range(count):
            lines.append(f"STATE({name}, {state}) {self.block(inner) if state else ';'}")
            target = self.random.randint(1, count)
            lines.append(f"if ({name}++ < 5u && {self.condition(at, spread)}) GOTO({name}, {target});")
            lines.append(f"NEXT_STATE({name}, {state + 1})")
        return "\n".join([*lines, f"END_STATES({name}, {count})", "}"])

    def call(self, at: Context) -> str:
        name = self.random.choice(self.callable(at))
        result, changed = self.random.sample(NAMES[Spread.ANY], 2)
        values = ", ".join(self.value(at, spread, 1) for spread in Spread)
        path = f"MIX({at.path}, {self.fresh('')}u)"
        self.budget -= 3
        return f"{result} = {name}(ARGUMENTS {path}, {values}, ADDRESS({changed}));"

    def callable(self, at: Context) -> list[str]:
        return [name for name, together in self.functions if at.may_vote and at.together >= together]

    def statement(self, at: Context) -> str:
        self.budget -= 1
        nests = self.budget > 0 and at.depth < MAX_DEPTH
        repeats = nests and len(at.counters) < MAX_LOOP_DEPTH
        weights: dict[Callable[[Context], str], float] = {
            self.assignment: 3,
            self.rotation: 1,
            self.typed_assignment: 2,
            self.memory: 1,
            self.exchange: 4 * (at.together and self.likes("lds")),
            self.vote: 2 * at.may_vote,
            self.branch: 2.5 * nests,
            self.jump: 2.5 * (at.depth > 0 and at.depth <= MAX_DEPTH and bool(at.jumps + at.joint_jumps)),
            self.loop: 3 * repeats,
            self.switch: 1 * nests,
            self.gotos: 0.6 * repeats,
            self.call: 1.5 * (nests and bool(self.callable(at))),
        }
        tasted = [
            weight * self.taste.setdefault(kind.__name__, self.random.choice([0.05, 1, 1, 2]))
            for kind, weight in weights.items()
        ]
        return self.random.choices(list(weights), tasted)[0](at)

    def block(self, at: Context) -> str:
        count = self.random.randint(1, 4) if self.budget > 0 else 1
        return "\n".join(["{", *(self.statement(at) for _ in range(count)), "}"])

    def statements(self, at: Context, budget: int) -> str:
        self.budget, lines = budget, []
        while self.budget > 0:
            lines.append(self.statement(at))
        return "\n".join(lines)

    def function(self) -> str:
        name, together = self.fresh(f"k{self.seed}_f"), self.chance(0.3)
        changed, returned = self.random.sample(RESULTS, 2)
        leave = f"{{ TARGET(changed) += trail + ({changed}); return {returned}; }}"
        body = self.statements(Context(leave, together).allowing("return"), 4)
        self.functions.append((name, together))
        head = f"uint {name}(PARAMETERS uint path, uint s, uint w, uint v, REFERENCE(changed))"
        return f"{head}\n{{\nVARIABLES(s, w, v + TARGET(changed))\n{body}\n{leave}\n}}\n"

    def kernel(self) -> Kernel:
        local_size = self.random.choice(LOCAL_SIZES)
        functions = [self.function() for _ in range(self.random.choice([0, 0, 0, 1, 1, 2]))]
        budget = self.random.randint(16, 32) if self.chance(0.1) else self.random.randint(5, 12)
        # After the last barrier, lanes may return on their own.
        joint = self.random.randint(budget // 2, budget) if self.likes("lds") or self.chance(0.3) else 0
        early = "{ OUTPUT(1u) = v0 + w0 + trail; FINISH; return; }"
        body = [
            self.statements(Context(early, True).allowing("return"), joint),
            self.statements(Context(early, False).allowing("return"), budget - joint),
        ]
        # What is left out dies early, and frees its registers.
        results = [*self.random.sample(RESULTS, 13), *["own[LID]"] * self.likes("lds")]
        first, second = (
            " + ".join(f"{2 * i + 1}u * ({r})" for i, r in enumerate(results[k::2])) for k in (0, 1)
        )
        parts = [
            f"#undef LOCAL_SIZE\n#define LOCAL_SIZE {local_size}u",
            "DECLARATIONS",
            *functions,
            f"KERNEL(k{self.seed})\n{{\nPROLOGUE",
            "CLEAR_LDS" * self.likes("lds"),
            *body,
            f"OUTPUT(1u) = trail + {first};\nOUTPUT(2u) = {second};\nFINISH;\n}}\n",
        ]
        inputs = [
            self.random.getrandbits(31),
            *(self.random.getrandbits(self.random.choice([3, 32])) for _ in range(LAYOUT["INPUTS"] - 1)),
        ]
        return Kernel(self.seed, "\n".join(parts), local_size, self.random.randint(1, 3), inputs)


def random_kernel(seed: int) -> Kernel:
    return Writer(seed).kernel()
