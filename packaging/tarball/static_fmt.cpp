// What fmt 9's own library holds, for `char`, compiled from its headers.
#include <fmt/format-inl.h>

static_assert(FMT_VERSION / 10000 == 9, "another version of fmt leaves other templates to this");

namespace fmt::detail {

template dragonbox::decimal_fp<float> dragonbox::to_decimal(float) noexcept;
template dragonbox::decimal_fp<double> dragonbox::to_decimal(double) noexcept;
template locale_ref::locale_ref(const std::locale&);
template std::locale locale_ref::get<std::locale>() const;
template thousands_sep_result<char> thousands_sep_impl<char>(locale_ref);
template char decimal_point_impl<char>(locale_ref);

} // namespace fmt::detail
