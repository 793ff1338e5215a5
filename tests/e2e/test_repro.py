"""What a repro script says. tests/pytorch runs such scripts."""

import ast
import builtins
import fcntl
import json
import resource
import symtable
import sys
from pathlib import Path

from graphs import dynamo_trace, graph_text, inductor_trace, runnable_text
from support import SAMPLES, SANITIZED, Case, artifact, compile_records, record

FAILING = SAMPLES / "failing/trace"
BACKWARD = SAMPLES / "backward/trace"
SINE = graph_text('x: "f32[2][1]cpu"', "y = torch.ops.aten.sin.default(x)", "return (y,)")
KERNEL = """
scale_0 = async_compile.triton('scale', '''
@triton_heuristics.user_autotune(
    configs=[{'BLOCK': 64, 'num_warps': 4}],
    inductor_meta={'extra_launcher_args': %r},
    triton_meta={'constants': {'step': 1, 'MODE': 2}},
)
@triton.jit
def scale(x_ptr, step, MODE: tl.constexpr, factor, BLOCK: tl.constexpr):
    pass
''', device_str='cuda')

def call(args):
    scale_0.run(%s, stream=stream0)
    scale_0.run(%s, stream=stream0)
"""


def header(script):
    """The opening comment, on one line."""
    return " ".join(script.split("\n\n")[0].replace("#", " ").split())


def constant(script, name):
    nodes = [node for node in ast.parse(script).body if isinstance(node, ast.Assign)]
    return next(ast.literal_eval(n.value) for n in nodes if getattr(n.targets[0], "id", 0) == name)


def functions(script):
    return [node.name for node in ast.parse(script).body if isinstance(node, ast.FunctionDef)]


def launch(script):
    return script.splitlines()[-2].strip()


def expected_type(script):
    return constant(script, "EXPECTED")["type"] if "\nEXPECTED = " in script else None


def undefined_names(script):
    """The globals that a script uses and does not bind."""
    scopes = [symtable.symtable(script, "repro.py", "exec")]
    bound = {each.get_name() for each in scopes[0].get_symbols() if each.is_local()}
    for scope in scopes:
        scopes.extend(scope.get_children())
    used = {each.get_name() for scope in scopes for each in scope.get_symbols() if each.is_global()}
    return used - bound - set(dir(builtins))


def input_line(script, name):
    return next(line.strip() for line in script.splitlines() if line.endswith(f"# {name}"))


class ReproCase(Case):
    def repro(self, log, *options):
        script = self.text("repro", self.write("a.log", log), *options)
        self.assertEqual(undefined_names(script), set())
        return script

    def of_graph(self, parameters, *lines):
        return self.repro(inductor_trace(graph_text(parameters, *lines)))


