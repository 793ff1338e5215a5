"""`report`: the page as text, and as Chromium shows it."""

import json
import os
import re
import shutil
import unittest
from pathlib import Path

from browser import CHROMIUM, Browser
from support import SAMPLES, Case, artifact, compile_records, record, sample_log

MARKUP = "</script><!--<script><img src=x onerror=\"document.title='ran'\">&lt;@DATA@"


def graph(text, **options):
    return record({"dynamo_output_graph": {}}, text, **options)


def one_compile(*records, failure=None, **options):
    start, end = compile_records(failure, **options)
    return start + b"".join(records) + end


def event(name, phase, microseconds, **options):
    payload = json.dumps({"name": name, "ts": microseconds, "ph": phase})
    return record({"chromium_event": {}}, payload, **options)


def many_compiles(count):
    return b"".join(
        one_compile(
            event("entire_frame_compile", "B", 1e9 + n * 1e7, frame=n),
            graph(f"def graph_{n}_of_many(x):\n    return x", frame=n),
            event("entire_frame_compile", "E", 1e9 + n * 1e7 + 1e6, frame=n),
            frame=n,
        )
        for n in range(count)
    )


class ReportCase(Case):
    def page(self, *args):
        self.torchdig("report", *args, "-o", "report.html", "--force")
        return Path("report.html").read_text(encoding="utf-8")


class AsText(ReportCase):
    def data(self, *args):
        return json.loads(re.search(r'id="data">(.*?)</script>', self.page(*args), re.DOTALL)[1])

    def test_holds_the_failure_the_phases_and_the_reasons(self):
        data = self.data(SAMPLES / "failing")
        (failure,) = data["failures"]
        failed = data["compiles"][failure["compiles"][0]]
        self.assertEqual((failure["type"], failed["id"]), ("CppCompileError", "2/0"))
        self.assertEqual({bar[0] for bar in failed["bars"]}, {0, 1, 2, 3})
        self.assertEqual((len(data["recompiles"]), len(data["breaks"])), (1, 1))

    def test_names_the_cause_of_a_miss(self):
        data = self.data(SAMPLES / "monday/trace", SAMPLES / "tuesday/trace")
        self.assertIn("epilogue_fusion", data["misses"][0]["cause"])

    def test_is_the_same_wherever_the_input_lies(self):
        shutil.copytree(SAMPLES / "failing", "elsewhere")
        self.assertEqual(self.page("elsewhere", "-j", "1"), self.page(SAMPLES / "failing"))

    def test_markup_is_escaped_and_nothing_is_loaded(self):
        log = self.write("t.log", one_compile(graph(MARKUP), failure=("Oops", MARKUP)))
        page = self.page(log)
        self.assertEqual((page.count("</script>"), page.count("<!--")), (2, 0))
        self.assertIn("default-src 'none'", page)
        self.assertNotRegex(page, r"<\w[^>\n]* (src|href)=|innerHTML|@import")
        self.assertIn(MARKUP, [text["text"] for text in self.data(log)["texts"]])

    def test_equal_texts_are_held_once(self):
        log = b"".join(one_compile(graph("the same graph", frame=n), frame=n) for n in range(3))
        data = self.data(self.write("t.log", log), "--kind", "graph")
        self.assertEqual([file["text"] for file in data["files"]], [0, 0, 0])
        self.assertEqual(len(data["texts"]), 1)

    def test_binary_files_are_only_named(self):
        data = self.data(SAMPLES / "monday/cache", "--kind", "pickle")
        self.assertEqual({"absent" in file for file in data["files"]}, {True})
        self.assertEqual(data["texts"], [])

    def test_the_failing_compile_comes_first_in_a_full_page(self):
        filler = ("x" * 99 + "\n") * 11_000
        log = b"".join(one_compile(graph(f"{n}\n{filler}", frame=n), frame=n) for n in range(18))
        log += one_compile(graph("the last graph", frame=18), failure=("Oops", "no"), frame=18)
        data = self.data(self.write("t.log", log), "--kind", "graph")
        self.assertEqual(data["texts"][data["files"][18]["text"]]["text"], "the last graph")
        self.assertEqual(data["texts"][data["files"][0]["text"]]["kept"], "start")
        self.assertEqual(data["files"][17]["absent"], "the page is full")
        self.assertLessEqual(sum(len(text["text"]) for text in data["texts"]), 16 << 20)

    def test_a_long_console_log_keeps_its_end_and_its_line_numbers(self):
        steps = "".join(f"step {n} {'.' * 90}\n" for n in range(12_000))
        log = (SAMPLES / "failing/console.log").read_text(encoding="utf-8") + steps
        (text,) = self.data(self.write("console.log", log), "--kind", "log")["texts"]
        self.assertEqual(text["kept"], "end")
        self.assertEqual(text["text"].split("\n"), log.split("\n")[text["line"] - 1 :])

    def test_a_log_that_quotes_pickles_is_text(self):
        log = b"key: \0\0\0\0\0\0\0\0\n" * 20 + (SAMPLES / "failing/console.log").read_bytes()
        (text,) = self.data(self.write("console.log", log), "--kind", "log")["texts"]
        self.assertEqual(text["text"], log.decode())

    def test_filters_narrow_every_part(self):
        data = self.data(SAMPLES / "failing", "--compile", "1/1")
        self.assertEqual([each["id"] for each in data["compiles"]], ["1/1"])
        self.assertEqual((data["failures"], data["breaks"]), ([], []))
        self.assertEqual({file["compile"] for file in data["files"]}, {0})

    def test_refusals_write_nothing(self):
        original = sample_log("killed").read_bytes()
        log, taken = self.write("t.log", original), self.write("taken.html", "mine")
        self.assertIn("add -o", self.refusal("report", log))
        self.assertIn("exists", self.refusal("report", log, "-o", taken))
        self.assertIn("cannot be the output", self.refusal("report", log, "-fo", log))
        self.assertIn("filter", self.refusal("report", log, "--rank=9", "-o", "r"))
        self.assertEqual((log.read_bytes(), taken.read_text()), (original, "mine"))
        self.assertEqual(sorted(Path().iterdir()), [log, taken])


