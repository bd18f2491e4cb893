#include "clients/cpp/answer.hpp"

#include "schema/json/wire.hpp"
#include "tuner/kernel/portable/portable_settings.hpp"
#include "tuner/lookup/look_up.hpp"

#include <cstring>

namespace crosstune::client {
namespace {

Answer::Setting setting_from(const std::string& name, const Value& value) {
    Answer::Setting setting{name, to_text(value)};
    if (const auto* flag = std::get_if<bool>(&value)) {
        setting.real = setting.integer = *flag ? 1 : 0;
    } else if (const auto* integer = std::get_if<std::int64_t>(&value)) {
        setting.integer = *integer;
        setting.real = static_cast<double>(*integer);
    } else if (const auto* real = std::get_if<double>(&value)) {
        setting.real = *real;
    }
    return setting;
}

const char* or_empty(const std::optional<std::string>& text) { return text ? text->c_str() : ""; }

} // namespace

Answer::Answer(Choice choice, bool is_portable)
    : crosstune_answer{}, choice_(std::move(choice)),
      match_(choice_.match ? to_text(*choice_.match) : "none"),
      settings_text_(to_text(choice_.settings)), from_(lookup::origin_text(choice_)),
      json_(encode(choice_)) {
    for (const auto& [name, value] : choice_.settings) {
        settings_.push_back(setting_from(name, value));
    }
    if (is_portable && choice_.match) {
        launch_ = launch_of(choice_.settings);
    }
    static_cast<crosstune_answer&>(*this) = {.found = choice_.match ? 1 : 0,
                                             .variant =
                                                 static_cast<int>(choice_.variant.value_or(-1)),
                                             .match = match_.c_str(),
                                             .version = choice_.version.c_str(),
                                             .platform = choice_.platform.c_str(),
                                             .settings = settings_text_.c_str(),
                                             .from = from_.c_str(),
                                             .measured_at = or_empty(choice_.measured_at),
                                             .expected_loss = choice_.expected_loss.value_or(-1),
                                             .note = or_empty(choice_.note),
                                             .json = json_.c_str()};
}

const Answer::Setting* Answer::find(const char* name) const {
    for (const Setting& setting : settings_) {
        if (setting.name[0] == name[0] && std::strcmp(setting.name.c_str(), name) == 0) {
            return &setting;
        }
    }
    return nullptr;
}

const Answer* AnswerPool::intern(const Choice& choice, bool is_portable) {
    std::unique_ptr<Answer>& answer = answers_[encode(choice)];
    if (!answer) {
        answer = std::make_unique<Answer>(choice, is_portable);
    }
    return answer.get();
}

} // namespace crosstune::client