class Samples(ReproCase):
    def test_the_script_has_the_failing_graph_its_sizes_and_its_settings(self):
        for name in ("failing", "failing-2.4"):
            with self.subTest(name):
                script = self.text("repro", SAMPLES / name / "trace")
                self.assertIn("CppCompileError", header(script))
                self.assertIn("jobs.py:18", header(script))
                self.assertEqual(expected_type(script), "CppCompileError")
                self.assertIn("torch.ops.aten.relu.default(", script)
        self.assertIn("holds no settings", header(script))
        script = self.text("repro", FAILING)
        bug = "torch._inductor.config.cpp.inject_relu_bug_TESTING_ONLY"
        self.assertEqual(constant(script, "SETTINGS")[bug], "compile_error")
        self.assertEqual(constant(script, "SIZES"), {"s77": 3})

    def test_only_the_helpers_that_the_graph_needs_are_there(self):
        expected = ["conclude", "give_up", "graph", "inputs", "tensor", "eagerly"]
        expected += ["as_aot_autograd", "with_inductor"]
        expected += ["attempt", "attempt_in_child", "judge", "absent_from"]
        self.assertEqual(functions(self.repro(inductor_trace(SINE))), expected)

    def test_a_backward_graph_is_compiled_as_one(self):
        script = self.text("repro", BACKWARD)
        self.assertIn("is_backward=True", launch(script))
        self.assertEqual(expected_type(script), "CppCompileError")

    def test_any_graph_can_be_chosen_by_its_path(self):
        for path, ending, expected in (
            ("0_0/aot_forward_graph.py", "inputs, {})", None),
            ("0_0/dynamo_output_graph.py", "grad=True)", None),
            ("0_0/backward/aot_backward_graph.py", "is_backward=True)", "CppCompileError"),
            ("0_0/backward/fx_graph_runnable.py", "is_backward=True)", "CppCompileError"),
        ):
            with self.subTest(path):
                script = self.text("repro", BACKWARD, "--graph", path)
                self.assertTrue(launch(script).endswith(ending), launch(script))
                self.assertEqual(expected_type(script), expected)
        self.assertEqual(
            self.text("repro", BACKWARD, "--raw", "--graph", "0_0/aot_forward_graph.py"),
            self.text("cat", BACKWARD, "0_0/fx_graph_runnable.py"),
        )

    def test_a_compile_that_never_ended_is_taken(self):
        script = self.text("repro", SAMPLES / "killed/trace")
        self.assertIn("the compile never ended", header(script))
        self.assertIsNone(expected_type(script))

    def test_an_error_without_a_message_is_known_by_its_function(self):
        printed = 'Traceback (most recent call last):\n  File "a.py", line 1, in realize\n'
        error = {"artifact": {"name": "dynamo_error", "encoding": "string"}}
        after = record(error, printed + "    assert x\nAssertionError\n")
        script = self.repro(inductor_trace(SINE, failure=("AssertionError", ""), after=after))
        self.assertEqual(constant(script, "EXPECTED"), {"type": "AssertionError", "in": "realize"})

    def test_the_weights_of_aot_inductor_stay_constants(self):
        script = self.text("repro", SAMPLES / "aoti/trace")
        self.assertIn("Weights and constants have random values", header(script))
        self.assertRegex(launch(script), r"with_constants\(\d, with_inductor, graph,")
        self.assertNotRegex(script, r"(?m)^[^#\n]*self\.")
        self.assertNotIn("aot_inductor.", str(constant(script, "SETTINGS")))

    def test_crlf_makes_no_difference(self):
        log = min(FAILING.iterdir()).read_bytes()
        self.assertEqual(self.repro(log.replace(b"\n", b"\r\n")), self.repro(log))


class Settings(ReproCase):
    def test_what_affects_compilation_is_kept_and_the_rest_is_named(self):
        preamble = """
1024*s77 = 8192
os.environ['TORCHINDUCTOR_CACHE_DIR'] = '/home/ada/cache'
os.environ['TORCHDYNAMO_REPRO_AFTER'] = 'aot'
os.environ['TORCHINDUCTOR_MAX_AUTOTUNE'] = '1'
os.environ['TORCHINDUCTOR_BENCHMARK_EPILOGUE_FUSION'] = '0'
os.environ['TORCH_COMPILE_DYNAMIC_SOURCES'] = 'L['input'][0]'
torch._inductor.config.trace.enabled = True
torch._inductor.config.unroll_reductions_threshold = 4
torch._inductor.config.post_grad_custom_pre_pass = <function f at 0x7f00>
torch._dynamo.config.reorderable_functions = {<built-in function print>}
torch.ops.load_library("//caffe2/fb:ops")
"""
        graph = SINE.replace("f32[2]", "f32[s77]")
        script = self.repro(inductor_trace(graph, runnable_text(preamble)))
        kept = {"torch._inductor.config.unroll_reductions_threshold": 4}
        self.assertEqual(constant(script, "SETTINGS"), kept)
        self.assertIn('os.environ.setdefault("TORCHINDUCTOR_MAX_AUTOTUNE", "1")', script)
        self.assertIn('setdefault("TORCHINDUCTOR_BENCHMARK_EPILOGUE_FUSION", "0")', script)
        self.assertNotIn("/home/ada", script)
        dropped = "1024*s77 CACHE_DIR REPRO_AFTER trace.enabled custom_pre_pass reorderable fbcode"
        for name in dropped.split():
            self.assertIn(name, header(script))

    def test_tf32_and_determinism_come_from_the_cache_key(self):
        components = [
            f"[{'a' * 51}] cuda_matmul_settings: (True, True, True)",
            f"[{'b' * 51}] deterministic_algorithms_settings: (True, False, True)",
        ]
        key = json.dumps({"key": "f1", "components": components})
        lookup = record({"artifact": {"name": "fx_graph_cache_miss", "encoding": "json"}}, key)
        script = self.repro(inductor_trace(SINE, after=lookup))
        self.assertTrue(constant(script, "SETTINGS")["torch.backends.cuda.matmul.allow_tf32"])
        self.assertIn("torch.use_deterministic_algorithms(True, warn_only=False)", script)


