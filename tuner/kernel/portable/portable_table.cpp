#include "tuner/kernel/portable/portable_table.hpp"

#include "tuner/kernel/portable/portable_settings.hpp"

namespace crosstune::inline kernel {

namespace {

using namespace std::string_literals;

/// One thread takes the tiles in order, however they are grouped and handed out.
bool has_one_thread(const Settings& settings, int cores) {
    return cores == 1 || portable_number(settings, "threads") == 1;
}
bool stores_plainly(const Settings& settings, int /*cores*/) {
    return settings.contains("prefetch") && !portable_flag(settings, "streaming");
}
bool has_no_teams(const Settings& settings, int /*cores*/) {
    return portable_setting(settings, "form") == Value("parallel"s);
}
bool has_no_parallel_for(const Settings& settings, int /*cores*/) {
    return portable_setting(settings, "form") == Value("teams_simd"s);
}
bool maps_one_loop(const Settings& settings, int /*cores*/) {
    return portable_number(settings, "collapse") == 1;
}

/// These two are for crosstune/target/directives.hpp.
std::string spell_form(const std::string& form) { return "CROSSTUNE_FORM_" + upper_case(form); }
std::string spell_schedule(const std::string& schedule) {
    return schedule == "cyclic" ? "static, CROSSTUNE_ONE" : schedule;
}

} // namespace

const std::vector<PortableSetting>& portable_table() {
    using enum PortableQueue;
    using enum Applied;
    static const std::vector<std::vector<Value>> depths{
        {1L}, {1L, 2L}, {1L, 2L, 3L}, {1L, 2L, 3L, 4L}};
    static const std::vector<std::vector<Value>> flag{{false, true}};
    static const std::vector<std::vector<Value>> layouts{{"row"s, "row+pad"s}};
    static const std::vector<Value> forms{"combined"s, "split"s, "teams_simd"s, "parallel"s};
    // clang-format off
    static const std::vector<PortableSetting> table{
        {"teams", 0L,
         {{host, at_launch, {{0L, 16L, 256L}}, has_one_thread},
          {target, at_launch, {{0L, 16L, 256L, 4096L}}, has_no_teams},
          {gpu, at_launch, {{0L, 1024L, 4096L, 16384L}}}}},
        {"threads", 256L,
         {{host, at_launch, {{1L, 2L, 4L, 8L, 16L, 32L, 64L, 128L, 256L, 512L}}},
          {target, at_launch, {{32L, 64L, 128L, 256L, 512L}}},
          {gpu, in_declarations, {{32L, 64L, 128L, 256L, 512L, 1024L}}}}, 1},
        // The choices are in the order of `schedule_kind`.
        {"schedule", "static"s,
         {{host, at_launch, {{"static"s, "dynamic"s, "guided"s}}, has_one_thread},
          {target, macro, {{"static"s, "cyclic"s, "dynamic"s}}, has_no_parallel_for, nullptr, spell_schedule}},
         0, 0, {"static"s, "dynamic"s, "guided"s, "cyclic"s}},
        {"streaming", false, {{host, queue_argument, flag}}},
        {"interleave", 1L, {{host, queue_argument, {{1L, 2L, 4L}}}}, 1, 16},
        {"collapse", 1L,
         {{host, at_launch, depths}, {target, queue_argument, depths}, {gpu, queue_argument, depths}}, 1, max_rank},
        {"tile_x", 0L, {{host, at_launch, {{0L, 2048L, 262144L}, {0L, 64L, 1024L}, {}}}}},
        {"tile_y", 0L, {{host, at_launch, {{}, {0L, 32L}, {0L, 8L, 32L}}}}},
        {"tile_z", 0L, {{host, at_launch, {{}, {}, {0L, 32L}}}}},
        {"prefetch", 0L, {{host, at_launch, {{}}, stores_plainly}}, 0, 1 << 20},
        {"fixed_strides", false, {{host, in_declarations, {{}}}}},
        {"form", "combined"s, {{target, macro, {forms}, nullptr, nullptr, spell_form}}, 0, 0, forms},
        {"simd", false, {{target, macro, flag, has_no_parallel_for}}},
        {"block_y", 1L, {{gpu, at_launch, {{1L}, {1L, 2L, 4L, 8L}}, maps_one_loop, "threads % block_y == 0"}}, 1},
        {"items_per_thread", 1L, {{gpu, queue_argument, {{1L, 2L, 4L, 8L}}}}, 1, 64},
        {"wide_loads", false, {{gpu, queue_argument, flag}}},
        {"min_blocks", 0L, {{gpu, in_declarations, {{0L, 2L, 4L}}, nullptr, "min_blocks * threads <= 2048"}}, 0, 32},
        {"layout", "row"s,
         {{host, in_declarations, layouts}, {target, in_declarations, layouts}, {gpu, in_declarations, layouts}}},
    };
    // clang-format on
    return table;
}

} // namespace crosstune::inline kernel
