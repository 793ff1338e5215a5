"""`diff`: what counts as a difference between two runs, and in which order it is told."""

import json
import re
import shutil
import textwrap

from graphs import graph_text, triton_wrapper
from lookups import console_of
from support import SAMPLES, Case, artifact, record, sample_log

MONDAY, TUESDAY = SAMPLES / "monday/trace", SAMPLES / "tuesday/trace"


def graph(*ops, size=4, folder="/a"):
    lines = []
    for n, op in enumerate(ops):
        name, _, constants = op.partition(" ")
        operands = ", ".join(filter(None, [f"t{n}", constants]))
        lines.append(f"# File: {folder}/model.py:{10 + n} in f, code: x = {name}(x)")
        lines.append(f't{n + 1}: "f32[{size}][1]cpu" = torch.ops.aten.{name}.default({operands})')
    return graph_text(f't0: "f32[{size}][1]cpu"', *lines, f"return (t{len(ops)},)")


def wrapper(*kernels):
    """Each kernel is its ops, and one whose first is `mm` is an extern call."""
    definitions, calls = "", ""
    for n, ops in enumerate(kernels):
        originals = ", ".join(f"aten.{op}" for op in ops)
        calls += f"    # Topologically Sorted Source Nodes: [], Original ATen: [{originals}]\n"
        name = f"cpp_fused_{'_'.join(ops)}_{n}"
        if ops[0] == "mm":
            calls += "    extern_kernels.mm(buf0, buf0, out=buf1)\n"
            continue
        definitions += f"{name} = async_compile.cpp_pybinding([], '''\n{ops}\n''')\n"
        calls += f"    {name}(buf0)\n"
    return f"{definitions}\ndef call(args):\n{calls}"


def compiled(text, code=None, function="f", seconds=1, failure=None, extra=b"", **options):
    metrics = {"co_name": function, "entire_frame_compile_time_s": seconds, "fail_type": failure}
    return (
        record({"dynamo_start": {"stack": []}}, **options)
        + extra
        + artifact("after_post_grad_graph", text, **options)
        + (record({"inductor_output_code": {}}, code, **options) if code else b"")
        + record({"compilation_metrics": metrics}, **options)
    )


def traced(inputs, *statements, **options):
    """A compile that has only Dynamo's graph."""
    parameters = ", ".join(f'L_{name}_: "f32[4][1]cpu"' for name in inputs)
    aliases = [f"{name} = L_{name}_" for name in inputs]
    text = graph_text(parameters, *aliases, *statements, "return (y,)")
    return (
        record({"dynamo_start": {"stack": []}}, **options)
        + record({"dynamo_output_graph": {}}, text, **options)
        + record({"compilation_metrics": {"co_name": "f"}}, **options)
    )


class DiffCase(Case):
    def sides(self, before, after):
        return self.write("before/t.log", before).parent, self.write("after/t.log", after).parent

    def pair(self, before, after):
        (pair,) = self.json("diff", *self.sides(before, after), status=1)["compiles"]
        return pair


