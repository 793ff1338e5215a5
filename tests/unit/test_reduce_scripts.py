"""Reading a repro script, and writing it again with its harness or plainly."""

import ast
import unittest
from dataclasses import replace

from torchdig_reduce.finish import tidied
from torchdig_reduce.literals import literal
from torchdig_reduce.plain import Plain, plain_input
from torchdig_reduce.program import Input
from torchdig_reduce.script import Script

TEXT = """# The header.
import os
os.environ.setdefault("TORCHINDUCTOR_MAX_AUTOTUNE", "1")
import torch
SETTINGS = {"torch._inductor.config.a": 1}
def graph(L_x_):
    l_x_ = L_x_
    # File: model.py:9 in head, code: return mine(x.sin())
    y = l_x_.sin()
    z = mine(y)
    return (z,)
def inputs():
    return [tensor((2, 3), (3, 1), torch.float32, "cpu").requires_grad_()]
def tensor(): ...
def configure(): ...
def custom_op(): ...
if __name__ == "__main__":
    torch.manual_seed(0)
    configure(SETTINGS)
    torch.set_num_threads(2)
    mine = custom_op("acme.mine.default")
    route = with_torch_compile(graph, inputs, {}, "aot_eager", grad=True)
    judge(route)
"""


class Scripts(unittest.TestCase):
    def setUp(self):
        self.script = Script(TEXT)
        graph = self.script.program.graph
        graph = replace(graph, statements=graph.statements[:1], outputs=("y",))
        self.small = replace(self.script.program, graph=graph, setup=())

    def test_a_written_script_reads_back_the_same(self):
        program = self.script.program
        self.assertEqual((program.op_count, program.setup), (2, ("torch.set_num_threads(2)",)))
        self.assertEqual(Script(self.script.write(program)).program, program)

    def test_what_nothing_uses_any_more_is_left_out(self):
        self.assertNotRegex(self.script.write(self.small), "custom_op|set_num_threads")

    def test_a_workaround_comes_after_the_settings_and_before_the_launch(self):
        text = self.script.write(replace(self.small, setup=("turn_off()",)))
        self.assertIn("    configure(SETTINGS)\n    turn_off()\n    route = ", text)

    def test_the_plain_form_keeps_the_settings_the_backend_and_the_backward_pass(self):
        (text,) = Plain(self.script, self.small).forms(compares=False)
        self.assertEqual(
            [line for line in text.splitlines() if line],
            [
                "import os",
                'os.environ.setdefault("TORCHINDUCTOR_MAX_AUTOTUNE", "1")',
                "import torch",
                "import torch._inductor.config",
                "torch._inductor.config.a = 1",
                "def graph(L_x_):",
                "    # File: model.py:9 in head, code: return mine(x.sin())",
                "    y = L_x_.sin()",
                "    return (y,)",
                "torch.manual_seed(0)",
                "L_x_ = torch.randn(2, 3).requires_grad_()",
                'outputs = torch.compile(graph, backend="aot_eager")(L_x_)',
                "sum(out.sum().real for out in outputs if out.requires_grad).backward()",
            ],
        )

    def test_the_plain_form_carries_a_custom_op(self):
        for text in Plain(self.script, self.script.program).forms(compares=True):
            ast.parse(text)
            self.assertRegex(text, r"(?s)def custom_op.*\nmine = custom_op\(.*assert_close")

    def test_the_plain_form_finds_a_module_of_the_current_folder(self):
        importing = "import sys\nimport torch\nsys.path.append(os.getcwd())\nimport my_ops\n"
        script = Script(TEXT.replace("import torch\n", importing))
        text, _ = Plain(script, script.program).forms(compares=False)
        self.assertRegex(
            text, r"(?s)import sys\n.*sys\.path\.append.*import my_ops\n.*config\.a = 1"
        )

    def test_an_imported_op_is_first_called_by_its_own_name(self):
        script = Script(TEXT.replace("import torch\n", "import torch\nimport acme\n"))
        real, with_stand_in = Plain(script, script.program).forms(compares=False)
        self.assertIn("z = torch.ops.acme.mine.default(y)", real)
        self.assertIn("code: return mine(x.sin())", real)
        self.assertNotIn("custom_op", real)
        self.assertIn("z = mine(y)", with_stand_in)

    def test_default_arguments_are_tried_without_and_then_with(self):
        script = Script(TEXT.replace("mine(y)", "torch.ones_like(y, pin_memory=False)"))
        forms = Plain(script, script.program).forms(compares=False)
        self.assertEqual(["pin_memory" in text for text in forms], [False, True])
        self.assertEqual(forms[0].count("manual_seed"), 1)

    def test_slices_are_written_with_colons(self):
        index = "l_x_[(slice(0, -8, None), None, slice(None, None, 2))]"
        script = Script(TEXT.replace("l_x_.sin()", f"{index}.aten.slice(1, 2, 3)"))
        (text,) = Plain(script, script.program).forms(compares=False)
        self.assertIn("[0:-8, None, ::2].aten.slice(1, 2, 3)", text)

    def test_random_results_are_not_compared_plainly(self):
        script = Script(TEXT.replace("l_x_.sin()", "torch.rand_like(l_x_)"))
        self.assertEqual(list(Plain(script, script.program).forms(compares=True)), [])

    def test_plain_inputs(self):
        for arguments, plain in (
            ("(), (), torch.float32, 'cuda:0'", 'torch.randn((), device="cuda:0")'),
            ("(s0, 2), (1, s0), torch.float32, 'cpu'", "torch.randn(2, 8).permute(1, 0)"),
            ("(2, 3), (5, 1), torch.float32, 'cpu'", "torch.randn(8).as_strided((2, 3), (5, 1))"),
            (
                "(2,), (1,), torch.int8, 'cpu', below=s0",
                "torch.randint(0, 8, (2,), dtype=torch.int8)",
            ),
            ("(2,), (1,), torch.int8, 'cpu', least=1", "torch.full((2,), 1, dtype=torch.int8)"),
        ):
            self.assertEqual(plain_input(Input("x", f"tensor({arguments})"), {"s0": 8}), plain)

    def test_an_error_loses_its_folders_and_line_ends_and_nothing_else(self):
        said = tidied("in '/home/ann/a.cpp': (s0 + 1)//s1 > a/b/c\rimport os")
        self.assertEqual(said, "in 'a.cpp': (s0 + 1)//s1 > a/b/c import os")

    def test_values_are_short_and_exact(self):
        values = [0.10000000149011612, float("nan"), -float("inf"), 3]
        self.assertEqual(literal(values, False), "[0.1, torch.nan, -torch.inf, 3]")
        self.assertEqual(literal(values[0], True), "0.10000000149011612")
