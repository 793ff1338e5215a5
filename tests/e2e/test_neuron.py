"""neuronx-cc's log, its wrapper's lines and its compile cache."""

import os
import subprocess
from pathlib import Path

from support import Case

COMMAND = "/env/bin/neuronx-cc compile /work/net.hlo --target trn1 --output /work/net.neff"
WRAPPER = "2025-01-02 03:04:05.000062:  13  INFO ||NEURON_CC_WRAPPER||: "
PIPELINE = "pipeline.Pipeline.0"


def entry(text, component="root", level="INFO", second=0, core=""):
    return f"2025-01-02T03:04:{second:02}Z {level} 11 {core}[{component}]: {text}\n"


def listed(model):
    return str(["neuronx-cc", "--target=trn1", "compile", f"/work/{model}", "--output", "/w/o"])


START = entry(COMMAND) + entry("NeuronX Compiler version 2.1.0 Python version 3.10.1")


class Neuron(Case):
    def show(self, text):
        return self.json("show", self.write("log.txt", text))

    def failures(self, text):
        return [(each["type"], each["message"]) for each in self.show(text)["failures"]]

    def test_versions_time_and_memory(self):
        text = START + entry("Running outer", "Manager")
        text += entry("Running inner", "Fork", core="(nc00/sg00) ")
        text += entry("inner finished after 3.0 seconds", "Fork", core="(nc00/sg00) ")
        text += entry("curr_vmrss:  5mb, ru_maxrss:  961mb (delta=1mb)", "Fork")
        text += entry("outer finished after 4.0 seconds", "Manager")
        shown = self.show(text + entry("Subcommand returned with exitcode=0", second=9))
        self.assertEqual(shown["versions"]["neuronx-cc"], "2.1.0")
        self.assertEqual([(c["status"], c["seconds"]) for c in shown["compiles"]], [("ok", 9)])
        self.assertRegex(self.text("show", "log.txt"), r"(?s)961 MB.*3.00 s  inner.*1.00 s  outer")

    def test_a_failure_is_placed_in_the_job_that_it_ended(self):
        error = entry("[NCC_IABC001] no room - Please open a support ticket", "Driver", "USER")
        text = START + entry("Starting job job.Frontend.0", PIPELINE) + error
        text += entry("Starting job job.WalrusDriver.0", PIPELINE) + error
        (failure,) = self.show(text + entry("Subcommand returned with exitcode=70"))["failures"]
        found = failure["type"], failure["message"], failure["where"]
        self.assertEqual(found, ("NCC_IABC001", "no room", "job WalrusDriver"))
        self.assertIn("the compile of net.hlo", self.text("show", "log.txt"))

    def test_the_drivers_traceback_names_the_job(self):
        text = START + entry("[NLA001] bad", "Driver", "USER")
        text += entry('File "neuronxcc/driver/jobs/Kelper.py", line 3, in run', "Driver", "ERROR")
        self.assertEqual(self.show(text)["failures"][0]["where"], "job Kelper")

    def test_a_log_that_stops_inside_a_job(self):
        (found,) = self.show(START + entry("Starting job job.Frontend.0", PIPELINE))["compiles"]
        self.assertEqual(found["status"], "incomplete")

    def test_forms_of_a_failure(self):
        failed = f"{WRAPPER}Failed compilation with {listed('a.pb')}: "
        old = "12/21/2022 04:44:56 PM ERROR 16 [neuron-cc]: "
        forms = {
            failed + "2025-01-02T03:04:05Z [TEN404] bad\n": "TEN404",
            failed + "\n..2025-01-02T03:04:05Z [XCG815]  bad\n": "XCG815",
            failed + "bad\n": "NonZeroExit",
            "RuntimeError: RunNeuronCCImpl: [ERROR] [NCC_EVRF029] bad\n": "NCC_EVRF029",
            "..." + entry("[NLA001]  bad", "neuronxcc.driver.CommandDriver", "USER"): "NLA001",
            f"{old}Error message:  bad\n{old}Error class:    KeyError\n": "KeyError",
        }
        for text, code in forms.items():
            with self.subTest(text):
                self.assertEqual(self.failures(text), [(code, "bad")])

    def test_an_exit_status_counts_only_if_nothing_says_more(self):
        status = "RuntimeError: neuronx-cc failed with -9\n"
        ((code, message),) = self.failures(status)
        self.assertEqual(code, "NonZeroExit")
        self.assertIn("killed", message)
        coded = "2025-01-02T03:04:05Z [F137] neuronx-cc was killed\n"
        self.assertEqual(self.failures(coded + status), [("F137", "neuronx-cc was killed")])

    def test_the_failing_one_of_parallel_compiles(self):
        text = "".join(f"{WRAPPER}Call compiler with cmd: {listed(m)}\n" for m in ("a.pb", "b.pb"))
        shown = self.show(f"{text}{WRAPPER}Failed compilation with {listed('a.pb')}: [TEN404] x\n")
        found = [(each["function"], each["status"]) for each in shown["compiles"]]
        self.assertEqual(found, [("a.pb", "failed"), ("b.pb", "ok")])

    def test_a_compile_in_both_the_console_and_its_own_log_is_one(self):
        words = str(["neuronx-cc", *COMMAND.split()[1:]])
        console = f"{WRAPPER}Call compiler with cmd: {words}\n"
        console += f"{WRAPPER}Failed compilation with {words}: [TEN404] cut sh\n"
        self.write("job/a_console.log", console)
        self.write("job/log-neuron-cc.txt", START + entry("[TEN404] cut short", "Driver", "USER"))
        for inputs in (["job"], ["job/a_console.log", "job/log-neuron-cc.txt"]):
            shown = self.json("show", *inputs)
            self.assertEqual([each["status"] for each in shown["compiles"]], ["failed"])
            self.assertEqual([each["message"] for each in shown["failures"]], ["cut short"])
            self.assertEqual(len(self.json("keys", *inputs)["lookups"]), 1)

    def test_repro_passes_each_word_as_text(self):
        self.write("log.txt", entry(COMMAND + " '--note=$(touch ran); x'"))
        self.torchdig("repro", "log.txt", "-o", "repro.sh")
        self.write("bin/neuronx-cc", '#!/bin/sh\nprintf "%s\\n" "$@"\n').chmod(0o755)
        options = {"env": {"PATH": f"{Path('bin').resolve()}:{os.defpath}"}, "text": True}
        without = subprocess.run(["sh", "repro.sh"], capture_output=True, check=False, **options)
        self.assertEqual((without.returncode, without.stderr), (125, "./net.hlo is missing\n"))
        self.write("net.hlo", "")
        words = subprocess.check_output(["sh", "repro.sh"], **options).splitlines()
        self.assertEqual(words[:2], ["compile", "./net.hlo"])
        self.assertEqual(words[-1], "--note=$(touch ran); x")

    def test_a_cached_failure(self):
        self.write("cache/neuronxcc-2.1.0/MODULE_1+ab/model.done", "")
        log = f"Failed compilation with {listed('a.pb')}: 2025-01-02T03:04:05Z [NLA001] bad\n"
        self.write("cache/neuronxcc-2.1.0/MODULE_2+ab/model.log", log)
        (failure,) = self.json("show", "cache")["failures"]
        self.assertEqual((failure["compile"], failure["type"]), ("MODULE_2+ab", "NLA001"))
        self.assertIn("MODULE_2+ab", self.torchdig("check", "cache", status=1).stdout.decode())
