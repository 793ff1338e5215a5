"""Shrinking, with a predicate on the program in place of PyTorch."""

import ast
import random
import unittest
from dataclasses import replace

from torchdig_reduce import edits, resize, subgraphs
from torchdig_reduce.edits import Facts
from torchdig_reduce.layouts import Value, best_known, code_for, logged_value
from torchdig_reduce.program import Input, Program, read_graph, write_graph
from torchdig_reduce.search import Clues, Search

TYPE = '"f32[4][1]cpu"'
VECTOR = "tensor((4,), (1,), torch.float32, 'cpu')"
NO_FACTS = Facts({})


def program_of(*lines, parameters="x", codes=(), **more):
    text = "\n    ".join([f"def graph({parameters}):", *lines])
    graph = read_graph(ast.parse(text).body[0], text.split("\n"))
    codes = codes or [VECTOR] * len(graph.parameters)
    return Program(graph, tuple(map(Input, graph.parameters, codes)), **more)


def body_of(program):
    return [line.strip() for line in write_graph("graph", program.graph)[1:]]


def random_program(seed, count, planted):
    """`planted` gives the ops at some places. Each of those takes the op before it."""
    rng, names, lines = random.Random(seed), ["x"], []
    for i in range(count):
        call = f"add.Tensor({names[-1]}, {rng.choice(names)})"
        call = f"{planted[i]}.default({names[-1]})" if i in planted else call
        lines.append(f"v{i}: {TYPE} = torch.ops.aten.{call}")
        names.append(f"v{i}")
    return program_of(*lines, f"return ({names[-1]},)")


def targets_of(program):
    return [op.target.split(".")[1] for op in program.graph.all_ops()]


class Predicate:
    """An oracle. It takes `ahead` candidates more than it needs, as several jobs would."""

    def __init__(self, fails, ahead=0):
        self.fails, self.ahead, self.runs = fails, ahead, 0

    def first_failing(self, programs, to_the_letter):
        programs = iter(programs)
        for program in programs:
            self.runs += 1
            defined = {*program.graph.parameters, "torch"}
            for statement in program.graph.statements:
                assert statement.uses <= defined, body_of(program)
                defined.add(statement.name)
            if self.fails(program):
                list(zip(range(self.ahead), programs))
                return program
        return None

    def facts_of(self, program):
        names = [*program.graph.parameters, *(s.name for s in program.graph.statements)]
        return Facts(dict.fromkeys(names, Value("", "torch.float32", ("4",), ("1",))))


def shrunk(program, oracle, clues=None):
    search = Search(oracle, program, lambda _: None)
    search.guess(clues or Clues())
    search.shrink()
    return search.best


def has(*targets):
    return lambda program: set(targets) <= set(targets_of(program))


class Searching(unittest.TestCase):
    def test_only_the_ops_that_matter_are_left(self):
        for seed in range(10):
            places = sorted(random.Random(seed).sample(range(60), 3))
            program = random_program(seed, 60, dict(zip(places, ("sin", "cos", "tan"))))
            with self.subTest(seed):
                best = shrunk(program, Predicate(has("sin", "cos", "tan")))
                self.assertEqual(targets_of(best), ["sin", "cos", "tan"])

    def test_runs_grow_with_the_logarithm_and_a_clue_saves_them(self):
        program = random_program(0, 2000, {1200: "sin", 1201: "cos"})
        blind, guided = Predicate(has("sin", "cos")), Predicate(has("sin", "cos"))
        self.assertEqual(shrunk(program, blind).op_count, 2)
        self.assertEqual(shrunk(program, guided, Clues(("aten.cos.default",))).op_count, 2)
        self.assertLess(blind.runs, 40)
        self.assertLess(guided.runs, 8)

    def test_repeated_layers_go_in_one_run(self):
        lines = []
        for i, op in enumerate(["sin", "cos"] * 50 + ["tan"] + ["sin", "cos"] * 50):
            lines += [f"# File: a.py:{op}", f"v{i + 1} = torch.ops.aten.{op}.default(v{i})"]
        oracle = Predicate(has("tan"))
        search = Search(oracle, program_of(*lines, "return (v201,)", parameters="v0"), id)
        search.guess(Clues())
        self.assertEqual((targets_of(search.best), oracle.runs), (["tan", "sin", "cos"], 1))

    def test_running_ahead_changes_neither_the_result_nor_the_runs(self):
        program = random_program(3, 80, {5: "sin", 50: "sin", 70: "cos"})
        one, many = Predicate(has("sin", "cos")), Predicate(has("sin", "cos"), ahead=7)
        self.assertEqual(shrunk(program, one), shrunk(program, many))
        self.assertEqual(one.runs, many.runs)

    def test_ops_between_two_that_must_be_connected_are_bypassed(self):
        def cos_follows_sin(program):
            tainted = set()
            for op in program.graph.all_ops():
                if "sin" in op.target or op.uses & tainted:
                    tainted.add(op.name)
            return any("cos" in op.target and op.name in tainted for op in program.graph.all_ops())

        program = random_program(1, 12, {2: "sin", 9: "cos"})
        self.assertEqual(targets_of(shrunk(program, Predicate(cos_follows_sin))), ["sin", "cos"])

    def test_a_chain_loses_whole_links_before_single_ops_are_tried(self):
        lines = []
        for i in range(12):
            lines += [f"a{i} = torch.ops.aten.neg.default(v{i})"]
            lines += [f"{b}{i} = torch.ops.aten.neg.default({a}{i})" for a, b in ("ab", "bc", "cd")]
            op = {0: "sin", 11: "cos"}.get(i, "add")
            lines += [f"v{i + 1} = torch.ops.aten.{op}.default(v{i}, d{i})"]

        def is_whole(program):
            return has("sin", "cos")(program) and program.graph.parameters == ("v0",)

        oracle = Predicate(is_whole)
        best = shrunk(program_of(*lines, "return (v12,)", parameters="v0"), oracle)
        self.assertEqual(targets_of(best), ["sin", "cos"])
        self.assertLess(oracle.runs, 70)

    def test_only_the_setting_that_matters_is_left(self):
        settings = tuple((f"torch.config.s{i}", "True") for i in range(20))
        program = replace(random_program(0, 1, {}), settings=settings, setup=("threads(2)",))
        best = shrunk(program, Predicate(lambda p: settings[13] in p.settings))
        self.assertEqual((best.settings, best.setup), ((settings[13],), ()))


