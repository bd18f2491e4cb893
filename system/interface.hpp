#pragma once

namespace crosstune::inline system {

/// The base of a class with virtual functions. Its objects are used by pointer, and never copied.
class Interface {
public:
    Interface() = default;
    Interface(const Interface&) = delete;
    Interface& operator=(const Interface&) = delete;
    virtual ~Interface() = default;
};

} // namespace crosstune::inline system