class Diff(DiffCase):
    def test_a_run_equals_its_copy(self):
        shutil.copytree(SAMPLES / "failing/trace", "copy")
        text = self.text("diff", SAMPLES / "failing/trace", "copy")
        self.assertIn("No difference in 4 compiles.", text)

    def test_a_setting_is_a_difference_and_comes_first(self):
        text = self.text("diff", MONDAY, TUESDAY, status=1)
        self.assertRegex(
            text, r"\nSettings\n    ~ inductor.config.epilogue_fusion: True -> False\n"
        )
        self.assertLess(text.index("Settings"), text.index("Compile time"))

    def test_caches_that_were_turned_off_are_a_difference(self):
        log = sample_log("failing").read_bytes()
        setting = b'force_disable_caches\\": '
        self.write("off.log", log.replace(setting + b"false", setting + b"true"))
        text = self.text("diff", sample_log("failing"), "off.log", status=1)
        self.assertIn("~ inductor.config.force_disable_caches: False -> True\n", text)

    def test_the_times_of_stages_stand_in_one_column(self):
        text = self.text("diff", SAMPLES / "failing-2.4", SAMPLES / "failing/trace", status=1)
        rows = text[text.index("Compile time") :].splitlines()
        self.assertIn("    other backend work    0.0 s ->    1.3 s", rows)
        self.assertEqual({row.index(" s -> ") for row in rows}, {29})

    def test_two_caches_give_the_same_setting(self):
        settings = self.json("diff", MONDAY, TUESDAY, status=1)["settings"]
        caches = SAMPLES / "monday/cache", SAMPLES / "tuesday/cache"
        self.assertEqual(self.json("diff", *caches, status=1)["settings"], settings)

    def test_one_input_with_two_runs_is_enough(self):
        shutil.copytree(MONDAY, "both/1")
        shutil.copytree(TUESDAY, "both/2")
        self.assertIn("True -> False", self.text("diff", "both", status=1))
        self.assertIn("holds 1 run,", self.refusal("diff", MONDAY))

    def test_ids_paths_and_times_are_no_difference(self):
        f, g = graph("sin"), graph("cos")
        before = compiled(f, frame=0) + compiled(g, function="g", frame=1)
        after = compiled(g.replace("/a/", "/b/"), function="g", seconds=8, frame=0)
        result = self.json("diff", *self.sides(before, after + compiled(f, frame=1)))
        ids = [(pair["before"]["id"], pair["after"]["id"]) for pair in result["compiles"]]
        self.assertEqual(ids, [("1/0", "0/0"), ("0/0", "1/0")])
        self.assertEqual(result["seconds"][0], {"name": "total", "before": 2, "after": 9})

    def test_only_dynamos_own_names_lose_their_line(self):
        def run(*functions, op):
            return b"".join(
                compiled(graph(op), function=name, frame=n) for n, name in enumerate(functions)
            )

        before = run("look_at_1", "look_at_2", "torch_dynamo_resume_in_f_at_3", op="sin")
        after = run("torch_dynamo_resume_in_f_at_9", "look_at_2", "look_at_1", op="cos")
        pairs = self.json("diff", *self.sides(before, after), status=1)["compiles"]
        ids = [(pair["before"]["id"], pair["after"]["id"]) for pair in pairs]
        self.assertEqual(ids, [("2/0", "0/0"), ("1/0", "1/0"), ("0/0", "2/0")])

    def test_one_constant_among_thousands_of_ops_is_one_line(self):
        ops = ["sin", "add 1", "cos"] * 1000
        before, after = graph(*ops), graph(*ops[:1501], "add 2", *ops[1502:])
        sides = self.sides(compiled(before), compiled(after))
        text = self.text("diff", *sides, status=1)
        self.assertIn("  Ops\n    ~ aten.add: 1 -> 2 (model.py:1511)\nCompile time", text)
        self.assertIn("+ t1502 = ", self.text("diff", *sides, "--all", status=1))

    def test_inputs_come_before_ops(self):
        sides = self.sides(compiled(graph("sin")), compiled(graph("sin", "cos", size=8)))
        self.assertIn(
            "  Inputs\n    ~ t0: f32[4][1]cpu -> f32[8][1]cpu\n"
            "  Ops\n    + aten.cos (model.py:11)\n",
            self.text("diff", *sides, status=1),
        )

    def test_renumbered_kernels_are_the_same(self):
        text = graph("sin", "cos", "tanh")
        before, after = wrapper(["sin"], ["cos"]), wrapper(["tanh"], ["sin"], ["cos"])
        kernels = self.pair(compiled(text, before), compiled(text, after))["kernels"]
        self.assertEqual([kernel["name"] for kernel in kernels["added"]], ["cpp_fused_tanh_0"])
        self.assertEqual((kernels["removed"], kernels["changed"]), ([], []))

    def test_a_fusion_that_split(self):
        text = graph("sin", "cos", "tanh")
        before, after = wrapper(["sin", "cos", "tanh"]), wrapper(["sin", "cos"], ["tanh"])
        kernels = self.pair(compiled(text, before), compiled(text, after))["kernels"]
        self.assertEqual(kernels["changed"][0]["lost_ops"], ["aten.tanh"])
        self.assertEqual(kernels["added"][0]["split_from"], "cpp_fused_sin_cos_tanh_0")

    def test_a_fallback_to_an_extern_call(self):
        text = graph("sin", "cos", "mm")
        before, after = wrapper(["sin", "cos", "mm"]), wrapper(["sin", "cos"], ["mm"])
        sides = self.sides(compiled(text, before), compiled(text, after))
        words = " ".join(self.text("diff", *sides, status=1).split())
        self.assertIn("an extern call for what cpp_fused_sin_cos_mm_0 did", words)

    def test_a_compile_that_now_fails(self):
        sides = self.sides(compiled(graph("sin")), compiled(graph("sin"), failure="Oops"))
        self.assertIn("f, compile 0/0: ok -> failed", self.text("diff", *sides, status=1))

    def test_another_gpu_is_a_cause(self):
        def on(gpu):
            header = f"import torch\n# torch version: 2.8.0\n# GPU Hardware Info: \n# {gpu} : 1 \n"
            return compiled(graph("sin"), extra=artifact("fx_graph_runnable", header))

        result = self.json("diff", *self.sides(on("NVIDIA A100"), on("NVIDIA H100")), status=1)
        self.assertIn("NVIDIA H100", json.dumps(result["versions"]))

    def test_two_ranks_and_two_compiles(self):
        self.assertIn("  Inputs\n", self.text("diff", SAMPLES / "ranks", "--rank", "0,1", status=1))
        text = self.text("diff", SAMPLES / "failing", "--compile", "1/0,1/1", status=1)
        self.assertIn("compile 1/0 -> 1/1", text)

    def test_what_cannot_be_compared_is_said(self):
        start = record({"dynamo_start": {"stack": []}})
        end = record({"compilation_metrics": {"co_name": "f"}})
        only_dynamo = start + record({"dynamo_output_graph": {}}, graph("sin")) + end
        sides = self.sides(only_dynamo, compiled(graph("cos")))
        self.assertIn("nothing could be compared", self.refusal("diff", *sides))
        same = compiled(graph("tanh"), function="g", frame=1)
        text = self.text("diff", *self.sides(only_dynamo + same, compiled(graph("cos")) + same))
        self.assertIn("1 compile could not be compared", text)

    def test_refusals(self):
        self.assertIn("no compile", self.refusal("diff", MONDAY, TUESDAY, "--rank", "5"))
        self.assertIn("two inputs", self.refusal("diff", MONDAY, TUESDAY, MONDAY))


