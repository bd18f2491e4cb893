#include "tuner/package/source_files.hpp"

#include "tuner/kernel/source_text.hpp"

#include <fnmatch.h>

#include <algorithm>
#include <span>

namespace crosstune::package {
namespace {

namespace fs = std::filesystem;

/// With `partly`, the path may end before the pattern does.
bool match_parts(const std::vector<std::string>& pattern, const fs::path& path, bool partly) {
    // The places in the pattern that the path's parts so far can lead to.
    std::set<std::size_t> reached{0};
    const auto skip_stars = [&] {
        for (const std::size_t at : reached) {
            if (at < pattern.size() && pattern[at] == "**") {
                reached.insert(at + 1);
            }
        }
    };
    for (const fs::path& part : path) {
        skip_stars();
        std::set<std::size_t> next;
        for (const std::size_t at : reached) {
            if (at < pattern.size() && ::fnmatch(pattern[at].c_str(), part.c_str(), 0) == 0) {
                next.insert(pattern[at] == "**" ? at : at + 1);
            }
        }
        reached = std::move(next);
    }
    skip_stars();
    return partly ? !reached.empty() : reached.contains(pattern.size());
}

/// Of the modules that a Fortran file defines, with `module`, or needs, with `use`.
std::set<std::string> modules_after(const std::string& source, std::string_view keyword) {
    std::set<std::string> names;
    for (std::string line : split(lower_case(source), '\n')) {
        std::ranges::replace_if(
            line, [](char c) { return contains(std::string_view("\t\r,:()!"), c); }, ' ');
        std::vector<std::string> words = split(line, ' ');
        std::erase(words, "");
        std::erase(words, "non_intrinsic");
        if (words.size() > 1 &&
            (words[0] == keyword || (keyword == "use" && words[0] == "submodule"))) {
            names.insert(words[1]);
        }
    }
    return names;
}

/// A Fortran file is compiled after those whose modules it uses.
void order_by_modules(const Package& package, std::vector<std::string>& files) {
    std::map<std::string, std::string> defined_in;
    for (const std::string& file : files) {
        for (const std::string& name : modules_after(package.file(file), "module")) {
            defined_in.emplace(name, file);
        }
    }
    std::vector<std::string> ordered;
    std::set<std::string> entered;
    const auto place = [&](const auto& self, const std::string& file) -> void {
        if (entered.insert(file).second) {
            for (const std::string& name : modules_after(package.file(file), "use")) {
                if (defined_in.contains(name)) {
                    self(self, defined_in.at(name));
                }
            }
            ordered.push_back(file);
        }
    };
    for (const std::string& file : files) {
        place(place, file);
    }
    files = std::move(ordered);
}

/// An entry that is a file, or that matches nothing, stays as it is.
std::vector<std::string> expanded(const Package& package, const Kernel& kernel,
                                  const std::vector<std::string>& entries, bool are_sources) {
    std::vector<std::string> files;
    std::set<std::string> taken;
    bool has_pattern = false;
    for (const std::string& entry : entries) {
        std::vector<std::string> found;
        if (!package.bundle.files.contains(package.bundle_path(entry))) {
            const std::string inside = package.bundle_path(entry + "/");
            const auto first = package.bundle.files.lower_bound(inside);
            const FilePattern pattern(entry, first != package.bundle.files.end() &&
                                                 first->first.starts_with(inside));
            const fs::path start = package.bundle_path(pattern.folder());
            const bool is_outside = *start.begin() == "..";
            for (const auto& [name, content] : package.bundle.files) {
                const fs::path path = fs::path(name).lexically_relative(start);
                if (!is_outside && name != package.bundle.manifest && *path.begin() != ".." &&
                    path != "." && pattern.matches(path) &&
                    (!are_sources || is_source_for(kernel, path))) {
                    found.push_back((pattern.folder() / path).lexically_normal());
                }
            }
        }
        has_pattern = has_pattern || !found.empty();
        for (const std::string& file : found.empty() ? std::vector{entry} : found) {
            if (taken.insert(package.bundle_path(file)).second || !has_pattern) {
                files.push_back(file);
            }
        }
    }
    const auto is_there = [&](const std::string& file) {
        return package.bundle.files.contains(package.bundle_path(file));
    };
    if (has_pattern && are_sources && is_fortran(kernel) && std::ranges::all_of(files, is_there)) {
        order_by_modules(package, files);
    }
    return files;
}

void resolve_in(Package& package, Kernel& kernel) {
    kernel.sources = expanded(package, kernel, kernel.sources, true);
    kernel.extra_files = expanded(package, kernel, kernel.extra_files, false);
    if (!has_memory_arguments(kernel)) {
        return;
    }
    for (auto& [path, content] : package.bundle.files) {
        const auto is_it = [&](const std::string& source) {
            return package.bundle_path(source) == path;
        };
        if (is_source_for(kernel, path) || std::ranges::any_of(kernel.sources, is_it)) {
            content = without_raw_strings(content);
        }
    }
}

} // namespace

FilePattern::FilePattern(const std::string& text, bool is_folder) {
    const std::size_t wildcard = text.find_first_of("*?[");
    const bool is_glob = !is_folder && wildcard != std::string::npos;
    const std::size_t cut = is_glob ? text.rfind('/', wildcard) + 1 : text.size();
    folder_ = cut == 0 ? "." : text.substr(0, cut);
    parts_ = split(is_glob ? text.substr(cut) : "**", '/');
    std::erase(parts_, "");
}

bool FilePattern::matches(const fs::path& path) const { return match_parts(parts_, path, false); }

bool FilePattern::may_match_under(const fs::path& path) const {
    return match_parts(parts_, path, true);
}

bool is_source_for(const Kernel& kernel, const fs::path& path) {
    const std::string ending = lower_case(path.extension().string());
    return kernel.command ||
           contains(split(traits_of(kernel.language).endings, ' '), ending.empty() ? "." : ending);
}

std::string without_raw_strings(const std::string& text) {
    std::string kept;
    bool has_any = false;
    const auto keep_lines = [&kept](std::string_view skipped) {
        kept.append(std::ranges::count(skipped, '\n'), '\n');
    };
    for (std::string_view rest = text; !rest.empty();) {
        const std::size_t open = rest.starts_with("R\"") ? rest.substr(0, 19).find('(') : 0;
        std::size_t length = length_of_comment_or_literal(rest);
        if (open != 0 && open != std::string::npos) {
            const std::string closing = ")" + std::string(rest.substr(2, open - 2)) + "\"";
            const std::size_t end = std::min(rest.find(closing, open), rest.size());
            kept += rest.substr(open + 1, end - open - 1);
            has_any = true;
            length = end + closing.size();
        } else {
            keep_lines(rest.substr(0, length));
        }
        rest.remove_prefix(std::min(length, rest.size()));
    }
    return has_any ? kept : text;
}

void resolve_sources(Package& package) {
    resolve_in(package, package.kernel);
    for (auto& [backend, on_backend] : package.kernel.by_backend) {
        auto resolved = std::make_shared<Kernel>(*on_backend);
        resolve_in(package, *resolved);
        on_backend = std::move(resolved);
    }
}

} // namespace crosstune::package
