#pragma once
#include "system/text.hpp"
namespace crosstune {
std::string join_last(std::vector<std::string> parts, std::string_view conjunction);
}
