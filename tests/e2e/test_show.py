from support import SAMPLES, Case


class Show(Case):
    def test_leads_with_the_failure(self):
        lines = self.text("show", SAMPLES / "failing/trace").splitlines()
        self.assertRegex(lines[0], r"^FAILED  compile \d/0 \(activate\), forward, in Inductor$")
        self.assertEqual(lines[1], "  CppCompileError: C++ compile error")
        self.assertRegex(lines[3], r"^  at /tmp/demo/jobs.py:\d+$")
        self.assertLessEqual(len(lines), 24)