class Graphs(DiffCase):
    def program(self, before, after):
        text = self.text("diff", *self.sides(before, after), status=1)
        return re.search(r"(?s)  Your code\n(.*?)\n  \w", text)[1].split("\n")

    def test_operands_that_look_alike_are_told_apart(self):
        start = "g = x @ a", "u = x @ b"
        before, after = (traced("xab", *start, f"y = {last}") for last in ("g - u", "u - g"))
        self.assertEqual(self.program(before, after), ["    ~ operator.sub: other operands"])

    def test_an_operand_that_is_used_twice(self):
        before, after = traced("ab", "y = f(a, b, a)"), traced("ab", "y = f(a, b, b)")
        self.assertEqual(self.program(before, after), ["    ~ f: other operands"])

    def test_inputs_are_known_by_name_whatever_their_order(self):
        before, after = traced("ab", "y = a - b"), traced("ba", "y = a - b")
        self.assertIn("No difference", self.text("diff", *self.sides(before, after)))

    def test_the_names_of_nodes_are_no_difference(self):
        before, after = (traced("a", f"{n} = a.sin()", f"y = {n} == a") for n in ("t", "t_1"))
        self.assertIn("No difference", self.text("diff", *self.sides(before, after)))

    def test_operators_and_attributes_have_names(self):
        before, after = traced("a", "y = a + 1"), traced("a", "t = a.T", "u = t * t", "y = u + 1")
        self.assertEqual(self.program(before, after), ["    + getattr", "    + operator.mul"])

    def test_all_has_each_of_equal_changes(self):
        before, after = (traced("a", f"t = a + {n}", f"y = t + {n}") for n in (1, 2))
        self.assertEqual(len(self.pair(before, after)["program"]), 2)

    def test_operands_in_a_subgraph(self):
        def with_body(expression):
            inner = graph_text("p, q", f"d = {expression}", "return (d,)")
            outer = graph_text("x", "body = self.body", "y = wrap(body, x, x)", "return (y,)")
            return compiled(outer + textwrap.indent(inner.replace("GraphModule", "body"), "    "))

        changed = self.pair(with_body("p - q"), with_body("q - p"))["ops"]["changed"]
        self.assertEqual([op["after"] for op in changed], ["d = q - p"])


