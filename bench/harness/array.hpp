#pragma once

#include "bench/harness/pages.hpp"
#include "tuner/kernel/layout.hpp"

#include <crosstune/view.hpp>

#include <algorithm>
#include <cstdint>
#include <stdexcept>
#include <string>
#include <vector>

namespace bench {

/// Plain code has row-major arrays; the portable kernel has the tuned layouts.
enum class Side { plain, tuned };

/// One argument of a kernel. Both sides work in the same pages, each with its own layout, so
/// neither can win by luck in where its pages lie.
template <class T, int Rank>
class Array {
public:
    explicit Array(const crosstune::Shape& shape, const std::string& layout = "row")
        : shape_(shape), plain_(place("row")), tuned_(place(layout)),
          pages_(tuned_.elements * sizeof(T)) {
        T* const elements = data();
#pragma omp parallel for schedule(static)
        for (long i = 0; i < tuned_.elements; ++i) {
            elements[i] = T{0.5};
        }
    }

    [[nodiscard]] T* data() const { return static_cast<T*>(pages_.data()); }

    [[nodiscard]] bool is_contiguous_in(int dimension) const {
        return tuned_.strides[dimension] == 1;
    }

    template <int UnitDimension = Rank - 1, int Fields = 0>
    [[nodiscard]] auto input() const {
        return crosstune::view<const T, Rank, UnitDimension, Fields>(handle(UnitDimension));
    }

    [[nodiscard]] auto output() const { return crosstune::view<T, Rank>(handle(Rank - 1)); }

    /// Values in [0, 1) that depend only on the seed and the element's indices.
    void fill(Side side, std::uint64_t seed) const {
        each_element(side, [seed](T& element, long number) {
            std::uint64_t bits = (number + (seed << 40)) * 0x9E3779B97F4A7C15;
            bits = (bits ^ (bits >> 29)) * 0xBF58476D1CE4E5B9;
            element = static_cast<T>(static_cast<int>(bits >> 40)) * T{0x1p-24};
        });
    }

    /// Appends the elements in row-major order.
    void read(Side side, std::vector<double>& values) const {
        const std::size_t start = values.size();
        values.resize(start + plain_.elements);
        each_element(side, [&](T element, long number) { values[start + number] = element; });
    }

private:
    [[nodiscard]] crosstune::Placement place(const std::string& layout) const {
        return crosstune::place(crosstune::parse_layout(layout, Rank), shape_, sizeof(T));
    }

    [[nodiscard]] crosstune::array_handle handle(int unit_dimension) const {
        if (!is_contiguous_in(unit_dimension)) {
            throw std::invalid_argument("the harness is not compiled for this layout");
        }
        crosstune::array_handle array{data(), {}, {}};
        std::ranges::copy(shape_, array.extent);
        std::ranges::copy(tuned_.strides, array.stride);
        return array;
    }

    template <class Visit>
    void each_element(Side side, Visit visit) const {
        const crosstune::Shape& strides = (side == Side::plain ? plain_ : tuned_).strides;
        const long length = shape_.back();
        const long step = strides.back();
#pragma omp parallel for schedule(static)
        for (long row = 0; row < plain_.elements / length; ++row) {
            T* first = data();
            for (long d = Rank - 2, rest = row; d >= 0; rest /= shape_[d--]) {
                first += rest % shape_[d] * strides[d];
            }
            for (long i = 0; i < length; ++i) {
                visit(first[i * step], row * length + i);
            }
        }
    }

    crosstune::Shape shape_;
    crosstune::Placement plain_;
    crosstune::Placement tuned_;
    Pages pages_;
};

} // namespace bench
