"""Runs tests for ctest: as `unittest -v` does, but with a status of its own if all were skipped."""

import sys
import unittest

SKIPPED = 77


class Result(unittest.TextTestResult):
    has_passed_any = False

    def addSuccess(self, test):
        super().addSuccess(test)
        self.has_passed_any = True

    def addSubTest(self, test, subtest, error):
        super().addSubTest(test, subtest, error)
        self.has_passed_any |= error is None


class Runner(unittest.TextTestRunner):
    resultclass = Result


def main():
    result = unittest.main(module=None, testRunner=Runner, verbosity=2, exit=False).result
    if not result.wasSuccessful():
        return 1
    if result.has_passed_any:
        return 0
    return SKIPPED if result.skipped else "there is no test to run"


if __name__ == "__main__":
    sys.exit(main())
