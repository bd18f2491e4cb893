#include "system/random.hpp"
#include "tests/tuner/examples.hpp"
#include "tuner/package/npy.hpp"

#include <set>

using namespace crosstune;
using namespace crosstune::testing;
using namespace std::string_literals;

namespace {

Shape strides_of(std::string_view layout, const Shape& shape) {
    return place(parse_layout(layout, shape.size()), shape, 8).strides;
}

template <class T>
std::vector<T> elements_of(const std::string& file) {
    const package::NpyArray array = package::parse_npy(file);
    std::vector<T> elements(array.data.size() / sizeof(T));
    package::copy_elements(array, elements.data());
    return elements;
}

} // namespace

TEST_CASE("a layout orders the dimensions") {
    const Shape shape{2, 3, 5};
    CHECK(strides_of("row", shape) == Shape{15, 5, 1});
    CHECK(strides_of("soa", shape) == Shape{15, 5, 1});
    CHECK(strides_of("column", shape) == Shape{1, 2, 6});
    CHECK(strides_of("aos", shape) == Shape{1, 10, 2});
    CHECK(strides_of("213", shape) == Shape{5, 10, 1});
    for (const char* text : {"", "+pad", "12", "1234", "112", "012", "rows", "row+pad+pad"}) {
        CHECK_REFUSED(parse_layout(text, 3), "nor a layout for 3 dimensions");
    }
}

TEST_CASE("AoSoA keeps blocks of the last dimension together, and fills up the last block") {
    CHECK(place(parse_layout("aosoa4", 3), {2, 3, 5}, 8) == Placement{{4, 16, 8}, 48, 4});
    CHECK(strides_of("aosoa64+pad", {2, 64}) == Shape{64, 136});
    for (const char* text : {"aosoa", "aosoa1", "aosoa12", "aosoa08", "aosoa2048"}) {
        CHECK_REFUSED(parse_layout(text, 3), "a power of two from 2 to 1024");
    }
}

TEST_CASE("padding puts an odd number of cache lines between long rows only") {
    CHECK(strides_of("row+pad", {4, 256, 256}) == Shape{264 * 256 + 8, 264, 1});
    CHECK(strides_of("aos+pad", {3, 4, 256}) == Shape{1, 776, 3});
}

TEST_CASE("every layout gives each element a place of its own") {
    Random random(2);
    for (int trial = 0; trial < 200; ++trial) {
        Layout layout = parse_layout(trial % 2 == 0 ? "row" : "row+pad", 1 + random.below(4));
        random.shuffle(layout.order);
        Shape shape;
        while (shape.size() < layout.order.size()) {
            shape.push_back(static_cast<std::int64_t>(1 + random.below(9)));
        }
        const Placement placement = place(layout, shape, 1L << random.below(4));
        std::vector<std::int64_t> offsets{0};
        for (std::size_t d = 0; d < shape.size(); ++d) {
            for (const std::int64_t start : std::exchange(offsets, {})) {
                for (std::int64_t i = 0; i < shape[d]; ++i) {
                    offsets.push_back(start + i * placement.strides[d]);
                }
            }
        }
        CHECK(std::set(offsets.begin(), offsets.end()).size() == offsets.size());
        CHECK(offsets.back() < placement.elements);
        CHECK(placement.strides[layout.order.back()] == 1);
    }
}

TEST_CASE("each version of .npy is read") {
    for (const char version : {'\1', '\2', '\3'}) {
        const std::string file = npy_file("<i2", "(1, 2)", "\1\0\xFF\xFF"s, false, version);
        CHECK(package::parse_npy(file).type == ElementType::i16);
        CHECK(package::parse_npy(file).shape == Shape{1, 2});
        CHECK(elements_of<std::int16_t>(file) == std::vector<std::int16_t>{1, -1});
    }
    CHECK(package::parse_npy(npy_file("|b1", "()", "\1")).shape == Shape{1});
}

TEST_CASE("Fortran order and big-endian data are converted") {
    CHECK(elements_of<char>(npy_file("|i1", "(2, 3)", "adbecf", true)) ==
          std::vector{'a', 'b', 'c', 'd', 'e', 'f'});
    CHECK(elements_of<float>(npy_file(">f4", "(1,)", "\x3F\xC0\0\0"s)) == std::vector{1.5F});
    CHECK(elements_of<std::uint16_t>(npy_file(">u2", "(2, 2)", "\0\1\0\3\0\2\1\0"s, true)) ==
          std::vector<std::uint16_t>{1, 2, 3, 256});
}

TEST_CASE("a .npy file cut at any byte is refused") {
    for (const char version : {'\1', '\2'}) {
        const std::string file = npy_file("<f8", "(2,)", std::string(16, 'x'), false, version);
        for (std::size_t size = 0; size < file.size(); ++size) {
            CHECK_THROWS_AS(package::parse_npy(file.substr(0, size)), InputError);
        }
    }
}

TEST_CASE("a .npy file that cannot be used says why") {
    CHECK_REFUSED(package::parse_npy("1.0, 2.0, 3.0, 4.0"), "not a .npy file");
    CHECK_REFUSED(package::parse_npy(npy_file("|u1", "(1,)", "ab")),
                  "promises 1 bytes of data and it has 2");
    for (const std::string type : {"<f16", "<c32", "|V12", "|O", "<U1", ""}) {
        CHECK_REFUSED(package::parse_npy(npy_file(type, "(1,)", "")), "its dtype \"" + type + '"');
    }
    for (const char* shape : {"(-1,)", "(a,)", "3", "(1,", "(4294967296, 4294967296)"}) {
        CHECK_REFUSED(package::parse_npy(npy_file("|u1", shape, "")), "header is damaged");
    }
}