class Editing(unittest.TestCase):
    def test_an_op_that_is_cut_off_becomes_an_input_with_its_real_values(self):
        program = random_program(0, 3, {0: "sin", 1: "argmax", 2: "cos"})
        seen = Value("", "torch.int64", ("4",), ("1",), bounds=(2, 5), saved="a.pt")
        (given,) = edits.keeping(program, [2], Facts({"v1": seen})).inputs
        code = "tensor((4,), (1,), torch.int64, 'cpu', least=2, below=6)"
        self.assertEqual(given, Input("v1", code, "'a.pt'"))

    def test_a_tuple_stays_with_its_elements_and_an_unknown_value_with_its_user(self):
        program = program_of(
            "state = make()",
            "pair = sort(x, state)",
            f"a: {TYPE} = pair[0]",
            f"b: {TYPE} = neg(a)",
            "return (b,)",
        )
        self.assertEqual(program.op_count, 3)
        self.assertEqual(
            body_of(edits.keeping(program, [1], NO_FACTS)),
            ["state = make()", "pair = sort(x, state)", "a = pair[0]", "return (a,)"],
        )

    def test_logged_types(self):
        for annotation, code in (
            ("bf16[s0, 3][3, 1]cuda:0", "tensor((s0, 3), (3, 1), torch.bfloat16, 'cuda:0')"),
            ("b8[]", "tensor((), (), torch.bool, 'cpu')"),
            ("i64[2, 3]", "tensor((2, 3), (3, 1), torch.int64, 'cpu')"),
            ("Sym(s0 + 1)", "s0 + 1"),
        ):
            self.assertEqual(code_for(logged_value(annotation), False), code)
        self.assertIsNone(logged_value("Tensor"))

    def test_a_symbol_is_kept_only_while_it_agrees_with_the_run(self):
        seen = Value("", "torch.float32", ("8", "4"), ("4", "1"))
        known = best_known(seen, "f32[s0, s1][s1, 1]cpu", {"s0": 8, "s1": 64})
        self.assertEqual((known.shape, known.stride), (("s0", "4"), ("4", "1")))

    def test_static_sizes_reach_the_ops_and_drop_the_marks(self):
        program = program_of(
            "y = view(x, [n])",
            "return (y,)",
            parameters="n, x",
            codes=("s0", "dynamic(tensor((s0,), (1,), torch.float32, 'cpu'), 0)"),
            sizes=(("s0", 4),),
        )
        fixed = resize.static(program, {"s0": 4})
        self.assertEqual(body_of(fixed)[0], "y = view(x, [4])")
        self.assertEqual((fixed.inputs, fixed.sizes), ((Input("x", VECTOR),), ()))

    def test_a_plain_script_works_out_what_follows_from_a_symbol(self):
        lines = "y = full([1], ge)", "return (y,)"
        program = program_of(*lines, parameters="ge", codes=["s0 >= 6"], sizes=(("s0", 8),))
        plain = edits.with_symbols_as_inputs(program)
        self.assertEqual(body_of(plain), ["ge = s0 >= 6", *lines])
        self.assertEqual((plain.inputs, plain.sizes), ((Input("s0", "s0"),), (("s0", 8),)))

    def test_smaller_sizes_keep_the_order_of_strides(self):
        code = "tensor((768, 3), (1, 768), torch.float32, 'cpu')"
        program = program_of("y = view(x, [2304])", "return (y,)", codes=[code])
        smaller = resize.resized(program, resize.with_multiples(768, 4))
        self.assertEqual(body_of(smaller)[0], "y = view(x, [12])")
        self.assertEqual(smaller.inputs[0].code, "tensor((4, 3), (1, 4), torch.float32, 'cpu')")

    def test_each_branch_of_cond_is_unwrapped(self):
        program = program_of(
            *("def yes(a):", "    y = sin(a)", "    return (y,)"),
            *("def no(a):", "    z = cos(a)", "    return (z,)"),
            *("both = cond(p, yes, no, (x,))", "y = both[0]", "w = neg(y)", "return (w,)"),
            parameters="p, x",
        )
        self.assertEqual(
            [(flat.graph.parameters, body_of(flat)) for flat in subgraphs.unwrapped(program)],
            [
                (("x",), ["z = cos(x)", "w = neg(z)", "return (w,)"]),
                (("x",), ["y_ = sin(x)", "w = neg(y_)", "return (w,)"]),
            ],
        )
