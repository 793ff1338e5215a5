"""`keys`: the listing, the risks and --fail-on."""

from lookups import bypass, console_of, graph, lookup, payloads_of, setting
from support import SAMPLES, Case, compile_records

MONDAY, TUESDAY = SAMPLES / "monday/trace", SAMPLES / "tuesday/trace"


class Listing(Case):
    def test_a_lookup_that_is_logged_three_times_is_listed_once(self):
        rows = [(row["cache"], row["state"]) for row in self.json("keys", MONDAY)["lookups"]]
        self.assertEqual(rows, [("fxgraph", "miss"), ("aotautograd", "miss")])

    def test_every_source_gives_the_logged_components(self):
        (logged,) = payloads_of("monday", '"fx_graph_cache_miss"')
        console = self.write("console.log", console_of("monday").replace("\n", "\r\n"))
        for source in (MONDAY, SAMPLES / "monday/cache", console):
            (row,) = self.json("keys", source, "--key", logged["key"][:6])["lookups"]
            hashes = [component["hash"] for component in row["components"]]
            self.assertEqual(hashes, [line[1:52] for line in logged["components"]], source)

    def test_time_saved_and_spent(self):
        log = lookup(state="hit", fields={"time_saved_ns": 2_500_000_000})
        log += bypass("a long reason " * 20, frame=1, rank=511)
        lines = self.text("keys", self.write("a.log", log)).splitlines()
        self.assertRegex(lines[0], r"^0/0 +fxgraph +hit +f\w{11}  saved 2\.50 s$")
        self.assertEqual(len(lines[1]), 80)

    def test_several_inputs_are_named_above_their_rows(self):
        lines = self.text("keys", MONDAY, TUESDAY).splitlines()
        self.assertEqual((len(lines), lines[0], lines[3]), (6, str(MONDAY), str(TUESDAY)))

    def test_key_shows_components(self):
        self.assertIn(
            "inductor_config[epilogue_fusion]: True", self.text("keys", MONDAY, "--key", "f")
        )
        self.assertIn("no key starts with 'z'", self.refusal("keys", MONDAY, "--key", "z"))

    def test_component_is_followed_across_keys(self):
        text = self.text("keys", MONDAY, TUESDAY, "--component", "config[epilogue*fusion]")
        self.assertRegex(text, r"(?s)\] True\n +in 2 lookups.*\] False\n +in 2 lookups")
        self.assertIn("No component", self.text("keys", MONDAY, "--component", "nothing"))

    def test_input_without_components_says_how_to_record_them(self):
        log = self.write("a.log", lookup(fields={"components": []}))
        self.assertIn("holds no key components", self.text("keys", log))


class FailOn(Case):
    def test_only_the_named_states_fail(self):
        log = self.write("a.log", lookup(state="hit") + bypass("no", frame=1))
        self.torchdig("keys", log, "--fail-on", "miss")
        self.torchdig("keys", log, "--fail-on", "bypass", "--compile", "0/0")
        text = self.text("keys", log, "--fail-on", "miss, bypass", status=1)
        self.assertIn("1 lookup matches --fail-on", text)
        self.assertEqual(len(self.json("keys", log, "--fail-on", "bypass", status=1)["lookups"]), 2)

    def test_it_cannot_pass_by_seeing_nothing(self):
        for args in ([SAMPLES / "monday/cache"], [MONDAY, "--rank", "9"]):
            self.assertIn("nothing to judge", self.refusal("keys", *args, "--fail-on", "miss"))

    def test_a_stored_key_is_its_own_compile(self):
        key = min((SAMPLES / "monday/cache").glob("fxgraph/*/*")).name
        [found] = self.json("keys", SAMPLES / "monday/cache", "--compile", key[:6])["lookups"]
        self.assertEqual(found["key"], key)

    def test_a_misspelt_state_is_refused(self):
        self.assertIn("no state 'mis'", self.refusal("keys", MONDAY, "--fail-on", "mis"))


class Risks(Case):
    def risks(self, log):
        found = self.json("keys", self.write("a.log", log))["risks"]
        return [risk["code"] for risk in found]

    def test_the_samples_have_none(self):
        for name in ("monday", "tuesday", "ranks", "backward", "failing", "failing-2.4"):
            self.assertEqual(self.json("keys", SAMPLES / name)["risks"], [], name)

    def test_components(self):
        for name, value, expected in (
            ("folder", "/home/ada/.cache", ["path"]),
            ("folder", "['/tmp/tmpa81x']", ["path"]),
            ("folder", "/usr/local/cuda", []),
            ("server", "10.0.3.7:29500", ["host"]),
            ("server", "redis://cache-7:6379", ["host"]),
            ("SIDE_CHANNEL_HOST", "node-17", ["host"]),
            ("SIDE_CHANNEL_HOST", "localhost", []),
            ("PIN_HOST_MEMORY", "0", []),
            ("server", "tcp://127.0.0.1:80", []),
            ("driver_version", "12.4.0.1", []),
            ("hook", "<acme.Pass object at 0x7f00>", ["address"]),
            ("hook", "<function decompose at 0x7f00>", []),
            ("arch", "{'gfx90a', 'gfx942'}", ["set"]),
            ("arch", "Meta(names={'a', 'b'})", ["set"]),
            ("arch", "{'gfx90a'}", []),
            ("arch", "{1, 2}", []),
            ("arch", "{'a': 1, 'b': 2}", []),
        ):
            with self.subTest(name=name, value=value):
                self.assertEqual(self.risks(lookup(setting(name, value))), expected)

    def test_random_key(self):
        self.assertEqual(self.risks(lookup(fields={"key": "0.8444218515250481"})), ["random_key"])

    def test_custom_op_matters_only_in_a_hit(self):
        code = graph("y = torch.ops.acme.quantize.default(x)")
        self.assertEqual(self.risks(lookup({"gm": code})), [])
        self.assertEqual(self.risks(lookup(state="hit")), [])
        for printed in (code, str(({"_code": code}, ""))):
            self.assertEqual(self.risks(lookup({"gm": printed}, state="hit")), ["custom_op"])

    def test_failure_after_a_hit(self):
        start, end = compile_records(("RuntimeError", "illegal memory access"))
        self.assertEqual(self.risks(start + lookup(state="hit") + end), ["failure_after_hit"])
        self.assertEqual(self.risks(start + lookup() + end), [])

    def test_text_fits_a_terminal(self):
        log = self.write("a.log", lookup(setting("folder", "/home/" + "ada/" * 30)))
        text = self.text("keys", log)
        self.assertIn("risk  inductor_config[folder]", text)
        self.assertLessEqual(max(map(len, text.splitlines())), 80)
