"""The benchmarks' fault runs, cut short."""

import sys
from collections import Counter
from contextlib import closing
from pathlib import Path

from harness import BINARY, ProductTest

sys.path.append(str(Path(__file__).parents[2] / "bench"))

from fault_run import FaultRun, compare  # noqa: E402
from many_faults import ManyFaults  # noqa: E402
from product import BenchError  # noqa: E402
from small_disk import SmallDisk  # noqa: E402


class Faults(ProductTest):
    def small_disk(self):
        try:
            return closing(SmallDisk(self.folder / "disk", 64))
        except BenchError as error:
            self.skipTest(str(error))

    def test_nothing_is_lost_or_doubled_under_many_quick_faults(self):
        with self.small_disk() as disk:
            run = ManyFaults(Path(BINARY), self.folder, disk, seed=1)
            run.run(200)
        self.assertEqual(sorted(run.dealt.values()), [20, 40, 140])
        self.assertGreater(len(run.proxy.acknowledged), len(set(run.proxy.acknowledged)))

    def test_nothing_acknowledged_is_lost_or_doubled(self):
        with self.small_disk() as disk:
            run = FaultRun(Path(BINARY), self.folder, disk, seed=1)
            stored = run.run(10)
        self.assertEqual(list(run.dealt.values()), [2] * 5)
        one = Counter([next(iter(stored))])
        self.assertRegex(compare(run.proxy, stored - one)[0], "^lost")
        self.assertRegex(compare(run.proxy, stored + one)[0], "^doubled")
