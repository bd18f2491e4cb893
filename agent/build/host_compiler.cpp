#include "agent/build/compiler.hpp"
#include "agent/languages/fortran/fortran.hpp"
#include "system/processes/environment.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace crosstune::build {
namespace {

namespace fs = std::filesystem;
using Words = std::vector<std::string>;

void append(Words& to, const Words& more) { to.insert(to.end(), more.begin(), more.end()); }

/// The language that a `-std=` flag is for.
SourceKind kind_of_standard(const std::string& flag) {
    if (flag.find("++") != std::string::npos) {
        return SourceKind::cpp;
    }
    return flag.starts_with("-std=f") || flag == "-std=legacy" || flag == "-std=gnu"
               ? SourceKind::fortran
               : SourceKind::c;
}

class HostCompiler : public Compiler {
public:
    explicit HostCompiler(const BuildSite& site) : site_(site), toolchain_(site.local.host) {}

    [[nodiscard]] std::string fingerprint() const override {
        FieldHash hash;
        for (const char* name : {"CPATH", "C_INCLUDE_PATH", "CPLUS_INCLUDE_PATH", "LIBRARY_PATH"}) {
            // A new file there may take the place of one further on.
            for (const std::string& folder : split(variable(site_.local.environment, name), ':')) {
                std::error_code absent;
                const auto changed = fs::last_write_time(folder, absent).time_since_epoch();
                hash.add(folder).add(std::to_string(changed.count()));
            }
        }
        hash.add(toolchain_.fingerprint).add(join(flags_for(SourceKind::cpp, {})));
        return hash.add(join(site_.link_flags())).hex();
    }

    void expect_many(const backends::Recipe& recipe, const std::stop_token& stop) override {
        if (is_portable(site_.kernel) ||
            traits_of(site_.kernel.language).source != SourceKind::cpp ||
            site_.local.platform.backend != host_backend) {
            return;
        }
        for (const backends::Unit& unit : recipe.units) {
            if (unit.kind == SourceKind::cpp && !unit.preamble.empty() &&
                !precompiled_.contains(header_key(unit, recipe))) {
                precompile(unit, recipe, stop);
            }
        }
    }

    [[nodiscard]] Compilation compile(const backends::Recipe& recipe, const fs::path& output,
                                      const std::stop_token& stop) const override {
        Compilation compiled{.finished = compile_and_link(recipe, output, stop)};
        compiled.read = platform::take_traced_files(compiled.finished.output);
        compiled.read.merge(platform::files_named_in(flags_for(SourceKind::cpp, recipe.flags)));
        for (std::size_t i = 0; i < recipe.units.size(); ++i) {
            compiled.read.merge(read_by(stem_of(output, i)));
            // A compile does not name what a precompiled header was made from.
            if (const auto header = precompiled_.find(header_key(recipe.units[i], recipe));
                header != precompiled_.end()) {
                compiled.read.merge(read_by(header->second));
            }
        }
        return compiled;
    }

private:
    static std::string stem_of(const fs::path& output, std::size_t unit) {
        return output.parent_path() / fmt::format("crosstune-unit-{}", unit);
    }

    static Words listing_what_is_read(const std::string& stem) {
        return {"-MD", "-MF", stem + ".d"};
    }

    static platform::Paths read_by(const std::string& stem) {
        return fs::exists(stem + ".d") ? platform::prerequisites_in(read_file(stem + ".d"))
                                       : platform::Paths{};
    }

    /// A Fortran compiler checks a call only against an interface, which these lack.
    [[nodiscard]] std::optional<std::string> external_misfit(const backends::Unit& unit,
                                                             Words arguments,
                                                             const std::stop_token& stop) const {
        if (unit.external_procedures.empty()) {
            return std::nullopt;
        }
        append(arguments, {"-fsyntax-only", "-w", "-fc-prototypes-external"});
        const Finished listed = site_.run(arguments, stop);
        for (const std::string& procedure : unit.external_procedures) {
            if (auto fault =
                    languages::misfit_in_prototypes(site_.kernel, procedure, listed.output)) {
                return fault;
            }
        }
        return std::nullopt;
    }

    /// Empty unless the unit is shared.
    [[nodiscard]] fs::path shared_object(const backends::Unit& unit,
                                         const backends::Recipe& recipe) const {
        if (!unit.is_shared) {
            return {};
        }
        FieldHash hash;
        hash.add(unit.body).add(join(command_for(unit.kind, recipe)));
        return site_.workspace.scratch() / (hash.hex() + ".o");
    }

    /// The output is that of all its steps.
    [[nodiscard]] Finished compile_and_link(const backends::Recipe& recipe, const fs::path& output,
                                            const std::stop_token& stop) const {
        std::string warnings;
        const bool has_fortran =
            std::ranges::count(recipe.units, SourceKind::fortran, &backends::Unit::kind) > 0;
        Words link = command_for(has_fortran ? SourceKind::fortran : SourceKind::cpp, recipe);
        for (std::size_t i = 0; i < recipe.units.size(); ++i) {
            const std::string stem = stem_of(output, i);
            const fs::path shared = shared_object(recipe.units[i], recipe);
            if (!shared.empty() && fs::exists(shared)) {
                link.push_back(shared);
                continue;
            }
            Words arguments = unit_command(recipe.units[i], recipe, stem);
            // A single unit is compiled and linked by one command.
            if (recipe.units.size() == 1) {
                link = arguments;
                break;
            }
            if (const auto fault = external_misfit(recipe.units[i], arguments, stop)) {
                return {.exit = Exit{.code = 1},
                        .output = "error: kernel.json: arguments: " + *fault};
            }
            append(arguments, {"-c", "-o", stem + ".o"});
            Finished finished = site_.run(arguments, stop);
            if (!finished.succeeded()) {
                return finished;
            }
            warnings += finished.output;
            link.push_back(shared.empty() ? stem + ".o" : shared.string());
            if (!shared.empty()) {
                fs::rename(stem + ".o", shared);
            }
        }
        append(link, site_.link_flags());
        if (has_fortran &&
            std::ranges::count(recipe.units, SourceKind::cpp, &backends::Unit::kind) > 0) {
            link.emplace_back("-lstdc++");
        }
        append(link, {"-shared", "-o", output});
        Finished finished = site_.run(link, stop);
        finished.output.insert(0, warnings);
        return finished;
    }

