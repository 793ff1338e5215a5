import hashlib
import json
import re

from support import SAMPLES, Case, artifact, record, sample_log

MIB = 1 << 20
AWKWARD = [b"", b"\n", b"a\n\n", b"\ta\n\t\tb", b"a\r\nb\r", b"\0\xff\xfe", b'V0101 {"a": 1}\n ']


class Payloads(Case):
    def test_every_payload_of_the_samples_matches_pytorchs_md5(self):
        for log in sorted(SAMPLES.glob("*/trace/*")):
            with self.subTest(log.name):
                lines = log.read_bytes().split(b"\n")
                headers = [h for h in lines if h[:1] == b"V" and b'{"chromium_event"' not in h]
                wanted = re.findall(rb'"has_payload": "(\w+)"', b"".join(headers))
                found = {hashlib.md5(data).hexdigest() for data in self.extract(log).values()}
                self.assertTrue(wanted)
                self.assertEqual({md5.decode() for md5 in wanted} - found, set())

    def test_awkward_bytes_come_back_as_they_were(self):
        self.write("a.log", b"".join(artifact(f"p{n}", data) for n, data in enumerate(AWKWARD)))
        files, listed = self.extract("a.log"), self.json("ls", "a.log")["artifacts"]
        facts = {entry["path"]: (entry["size"], entry["integrity"]) for entry in listed}
        for n, data in enumerate(AWKWARD):
            with self.subTest(data):
                path = f"0_0/p{n}.txt"
                self.assertEqual(files[path], data)
                self.assertEqual(self.torchdig("cat", "a.log", path).stdout, data)
                self.assertEqual(facts[path], (len(data), "verified"))

    def test_records_of_unknown_kinds_are_kept(self):
        self.write("a.log", record({"novelty": {}}, "text") + record({"note": {"n": 2**70}}))
        files = self.extract("a.log")
        self.assertEqual(files["0_0/novelty.txt"], b"text")
        self.assertEqual(json.loads(files["0_0/records.jsonl"])["note"], {"n": 2**70})

    def test_a_name_that_repeats_is_numbered(self):
        self.write("a.log", artifact("x", "1") + artifact("x", "2"))
        self.assertEqual(self.payloads("a.log"), {"0_0/x.txt": b"1", "0_0/x.2.txt": b"2"})

    def test_a_chunk_may_end_at_any_byte_of_a_record(self):
        for newline in (b"\n", b"\r\n"):
            first = artifact("pad", "").replace(b"\n", newline)
            second = artifact("x", "a\n\nb").replace(b"\n", newline)
            for overlap in (*range(-2, 4), 60, *range(len(second) - 13, len(second) + 2)):
                with self.subTest(newline=newline, overlap=overlap):
                    pad = artifact("pad", "." * (MIB - len(first) - overlap))
                    self.write("a.log", pad.replace(b"\n", newline) + second + second)
                    listed = self.json("ls", "a.log", "--kind", "other")["artifacts"]
                    self.assertEqual(
                        [(a["size"], a["integrity"], a["origin"]["line"]) for a in listed[1:]],
                        [(4, "verified", 3), (4, "verified", 7)],
                    )

    def test_a_payload_may_span_many_chunks(self):
        data = b"line\n" * 500_000 + b"x" * (2 * MIB)
        self.write("a.log", artifact("big", data) + artifact("next", "y"))
        for jobs in ("1", "4"):
            found = self.payloads("a.log", "--jobs", jobs)
            self.assertTrue(found == {"0_0/big.txt": data, "0_0/next.txt": b"y"})


class Names(Case):
    def paths(self, *args):
        return [entry["path"] for entry in self.json("ls", *args)["artifacts"]]

    def test_names_and_kinds(self):
        for sample, kind, paths in [
            ("aoti", "aoti_wrapper,aoti_kernel", ["no_id/wrapper.cpp", "no_id/kernel.cpp"]),
            ("backward", "output_code", ["0_0/output_code.py", "0_0/backward/output_code.py"]),
            ("backward", "guards", ["0_0/guards.txt"]),
            ("killed", "runnable", ["0_0/fx_graph_runnable.py"]),
        ]:
            self.assertEqual(self.paths(sample_log(sample), "--kind", kind), paths)

    def test_filters_combine(self):
        ranks = SAMPLES / "ranks/trace"
        found = self.paths(ranks, "--kind", "runnable", "--rank", "1", "--compile", "0/0")
        self.assertEqual(found, ["rank_1/0_0/fx_graph_runnable.py"])
        self.assertIn("the kinds are", self.refusal("ls", ranks, "--kind", "nothing"))

    def test_cat_does_not_guess(self):
        ranks = SAMPLES / "ranks/trace"
        self.assertIn("2 artifacts fit", self.refusal("cat", ranks, "fx_graph_runnable.py"))
        self.assertIn("absent.py", self.refusal("cat", ranks, "absent.py"))


class Derived(Case):
    def test_each_kernel_is_an_artifact(self):
        code = (
            "add_0 = async_compile.triton('add_0', '''\n"
            "def add_0(): return '\\\\n'\n"
            "''', device_str='cuda')\n"
            "relu_1 = async_compile.cpp_pybinding(['float*'], r'''\n"
            'puts("\\\\n");\n'
            "''')\n"
        )
        self.write("a.log", record({"inductor_output_code": {}}, code))
        self.assertEqual(
            self.extract("a.log", "--kind", "kernel"),
            {
                "0_0/kernels/add_0.py": b"def add_0(): return '\\n'\n",
                "0_0/kernels/relu_1.cpp": b'puts("\\\\n");\n',
            },
        )

    def test_the_timeline_holds_every_event_on_its_ranks_track(self):
        ranks = SAMPLES / "ranks/trace"
        events = json.loads(self.text("cat", ranks, "timeline.json"))
        logged = sum(log.read_bytes().count(b'{"chromium_event"') for log in ranks.iterdir())
        self.assertEqual(len(events), logged)
        self.assertEqual({event["pid"] for event in events}, {0, 1})

    def test_the_raw_repro_is_the_runnable_that_failed(self):
        for sample, folder in [("failing", "2_0"), ("backward", "0_0/backward")]:
            log = sample_log(sample)
            runnable = self.text("cat", log, f"{folder}/fx_graph_runnable.py")
            self.assertEqual(self.text("repro", "--raw", log), runnable)

    def test_without_a_runnable_there_is_no_raw_repro(self):
        self.write("a.log", artifact("x", "1"))
        self.assertEqual(self.text("repro", "--raw", "a.log", status=1), "")
