"""Runs repro scripts with real PyTorch."""

import os
import subprocess
from pathlib import Path

from graphs import graph_text, inductor_trace, runnable_text
from needs import HERE, python_with
from support import SAMPLES, Case, bundle_files, record, sample_log

PYTHON = python_with("torch")
QUICK = "torch._inductor.config.cpp.vec_isa_ok = False"
REAL_OP = """
import torch

library = torch.library.Library("mine", "DEF")
library.define("twice(Tensor x) -> Tensor")
library.impl("twice", lambda x: {}["the real op"], "CPU")
library.impl("twice", torch.empty_like, "Meta")
"""
BUG_OF_LARGE_GRAPHS = """
import torch._inductor.compile_fx as compile_fx

def passes(module, *args, original=compile_fx._recursive_post_grad_passes, **kwargs):
    assert sum(node.op == "call_function" for node in module.graph.nodes) < 15, "too many nodes"
    return original(module, *args, **kwargs)

compile_fx._recursive_post_grad_passes = passes
"""
JOB_OF_COMPOSITE_OPS = """
import bug, torch, torch.nn.functional as F
torch.compile(lambda x: F.layer_norm(F.gelu(x.sin()), (8,)).softmax(0))(torch.randn(4, 8))
"""


class Scripts(Case):
    def setUp(self):
        super().setUp()
        self.environment = dict(os.environ, TMPDIR=os.getcwd(), TORCHINDUCTOR_COMPILE_THREADS="1")
        prefix = Path(PYTHON).parents[1]
        if (prefix / "conda-meta").is_dir():  # Inductor looks there for its headers.
            self.environment["CONDA_PREFIX"] = str(prefix)

    def python(self, *args, status=0):
        done = subprocess.run(
            [PYTHON, "-B", *args], capture_output=True, text=True, env=self.environment
        )
        self.assertEqual(done.returncode, status, done.stdout + done.stderr[-2000:])
        return done

    def outcome(self, *args):
        return self.text("repro", *args, "--run", "--python", PYTHON, env=self.environment)

    def test_a_recorded_failure_comes_back_and_goes_with_its_cause(self):
        said = self.outcome(SAMPLES / "backward/trace", "-o", "repro.py")
        self.assertRegex(said, "^same error: CppCompileError")
        script = Path("repro.py").read_text()
        self.python(self.write("fixed.py", script.replace("'compile_error'", "None")))
        self.python(self.write("other.py", script.replace(".relu.", ".no_such_op.")), status=125)

    def test_a_cpp_kernel_fails_by_itself_and_runs_once_it_is_mended(self):
        said = self.outcome(SAMPLES / "backward", "--kernel", "cpp_fused_relu_0", "-o", "k.py")
        self.assertRegex(said, "^same error: CppCompileError")
        mended = Path("k.py").read_text().replace("compile error!", "tmp0")
        self.assertIn("compiled and ran", self.python(self.write("mended.py", mended)).stderr)

    def test_the_repro_of_a_masked_bundle_fails_as_the_job_did(self):
        token = "hf" + "_" + "Ab3" * 12
        note = f"{token} /home/torch/ /home/relu/ /home/permute/ /home/wilhelmina/"
        self.write("a.log", sample_log("failing").read_bytes() + record({"note": {}}, note))
        self.torchdig("bundle", "a.log", "--mask", "activate", "-o", "b.tar.gz")
        files = bundle_files("b.tar.gz")
        self.assertNotRegex(b"".join(files.values()).decode(), f"{token}|wilhelmina|/home/relu")
        self.assertNotIn(b"activate", files["repro.py"])
        done = self.python(self.write("repro.py", files["repro.py"]), status=1)
        self.assertIn("CppCompileError", done.stderr)

    def test_an_imported_op_takes_the_place_of_its_stand_in(self):
        graph = graph_text(
            'x: "f32[2][1]cpu", nothing, state',
            'y: "f32[2][1]cpu" = torch.ops.mine.twice.default(x)',
            "return (y, nothing)",
        )
        inputs = ["reader.const('nothing')  # nothing", "reader.generator('cpu', 0)  # state"]
        log = self.write("a.log", inductor_trace(graph, runnable_text(QUICK, inputs)))
        self.write("my_ops.py", REAL_OP)
        self.assertEqual(self.outcome(log), "no error\n")
        Path("elsewhere").mkdir()
        said = self.outcome(log, "--import", "my_ops", "-o", "elsewhere/repro.py")
        self.assertEqual(said, "other error: KeyError: 'the real op'\n")

    def test_a_crash_of_the_compiled_code_counts_and_a_hang_is_stopped(self):
        graph = graph_text(
            'x: "f32[2][1]cpu"',
            "seeds = torch.ops.prims.inductor_seeds.default(1, device(type='cpu'))",
            "y = torch.ops.aten.relu.default(x)",
            "return (y, seeds)",
        )
        bug = "torch._inductor.config.cpp.inject_relu_bug_TESTING_ONLY = 'runtime_error'"
        log = self.write("a.log", inductor_trace(graph, runnable_text(f"{QUICK}\n{bug}")))
        self.assertRegex(self.outcome(log), "^same error: ")
        self.write("slow.py", "import time; time.sleep(600)")
        self.assertRegex(self.outcome(log, "--import", "slow", "--timeout", "1"), "^hang: ")

    def test_the_comparison_with_eager(self):
        self.python(HERE / "comparing.py")

    def test_a_wrong_result_is_traced_to_its_op_and_line(self):
        graph = graph_text(
            'x: "f32[4][1]cpu"',
            "sin = torch.ops.aten.sin.default(x)",
            "# File: /a/net.py:9 in f, code: return x.sin().relu() * 2",
            "relu = torch.ops.aten.relu.default(sin)",
            "mul = torch.ops.aten.mul.Tensor(relu, 2)",
            "return (mul,)",
        )
        bug = "torch._inductor.config.cpp.inject_relu_bug_TESTING_ONLY = 'accuracy'"
        log = self.write("a.log", inductor_trace(graph, runnable_text(f"{QUICK}\n{bug}")))
        self.python("-c", "import torch; torch.save({'x': torch.zeros(4)}, 'x.pt')")
        said = self.outcome(log, "--inputs", "x.pt").splitlines()
        self.assertEqual(said[0], "Wrong result: output 0 differs in 4 of 4 elements, by up to 2.")
        self.assertIn("  At [0]: compiled 2, eager 0, float64 0", said)
        self.assertIn("  First wrong at op 2 of 3: relu = torch.ops.aten.relu.default(sin)", said)
        self.assertIn("net.py:9", said[-1])

    def reduce(self, *args):
        options = "--python", PYTHON, "-o", "small.py"
        return self.json("reduce", *args, *options, env=self.environment)

    def test_a_recorded_failure_is_reduced_to_its_op_and_worked_around(self):
        found = self.reduce(SAMPLES / "backward/trace")
        self.assertEqual((found["blame"]["ops"], found["plain"]), (["aten.relu.default"], True))
        self.assertIn("CppCompileError", self.python("small.py", status=1).stderr)
        cured = f"{found['workarounds'][0]['code']}\n{found['script']}"
        self.python(self.write("cured.py", cured))

    def test_a_wrong_result_is_reduced_to_a_plain_comparison(self):
        graph = graph_text(
            'x: "f32[4][1]cpu"',
            "neg = torch.ops.aten.neg.default(x)",
            "# File: /a/net.py:9 in f, code: return (-x).relu()",
            "relu = torch.ops.aten.relu.default(neg)",
            "return (relu,)",
        )
        bug = "torch._inductor.config.cpp.inject_relu_bug_TESTING_ONLY = 'accuracy'"
        log = self.write("a.log", inductor_trace(graph, runnable_text(f"{QUICK}\n{bug}")))
        found = self.reduce(log, "--accuracy")
        self.assertEqual((found["ops_after"], found["confirmed"]), (1, True))
        self.assertRegex(found["blame"]["lines"][0]["where"], "net.py:9$")
        self.assertIn("are not close", self.python("small.py", status=1).stderr)

    def test_a_failure_that_needs_many_aten_ops_is_reduced_in_dynamos_graph(self):
        self.write("bug.py", BUG_OF_LARGE_GRAPHS)
        self.environment["TORCH_TRACE"] = "trace"
        self.python(self.write("job.py", JOB_OF_COMPOSITE_OPS), status=1)
        found = self.reduce("trace", "--import", "bug")
        self.assertEqual(found["ops_after"], 3)
        self.assertIn("too many nodes", self.python("small.py", status=1).stderr)

    def test_the_same_judge_decides_for_pytorchs_own_script(self):
        said = self.outcome(SAMPLES / "backward/trace", "--raw")
        self.assertRegex(said, "^same error: CppCompileError")

    def test_the_graphs_of_fresh_jobs_run(self):
        jobs = ["custom_ops_dynamic", "nested_cond_dynamic", "collectives", "indices"]
        jobs += ["derived_sizes", "failure_in_aot_autograd", "failure_in_lowering"]
        said = self.python(HERE / "sweep.py", *jobs).stdout
        self.assertIn("8 of 8 scripts work", said)

    def test_scripts_build_what_their_jobs_did(self):
        jobs = ["transposed_outputs", "default_dtype", "integer_arguments", "constants"]
        jobs += ["options_of_inductor", "cpp_wrapper"]
        said = self.python(HERE / "sweep.py", "--no-build", *jobs).stdout
        self.assertIn("7 of 7 build what the job did", said)