class Inputs(ReproCase):
    def test_integers_stay_in_range(self):
        script = self.of_graph(
            'w: "f32[11, 4]", ids: "i64[2]", d: "i64[2]", n: "i64[]", counts: "i64[2]"',
            'flat: "i64[2]" = torch.ops.aten.view.default(ids, [-1])',
            'rows: "f32[2, 4]" = torch.ops.aten.embedding.default(w, flat)',
            'rest: "i64[2]" = torch.ops.aten.remainder.Tensor(ids, d)',
            'size: "Sym(u0)" = torch.ops.aten._local_scalar_dense.default(n)',
            'gt: "Sym(u0 > 2)" = size > 2',
            "check = torch.ops.aten._assert_scalar.default(gt, 'too small')",
            'r: "i64[9]" = torch.ops.aten.repeat_interleave.Tensor(counts, output_size = 9)',
            "return (rows, rest, r)",
        )
        for name, fill in dict(
            ids="below=11", d="least=1", n="least=3", counts="adding_up_to(9,"
        ).items():
            self.assertIn(fill, input_line(script, name))

    def test_aliases_none_and_generators_come_from_the_runnable(self):
        graph = graph_text('a: "f32[2][1]cpu", b: "f32[2][1]cpu", c, d', "return (a, b, c, d)")
        inputs = [
            "buf0 = reader.storage(None, 32)",
            "reader.tensor(buf0, (2,))  # a",
            "reader.tensor(buf0, (2,), storage_offset=5)  # b",
            "reader.const('c')  # c, filtered out during compilation",
            "reader.generator('cpu', 0)  # d",
        ]
        script = self.repro(inductor_trace(graph, runnable_text(inputs=inputs)))
        self.assertIn("offset=5, storage=storage_buf0", input_line(script, "b"))
        self.assertEqual(input_line(script, "c"), "None,  # c")
        self.assertEqual(input_line(script, "d"), 'torch.Generator("cpu"),  # d')
        self.assertNotIn("NOT EXPECTED", script)

    def test_a_guessed_size_is_called_one(self):
        script = self.of_graph('x: "f32[s0, Max(1, s1)]"', "return (x,)")
        self.assertEqual(len(set(constant(script, "SIZES").values())), 2)
        self.assertIn("no value for s0, s1", header(script))
        self.assertIn("largest", functions(script))

    def test_moving_to_the_cpu_comes_with_a_warning(self):
        graph = graph_text(
            'x: "f32[2][1]cuda:3"',
            "y = torch.ops.aten.full.default([2], 1, device = device(type='cuda', index=3))",
            "return (x, y)",
        )
        log = self.write("a.log", inductor_trace(graph))
        done = self.torchdig("repro", log, "--device", "cpu")
        self.assertIn("another code generator", done.stderr.decode())
        self.assertNotRegex(done.stdout.decode(), r"cuda:\d|'cuda'")
        self.assertIn('device = torch.device("cuda:0")', self.text("repro", log))


