#include "tests/fuzz/target.hpp"

#include <cstdint>

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* bytes, std::size_t size) {
    crosstune::fuzz::try_input({reinterpret_cast<const char*>(bytes), size});
    return 0;
}