class Builds(DiffCase):
    def test_another_backend_is_a_difference(self):
        sides = self.sides(compiled(graph("sin"), wrapper(["sin"])), compiled(graph("sin")))
        self.assertIn("graphs that Inductor built: 1 -> 0", self.text("diff", *sides, status=1))

    def test_a_users_kernel_counts_and_not_only_its_last_helper(self):
        def scaled_by(n):
            source = f"@triton.jit\ndef k(p):\n    h(p * {n})\n\n@triton.jit\ndef h(p):\n    pass\n"
            return compiled(graph("sin"), triton_wrapper(source))

        self.assertEqual(len(self.pair(scaled_by(2), scaled_by(3))["kernels"]["changed"]), 1)

    def test_a_kernel_that_grew_is_no_split(self):
        text = graph("sin", "cos", "tanh")
        before, after = wrapper(["sin"]), wrapper(["sin", "cos", "tanh"])
        (added,) = self.pair(compiled(text, before), compiled(text, after))["kernels"]["added"]
        self.assertIsNone(added["split_from"])

    def test_a_failure_is_named_and_not_crowded_out(self):
        def run(code, failure):
            others = (compiled(graph("sin"), code, f"f{n}", frame=n) for n in range(9))
            return b"".join(others) + compiled(graph("cos"), failure=failure, frame=9)

        code = wrapper(["sin"])
        sides = self.sides(run(code, None), run(code.replace("['sin']", "other"), "Oops"))
        text = self.text("diff", *sides, status=1)
        self.assertRegex(text, r"\nFailures\n    \+ Oops.*\nf, compile 9/0: ok -> failed\n")


class KindsOfInput(DiffCase):
    def test_a_failure_at_run_time_is_a_difference(self):
        crash = (
            'Traceback (most recent call last):\n  File "/m.py", line 3, in <module>\n    f(x)\n'
            '  File "/tmp/torchinductor_u/ab/cab{key}.py", line 9, in call\n    k(x)\n'
            "RuntimeError: bad address {address}\n"
        )
        for name, address in ("good", None), ("bad", "0x10"), ("again", "0x20"):
            self.write(f"{name}/t.log", compiled(graph("sin")))
            console = "W0101 10:00:00.000000 7 torch/_dynamo/utils.py:1] a warning\n"
            console += crash.format(key="a" * 49, address=address) if address else ""
            self.write(f"{name}/console.log", console)
        (failure,) = self.json("diff", "good", "bad", status=1)["failures"]["added"]
        self.assertEqual(failure["reason"], "RuntimeError: bad address 0x10")
        self.assertIn("No difference", self.text("diff", "bad", "again"))
        self.assertIn("No difference", self.text("diff", "good/t.log", "bad"))

    def test_a_console_without_graphs_equals_nothing(self):
        console = self.write("console.log", console_of("monday"))
        for before in MONDAY, console:
            self.assertIn("nothing could be compared", self.refusal("diff", before, console))

    def test_a_trace_is_paired_with_a_cache_graph_by_graph(self):
        other = compiled(graph("sin"), wrapper(["sin"]), frame=7)
        log = self.write("t.log", other + sample_log("monday").read_bytes())
        result = self.json("diff", log, SAMPLES / "monday/cache", status=1)
        self.assertEqual(
            [(pair["before"]["id"], pair["differs"]) for pair in result["compiles"]],
            [("0/0", False), ("7/0", True)],
        )

    def test_each_sample_equals_itself(self):
        for trace in SAMPLES.glob("*/trace"):
            with self.subTest(trace.parent.name):
                self.assertFalse(self.json("diff", trace, trace)["differs"])
