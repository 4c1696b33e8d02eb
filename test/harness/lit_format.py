"""lit's test format: a file's RUN lines, then its TEST comment on each device. Running the comment inside lit's worker
saves starting Python and NumPy for every test."""

import re
from pathlib import Path

import lit.formats
import lit.Test

from runner import Failure, run_file
from script import TEST_BLOCK

RUN_LINE = re.compile(r"^\W*RUN:", re.M)
OPTIONAL_SUFFIXES = (".c", ".py")  # such a file is a test only if it has a RUN line


class KernelTest(lit.formats.ShTest):
    def __init__(self, devices, settings, runs_commands):
        super().__init__()
        self.devices, self.settings, self.runs_commands = devices, settings, runs_commands

    def getTestsForPath(self, suite, path_in_suite, lit_config, local_config):
        for test in super().getTestsForPath(suite, path_in_suite, lit_config, local_config):
            path = Path(test.getSourcePath())
            text = path.read_text(errors="replace")
            if TEST_BLOCK.search(text) or (self.runs_commands
                                           and (path.suffix not in OPTIONAL_SUFFIXES or RUN_LINE.search(text))):
                yield test

    def execute(self, test, lit_config):
        path = Path(test.getSourcePath())
        text = path.read_text(errors="replace")
        if not TEST_BLOCK.search(text):
            return super().execute(test, lit_config)
        has_run = self.runs_commands and bool(RUN_LINE.search(text))
        if has_run and (result := super().execute(test, lit_config)).code != lit.Test.PASS:
            return result
        failures = []
        for device in self.devices:
            folder = Path(test.getExecPath()).parent / "Output" / f"{path.name}.{device}"
            try:
                has_run |= run_file(path, device, folder, self.settings)
            except Failure as failure:
                failures.append(str(failure))
        if failures:
            return lit.Test.Result(lit.Test.FAIL, "\n\n".join(failures))
        return lit.Test.Result(lit.Test.PASS if has_run else lit.Test.UNSUPPORTED)
