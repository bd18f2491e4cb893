#include "schema/json/openapi.hpp"

#include "schema/json/api_routes.hpp"
#include "schema/json/api_schemas.hpp"
#include "schema/json/json.hpp"

#include <algorithm>

namespace crosstune::inline schema {
namespace {

Json object_with(std::string_view key, Json value) {
    Json json;
    json[key] = std::move(value);
    return json;
}

Json reference_to(const std::string& section, std::string_view name) {
    return object_with("$ref", "#/components/" + section + "/" + std::string(name));
}

/// The note on a field, or with no `key` on the type itself.
SchemaNote note_on(const Mapping& type, std::string_view key = {}) {
    const auto* found = std::ranges::find_if(schema_notes, [&](const SchemaNote& note) {
        return note.type == &type && note.key == key;
    });
    return found == schema_notes.end() ? SchemaNote{} : *found;
}

Json with_description(Json json, std::string_view description) {
    if (!description.empty()) {
        json["description"] = description;
    }
    return json;
}

Json schema_of(const Mapping& type, bool is_request, std::string_view key = {});

/// Every field is written, and so is required in an answer. In a request, each has a default.
Json object_schema(const Mapping& type, bool is_request) {
    Json schema = object_with("type", "object");
    for (const Field& field : type.fields) {
        const SchemaNote note = note_on(type, field.name);
        schema["properties"][field.name] =
            with_description(note.schema ? parse_json(note.schema)
                                         : schema_of(*field.mapping, is_request, field.name),
                             note.description);
        if (note.is_required.value_or(!is_request)) {
            schema["required"].emplace_back(field.name);
        }
    }
    return schema;
}

Json nullable(Json schema) {
    if (schema.size() == 1 && schema.contains("type") && schema["type"].is_string()) {
        return object_with("type", Json::array_t{schema["type"], "null"});
    }
    return object_with("anyOf", Json::array_t{std::move(schema), object_with("type", "null")});
}

Json definition_of(const Mapping& type, bool is_request, std::string_view key = {}) {
    const auto holding = [&](const char* kind, const char* keyword) {
        Json schema = object_with("type", kind);
        schema[keyword] = schema_of(*type.item, is_request, key);
        return schema;
    };
    using enum Mapping::Kind;
    switch (type.kind) {
    case boolean: return object_with("type", "boolean");
    case integer: return object_with("type", "integer");
    case number: return object_with("type", "number");
    case string: return object_with("type", "string");
    case value: return parse_json(R"({"type": ["number", "string", "boolean"]})");
    case enumeration: return object_with("enum", type.names());
    case optional: return nullable(schema_of(*type.item, is_request, key));
    case list: return holding("array", "items");
    case map: return holding("object", "additionalProperties");
    case object: break;
    }
    return object_schema(type, is_request);
}

/// `key` is that of the field which holds the value.
Json schema_of(const Mapping& type, bool is_request, std::string_view key) {
    for (const NamedSchema& named : named_schemas) {
        if (named.type == &type &&
            (named.keys[0].empty() || std::ranges::count(named.keys, key) > 0)) {
            return reference_to("schemas", named.name);
        }
    }
    return with_description(definition_of(type, is_request, key), note_on(type).description);
}

std::span<const QueryKey> query_of(const ApiRoute& route) {
    return {std::begin(route.query), std::ranges::find(route.query, "", &QueryKey::name)};
}

Json parameter_json(const QueryKey& key) {
    Json json = object_with("name", key.name);
    json["in"] = "query";
    if (key.is_required) {
        json["required"] = true;
    }
    json["schema"] = key.schema.empty() ? object_with("type", "string") : parse_json(key.schema);
    return with_description(std::move(json), key.description);
}

Json content_of(const char* media_type, const Mapping& type, bool is_request) {
    return object_with(media_type, object_with("schema", schema_of(type, is_request)));
}

Json operation_json(const ApiRoute& route, bool needs_token) {
    Json json = object_with("summary", route.summary);
    if (route.name.find("{id}") != std::string_view::npos) {
        json["parameters"].push_back(reference_to("parameters", "id"));
    }
    for (const QueryKey& key : query_of(route)) {
        json["parameters"].push_back(std::ranges::count(shared_query_keys, key) > 0
                                         ? reference_to("parameters", key.name)
                                         : parameter_json(key));
    }
    if (route.body != nullptr) {
        json["requestBody"]["required"] = true;
        json["requestBody"]["content"] = content_of("application/json", *route.body, true);
    }
    if (needs_token) {
        json["security"] = parse_json(R"([{"token": []}])");
    }
    const Answer& answer = route.answer;
    Json& success = json["responses"][std::to_string(answer.status)];
    success["description"] = "Success";
    if (answer.type != nullptr) {
        success["content"] = content_of(answer.media_type, *answer.type, false);
    }
    if (route.name.starts_with("GET") &&
        std::string_view(answer.media_type) != "text/event-stream") {
        json["responses"]["304"] = reference_to("responses", "NotModified");
    }
    json["responses"]["default"] = reference_to("responses", "Error");
    json.update(parse_json(route.additions), /*merge_objects=*/true);
    return json;
}

constexpr const char* document_outline = R"({
  "openapi": "3.1.0",
  "info": {"title": "crosstune", "version": "1"},
  "paths": {},
  "components": {
    "securitySchemes": {"token": {"type": "http", "scheme": "bearer"}},
    "responses": {
      "Error": {
        "description": "An RFC 9457 problem document",
        "content": {"application/problem+json": {"schema": {"$ref": "#/components/schemas/Error"}}}
      },
      "NotModified": {"description": "If-None-Match holds the current ETag"}
    },
    "parameters": {"id": {"name": "id", "in": "path", "required": true, "schema": {"type": "string"}}},
    "schemas": {}
  }
})";

} // namespace

std::string openapi_document(bool (*needs_token)(std::string_view route)) {
    Json document = parse_json(document_outline);
    for (const ApiRoute& route : api_routes) {
        const std::size_t space = route.name.find(' ');
        const std::string method(route.name.substr(0, space));
        document["paths"][route.name.substr(space + 1)][lower_case(method)] =
            operation_json(route, needs_token(route.name));
    }
    Json& components = document["components"];
    for (const QueryKey& key : shared_query_keys) {
        components["parameters"][key.name] = parameter_json(key);
    }
    for (const NamedSchema& named : named_schemas) {
        components["schemas"][named.name] = with_description(
            definition_of(*named.type, named.is_request), note_on(*named.type).description);
    }
    return dump_json(document, 2) + "\n";
}

std::vector<std::string> documented_query_keys(std::string_view route) {
    const auto* found = std::ranges::find(api_routes, route, &ApiRoute::name);
    return found == api_routes.end() ? std::vector<std::string>{} : names_of(query_of(*found));
}

} // namespace crosstune::inline schema
