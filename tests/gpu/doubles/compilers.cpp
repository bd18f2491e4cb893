// Stands in for NVRTC and hipRTC. It passes each call on to the real one, and builds a twin too.
#include "tests/gpu/doubles/twin.hpp"

#include <dlfcn.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cstdlib>
#include <cstring>
#include <fstream>
#include <string>
#include <vector>

namespace {

/// A process compiles one program.
struct {
    std::string source;
    std::vector<std::string> entries;
    std::string image;
} program;

#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
/// These sanitizers refuse a library that would pass their `malloc` by.
constexpr int own_symbols_first = 0;
#else
constexpr int own_symbols_first = RTLD_DEEPBIND;
#endif

struct Compiler {
    std::string prefix;
    const char* library;
    const char* output;
    const char* macro;

    template <class... Arguments>
    int call(const std::string& name, Arguments... arguments) const {
        void* function = ::dlsym(::dlopen(library, RTLD_NOW | RTLD_LOCAL | own_symbols_first),
                                 (prefix + name).c_str());
        return reinterpret_cast<int (*)(Arguments...)>(function)(arguments...);
    }
};

const Compiler nvrtc{"nvrtc", REAL_NVRTC, "GetCUBIN", "-D__CUDACC_RTC__"};
const Compiler hiprtc{"hiprtc", REAL_HIPRTC, "GetCode", "-D__HIPCC_RTC__"};

bool succeeds(std::vector<std::string> words) {
    std::vector<char*> pointers;
    for (std::string& word : words) {
        pointers.push_back(word.data());
    }
    pointers.push_back(nullptr);
    pid_t child = 0;
    int status = 1;
    return ::posix_spawn(&child, pointers[0], nullptr, nullptr, pointers.data(), environ) == 0 &&
           ::waitpid(child, &status, 0) == child && status == 0;
}

std::string twin_source(const Compiler& compiler, void* handle) {
    const bool portable = program.source.find("crosstune/portable.hpp") != std::string::npos;
    std::string source = std::string("#include \"tests/gpu/harness/") +
                         (portable ? "portable" : "simt") + ".hpp\"\n" + program.source + "\n";
    const std::string dynamic = "extern __shared__";
    for (auto at = source.find(dynamic); at != std::string::npos; at = source.find(dynamic)) {
        source.replace(at, dynamic.size(), "extern");
    }
    for (const std::string& entry : program.entries) {
        const char* symbol = entry.c_str();
        compiler.call("GetLoweredName", handle, entry.c_str(), &symbol);
        source += "static const bool announced_" + std::to_string(source.size()) +
                  " = simt::announce(simt::describe<&" + entry + ">(\"" + symbol + "\", &" + entry +
                  "));\n";
    }
    return source;
}

int compile(const Compiler& compiler, void* handle, int count, const char* const* options) {
    if (const int code = compiler.call("CompileProgram", handle, count, options)) {
        return code;
    }
    const std::string twin = std::getenv("FAKE_GPU_LOG") + std::to_string(::getpid()) + ".so";
    std::ofstream(twin + ".cpp") << twin_source(compiler, handle);
    std::vector<std::string> command{HOST_COMPILER,
                                     "-std=c++20",
                                     "-w",
                                     "-fPIC",
                                     "-shared",
                                     "-fno-gnu-unique",
                                     std::string("-I") + PROJECT_ROOT,
                                     compiler.macro,
                                     &compiler == &hiprtc ? "-D__HIP__" : "-D__CUDACC__",
                                     twin + ".cpp",
                                     HARNESS,
                                     "-o",
                                     twin};
    for (int i = 0; i < count; ++i) {
        if (options[i][1] == 'D' || options[i][1] == 'I') {
            command.emplace_back(options[i]);
        }
    }
    std::size_t size = 0;
    compiler.call(compiler.output + std::string("Size"), handle, &size);
    program.image.resize(size);
    compiler.call(compiler.output, handle, program.image.data());
    program.image.resize(fake::elf_bytes(program.image.data()));
    program.image += twin + '\0';
    // The build's messages reach the agent's log as the compiler's.
    return succeeds(command) ? 0 : 6;
}

} // namespace

// clang-format off
// NOLINTBEGIN(bugprone-macro-parentheses): its argument is pasted into names too
#define STAND_IN(compiler, Output)                                                                 \
    int compiler##Version(int* major, int* minor) { return compiler.call("Version", major, minor); } \
    int compiler##CreateProgram(void** made, const char* source, const char* name, int count,      \
                                const char* const* headers, const char* const* names) {            \
        program.source = source;                                                                   \
        return compiler.call("CreateProgram", made, source, name, count, headers, names);          \
    }                                                                                              \
    int compiler##DestroyProgram(void** made) { return compiler.call("DestroyProgram", made); }    \
    int compiler##AddNameExpression(void* made, const char* name) {                                \
        program.entries.emplace_back(name);                                                        \
        return compiler.call("AddNameExpression", made, name);                                     \
    }                                                                                              \
    int compiler##GetLoweredName(void* made, const char* name, const char** symbol) {              \
        return compiler.call("GetLoweredName", made, name, symbol);                                \
    }                                                                                              \
    int compiler##CompileProgram(void* made, int count, const char* const* options) {              \
        return compile(compiler, made, count, options);                                            \
    }                                                                                              \
    int compiler##GetProgramLogSize(void* made, std::size_t* size) { return compiler.call("GetProgramLogSize", made, size); } \
    int compiler##GetProgramLog(void* made, char* log) { return compiler.call("GetProgramLog", made, log); } \
    int compiler##Get##Output##Size(void*, std::size_t* size) { *size = program.image.size(); return 0; } \
    int compiler##Get##Output(void*, char* image) { program.image.copy(image, program.image.size()); return 0; }
// NOLINTEND(bugprone-macro-parentheses)
// clang-format on

extern "C" {
STAND_IN(nvrtc, CUBIN)
STAND_IN(hiprtc, Code)
int nvrtcGetPTXSize(void* made, std::size_t* size) { return nvrtc.call("GetPTXSize", made, size); }
int nvrtcGetPTX(void* made, char* text) { return nvrtc.call("GetPTX", made, text); }
}
