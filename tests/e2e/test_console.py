"""Console logs in the shapes that launchers, terminals and pastes give them."""

import json
import re
from itertools import chain, zip_longest
from pathlib import Path

from support import SAMPLES, Case, artifact, sample_log

LINES = (SAMPLES / "failing/console.log").read_text().splitlines()
TRACE = sample_log("failing").read_text().split("\n")[:-1]
BAR = "\rload:  20%|##   | 2/10 [00:02<00:08, 1.0it/s]"
STAMP = "2024-05-29T11:23:16.027957173Z"
ERROR = "torch._inductor.exc.InductorError: AssertionError: "


def is_logged(line):
    return re.match(r"[VIWE]\d{4} ", line)


def joined(lines):
    return "".join(line + "\n" for line in lines)


def behind(prefix):
    return lambda lines: [prefix.format(i=i, s=i % 60) + line for i, line in enumerate(lines)]


def on_rank(lines, rank):
    """As torch.distributed marks them: a traceback with a space, and an empty line not at all."""
    return [f"[rank{rank}]:{'' if is_logged(x) else ' '}{x}" if x else "" for x in lines]


def interleaved(streams):
    return [line for line in chain(*zip_longest(*streams)) if line is not None]


def split_by_kubernetes(lines):
    for line in lines:
        if len(line) > 90:
            yield f"{STAMP} stderr P {line[:90]}"
        yield f"{STAMP} stderr F {line[90:] or line}"


def logged(text, tag="[0/0]", second=0):
    prefix = f"V0101 10:00:{second:02}.000000 7 torch/_inductor/a.py:1] {tag} "
    return [prefix + line for line in text.split("\n")]


def graph(title, **options):
    body = f"TRACED GRAPH\n ===== {title} =====\n a class G(torch.nn.Module):\n    pass"
    return logged(body, **options)


def traceback(error):
    return ["Traceback (most recent call last):", '  File "job.py", line 3, in <module>', error]


SHAPES = {
    "torchrun": lambda lines: behind("job/0 [default0]:")(on_rank(lines, 0)),
    "slurm": behind(" 3: "),
    "mpirun": behind("Thu Jan 23 11:55:{s:02} 2025[1,1]<stderr>:"),
    "ray and vllm": behind(
        "\x1b[36m(Map pid=3, ip=10.0.2.6)\x1b[0m (Worker pid=9) ERROR 08-25 05:02:{s:02} [a.py:5] "
    ),
    "pasted colours": behind("^[[1;36m(EngineCore pid=8)^[[0;0m "),
    "github": behind("build\ttest\t2024-09-11T22:17:54.{i:07}Z "),
    "paste from mid-line": lambda lines: lines[:1] + behind(STAMP + " ")(lines[1:]),
    "compose": behind("trainer-1  | "),
    "kubernetes": split_by_kubernetes,
    "markdown": behind("> "),
    "json lines": lambda lines: [json.dumps({"log": line + "\n"}) for line in lines],
    "ray's repeats": lambda lines: [
        f"(W pid=4) {line} [repeated 2x across cluster] (Ray deduplicates logs.)" for line in lines
    ],
    "suffix": lambda lines: [f'{line} #threadId="1" #callSite="a"' for line in lines],
    "progress bar": lambda lines: [f"{BAR}\r    \r{line}" for line in lines],
    "glued bar": lambda lines: [BAR + line for line in lines],
}
CONSOLE_SHAPES = {
    "double spacing": lambda lines: [line + "\r\n\r" for line in lines],
    "edited hour": lambda lines: [re.sub(r"^([VIW]\d{4} )\d\d", r"\1zz", x) for x in lines],
    "printed twice": lambda lines: lines + [x for x in lines if not is_logged(x)],
    "issue": lambda lines: ["### Bug", "```", *lines, "```", "### Versions"],
    "chained": lambda lines: [
        *lines,
        "",
        "The above exception was the direct cause of the following exception:",
        "",
        *traceback("RuntimeError: the engine died"),
    ],
}


