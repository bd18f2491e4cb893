#pragma once

#include "system/errors.hpp"

#include <doctest/doctest.h>

#include <string>

/// Checks that the expression throws an InputError whose message holds `part`.
#define CHECK_REFUSED(expression, part)                                                            \
    CHECK_THROWS_WITH_AS(static_cast<void>(expression),                                            \
                         doctest::Contains(std::string(part).c_str()), crosstune::InputError)
