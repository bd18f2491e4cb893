"""Seeded random programs compute the same before and after translation."""

import math
import random
import unittest

from translating import TranslatorTest

MEMBERS = "xyz"


class RandomArray:
    def __init__(self, rng, name, is_c):
        self.rng, self.name = rng, name
        self.kind = rng.choice(["transpose", "redim-transpose"] * 2 + ["redim", "expand"])
        self.lengths = [rng.choice([1, 2, 3, 5, 19]) for _ in range(rng.randint(1, 4))]
        flat = self.kind.startswith("redim")
        self.sections = [
            (rng.choice([0, 0, 1, 3]), length)
            for length in ([math.prod(self.lengths)] if flat else self.lengths)
        ]
        self.extents = [start + length + rng.randint(0, 2) for start, length in self.sections]
        self.on_heap = is_c and rng.random() < 0.5
        self.texts = [f"[{self.number(s)}:{self.number(n)}]" for s, n in self.sections]

    def number(self, value):
        return self.rng.choice([str(value)] * 2 + [f"one * {value}", f"{value + 1} - one"])

    def declaration(self):
        element = "struct triple" if self.kind == "expand" else "unsigned long"
        size = f"sizeof({element}) * {math.prod(self.extents)}"
        if self.on_heap:
            inner = "".join(f"[one * {extent}]" for extent in self.extents[1:])
            text = f"{element} (*{self.name}){inner} = malloc({size});"
        else:
            text = f"static {element} {self.name}{''.join(f'[{n}]' for n in self.extents)};"
        release = f"free({self.name});" if self.on_heap else ""
        return f"{text} fill({self.name}, {size});", f'show("", {self.name}, {size}); {release}'

    def clause(self, macros):
        separator = self.rng.choice(["::", ",", " :: "])
        parts = [self.name + "".join(self.texts)]
        if self.kind.startswith("redim"):
            parts.append(f"[{','.join(map(self.number, self.lengths))}]")
        rank = len(self.lengths) + (self.kind == "expand")
        order = self.rng.sample(range(1, rank + 1), rank)
        if self.kind != "redim" and self.rng.random() < 0.3:
            macros.append(f"-DORDER{len(macros)}={''.join(map(str, order))}")
            parts.append(f"auto(ORDER{len(macros) - 1})")
        elif self.kind != "redim":
            parts.append(str(order))
        return f"{self.kind}({separator.join(parts)})"

    def element(self, index):
        """`index()` gives any unsigned expression."""
        text = self.name
        if self.kind == "redim-transpose" and self.rng.random() < 0.6:
            (start, length), last = self.sections[0], self.lengths[-1]
            row, column = f"((int)(({index()}) % {length // last}))", self.rng.randrange(last)
            forms = [f"{row} * {last} + {column}", f"{column} + ({last} * (1 + {row}) + (-{last}))"]
            forms += [f"one * {column} + {last} * {row}", f"{last} * 2 * {row} / 2 + {column}"]
            return f"{text}[{start} + {self.rng.choice(forms)}]"
        for start, length in self.sections:
            constant = str(start + self.rng.randrange(length))
            inside = constant if self.rng.random() < 0.2 else f"{start} + ({index()}) % {length}"
            text += self.rng.choice(["", "", " ", " /* ] */ ", "\n", "\\\n"]) + f"[{inside}]"
        return text + (f".{self.rng.choice(MEMBERS)}" if self.kind == "expand" else "")


def random_statement(rng, arrays):
    # One side effect at most, since C does not order two.
    effects = ["turn++"]

    def index(depth=0):
        if effects and rng.random() < 0.1:
            return effects.pop()
        if depth < 2 and rng.random() < 0.2:
            return rng.choice(arrays).element(lambda: index(depth + 1)) + " >> 48"
        return f"i * {rng.randint(1, 9)} + {rng.randint(0, 9)}"

    target, read = rng.choice(arrays), rng.choice(arrays)
    return rng.choice(
        [
            lambda: f"{target.element(index)} += {read.element(index)} * 3 + i;",
            lambda: f"{target.element(index)} = SAME({read.element(index)}) ^ sum;",
            lambda: f"{target.element(index)}--;",
            lambda: f"sum = sum * 31 + {read.element(index)};",
            lambda: f"if ({read.element(index)} >> 50 & 1) continue;",
            lambda: f"{{ unsigned {read.name}[2] = {{4, i}}; sum += {read.name}[i % 2]; }}",
        ]
    )()


def random_function(rng, number, is_c, macros):
    arrays = [RandomArray(rng, name, is_c) for name in "abc"[: rng.randint(1, 3)]]
    starts, ends = zip(*(array.declaration() for array in arrays))
    chosen = arrays[: rng.randint(1, len(arrays))]
    clauses = rng.choice([" ", ", ", " \\\n"]).join(array.clause(macros) for array in chosen)
    moved = ", ".join(array.name + "".join(array.texts) for array in chosen)
    statements = "\n".join(random_statement(rng, arrays) for _ in range(rng.randint(2, 6)))
    return f"""static void f{number}(int one) {{
        unsigned long sum = 0, turn = 0;
        {' '.join(starts)}
        #pragma acc transform {clauses}
        #pragma acc data copy({moved})
        #pragma omp parallel num_threads(1)
        for (unsigned i = 0; i < 200; ++i) {{\n{statements}\n}}
        printf("f{number} %lx %lu\\n", sum, turn);
        {' '.join(ends)}
    }}\n"""