class InChromium(ReportCase):
    @classmethod
    def setUpClass(cls):
        if not CHROMIUM and os.environ.get("TORCHDIG_REQUIRE_BROWSER"):
            raise FileNotFoundError("TORCHDIG_REQUIRE_BROWSER is set, and there is no Chromium")
        if not CHROMIUM:
            raise unittest.SkipTest("Chromium is not installed")
        cls.browser = Browser()
        cls.addClassCleanup(cls.browser.close)

    def show(self, *args):
        self.page(*args)
        self.browser.open("report.html")
        return self.browser

    def tearDown(self):
        self.browser.value("new Promise(requestAnimationFrame)")
        self.assertEqual(self.browser.seen("Runtime.exceptionThrown", "Log.entryAdded"), [])
        self.assertEqual(len(self.browser.seen("Network.requestWillBeSent")), 1)

    def test_the_failure_comes_first(self):
        page = self.show(SAMPLES / "failing")
        self.assertEqual(page.texts("h1"), ["Compiling failed with CppCompileError"])
        self.assertEqual(page.texts("nav a")[:3], ["Failures", "Timeline", "Compiles"])
        self.assertEqual(page.texts("#path"), ["2_0/fx_graph_runnable.py"])

    def test_a_killed_compile_is_named(self):
        self.assertEqual(self.show(SAMPLES / "killed").texts("h1"), ["1 compile never ended"])

    def test_each_rank_has_a_lane(self):
        self.assertEqual(self.show(SAMPLES / "ranks").texts(".lane > b"), ["", "rank 0", "rank 1"])

    def test_durations_stand_in_for_events(self):
        metrics = {"compilation_metrics": {"co_name": "f", "entire_frame_compile_time_s": 2}}
        page = self.show(self.write("t.log", record(metrics) + record(metrics, frame=1)))
        self.assertIn("end to end", page.texts("#legend")[0])
        self.assertEqual(page.texts(".track[role] span"), ["0/0 f", "1/0 f"])

    def test_a_cache_without_compiles_has_no_timeline(self):
        self.assertEqual(self.show(SAMPLES / "monday/cache").texts("nav a"), ["Cache", "Files"])

    def test_markup_stays_text(self):
        log = one_compile(graph(MARKUP), artifact(MARKUP, "x"), failure=("Oops", MARKUP))
        page = self.show(self.write("t.log", log))
        self.assertEqual(page.texts(".line"), [MARKUP])
        self.assertEqual(page.texts("h3"), [f"Oops: {MARKUP}"])
        page.press("/", *"<img", "Enter")
        self.assertEqual(page.texts("#code mark"), ["<img"])
        self.assertEqual(page.texts("img"), [])
        self.assertNotEqual(page.value("document.title"), "ran")

    def test_search_steps_through_lines_and_files(self):
        lines = "\n".join("a Needle(" if n in (3, 777) else "hay" for n in range(1, 1000))
        log = one_compile(graph(lines), artifact("hay", "hay"), artifact("note", "needle("))
        page = self.show(self.write("t.log", log))
        page.press("/", *"needle(")
        page.value("new Promise(done => setTimeout(done, 500))")
        self.assertEqual(page.texts("#tally"), ["Found in 2 files"])
        visited = []
        for _ in range(4):
            visited.append(page.value("document.querySelector('.current').dataset.number"))
            page.press("Enter")
        self.assertEqual(visited, ["3", "777", "1", "3"])

    def test_the_keyboard_reaches_theme_timeline_and_files(self):
        page = self.show(SAMPLES / "failing")
        background = "getComputedStyle(document.body).backgroundColor"
        before = page.value(background)
        page.press("t")
        self.assertNotEqual(page.value(background), before)
        page.focus("#zoom-in")
        page.press("Enter", "Tab", "ArrowRight")
        self.assertRegex(page.texts("#pointed")[0], r"^1/0 .* Inductor \d")
        page.press("Enter")
        self.assertEqual(page.texts("#path"), ["1_0/fx_graph_runnable.py"])
        page.press("ArrowDown")
        self.assertEqual(page.texts("#path"), ["1_0/before_post_grad_graph.py"])

    def test_a_thousand_compiles_make_a_small_document(self):
        page = self.show(self.write("t.log", many_compiles(1000)))
        self.assertIn("1,000 compiles", page.texts("#summary")[0])
        self.assertLess(page.value("document.querySelectorAll('*').length"), 2000)
        page.focus(".track[role]")
        page.press("End", "Enter")
        self.assertEqual(page.texts(".line")[0], "def graph_999_of_many(x):")
        page.focus("#filter")
        page.press(*"765/")
        self.assertEqual(page.texts("#rows td:first-child"), ["765/0"])
