#include "tuner/manifest/manifest_node.hpp"

#include <fmt/core.h>

namespace crosstune::manifest {

void ManifestNode::fail(const std::string& cause) const {
    throw InputError(place() + ": " + cause);
}

void ManifestNode::require(bool holds, const char* kind) const {
    if (!holds) {
        fail(fmt::format("expected {}, not {}", kind, dump_json(*json_).substr(0, 60)));
    }
}

ManifestNode ManifestNode::child(const Json& json, const std::string& key) const {
    return {json, origin_, path_.empty() ? key : path_ + "." + key};
}

void ManifestNode::allow_only(const std::vector<std::string>& keys) const {
    for (const auto& [key, node] : members()) {
        if (!contains(keys, key)) {
            fail(fmt::format(R"(unknown key "{}" ({}))", key, suggest(key, keys, "keys")));
        }
    }
}

std::optional<ManifestNode> ManifestNode::find(const std::string& key) const {
    const auto found = json_->find(key);
    return found == json_->end() ? std::nullopt : std::optional(child(*found, key));
}

std::optional<ManifestNode> ManifestNode::given(const std::string& key) const {
    auto found = find(key);
    return found && !found->json().is_null() ? found : std::nullopt;
}

ManifestNode ManifestNode::at(const std::string& key) const {
    if (auto node = find(key)) {
        return *node;
    }
    fail(fmt::format(R"(the key "{}" is missing)", key));
}

ManifestNode::Members ManifestNode::members() const {
    require(json_->is_object(), "an object");
    Members nodes;
    for (auto item = json_->begin(); item != json_->end(); ++item) {
        nodes.emplace_back(item.key(), child(item.value(), item.key()));
    }
    return nodes;
}

ManifestNode::Members ManifestNode::members_at(const std::string& key) const {
    const auto node = find(key);
    return node ? node->members() : Members{};
}

std::vector<ManifestNode> ManifestNode::items() const {
    if (!json_->is_array()) {
        return {*this};
    }
    std::vector<ManifestNode> nodes;
    for (const Json& item : *json_) {
        nodes.emplace_back(item, origin_, fmt::format("{}[{}]", path_, nodes.size()));
    }
    return nodes;
}

std::string ManifestNode::text() const {
    require(json_->is_string() && !json_->get<std::string>().empty(), "a string");
    auto content = json_->get<std::string>();
    if (content.find_first_of(std::string_view("\0\r\n", 3)) != std::string::npos) {
        fail("a line break or a NUL cannot be used here");
    }
    return content;
}

std::string ManifestNode::identifier() const {
    require(is_identifier(text()), "a name of letters, digits and _");
    return text();
}

std::vector<std::string> ManifestNode::texts_at(const std::string& key) const {
    std::vector<std::string> texts;
    if (const auto node = find(key)) {
        for (const ManifestNode& item : node->items()) {
            texts.push_back(item.text());
        }
    }
    return texts;
}

bool ManifestNode::flag() const {
    require(json_->is_boolean(), "true or false");
    return json_->get<bool>();
}

double ManifestNode::number() const {
    require(json_->is_number(), "a number");
    return json_->get<double>();
}

Value ManifestNode::value() const {
    return guard([this] { return to_value(*json_); });
}

expression::Expression ManifestNode::expression(const expression::Scope& scope) const {
    return {to_text(value()), scope, place()};
}

} // namespace crosstune::manifest
