"""VkScript, Amber's older syntax, as far as compute shaders go."""

from amber_data import Failure, Unsupported, first_difference, number, vkscript_layout
from amber_pipeline import Buffer, Descriptor, Pipeline, Runner, Shader

LANGUAGES = {
    "[compute shader]": "GLSL",
    "[compute shader spirv]": "SPIRV-ASM",
    "[compute shader spirv hex]": "SPIRV-HEX",
}
OPERATORS = {"==": "EQ", "~=": "EQ", "!=": "NE", "<": "LT", "<=": "LE", ">": "GT", ">=": "GE"}
BYTES = vkscript_layout("uint8_t", std140=False)


class VkScript:
    def __init__(self, text: str, runner: Runner):
        self.lines, self.runner = text.splitlines(), runner
        self.line = 0
        self.pipeline = Pipeline()
        self.tolerances: list[str] = []

    def execute(self) -> None:
        commands, section = [], "[comment]"
        for self.line, text in enumerate(self.lines, 1):
            if text.startswith("["):
                section = text.split("#")[0].strip()
                self.begin(section)
            elif section in LANGUAGES and self.pipeline.shader and not self.is_comment(section, text):
                self.pipeline.shader.source += text + "\n"
            elif section == "[require]":
                self.runner.needs_spirv_1_4 |= text.strip() == "VK_KHR_spirv_1_4"
            elif section == "[test]":
                commands.append((self.line, text.split("#")[0].split()))
        words: list[str] = []
        for self.line, more in commands:
            words += more
            if words and words[-1] == "\\":
                words.pop()
            elif words:
                self.command(words)
                words = []

    @staticmethod
    def is_comment(section: str, text: str) -> bool:
        return LANGUAGES[section] != "GLSL" and text.startswith("#")

    def begin(self, section: str) -> None:
        if section in LANGUAGES:
            self.pipeline.shader = Shader("shader", LANGUAGES[section], "")
        elif section not in ("[require]", "[test]", "[comment]"):
            raise Unsupported(f"the section {section}")

    def buffer(self, place: str) -> Buffer:
        set_number, _, binding = place.rpartition(":")
        key = (int(set_number or 0), int(binding))
        buffer = self.pipeline.descriptors.setdefault(key, [Descriptor(Buffer(BYTES))])[0].buffer
        assert buffer
        return buffer

    def command(self, words: list[str]) -> None:
        match words:
            case ["ssbo", place, size]:
                data = self.buffer(place).data
                data.extend(bytes(max(0, int(number(size)) - len(data))))
            case ["ssbo", place, "subdata", type_name, offset, *values]:
                write(self.buffer(place), type_name, offset, values, std140=False)
            case ["uniform", "ubo", place, type_name, offset, *values]:
                write(self.buffer(place), type_name, offset, values, std140=True)
            case ["uniform", type_name, offset, *values]:
                self.pipeline.push_constants = self.pipeline.push_constants or Buffer(BYTES)
                write(self.pipeline.push_constants, type_name, offset, values, std140=False)
            case ["compute", "entrypoint", name]:
                self.pipeline.entry = name
            case ["compute", x, y, z]:
                self.runner.run(self.pipeline, [int(x), int(y), int(z)])
            case ["tolerance", *_]:
                self.tolerances = " ".join(words[1:]).replace(",", " ").replace(" %", "%").split()
            case ["probe", "ssbo", type_name, place, offset, operator, *values]:
                self.probe(self.buffer(place), type_name, int(number(offset)), operator, values)
            case _:
                raise Unsupported(f"the command {' '.join(words[:2])}")

    def probe(self, buffer: Buffer, type_name: str, offset: int, operator: str, values: list[str]) -> None:
        if operator not in OPERATORS:
            raise Failure(f"there is no comparison {operator}")
        layout, expected = vkscript_layout(type_name, std140=False), [number(value) for value in values]
        tolerances = self.tolerances if operator == "~=" else []
        self.runner.expect(
            first_difference(buffer.data, layout, offset, OPERATORS[operator], expected, tolerances)
        )


def write(buffer: Buffer, type_name: str, offset: str, values: list[str], std140: bool) -> None:
    layout = vkscript_layout(type_name, std140)
    layout.write(buffer.data, int(number(offset)), [number(value) for value in values])
