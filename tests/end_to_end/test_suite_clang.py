"""The suite on the host, with the other compiler."""

from harness import ProductTest


class Suite(ProductTest):
    def test_it_is_right_with_clang(self):
        self.configure({"compiler": "clang++"})
        self.sweep_suite(2, "-openmp")
