#include "agent/preload/code_hash.hpp"

#include "agent/preload/loaded_code.hpp"

#include <cstring>
#include <map>
#include <vector>

namespace crosstune::preload {

struct UnwindBases {
    void* text;
    void* data;
    void* function;
};
/// The unwinder's own look-up. Its tables are there in stripped programs too.
extern "C" const char* _Unwind_Find_FDE(const void* address, UnwindBases* bases);

namespace {

#if defined(__x86_64__)
constexpr bool knows_instructions = true;
#else
constexpr bool knows_instructions = false;
#endif

std::int32_t number_at(const char* bytes) {
    std::int32_t number = 0;
    std::memcpy(&number, bytes, sizeof(number));
    return number;
}

/// Empty if the tables do not have it, or not in their usual form of 4-byte numbers.
std::string_view function_around(const char* address) {
    UnwindBases bases{};
    const char* entry = _Unwind_Find_FDE(address, &bases);
    if (entry == nullptr || entry + 8 + number_at(entry + 8) != bases.function) {
        return {};
    }
    return {static_cast<const char*>(bases.function),
            static_cast<std::uint32_t>(number_at(entry + 12))};
}

/// The stubs that lead to other modules change with every import.
bool is_stub(std::string_view code) {
    code.remove_prefix(code.starts_with("\xF3\x0F\x1E\xFA") ? 4 : 0);
    code.remove_prefix(code.starts_with('\xF2') ? 1 : 0);
    return code.starts_with("\xFF\x25") || code.starts_with("\xFF\x35");
}

struct OwnCode {
    CodeSummary summary;
    std::vector<std::string_view> callees;
};

/// It decodes no instructions. Four bytes are taken for an address if the bytes before them could
/// make them one, and they lead to elsewhere in the module. A mistake gives a region a new version
/// or keeps an old one, and either way the region is checked when it is next swept.
OwnCode scan(std::string_view code, const Module& module) {
    OwnCode own{{hash_text(""), !knows_instructions && module.thread_local_bytes > 0}};
    const auto byte = [&](std::size_t at) { return static_cast<unsigned char>(code[at]); };
    for (std::size_t i = 0; i < code.size(); ++i) {
        if (knows_instructions && i >= 1 && i + 4 <= code.size()) {
            const unsigned before = i >= 2 ? byte(i - 2) : 0;
            const std::int32_t number = number_at(&code[i]);
            const char* target = code.data() + i + 4 + number;
            // A call, a jump or lea; then a conditional jump, or an operand relative to rip.
            const bool leads_to_code = byte(i - 1) == 0xE8 || byte(i - 1) == 0xE9 ||
                                       (before == 0x8D && (byte(i - 1) & 0xC7) == 0x05);
            const bool is_relative = leads_to_code || (byte(i - 1) & 0xC7) == 0x05 ||
                                     (before == 0x0F && (byte(i - 1) & 0xF0) == 0x80);
            const bool leaves = is_relative && (target < code.begin() || target >= code.end()) &&
                                module.holds(reinterpret_cast<std::uintptr_t>(target));
            if (leaves && leads_to_code) {
                const std::string_view callee = function_around(target);
                if (callee.data() == target && !is_stub(callee)) {
                    own.callees.push_back(callee);
                }
            }
            // A library's own variables: a call with a pair of its module's number and 0.
            const bool takes_own_block =
                leaves && before == 0x8D && byte(i - 1) == 0x3D && i + 4 < code.size() &&
                byte(i + 4) == 0xE8 &&
                module.holds(reinterpret_cast<std::uintptr_t>(target) + 15) &&
                number_at(target) > 0 && number_at(target) < 4096 &&
                std::string_view(target + 4, 12).find_first_not_of('\0') == std::string::npos;
            // Relative to fs, apart from the stack's guard value; or a call of __tls_get_addr.
            const bool uses_thread =
                (takes_own_block && module.bias != 0) ||
                (byte(i - 1) == 0x25 && number <= 0 && i >= 4 &&
                 code.substr(i - std::min<std::size_t>(i, 8), 5).find('\x64') !=
                     std::string::npos) ||
                (leaves && before == 0x8D && i + 8 <= code.size() &&
                 code.substr(i + 4, 4) == "\x66\x66\x48\xE8");
            own.summary.has_thread_local_data |= uses_thread && module.thread_local_bytes > 0;
            if (leaves || (module.bias == 0 && module.holds(static_cast<std::uint32_t>(number)))) {
                i += 3;
                continue;
            }
        }
        own.summary.hash = hash_text(code.substr(i, 1), own.summary.hash);
    }
    return own;
}

CodeSummary summarise(std::string_view code, const Module& module, int depth) {
    static auto& scanned = *new std::map<const char*, OwnCode>;
    static auto& summaries = *new std::map<std::pair<const char*, int>, CodeSummary>;
    if (const auto known = summaries.find({code.data(), depth}); known != summaries.end()) {
        return known->second;
    }
    if (!scanned.contains(code.data())) {
        scanned[code.data()] = scan(code, module);
    }
    const OwnCode& own = scanned[code.data()];
    CodeSummary summary = own.summary;
    for (std::size_t i = 0; depth > 0 && i < own.callees.size(); ++i) {
        const CodeSummary callee = summarise(own.callees[i], module, depth - 1);
        summary.hash = hash_both(summary.hash, callee.hash);
        summary.has_thread_local_data |= callee.has_thread_local_data;
    }
    return summaries[{code.data(), depth}] = summary;
}

} // namespace

CodeSummary summarise_code(const void* address, int depth) {
    const Module module = module_of(address);
    const std::string_view code = function_around(static_cast<const char*>(address));
    if (code.empty()) {
        return {hash_both(reinterpret_cast<std::uintptr_t>(address) - module.bias,
                          module.end - module.begin),
                module.thread_local_bytes > 0};
    }
    return summarise(code, module, depth);
}

} // namespace crosstune::preload
