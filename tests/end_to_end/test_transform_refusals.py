"""What the translator cannot prove safe. In each source, @ marks the place that it must name."""

import unittest

from translating import TranslatorTest

DECLARATIONS = """
struct mixed { double x; float y; }; struct pair { double x, y; }; struct holder { double *data; };
double a[4][5], b[4][5], flat[20], *global; struct pair pairs[4]; struct mixed mixed[4];
void take(double *); void take_rows(double (*)[5]); void elsewhere(void); int count(void);
"""
DIRECTIVE = "#pragma acc transform transpose(a[0:4][0:5]::[2,1])"


def program(block="a[0][0] = 1;", before="", top="", directive=DIRECTIVE, after=""):
    body = f"{before}\n{directive}\n{{\n{block}\n}}\n{after}"
    return f"{DECLARATIONS}{top}\nvoid f(int n) {{\n{body}}}\n"


def clause(text, **parts):
    return program(**{"block": ";", **parts}, directive=f"#pragma acc transform {text}")


class RefusalsTest(TranslatorTest):
    def refused(self, reason, *sources, name="a.c"):
        for source in sources:
            with self.subTest(source.removeprefix(DECLARATIONS)):
                lines = source[: source.index("@")].split("\n")
                self.write(name, source.replace("@", ""))
                done = self.command("transform", name, "-o", "out.c", code=2)
                self.assertIn(f"{name}:{len(lines)}:{len(lines[-1]) + 1}: ", done.stderr)
                self.assertIn(reason, done.stderr)
                self.assertFalse((self.folder / "out.c").exists())

    def test_the_program_that_the_others_vary_is_accepted(self):
        for name in ("a.c", "a.cpp"):
            self.translate(self.write(name, program(before="take_rows(a);")))

    def test_escaping_to_a_call(self):
        uses = "static void peek(void) { b[0][0] = a[1][1]; }\n"
        self.refused(
            "escapes to a call",
            program("take_rows(@a);"),
            program("take(@a[1]);"),
            program("take(&@a[1][2]);"),
            program("take((double *)@a);"),
            program("@peek();", top=uses),
            program("@outer();", top=uses + "static void outer(void) { peek(); }"),
            program("if (n) @f(n - 1);"),
            program(
                "@poke();",
                before="keep(a[0]);",
                top="void keep(double *p) { global = p; }\nvoid poke(void) { *global = 1; }",
            ),
            program("#ifdef X\n@peek();\n#endif", top=uses),
            program("@LOG;", top=f"{uses}#ifdef X\n#define LOG peek()\n#else\n#define LOG\n#endif"),
        )
        self.refused(
            "may escape to a call",
            program("@elsewhere();"),
            program("@hook();", top="void (*hook)(void);"),
            program("atexit(@hook);", top="#include <stdlib.h>\nvoid (*hook)(void);"),
            program("#ifdef X\n@dump();\n#endif", top="#ifdef X\nvoid dump(void);\n#endif"),
            program("@elsewhere();", before="double a[4][5]; take_rows(a);"),
            program('@__asm__("");'),
        )

    def test_an_unseen_function_cannot_reach_a_private_or_restrict_array(self):
        for before in ("double a[4][5];", "double (*restrict a)[5] = b;"):
            self.translate(self.write("a.c", program("a[0][0] = count();", before=before)))

    def test_escaping_to_a_pointer(self):
        self.refused(
            "escapes to a pointer",
            program("double *p = @a[1];"),
            program("global = &(@a[1][2]);"),
            program("**@a = 1;"),
            program("*(@a[1] + 2) = 1;"),
            program("@a = b;", before="double (*a)[5] = b;"),
            clause("expand(pairs[0:4])", block="global = &@pairs[1].x;"),
        )
        self.refused(
            "escapes to the pointer",
            program("@p[1] = 2;", before="double *p = &a[1][0];"),
            program("@q[1] = 2;", before="double *p, *q; p = a[0]; q = p + 1;"),
            program("@h.data[1] = 2;", before="struct holder h; h.data = a[0];"),
            program("@h.data[1] = 2;", before="struct holder h = {.data = a[0]};"),
            program("@peek();", top="void peek(void) {\n#ifdef X\na[0][0]++;\n#endif\n}"),
            program("@flat[1] = 2;", before="double (*a)[5] = (void *)flat;"),
            program("@global[1] = 2;", before="\n#ifdef X\nglobal = a[0];\n#endif"),
            program("\n#ifdef X\n@p[1] = 2;\n#endif", before="double *p = a[0];"),
        )

    def test_escaping_in_cpp(self):
        self.refused(
            "escapes to",
            program("double& r = @a[1][2];"),
            program("double& r = @a[T().i][2];", top="struct T { int i = 0; ~T() {} };"),
            program("const double& r = n ? @a[1][2] : b[0][0];"),
            program("global = &(@a[1][2] = 3);"),
            program("global = &++@a[1][2];"),
            program("(long&)@a[1][2] = 3;"),
            program("set(@a[1][2]);", top="void set(double& x) { (&x)[1] = 0; }"),
            program("get(@a[1][2]);", top="double get(const double& x) { return (&x)[1]; }"),
            program("R r{@a[1][2]};", top="struct R { double& x; };"),
            program("for (auto& row : @a) {}"),
            program("auto g = [&] { return @a[1][2]; };"),
            program("@g();", before="double a[4][5]; auto g = [&] { a[0][0] = 1; };"),
            program("@r = 1;", before="double& r = a[1][1];"),
            program("@Guard guard;", top="struct Guard { ~Guard() { a[0][0] = 1; } };"),
            program("@peek<int>();", top="template <class T> T peek() { return a[0][0]; }"),
            name="a.cpp",
        )

    def test_jumps(self):
        self.refused(
            "jumps out of the block",
            program("if (n) @return;"),
            program("@goto end;", after="end:;"),
            program("@break;", before="while (n)"),
            program("switch (n) { case 1: @continue; }", before="while (n)"),
            program("@CHECK(n);", top="#define CHECK(x) if (!(x)) return"),
            program("@goto *p;", before="void *p = &&end;", after="end:;"),
            program("@longjmp(point, 1);", top="#include <setjmp.h>\njmp_buf point;"),
        )
        self.refused("jumps out of the block", program("@throw 1;"), name="a.cpp")
        self.refused("may jump out of the block", program("#ifdef X\n@return;\n#endif"))
        self.refused(
            "jumps into the block",
            program("in: a[0][0] = 1;", before="@goto in;"),
            program("@case 1: a[0][0] = 1;", before="switch (n)"),
        )

    def test_macros(self):
        self.refused(
            "hidden in a macro",
            program("@AT(1, 2) = 1;", top="#define AT(i, j) a[i][j]"),
            program("AT(@a, 1) = 1;", top="#define AT(x, i) x[i][0]"),
            program("FIRST(@a[1]) = 1;", top="#define FIRST(row) row[0]"),
            program("@a[1] COLUMN = 1;", top="#define COLUMN [2]"),
            program("@NAME[1][2] = 1;", top="#define NAME a"),
            program("JOIN(@a,)[1][2] = 1;", top="#define JOIN(x, y) x##y"),
            program("DEBUG(@a[1][2]);", top="#define DEBUG(x)"),
            program("n = @V;", top="#ifdef X\n#define V a[0][1]\n#else\n#define V 0\n#endif"),
            program("#pragma acc data @MOVE\n;", top="#define MOVE copy(a)"),
            program("#pragma omp @KIND\n;", top="#define KIND target"),
        )
        quote = "#define NAME_OF(x) (x, #x)"
        self.refused("quotes or pastes", program("NAME_OF(@a[1][2]);", top=quote))
        self.refused(
            "_Pragma",
            program('@_Pragma("acc kernels") a[0][0] = 1;'),
            program("@DO(omp target) a[0][0] = 1;", top="#define DO(x) _Pragma(#x)"),
        )
        self.refused("with #pragma", program(directive='@_Pragma("acc transform expand(a)")'))
        self.refused("is a macro", clause("redim(@A[0:20]::[4,5])", top="#define A flat"))

    def test_conditional_code(self):
        self.refused("#if skips", program("#ifdef X\n@a[1][2] = 1;\n#endif"))
        self.refused("different #if", program(directive=f"#if 1\n{DIRECTIVE}\n@#endif"))
        self.refused("depends on #if", program("#ifdef X\n@} {\n#endif".replace("} {", "{")))
        self.write("body.h", "a[1][2] = 1;")
        self.refused("includes", program('@#include "body.h"'))

    def test_subscripts(self):
        self.refused("straight after", program("(@a[1])[2] = 1;"), program("(*@a)[2] = 1;"))
        self.refused("no qualifier", program("::@a[1][2] = 1;"), name="a.cpp")
        self.refused("whole struct", clause("expand(pairs[0:4])", block="@pairs[0] = pairs[1];"))

    def test_rules(self):
        rules = ("[1,1]", "[0,1]", "[2,3]", "[1]", "[1,2,3]", "[]", "[21]", "[n,1]")
        sources = [clause(f"transpose(a[0:4][0:5]::@{rule})") for rule in rules]
        self.refused("not a permutation of 1 to 2", *sources)
        self.refused("permutation of 1 to 3", clause("redim-transpose(flat[:],[2,2,5],@[2,1])"))

    def test_grammar(self):
        self.refused('did you mean "transpose"', clause("@transpos(a[0:4][0:5]::[2,1])"))
        self.refused("no clause", program(directive="@#pragma acc transform"))
        self.refused("matching parentheses", clause("@transpose(a[0:4][0:5]::[2,1]"))
        self.refused("expected a rule", clause("transpose(a[0:4][0:5]@)"))
        self.refused("expected [start:length]", clause("transpose(a[@4][5]::[2,1])"))
        self.refused("expected the new lengths", clause("redim(flat[0:20]@)"))
        self.refused("use redim-transpose", clause("redim(flat[0:20]::[4,5]@::[2,1])"))
        self.refused("two clauses", clause("expand(pairs[0:4]) expand(@pairs[0:4])"))
        self.refused(
            "side effect", clause("expand(pairs[0:n@++])"), clause("expand(pairs[:@count()])")
        )
        shared = "transpose(a[:][:]::auto(P)) redim-transpose(@flat[:]::[2,2,5]::auto(P))"
        self.refused("different numbers of dimensions", clause(shared))
        self.refused("would replace a name", clause("transpose(@a[:][:]::auto(n))"))

    def test_arrays(self):
        for reason, text, before in (
            ("mixed types: x is double, and y is float", "expand(@mixed[0:4])", ""),
            ("not a plain scalar", "expand(@s[0:4])", "struct { double v[3]; } s[4];"),
            ("not a plain scalar", "expand(@s[0:4])", "struct { int p : 3, q : 3; } s[4];"),
            ("padding", "expand(@s[0:4])", "struct { _Alignas(16) int p, q; } s[4];"),
            ("expand takes structs", "expand(@s[0:4])", "union { int p, q; } s[4];"),
            ("expand takes structs", "expand(@flat[0:4])", ""),
            ("has 2 dimensions, and the clause gives 1", "redim(@a[0:4]::[2,2])", ""),
            ("rows may overlap", "transpose(@p[0:4][0:5]::[2,1])", "double **p = 0;"),
            ("not an array or a pointer", "redim(@n[0:4]::[2,2])", ""),
            ("not declared", "redim(@nothing[0:4]::[2,2])", ""),
            ("volatile", "redim(@v[0:4]::[2,2])", "volatile double v[4];"),
            ("each thread", "redim(@v[0:4]::[2,2])", "static _Thread_local double v[4];"),
            ("aligned", "expand(@s[0:4])", "struct { _Alignas(32) int p; } s[4];"),
            ("needs a length", "redim(@global[0:]::[2,2])", ""),
            ("does not have the section [1:5]", "transpose(@a[0:4][1:5]::[2,1])", ""),
            ("new lengths make 24", "redim(@flat[0:4*5]::[4,6])", ""),
            ("a member", "redim(h@.data[0:4]::[2,2])", "struct holder h;"),
        ):
            self.refused(reason, clause(text, before=before))
        owner = "struct S { S(const S&); }; extern S s[4];"
        self.refused("copied as bytes", clause("redim(@s[0:4]::[2,2])", top=owner), name="a.cpp")

    def test_placement(self):
        marked = "@" + DIRECTIVE
        self.refused(
            "must come before a block",
            f"{DECLARATIONS}{marked}\nvoid f(void) {{}}",
            f"{DECLARATIONS}void f(void) {{\n{marked}\nint x = 0; }}",
            f"{DECLARATIONS}void f(void) {{ {{\n{marked}\n}} a[0][0] = 1; }}",
        )
        two = "#define TWO(x) x; x"
        self.refused(
            "inside a macro", f"{DECLARATIONS}{two}\nvoid f(int n) {{\n{DIRECTIVE}\n@TWO(n++); }}"
        )
        self.refused(
            "inside the parallel construct",
            program(before="#pragma omp parallel\n{", directive=marked, after="}"),
            program(before="#pragma acc kernels", directive=marked),
        )
        self.refused(
            "start outside the block", program("@#pragma omp for\nfor (n = 0; n < 4; ++n);")
        )
        self.refused("template", program(top="template <class T>", directive=marked), name="a.cpp")
        self.refused("already transformed", program(DIRECTIVE.replace("(a", "(@a") + "\n;"))

    def test_data_clauses(self):
        marked = DIRECTIVE.replace("(a", "(@a")
        self.refused(
            "before it is transformed",
            program(before="#pragma acc data copy(a)", directive=marked),
            program(before="#pragma omp target enter data map(to: a)", directive=marked),
            program(top="#pragma acc declare create(a)", directive=marked),
        )
        self.refused(
            "not put there",
            program("#pragma acc kernels present(@a)\na[0][0] = 1;"),
            program("#pragma acc kernels @default(present)\na[0][0] = 1;"),
            program("#pragma omp target update from(@a)\n;"),
        )
        self.refused("stays on the device", program("#pragma acc enter data copyin(@a)\n;"))
        self.refused(
            "only in part",
            program("#pragma acc data copy(a)\n{\n#pragma acc update self(@a[1:1][0:5])\n}"),
            program("#pragma omp target map(@a[0:3][0:5])\na[0][0] = 1;"),
            clause(
                "transpose(a[0:n][0:5]::[2,1])",
                block="n--;\n#pragma acc kernels copyout(@a[0:n][0:5])\na[0][0] = 1;",
            ),
        )
        self.refused(
            "cannot be rewritten",
            program("#pragma omp parallel firstprivate(@a)\n;"),
            program("#pragma omp parallel reduction(+: @a[0:4][0:5])\n;"),
            program("#pragma acc kernels if(@a[0][0] > 0)\n;"),
            program("#pragma acc host_data use_device(@a)\n;"),
        )

    def test_files_that_do_not_compile(self):
        self.refused("undeclared identifier", program("a[0][0] = @unknown;"))
        self.write("a.c", clause("transpose(a[0:rows][0:5]::[2,1])"))
        self.assertRegex(self.command("transform", "a.c", code=2).stderr, r"a\.c:8:.*'rows'")
        self.write("a.c", program().encode("utf-16"))
        self.assertIn("UTF-16", self.command("transform", "a.c", code=2).stderr)
        self.assertIn("no such file", self.command("transform", "b.c", code=2).stderr)


if __name__ == "__main__":
    unittest.main()