class Console(Case):
    def findings(self, lines):
        path = self.write("job.out", joined(lines))
        shown = self.json("show", path)
        return {
            "failures": [{**failure, "rank": None} for failure in shown["failures"]],
            "compiles": [(each["id"], each["status"]) for each in shown["compiles"]],
            "warnings": shown["warnings"],
            "artifacts": sorted(self.payloads(path).values()),
        }

    def failures(self, lines, *fields):
        shown = self.json("show", self.write("job.out", joined(lines)))
        return [tuple(failure[field] for field in fields) for failure in shown["failures"]]

    def test_console_tells_of_the_failure_that_the_trace_has(self):
        (expected,) = self.json("show", sample_log("failing"))["failures"]
        fields = "compile", "type", "stage"
        self.assertEqual(self.failures(LINES, *fields), [tuple(expected[f] for f in fields)])

    def test_every_shape_of_a_console_reads_like_the_clean_one(self):
        clean = self.findings(LINES)
        for name, shape in {**SHAPES, **CONSOLE_SHAPES}.items():
            with self.subTest(name):
                self.assertEqual(self.findings(shape(LINES)), clean)

    def test_every_shape_of_a_trace_reads_like_the_clean_one(self):
        clean = self.findings(TRACE)
        for name, shape in SHAPES.items():
            with self.subTest(name):
                self.assertEqual(self.findings(shape(TRACE)), clean)

    def test_a_payload_behind_a_prefix_keeps_its_own_colours(self):
        log = self.write("plain.log", artifact("note", "\x1b[1mbold\x1b[0m\tx\n\t\x1b[31mred"))
        lines = behind("[default0]:")(Path(log).read_text().split("\n")[:-1])
        self.assertEqual(self.warnings(self.write("job.out", joined(lines))), [])
        self.assertEqual(self.payloads("job.out"), self.payloads(log))

    def test_aot_inductor_tells_of_its_code_before_it_builds_it(self):
        written = [line.replace("V", "I", 1) for line in logged("Output code written to: a.cpp")]
        lines = graph("AFTER POST GRAD") + logged("Output code: \nclass AOTInductorModel {};")
        found = self.failures(lines + written + traceback(ERROR + "no"), "compile")
        self.assertEqual(found, [("0/0",)])

    def test_an_error_of_no_compile_is_tried_on_the_last_graph(self):
        console = self.write("job.out", joined(traceback(ERROR + "no")))
        self.assertIn("no graph", self.refusal("repro", console, status=1))
        self.torchdig("repro", SAMPLES / "monday/trace", console, "-o", "repro.py")
        self.assertRegex(
            Path("repro.py").read_text(), "(?s)the last one logged.*AssertionError: no"
        )

    def test_powershell_writes_utf16(self):
        path = self.write("job.txt", "\r\n".join(LINES).encode("utf-16"))
        self.assertEqual(self.json("show", path)["failures"], self.findings(LINES)["failures"])

    def test_lines_that_end_in_cr_alone(self):
        path = self.write("job.txt", "\r".join(LINES))
        self.assertEqual(self.json("show", path)["failures"], self.findings(LINES)["failures"])

    def test_interleaved_traces_are_kept_apart(self):
        other = [re.sub(r"^(V\S+ \S+ )", r"\g<1>1", line) for line in TRACE]
        found = self.findings(interleaved([behind("0: ")(TRACE), behind("1: ")(other)]))
        self.assertEqual((found["warnings"], len(found["failures"])), ([], 2))

    def test_64_interleaved_ranks_are_one_finding(self):
        streams = [
            on_rank([re.sub(r"^([VIW]\S+ \S+ )", rf"\g<1>{rank + 1}", x) for x in LINES], rank)
            for rank in range(64)
        ]
        (one,) = self.failures(LINES, "compile", "type", "where")
        found = self.failures(interleaved(streams), "rank", "compile", "type", "where")
        self.assertEqual(sorted(found), [(rank, *one) for rank in range(64)])
        shown = self.text("show", "job.out")
        self.assertEqual(shown.count("FAILED"), 1)
        self.assertIn("also on ranks 1-63", shown)

    def test_thousands_of_ranks_keep_their_frames(self):
        lines = interleaved([on_rank(traceback(ERROR + "no"), rank) for rank in range(3000)])
        self.assertEqual(self.failures(lines, "where"), [("job.py:3",)] * 3000)

    def test_one_ranks_traceback_does_not_cut_anothers_graph(self):
        healthy = on_rank(graph("AFTER POST GRAD"), 1)
        failing = on_rank(traceback(ERROR + "no") + logged("done"), 0)
        found = self.findings(healthy[:3] + failing + healthy[3:])
        self.assertEqual(found["artifacts"], [b"class G(torch.nn.Module):\n    pass"])

    def test_ranks_without_prefixes_are_one_failure(self):
        printed = [line for line in LINES if not is_logged(line)]
        self.assertEqual(
            self.failures(interleaved([printed] * 3), "type"), self.failures(LINES, "type")
        )

    def test_pytest_failures_are_kept_apart(self):
        lines = []
        for number, words in (4, "first"), (9, "second"):
            lines += ["____ test ____", f"tests/test_a.py:{number}: in test", "    f(x)"]
            lines += ["env/site-packages/torch/_inductor/graph.py:5: in run", "    raise"]
            lines += [f"E   {ERROR}{words}", ""]
        lines.append(f"FAILED tests/test_a.py::test - {ERROR}fir...")
        self.assertEqual(
            self.failures(lines, "message", "where"),
            [("first", "tests/test_a.py:4"), ("second", "tests/test_a.py:9")],
        )

    def test_notebook_with_links(self):
        lines = [
            "InductorError                             Traceback (most recent call last)",
            "Cell In[1], line 10",
            "---> [10](vscode-notebook-cell:?line=10) f(x)",
            "",
            "File [~/model.py:7](file:///home/a/model.py:7), in f(x)",
            "----> 7 return g(x)",
            "",
            "InductorError: KeyError: 'x'",
        ]
        self.assertEqual(self.failures(lines, "type", "where"), [("KeyError", "~/model.py:7")])

    def test_windows_paths(self):
        lines = traceback(r'  File "C:\Lib\site-packages\torch\_inductor\graph.py", line 9, in run')
        found = self.failures([*lines, "KeyError: 'x'"], "stage", "where")
        self.assertEqual(found, [("inductor", "job.py:3")])

    def test_prefix_of_old_versions(self):
        prefix = "[2024-04-30 17:13:04,191] [3/0] torch._dynamo.graph.__graph_code: [DEBUG] "
        lines = ["TRACED GRAPH", " ===== __compiled_fn_0 =====", " a class G:", "    pass"]
        found = self.findings(prefix + line for line in lines)
        self.assertEqual(found["compiles"], [("3/0", "ok")])
        self.assertEqual(found["artifacts"], [b"class G:\n    pass"])

    def test_a_warning_does_not_take_the_blame_for_a_later_failure(self):
        warning = "Graph break from `Tensor.item()`, consider setting:\n  a flag\n"
        warning += 'Graph break: from user code at:\n  File "m.py", line 8, in f'
        lines = logged(warning) + traceback(ERROR + "no")
        self.assertEqual(self.failures(lines, "compile"), [(None,)])
        self.assertIn("m.py:8  `Tensor.item()`\n", self.text("show", "job.out"))

    def test_a_compile_that_was_never_built_is_incomplete(self):
        built = logged("Output code written to: a.py", second=1)[0].replace("V", "I", 1)
        lines = [*graph("AFTER POST GRAD"), built, *graph("AFTER POST GRAD", tag="[1/0]", second=2)]
        found = self.findings([*lines, "Killed"])
        self.assertEqual(found["compiles"], [("0/0", "ok"), ("1/0", "incomplete")])
        self.assertIn("A process was killed", self.text("show", "job.out"))

    def test_an_error_outside_the_compiler_is_only_noted(self):
        self.assertEqual(self.failures(logged("a") + traceback("OSError: full"), "type"), [])
        self.assertIn("OSError: full", self.text("show", "job.out"))

    def test_one_jobs_logs_count_once_in_either_order(self):
        trace, console = sample_log("failing"), SAMPLES / "failing/console.log"
        alone = self.json("show", trace)
        for inputs in (trace, console), (console, trace):
            both = self.json("show", *inputs)
            self.assertEqual(both["compiles"], alone["compiles"])
            self.assertEqual(both["failures"], alone["failures"])

    def test_two_runs_stay_apart(self):
        later = [re.sub(r"^([VIW])\d{4}", r"\g<1>0229", line) for line in LINES]
        shown = self.json("show", self.write("a", joined(LINES)), self.write("b", joined(later)))
        self.assertEqual(len(shown["failures"]), 2)

    def test_counters_are_summed(self):
        block = "frames [('total', 2)]\ninductor [('fxgraph_cache_{}', 1)]\ninline_call []\n"
        text = block.format("hit") + ".s" + block.format("miss") + "F" + block.format("miss")
        counters = self.json("show", self.write("tests.txt", text))["counters"]
        self.assertEqual(counters["frames"], {"total": 6})
        self.assertIn("fxgraph 33% (1 of 3)", self.text("show", "tests.txt"))

    def test_show_fits_one_screen(self):
        noise = [f"{group} [('a', 1)]" for group in ("frames", "stats", "inductor", "resumes")]
        for number in range(3):
            noise += on_rank(traceback(ERROR + f"word{number} " * 60), number)
        inputs = self.write("job.out", joined(noise)), SAMPLES / "failing", SAMPLES / "monday"
        lines = self.text("show", *inputs).splitlines()
        self.assertLessEqual(len(lines), 24)
        self.assertEqual([x for x in lines if len(x) > 80 and "  torchdig " not in x], [])
        self.assertEqual([x for x in lines if x.endswith(" ")], [])
        self.assertEqual(self.text("show", "--all", *inputs).count("FAILED"), 4)

    def test_other_text_is_refused_with_advice(self):
        for text in "loss 0.5\n" * 300_000, joined(traceback("KeyError: 'neuronx-cc'")):
            self.assertIn("TORCH_TRACE", self.refusal("show", self.write("job.log", text)))
