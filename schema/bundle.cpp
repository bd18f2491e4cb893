#include "schema/bundle.hpp"

#include "system/errors.hpp"
#include "system/hash.hpp"
#include "system/text.hpp"

#include <climits>

namespace crosstune::inline schema {

void check_paths(const Bundle& bundle) {
    for (const auto& [path, content] : bundle.files) {
        for (const std::string& part : split(path, '/')) {
            if (part.empty() || part == "." || part == ".." || contains(part, '\0')) {
                throw InputError("bundle.files: \"" + path + "\" is not a plain relative path");
            }
            if (part.size() > NAME_MAX) {
                throw InputError("bundle.files: \"" + path.substr(0, 60) +
                                 "...\" has a name of more than 255 bytes");
            }
        }
        if (const auto inside = bundle.files.lower_bound(path + "/");
            inside != bundle.files.end() && inside->first.starts_with(path + "/")) {
            throw InputError("bundle.files: \"" + path + "\" is both a file and a folder");
        }
    }
    if (!bundle.files.contains(bundle.manifest)) {
        throw InputError("bundle.manifest: \"" + bundle.manifest + "\" is not among the files");
    }
}

std::string hash_of(const Bundle& bundle) {
    FieldHash hash;
    hash.add(bundle.manifest);
    for (const auto& [path, content] : bundle.files) {
        hash.add(path).add(content);
    }
    return hash.hex(32);
}

} // namespace crosstune::inline schema