class MissingCode(ReproCase):
    def cautions(self, *args):
        return [warning["message"] for warning in self.json("repro", *args)["warnings"]]

    def test_an_error_in_an_op_that_is_stood_in_for_asks_for_its_module(self):
        graph = graph_text(
            'x: "f32[2][1]cpu"',
            'y: "f32[2][1]cpu" = torch.ops.mine.flip.default(x)',
            "z = torch.ops.aten.sin.default(y)",
            "return (z,)",
        )
        for op, count in ("mine.flip.default", 1), ("aten.sin.default", 0):
            failure = "LoweringException", f"KeyError: 1\n  target: {op}"
            log = self.write("a.log", inductor_trace(graph, failure=failure))
            said = [each for each in self.cautions(log) if f"is in {op}, and its stand-in" in each]
            self.assertEqual((said, len(said)), (self.cautions(log), count))
            self.assertEqual(self.cautions(log, "--import", "mine"), [])

    def test_an_error_in_a_lowering_of_the_job_asks_for_its_module(self):
        inductor = "/env/lib/python3.12/site-packages/torch/_inductor"
        for file, count in ("/work/patches.py", 1), (f"{inductor}/lowering.py", 0):
            traceback = (
                "Traceback (most recent call last):\n"
                f'  File "{inductor}/graph.py", line 9, in call_function\n'
                "    out = lowerings[target](*args, **kwargs)\n"
                f'  File "{file}", line 4, in sin\n'
                "    raise KeyError(1)\n"
                "torch._inductor.exc.LoweringException: KeyError: 1\n"
            )
            failure = "LoweringException", "KeyError: 1"
            error = artifact("dynamo_error", traceback)
            log = self.write("a.log", inductor_trace(SINE, failure=failure, after=error))
            said = [each for each in self.cautions(log) if f"raised at {file}:4, which" in each]
            self.assertEqual((said, len(said)), (self.cautions(log), count))
            self.assertEqual(self.cautions(log, "--import", "patches"), [])


class Graphs(ReproCase):
    def test_a_stand_in_follows_its_arguments_sizes(self):
        graph = graph_text(
            'L_x_: "f32[s0][1]cpu"',
            "l_x_ = L_x_",
            'y: "f32[2*s0, u0][u0, 1]cpu" = torch.ops.mine.grow(l_x_, 0.5)',
            "return (y,)",
        )
        script = self.repro(dynamo_trace(graph), "--import", "my.ops")
        self.assertIn('"(Tensor a0, float a1) -> Tensor"', script)
        self.assertIn('result((2*a0.size(0), fresh("u0"))', script)
        self.assertIn("\nimport my.ops\n", script)
        self.assertIn("mine.grow", header(script))

    def test_a_stand_in_mutates_what_its_wrapper_returns(self):
        for wrapper in ("ops.higher_order", "_higher_order_ops.auto_functionalize"):
            with self.subTest(wrapper):
                script = self.of_graph(
                    'a: "f32[2]", b: "f32[3]"',
                    f"r = torch.{wrapper}.auto_functionalized(torch.ops.my.op_, x = a, out = b)",
                    'new_b: "f32[3]" = r[1]',
                    "return (new_b,)",
                )
                self.assertIn('"(Tensor x, Tensor(m1!) out) -> ()"', script)

    def test_an_inference_graph_from_aot_autograd_still_needs_the_joint_passes(self):
        start, end = compile_records()
        for name, expected in (("arg0_1", True), ("primals_1", False)):
            graph = graph_text(f'{name}: "f32[2]"', f"return ({name},)")
            kinds = ("aot_forward_graph", "inductor_post_grad_graph")
            log = start + b"".join(record({kind: {}}, graph) for kind in kinds) + end
            self.assertEqual("joint=True" in launch(self.repro(log)), expected)

    def test_saved_tensors_have_the_layout_that_inductor_got(self):
        start, end = compile_records()
        graph = graph_text('saved: "f32[2, 3][3, 1]cpu", tangents_1: "f32[]"', "return (saved,)")
        lowered = record({"inductor_post_grad_graph": {}}, graph.replace("[3, 1]", "[1, 2]"))
        script = self.repro(start + record({"aot_backward_graph": {}}, graph) + lowered + end)
        self.assertIn("tensor((2, 3), (1, 2),", input_line(script, "saved"))

    def test_process_groups_have_the_logged_names_and_sizes(self):
        script = self.of_graph(
            'x: "f32[2]"',
            "y = torch.ops._c10d_functional.all_gather_into_tensor.default(x, 8, 'tp')",
            "z = torch.ops._c10d_functional.all_reduce.default(y, 'sum', '0')",
            "return (z,)",
        )
        self.assertIn('fake_process_groups({"tp": 8, "0": 2})', script)
        self.assertIn("group '0' is a guess", header(script))

    def launches(self):
        call = (
            "torch.ops.higher_order.triton_kernel_wrapper_mutation(kernel_idx = {0}, "
            "constant_args_idx = {0}, grid = [(1, 1, 1)], kwargs = {{'x_ptr': x}})"
        )
        lines = [f"k{number} = {call.format(number)}" for number in (0, 1)]
        return graph_text('x: "f32[2][1]cuda:0"', *lines, "return (x,)")

    def test_triton_kernels_and_their_constants_come_from_the_generated_code(self):
        for grid, arguments in ((["_g0"], "buf0, 1, 2, {}, 7"), ([], "buf0, 1, {}, grid=grid0")):
            with self.subTest(arguments):
                code = KERNEL % (grid, arguments.format(0.5), arguments.format(4.0))
                logged = record({"inductor_output_code": {"filename": "a.py"}}, code)
                script = self.repro(inductor_trace(self.launches(), after=logged))
                self.assertEqual(functions(script).count("scale"), 1)
                self.assertNotIn("NOT EXPECTED", script)
                config = 'triton.autotune([triton.Config({"BLOCK": 64}, num_warps=4)]'
                self.assertIn(f"for i in (0, 1):\n    kernels.id_to_kernel[i] = {config}", script)
                for number, factor in enumerate((0.5, 4.0)):
                    constants = f'"step": 1, "MODE": 2, "factor": {factor}}}'
                    self.assertIn(f"constant_args[{number}] = {{{constants}", script)

    def test_a_script_that_cannot_run_says_so_twice(self):
        for graph, reason in (
            (self.launches(), "source of a Triton kernel"),
            (graph_text("x", "y = x.pop()", "return (y,)"), "The input x is no tensor"),
            (graph_text("", "f = self.true_graph_0", "return (f,)"), "self.true_graph_0"),
        ):
            with self.subTest(reason):
                done = self.torchdig("repro", self.write("a.log", inductor_trace(graph)))
                self.assertIn("NOT EXPECTED TO RUN", done.stdout.decode())
                self.assertIn(reason, header(done.stdout.decode()))
                self.assertIn(reason, done.stderr.decode())


