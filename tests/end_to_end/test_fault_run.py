"""The benchmark's fault run, cut short."""

import sys
from collections import Counter
from contextlib import closing
from pathlib import Path

from harness import BINARY, ProductTest

sys.path.append(str(Path(__file__).parents[2] / "bench"))

from fault_run import FaultRun, compare  # noqa: E402
from product import BenchError  # noqa: E402
from small_disk import SmallDisk  # noqa: E402


class Faults(ProductTest):
    def test_nothing_acknowledged_is_lost_or_doubled(self):
        try:
            disk = SmallDisk(self.folder / "disk", 64)
        except BenchError as error:
            self.skipTest(str(error))
        with closing(disk):
            run = FaultRun(Path(BINARY), self.folder, disk, seed=1)
            stored = run.run(10)
        self.assertEqual(list(run.dealt.values()), [2] * 5)
        one = Counter([next(iter(stored))])
        self.assertRegex(compare(run.proxy, stored - one)[0], "^lost")
        self.assertRegex(compare(run.proxy, stored + one)[0], "^doubled")
