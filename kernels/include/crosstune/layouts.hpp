// Every layout, for host and device code. docs/layouts.md describes them.
#pragma once

#include <crosstune/layouts/aos.hpp>
#include <crosstune/layouts/aosoa.hpp>
#include <crosstune/layouts/ordered.hpp>
#include <crosstune/layouts/padded.hpp>
#include <crosstune/layouts/soa.hpp>
#include <crosstune/layouts/structs.hpp>