class Size(ReproCase):
    def test_memory_does_not_grow_with_inputs_times_calls(self):
        count = 3000
        parameters = ", ".join(f'a{i}: "i64[s{i}]"' for i in range(count))
        calls = [f'b{i}: "i64[s{i}]" = torch.ops.my.op.default(a{i})' for i in range(count)]
        log = self.write("a.log", inductor_trace(graph_text(parameters, *calls, "return (b0,)")))

        def limit():
            resource.setrlimit(resource.RLIMIT_DATA, (200 << 20, 200 << 20))

        script = self.text("repro", log, "-j", "1", preexec_fn=None if SANITIZED else limit)
        self.assertEqual(len(constant(script, "SIZES")), count)
        self.assertEqual(script.count("= custom_op("), 1)


class LogText(ReproCase):
    def test_it_stays_text(self):
        text = '\'"""\\\rescaped()\x0cescaped()\x00\x1b[2J\u2028escaped() coding: utf-7'
        graph = SINE.replace("        y =", f"        # File: {text}\n        y =")
        preamble = (
            f"os.environ['TORCHINDUCTOR_X'] = '{text.replace(chr(92), '')}'\n"
            "torch._inductor.config.a = {escaped(): 1}\n"
            "torch._inductor.config.b = f'{escaped()}'\n"
        )
        failure = ("ValueError", f"{text}\nescaped()")
        log = self.write(
            "a\nescaped().log", inductor_trace(graph, runnable_text(preamble), failure)
        )
        script = self.text("repro", log)
        names = {node.id for node in ast.walk(ast.parse(script)) if isinstance(node, ast.Name)}
        self.assertNotIn("escaped", names)
        self.assertIn("escaped()", header(script))
        self.assertNotRegex(script, "[\x00\r\x0c\x1b]")