    [[nodiscard]] Words flags_for(SourceKind kind, const Words& own) const {
        Words flags{"-fPIC"};
        if (kind == SourceKind::fortran) {
            // Macros lengthen lines.
            append(flags, {"-ffree-line-length-none", "-I", "."});
        } else {
            // Hidden symbols keep variants that one worker has loaded from sharing static data.
            append(flags, {kind == SourceKind::c ? "-std=gnu17" : "-std=c++20",
                           "-fvisibility=hidden", "-iquote", ".", "-I", site_.workspace.headers()});
        }
        if (kind == SourceKind::c) {
            flags.emplace_back("-Werror=implicit-function-declaration");
        }
        if (kind != SourceKind::fortran && toolchain_.family != "gcc") {
            flags.emplace_back("-Wno-pass-failed");
        }
        append(flags, toolchain_.implied_flags);
        append(flags, toolchain_.flags);
        for (const std::string& folder : site_.kernel.include_paths) {
            append(flags, {"-I", folder});
        }
        for (const std::string& flag : own) {
            if (!flag.starts_with("-std=") || kind_of_standard(flag) == kind) {
                flags.push_back(flag);
            }
        }
        if (offloads(site_.local.platform.backend) && device_class(site_.local.platform) == "cpu") {
            flags.emplace_back("-DCROSSTUNE_CPU_DEVICE");
        }
        // A GCC that can offload would, and a GPU's time would be stored as the host's.
        if (toolchain_.family == "gcc" && !offloads(site_.local.platform.backend)) {
            flags.emplace_back("-foffload=disable");
        }
        return flags;
    }

    [[nodiscard]] Words command_for(SourceKind kind, const backends::Recipe& recipe) const {
        Words words{kind == SourceKind::fortran ? toolchain_.fortran_path : toolchain_.path};
        if (words.front().empty()) {
            throw Error(
                kind == SourceKind::fortran
                    ? R"(this platform has no Fortran compiler; install gfortran, or name one as "fortran" in the agent's config)"
                    : "the reference, init or check needs a C++ compiler with OpenMP, and this "
                      "node has none on the PATH");
        }
        append(words, flags_for(kind, recipe.flags));
        return words;
    }

    [[nodiscard]] Words unit_command(const backends::Unit& unit, const backends::Recipe& recipe,
                                     const std::string& stem) const {
        Words words = command_for(unit.kind, recipe);
        append(words, unit.flags);
        // The generated Fortran includes nothing, and is not preprocessed.
        if (unit.kind != SourceKind::fortran || !unit.file.empty()) {
            append(words, listing_what_is_read(stem));
        }
        if (unit.kind == SourceKind::fortran) {
            const std::string source = unit.file.empty() ? stem + ".f90" : unit.file;
            if (unit.file.empty()) {
                write_file(source, unit.body);
            }

            append(words, {"-J", fs::path(stem).parent_path(), source});
            return words;
        }
        const auto header = precompiled_.find(header_key(unit, recipe));
        const bool is_precompiled = unit.kind == SourceKind::cpp && header != precompiled_.end();
        if (is_precompiled) {
            append(words, {"-include", header->second});
        }
        write_file(stem, (is_precompiled ? "" : unit.preamble) + unit.body);
        append(words, {"-x", unit.kind == SourceKind::c ? "c" : "c++", stem, "-x", "none"});
        return words;
    }

    static std::string header_key(const backends::Unit& unit, const backends::Recipe& recipe) {
        return FieldHash().add(unit.preamble).add(join(recipe.flags)).hex();
    }

    void precompile(const backends::Unit& unit, const backends::Recipe& recipe,
                    const std::stop_token& stop) {
        const std::string key = header_key(unit, recipe);
        const std::string header = site_.workspace.scratch() / (key + ".hpp");
        write_file(header, unit.preamble);
        Words arguments = command_for(SourceKind::cpp, recipe);
        append(arguments, listing_what_is_read(header));
        append(arguments, {"-c", "-x", "c++-header", header, "-o", header + ".gch"});
        if (!site_.run(arguments, stop).succeeded()) {
            fs::remove(header + ".gch");
        }
        precompiled_[key] = header;
    }

    BuildSite site_;
    const platform::HostToolchain& toolchain_;
    /// Header files, each with its precompiled form beside it.
    std::map<std::string, std::string> precompiled_;
};

} // namespace

std::unique_ptr<Compiler> make_host_compiler(const BuildSite& site) {
    return std::make_unique<HostCompiler>(site);
}

} // namespace crosstune::build
