#pragma once

#include "schema/reports/look_up.hpp"

#include <crosstune/client.hpp>
#include <memory>

namespace crosstune::client {

/// The whole object that a `crosstune_answer` is the base of. It owns the texts, and so never
/// moves.
class Answer : public crosstune_answer {
public:
    struct Setting {
        std::string name;
        std::string text;
        std::optional<long> integer;
        std::optional<double> real;
    };

    Answer(Choice choice, bool is_portable);
    Answer(const Answer&) = delete;
    Answer& operator=(const Answer&) = delete;
    ~Answer() = default;

    /// Null if there is none.
    [[nodiscard]] const Setting* find(const char* name) const;
    [[nodiscard]] const Choice& choice() const { return choice_; }
    /// Set for a portable kernel.
    [[nodiscard]] const std::optional<launch_settings>& launch() const { return launch_; }

private:
    Choice choice_;
    std::string match_;
    std::string settings_text_;
    std::string from_;
    std::string json_;
    std::vector<Setting> settings_;
    std::optional<launch_settings> launch_;
};

/// Every answer that a process has given. They do not name the problem asked, so any number of
/// problems share a few.
class AnswerPool {
public:
    const Answer* intern(const Choice& choice, bool is_portable);

private:
    /// By their JSON.
    std::map<std::string, std::unique_ptr<Answer>> answers_;
};

} // namespace crosstune::client