class Refusals(ReproCase):
    def test_without_a_graph_it_says_what_to_rerun_with(self):
        start, end = compile_records(("ValueError", "no"))
        cut = inductor_trace(SINE.split("return")[0])
        for log, advice in ((start + end, "TORCH_"), (cut, "ends before its return")):
            with self.subTest(advice):
                said = self.refusal("repro", self.write("a.log", log), "-o", "r.py", status=1)
                self.assertIn(advice, said)
                self.assertFalse(Path("r.py").exists())

    def test_wrong_options_are_named(self):
        for options, said in (
            (["--device", "gpu"], "not a device"),
            (["--import", "os; x"], "not the name of a module"),
            (["--raw", "--device", "cpu"], "untouched"),
            (["--python", "python3"], "goes with --run"),
            (["--timeout", "5"], "goes with --run"),
            (["--run", "--timeout", "0"], "number of seconds"),
            (["--graph", "2_0/output_code.py"], "no graph has the path"),
            (["--graph", "2_0/dynamo_output_graph.py", "--rank", "0"], "no other filter"),
            (["--run", "--python", "./none"], "./none"),
        ):
            with self.subTest(options):
                self.assertIn(said, self.refusal("repro", FAILING, *options))
        self.assertEqual(list(Path().iterdir()), [])


class Running(ReproCase):
    def run_with(self, code, *options, ask="text"):
        """What --run says when the Python that it starts runs `code`."""
        self.write("python", f"#!{sys.executable} -S\n{code}\n").chmod(0o755)
        return getattr(self, ask)("repro", FAILING, "--run", "--python", "./python", *options)

    def test_the_outcome_is_one_line(self):
        verdict = json.dumps({"outcome": "same error", "error": "CppCompileError: a\nb"})
        judged = f"import os; print({verdict!r}, file=open(os.environ['TORCHDIG_VERDICT'], 'w'))"
        for code, said in (
            (judged, "same error: CppCompileError: a"),
            ("class CppCompileError(Exception): pass\nraise CppCompileError", "other error: Cpp"),
            ("import os; os.kill(os.getpid(), 9)", "other error: Python was killed by signal 9"),
            ("print('a' * 5000000)", "no error"),
        ):
            for options in ([], ["--raw"]):
                with self.subTest(said, options=options):
                    lines = self.run_with(code, *options).splitlines()
                    self.assertEqual([line[: len(said)] for line in lines], [said])
        self.assertEqual([path.name for path in Path().iterdir()], ["python"])

    def test_tritons_error_is_told_by_its_cause(self):
        error = "CompilationError: at 1:0:\ndef k(x):\n^\nValueError('no fp8')"
        verdict = json.dumps({"outcome": "same error", "error": error})
        judged = f"import os; print({verdict!r}, file=open(os.environ['TORCHDIG_VERDICT'], 'w'))"
        self.assertEqual(
            self.run_with(judged), "same error: CompilationError: ValueError('no fp8')\n"
        )

    def test_an_error_that_does_not_come_back_is_warned_of(self):
        (warning,) = self.run_with("pass", ask="json")["warnings"]
        self.assertIn(
            "CppCompileError did not come back. The job had PyTorch 2.14.1,", warning["message"]
        )
        on_another_gpu = SAMPLES / "cuda", "--no-gpu", "--target", "H100"
        found = self.json("repro", *on_another_gpu, "--run", "--python", "./python")
        self.assertNotIn("did not come back", str(found["warnings"]))
        healthy = self.write("a.log", inductor_trace(SINE))
        self.assertEqual(
            self.json("repro", healthy, "--run", "--python", "./python")["warnings"], []
        )

    def test_a_hang_is_stopped_with_all_that_it_started(self):
        code = """
import fcntl, os, time
fcntl.flock(lock := open("lock", "w"), fcntl.LOCK_EX)
os.fork(), os.close(1), os.close(2), time.sleep(3600)
"""
        self.assertEqual(self.run_with(code, "--timeout", "2", ask="json")["outcome"], "hang")
        with open("lock", "w") as lock:  # This waits for as long as either process lives.
            fcntl.flock(lock, fcntl.LOCK_EX)

    def test_a_python_without_pytorch_is_told_from_a_failure(self):
        said = self.run_with("import runpy, sys; runpy.run_path(sys.argv[-1])", ask="refusal")
        self.assertRegex(said, "no PyTorch.* --python")

    def test_the_script_runs_from_a_folder_of_its_own(self):
        said = self.run_with("import os, sys; raise KeyError(os.listdir(sys.argv[-1][:-8]))")
        self.assertIn("['repro.py']", said)

    def test_a_kind_narrows_the_choice_of_compile(self):
        self.assertEqual(self.json("repro", FAILING, "--kind", "runnable")["compile"], "2/0")
        self.refusal("repro", FAILING, "--kind", "pickle", status=1)
