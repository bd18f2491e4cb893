// nvcc and hipcc, which take whole files, with their host code and the standard library.
#include "agent/backends/cuda_hip/compilers/code_reports.hpp"
#include "agent/backends/cuda_hip/compilers/compilers.hpp"
#include "system/processes/process.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace crosstune::backends {
namespace {

namespace fs = std::filesystem;
using Words = std::vector<std::string>;

/// Neither compiler tells what an entry's symbol is, so a variable is made to hold its address.
std::string address_variable(std::size_t entry) {
    return fmt::format("crosstune_address_{}", entry);
}

class VendorBuild {
public:
    explicit VendorBuild(const CompileRequest& request)
        : request_(request), is_cuda_(request.device.backend == Backend::cuda),
          source_(file(is_cuda_ ? "kernel.cu" : "kernel.hip")) {
        const auto [flags, architecture] =
            for_architecture(request.flags, request.device.architecture);
        if (is_cuda_) {
            // The last three only make it accept more.
            command_ = {request.program,
                        "-arch=" + architecture,
                        "-O3",
                        "--ptxas-options=-v",
                        "--expt-relaxed-constexpr",
                        "--extended-lambda",
                        "--forward-unknown-to-host-compiler",
                        "-isystem",
                        request.headers + "/last"};
        } else {
            command_ = {request.program, "--offload-arch=" + architecture, "-O3", "-Wno-register",
                        "-I" + request.headers + "/last"};
        }
        std::ranges::copy_if(flags, std::back_inserter(command_), [](const std::string& flag) {
            return flag != "-default-device" && flag != "--device-as-default-execution-space";
        });
        // nvcc includes its runtime's header by itself.
        std::string text = (is_cuda_ ? "" : "#include <hip/hip_runtime.h>\n") + request.source;
        for (std::size_t i = 0; i < request.entries.size(); ++i) {
            text += fmt::format("extern \"C\" {{ __device__ void* {} = (void*)&{}; }}\n",
                                address_variable(i), request.entries[i]);
        }
        write_file(source_, text);
    }

    DeviceCode build() {
        if (request_.link_flags) {
            link_library();
            return code_;
        }
        name_entries(code_, request_.entries, is_cuda_ ? build_cubin() : build_code_object());
        return code_;
    }

private:
    [[nodiscard]] std::string file(const char* name) const {
        return fs::path(request_.folder) / name;
    }

    /// The agent ends this process, and so the compiler, at the kernel's own limit.
    void run(const Words& more) {
        Command command{.arguments = command_};
        std::ranges::copy(more, std::back_inserter(command.arguments));
        const Finished finished = run_command(command, Seconds(1e7));
        code_.log += finished.output;
        if (!finished.succeeded()) {
            throw CompileFailure(code_.log + (finished.exit && finished.exit->signal != 0
                                                  ? "\nerror: the compiler " + finished.exit->text()
                                                  : ""));
        }
    }

    /// Returns the entries' symbols. ptxas gives more registers to a kernel whose address is taken,
    /// so the variables are left out of what it reads.
    Words build_cubin() {
        run({"-ptx", source_, "-o", file("kernel.ptx")});
        Words lines = split(read_file(file("kernel.ptx")), '\n');
        Words symbols;
        for (std::size_t i = 0; i < request_.entries.size(); ++i) {
            const std::string assigned = " " + address_variable(i) + " = ";
            std::string& symbol = symbols.emplace_back();
            for (std::string& line : lines) {
                if (const std::size_t at = line.find(assigned); at != std::string::npos) {
                    symbol = split(line.substr(at + assigned.size()), ';').front();
                    line.clear();
                }
            }
        }
        const std::string ptx = join(lines, "\n");
        write_file(file("kernel.ptx"), ptx);
        // This fails for what is no kernel, in clearer words than ptxas has.
        DeviceCode declared{.entries = nvidia_entries(ptx, "")};
        name_entries(declared, request_.entries, symbols);
        Words last{"-cubin", file("kernel.ptx"), "-o", file("kernel.cubin")};
        for (const std::string& symbol : symbols) {
            last.push_back("--ptxas-options=--entry=" + symbol);
        }
        run(last);
        code_.image = read_file(file("kernel.cubin"));
        code_.entries = nvidia_entries(ptx, code_.log);
        return symbols;
    }

    Words build_code_object() {
        run({"--cuda-device-only", "--no-gpu-bundle-output", "-c", source_, "-o",
             file("kernel.co")});
        code_.image = read_file(file("kernel.co"));
        code_.entries = amd_entries(code_.image);
        Words symbols;
        for (std::size_t i = 0; i < request_.entries.size(); ++i) {
            symbols.push_back(amd_function_in(code_.image, address_variable(i)));
        }
        return symbols;
    }

    /// Unused code is dropped, since a `main` may call what other files define.
    void link_library() {
        Words words{source_, "-shared", "-o", file("kernel.so"), "-Xlinker", "--gc-sections"};
        for (const char* flag : {"-fPIC", "-fvisibility=hidden", "-ffunction-sections"}) {
            words.push_back((is_cuda_ ? "--compiler-options=" : "") + std::string(flag));
        }
        // The variants in one worker share one runtime.
        words.emplace_back(is_cuda_ ? "--cudart=shared" : "--hip-link");
        words.insert(words.end(), request_.link_flags->begin(), request_.link_flags->end());
        const fs::path root = fs::canonical(request_.program).parent_path().parent_path();
        for (const fs::path& folder : {root / "lib64", root / "lib"}) {
            if (root != "/usr" && fs::is_directory(folder)) {
                words.insert(words.end(), {"-L", folder, "-Xlinker", "-rpath", "-Xlinker", folder});
            }
        }
        // nvcc hands the linker's words to a shell.
        for (std::size_t i = 1; is_cuda_ && i < words.size(); ++i) {
            if (words[i - 1] == "-Xlinker" && words[i].starts_with('/')) {
                words[i] = "\"\\\"" + words[i] + "\\\"\"";
            }
        }
        run(words);
        code_.image = read_file(file("kernel.so"));
        code_.entries = is_cuda_ ? nvidia_entries("", code_.log) : amd_entries_within(code_.image);
    }

    const CompileRequest& request_;
    bool is_cuda_;
    std::string source_;
    Words command_;
    DeviceCode code_;
};

} // namespace

DeviceCode compile_with_vendor(const CompileRequest& request) {
    return VendorBuild(request).build();
}

} // namespace crosstune::backends
