#include "agent/backends/python/interpreter.hpp"

#include "agent/backends/device.hpp"
#include "schema/bundle.hpp"
#include "schema/json/wire.hpp"
#include "system/processes/environment.hpp"
#include "system/shared_library.hpp"

#include <dlfcn.h>
#include <fmt/format.h>

namespace crosstune::backends {

/// Compiled in from `scripts`.
const Files& python_scripts();

namespace {

/// Both are numbered as in calls.py.
enum class Step : std::uint8_t { bind, before, run, after, check };
enum class Outcome : std::uint8_t { done, refused, crash, compile_error, unsupported, not_loaded };

/// It is never finalised. All of the functions that it calls are of Python's stable interface.
class Interpreter {
public:
    Interpreter() {
        const Environment environment = own_environment();
        const std::string file = variable(environment, "CROSSTUNE_PYTHON_LIBRARY");
        // Extension modules are not linked with it, so its symbols must be global.
        if (::dlopen(file.c_str(), RTLD_NOW | RTLD_GLOBAL) == nullptr) {
            throw Error(std::string("cannot load Python: ") + ::dlerror()); // NOLINT(*-mt-unsafe)
        }
        const SharedLibrary python({file});
        wchar_t* (*widen)(const char*, std::size_t*) = python["Py_DecodeLocale"];
        void (*set_program)(const wchar_t*) = python["Py_SetProgramName"];
        void (*initialise)(int handles_signals) = python["Py_InitializeEx"];
        int (*execute)(const char*, void* flags) = python["PyRun_SimpleStringFlags"];
        void* (*release_lock)() = python["PyEval_SaveThread"];
        // From the program's place, Python finds its packages and its virtual environment.
        set_program(widen(variable(environment, "CROSSTUNE_PYTHON").c_str(), nullptr));
        initialise(0);
        const std::string script =
            fmt::format("{}\nkept = connect({}, {}, {})\n", python_scripts().at("calls.py"),
                        fmt::ptr(&take_), fmt::ptr(message_.data()), message_.size());
        if (execute(script.c_str(), nullptr) != 0) {
            // Python has printed why, and the agent reports a worker's last words.
            std::_Exit(1);
        }
        release_lock();
    }

    Outcome take(Step step, int times = 0, const char* text = nullptr) {
        const auto outcome = static_cast<Outcome>(take_(static_cast<int>(step), times, text));
        switch (outcome) {
        case Outcome::crash: throw VariantFault(Status::crash, message());
        case Outcome::compile_error: throw VariantFault(Status::compile_error, message());
        case Outcome::unsupported: throw VariantFault(Status::unsupported, message());
        default: return outcome;
        }
    }

    [[nodiscard]] std::string message() const { return message_.data(); }

    /// That of the function which it holds.
    std::string request;

private:
    int (*take_)(int step, int times, const char* request) = nullptr;
    std::array<char, 4096> message_{};
};

Interpreter& interpreter() {
    static Interpreter one;
    return one;
}

} // namespace

Environment python_environment(const platform::LocalPlatform& local, bool is_entry,
                               const std::stop_token& stop) {
    const std::string named = variable(local.environment, "CROSSTUNE_PYTHON");
    const std::string wanted = named.empty() ? "python3" : named;
    const auto program = find_program(wanted, local.environment);
    if (!program) {
        throw Error(fmt::format(
            "the kernel has Python code, and {} is not found; set CROSSTUNE_PYTHON", wanted));
    }
    const Finished finished =
        run_despite_kills(local.command({*program, "-c", python_scripts().at("locate.py"),
                                         own_program(), is_entry ? "entry" : "check"}),
                          Seconds(120), stop);
    constexpr std::string_view marker = "\n[found]\n";
    const std::size_t start = finished.output.rfind(marker);
    if (!finished.succeeded() || start == std::string::npos) {
        throw Error(fmt::format("a worker cannot use {} (CROSSTUNE_PYTHON names another): {}",
                                *program, last_words(finished.output)));
    }
    Environment found;
    for (const std::string& line : split(finished.output.substr(start + marker.size()), '\n')) {
        if (const std::size_t equals = line.find('='); equals != std::string::npos) {
            found[line.substr(0, equals)] = line.substr(equals + 1);
        }
    }
    return found;
}

PythonFunction::PythonFunction(const PythonRequest& request)
    : name_(request.function), request_(encode(request)) {
    // Other arrays may have come to lie at the addresses of an equal request.
    interpreter().request.clear();
    make_current();
}

void PythonFunction::make_current() const {
    Interpreter& python = interpreter();
    if (python.request != request_) {
        if (python.take(Step::bind, 0, request_.c_str()) == Outcome::not_loaded) {
            throw Error(fmt::format("cannot load {}: {}", name_, python.message()));
        }
        python.request = request_;
    }
}

void PythonFunction::with_calls(const std::function<void(const Run&)>& work) const {
    make_current();
    Interpreter& python = interpreter();
    python.take(Step::before);
    work([&python](int times) { python.take(Step::run, times); });
    python.take(Step::after);
}

bool PythonFunction::passes() const {
    make_current();
    return interpreter().take(Step::check) == Outcome::done;
}

} // namespace crosstune::backends