def random_program(seed, is_c, count):
    rng, macros = random.Random(seed), []
    text = '#include "show.h"\n#define SAME(x) (x)\nstruct triple { unsigned long x, y, z; };\n'
    text += "".join(random_function(rng, number, is_c, macros) for number in range(count))
    calls = "".join(f"f{number}(count);" for number in range(count))
    return f"{text}int main(int count, char **arguments) {{ {calls} }}\n", macros


class StrayingFunction:
    """Its subscripts may leave the section, and `b` may run into it. Both lie in a large pool."""

    def __init__(self, rng):
        self.rng, self.serial = rng, 0
        self.has_unsigned = rng.random() < 0.3

    def number(self, names):
        pick = self.rng.choice
        x, y, small = pick(names[-2:]), pick(names), self.rng.randint(1, 3)
        forms = [x] * 9 + [f"{x} + {small}", f"{x} - {small}", f"n - 1 - {x}", f"{x} - {y}"]
        forms += [f"({x} + {small}) % n", f"((int){x} - {small}) % n", f"(int){x} / {small}"]
        forms += [f"{x} & 3", f"(int){x} >> 1", f"2 * {x}", f"{x} + one", f"order[{x} & 7]"]
        forms += [f"{self.test(names)} ? {x} : {y} + 1", f"MIN((int){x} + {small}, n - 1)"]
        return f"(int)({pick(forms)})" if self.has_unsigned else pick(forms)

    def test(self, names):
        pick = self.rng.choice
        left = pick(names[-2:]) + pick(["", "", " + 1", " - 1"])
        test = (
            f"{left} {pick(['<', '<=', '>', '>=', '==', '!='])} {pick(['0', 'n', 'n - 1', *names])}"
        )
        return pick([test] * 4 + [f"!({test})", f"({test} && one)", f"({test} || !one)"])

    def statement(self, names, depth):
        pick, self.serial = self.rng.choice, self.serial + 1
        if depth == 0:
            a = f"a[{self.number(names)}][{self.number(names)}]"
            b = f"b[({self.number(names)}) * 6 + ({self.number(names)})]"
            return pick([f"{a} += {names[-1]} + 1;", f"sum = sum * 3 + {a};", f"{b} += {a};"])
        new = f"v{self.serial}"
        kind = pick(["loop"] * 4 + ["if", "else", "skip", "let", "change"]) if depth < 4 else "loop"
        inner = self.statement(names + [new] * (kind in ("loop", "let", "change")), depth - 1)
        if kind == "loop":
            low, high = pick(["0", "0", "1", names[-1]]), pick(["n", "n", "n - 1", names[-1]])
            step = pick([f"++{new}", f"{new}++", f"{new} += 2", f"{new} = {new} + one"])
            heads = [f"int {new} = {low}; {new} < (int)({high}); {step}"] * 3
            heads += [f"long {new} = (int)({high}) - 1; {new} >= (int){low}; --{new}"]
            heads += [f"unsigned {new} = 0; {new} != n; ++{new}"] * self.has_unsigned
            return f"for ({pick(heads)}) {{ {inner} }}"
        test, value = self.test(names), self.number(names)
        return {
            "if": f"if ({test}) {{ {inner} }}",
            "else": f"if ({test}) sum++; else {{ {inner} }}",
            "skip": f"if ({test}) {pick(['continue', 'break'])}; {inner}",
            "let": f"int {new}; {new} = {value}; {inner}",
            "change": f"int {new} = {value}; if ({test}) {new}--; {inner}",
        }[kind]

    def text(self, number):
        pick = self.rng.choice
        section = "".join(pick(["[0:n]"] * 3 + ["[1:n-2]", "[0:6]"]) for _ in "ij")
        return f"""void f{number}(int n, int one, unsigned long (*a)[6], unsigned long *b) {{
            unsigned long sum = 0;
            #pragma acc transform transpose(a{section}::[2,1])
            {self.statement(["one"], self.rng.randint(4, 5))}
            printf("f{number} %lx ", sum);
        }}\n"""


def straying_program(seed, count):
    rng = random.Random(seed)
    text = '#include "show.h"\n#define MIN(x, y) ((x) < (y) ? (x) : (y))\n'
    text += "unsigned long pool[4000];\nconst int order[8] = {3, 0, 5, 1, -1, 4, 2, 6};\n"
    text += "".join(StrayingFunction(rng).text(number) for number in range(count))
    arguments = "n, count, (unsigned long (*)[6])(pool + 2000), pool + 2000 + shift"
    calls = "".join(f"f{number}({arguments}); SHOW(pool);" for number in range(count))
    loops = "for (int n = 3; n <= 6; ++n) for (int shift = -200; shift < 200; shift += 45)"
    return f"{text}int main(int count, char **arguments) {{ {loops} {{ FILL(pool); {calls} }} }}\n"


class RandomProgramsTest(TranslatorTest):
    def check(self, name, seed, count):
        text, macros = random_program(seed, name.endswith(".c"), count)
        self.assert_same_results(self.write(name, text), flags=[*macros, "-O0"])

    def test_c(self):
        self.check("random.c", seed=1, count=40)

    def test_subscripts_and_pointers_that_stray(self):
        self.outcome(straying_program(seed=3, count=60), flags=["-O0"], sanitized=False)

    def test_cpp(self):
        self.check("random.cpp", seed=2, count=15)


if __name__ == "__main__":
    unittest.main()
