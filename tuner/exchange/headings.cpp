#include "tuner/exchange/headings.hpp"

#include "tuner/exchange/csv/csv_table.hpp"
#include "tuner/exchange/measure.hpp"
#include "tuner/exchange/spelling.hpp"

#include <algorithm>
#include <array>

namespace crosstune::exchange {
namespace {

using enum ColumnRole;

constexpr std::string_view time_words = "time runtime exectime latency";
constexpr std::string_view clock_words = "elapsed duration walltime wallclock";

constexpr std::string_view measured_words =
    "times runtimes overhead flops mflops gflops tflops pflops gflop tflop gops tops throughput "
    "bandwidth bw speedup slowdown mbps gbps gbs fps mlups glups perf performance efficiency "
    "energy joules power watts edp temperature occupancy utilization utilisation usage rss "
    "registers regs spills cycles instructions ipc miss misses hits stalls std stddev stdev sd "
    "variance stderr sem iqr mad cv noise deviation error err residual checksum accuracy predicted "
    "mean median avg average p50 p90 p95 p99 percentile pct achieved measured temp cost score loss "
    "confidence eff used";

/// `power_limit` and `time_steps` are set, and not measured.
constexpr std::string_view setting_words =
    "limit cap target use enable enabled tile block unroll step steps threshold tol tolerance "
    "budget timeout mode policy num";

struct Listed {
    /// With commas between them, as `csv_key` spells them.
    std::string_view headings;
    Suggestion suggestion;
    ColumnRole role;
};

constexpr std::array listed{
    Listed{"kernel,kernel name", Suggestion::certain, kernel},
    Listed{"benchmark,application,app,program", Suggestion::possible, kernel},
    Listed{"platform,platform name,device,device name,gpu name,gpu model,cpu name,cpu model",
           Suggestion::certain, platform},
    Listed{"gpu,cpu,card,accelerator,processor,hardware,arch,architecture,machine,system",
           Suggestion::possible, platform},
    Listed{"host,hostname,host name,node,node name,machine name", Suggestion::host, platform},
    Listed{"backend,back end", Suggestion::certain, backend},
    Listed{"problem", Suggestion::certain, problem},
    Listed{"size,problem size,input size,matrix size,array size,data size,elements,n,nx,ny,nz",
           Suggestion::possible, size},
    Listed{"status,invalidity,job status", Suggestion::certain, status},
    Listed{"state,outcome,result,valid,is valid,correct,is "
           "correct,correctness,verified,verification,validation,validated,passed,pass,check,ok,"
           "success,error,failed,failure,invalid,exit code,return code,returncode",
           Suggestion::possible, status},
    Listed{"message,error message", Suggestion::certain, message},
    Listed{"timestamp", Suggestion::certain, timestamp},
    Listed{"date,datetime,datetime complete,measured at,collection date", Suggestion::possible,
           timestamp},
    Listed{"samples ns", Suggestion::certain, samples},
    Listed{"unit,units,time unit,timeunit", Suggestion::possible, unit},
    Listed{",#,id,index,idx,level 0,row,no,nr,number,run,run id,rep,repeat,repetition,trial,trial "
           "id,iteration,eval,evaluation,job id,configuration id,config "
           "id,uid,uuid,seed,note,notes,comment,comments,remark,remarks,log,source unit,datetime "
           "start,was new best",
           Suggestion::certain, ignore},
    Listed{"objective,objectives,value,values,score,cost,loss,fitness,fom,metric,reward",
           Suggestion::objective, ignore},
    Listed{"min,max,best,worst,var,ci,count,rank,runs,reps,repeats,repetitions,samples,iterations,"
           "code size,binary size,local memory size,private memory size,constant memory "
           "size,maximum work group size",
           Suggestion::measured, ignore}};

struct HeadingPrefix {
    std::string_view text;
    Suggestion suggestion;
    ColumnRole role;
    bool is_from_tuner;
};

/// Ours; then those of Optuna, DeepHyper, Ray Tune and GPTune.
constexpr std::array heading_prefixes{
    HeadingPrefix{parameter_mark, Suggestion::certain, parameter, false},
    HeadingPrefix{lowest_mark, Suggestion::certain, lowest, false},
    HeadingPrefix{highest_mark, Suggestion::certain, highest, false},
    HeadingPrefix{"params_", Suggestion::certain, parameter, true},
    HeadingPrefix{"p:", Suggestion::certain, parameter, true},
    HeadingPrefix{"config/", Suggestion::certain, parameter, true},
    HeadingPrefix{"tuning_parameter.", Suggestion::certain, parameter, true},
    HeadingPrefix{"task_parameter.", Suggestion::possible, size, true}};

/// These come before names that are read as any other.
constexpr std::array<std::string_view, 4> prefixes{"user_attrs_", "m:", "evaluation_result.",
                                                   "machine_configuration."};

/// `s`, `ns` and `us` alone are as likely to be a parameter's name.
bool is_plainly_a_unit(const std::string& word, const Words& words) {
    return parse_time_unit(word) && (word.size() > 2 || word == "ms" || words.size() > 1);
}

bool names_a_measurement(std::string_view heading) {
    const Words words = words_of(heading);
    if (has_any(words, setting_words) ||
        (has_any(words, "max min") && has_any(words, "registers regs occupancy"))) {
        return false;
    }
    const auto is_unit = [&](const auto& word) {
        return word != "s" && is_plainly_a_unit(word, words);
    };
    // Nsight's counters have two underscores, as in dram__bytes.sum.
    const bool is_counter = heading.find("__") != std::string_view::npos && contains(heading, '.');
    const bool is_memory =
        has_any(words, "mem memory") && has_any(words, "kb mb gb kib mib gib bytes peak");
    return is_counter || is_memory || contains(heading, '%') ||
           better_by_heading(heading) == Better::higher || has_any(words, measured_words) ||
           has_any(words, time_words) || has_any(words, clock_words) ||
           std::ranges::any_of(words, is_unit);
}

} // namespace

std::optional<TimeHeading> time_heading(std::string_view heading) {
    const Words words = words_of(heading);
    TimeHeading found;
    bool names_time = false;
    for (const std::string& word : words) {
        if (is_plainly_a_unit(word, words) && !found.unit) {
            found.unit = parse_time_unit(word);
        } else if (is_one_of(word, "median p50")) {
            found.statistic = 1;
        } else if (is_one_of(word, "mean avg average")) {
            found.statistic = 2;
        } else if (is_one_of(word, "min minimum best")) {
            found.statistic = 3;
        } else if (is_one_of(word, time_words)) {
            names_time = true;
        } else if (is_one_of(word, clock_words)) {
            names_time = found.may_be_clock = true;
            found.selection += word;
        } else if (is_one_of(word, "total wall clock real cpu host")) {
            found.may_be_clock = true;
            found.selection += word;
        } else if (is_one_of(word,
                             "kernel gpu device execution exec exe run computation compute")) {
            found.selection += word;
        } else if (!is_one_of(word, "t in per call iteration measured")) {
            return std::nullopt;
        }
    }
    // In `time_min` and `Time (min)` it may be the unit, which is then asked for.
    const bool is_rate = !names_time && has_any(words, "per") && !parse_time_unit(words.front());
    return (names_time || found.unit) && !is_rate ? std::optional(found) : std::nullopt;
}

Heading read_heading(std::string_view text) {
    for (const HeadingPrefix& prefix : heading_prefixes) {
        if (text.starts_with(prefix.text)) {
            return {prefix.suggestion, prefix.role, plain_name(text.substr(prefix.text.size())),
                    prefix.is_from_tuner};
        }
    }
    const bool is_result = text.starts_with("evaluation_result.");
    for (const std::string_view prefix : prefixes) {
        text.remove_prefix(text.starts_with(prefix) ? prefix.size() : 0);
    }
    const std::string name = plain_name(text);
    const std::string key = csv_key(name);
    for (const Listed& entry : listed) {
        if (contains(split(entry.headings, ','), key)) {
            return {entry.suggestion, entry.role, name};
        }
    }
    // What pandas calls an index that it wrote and read again.
    if (key.starts_with("unnamed:")) {
        return {Suggestion::certain, ignore, name};
    }
    if (time_heading(name)) {
        return {Suggestion::time, ignore, name};
    }
    if (is_result || key.starts_with("objective ") || key.starts_with("values ")) {
        return {Suggestion::objective, ignore, name};
    }
    return names_a_measurement(name) ? Heading{Suggestion::measured, ignore, name}
                                     : Heading{Suggestion::nothing, parameter, name};
}

} // namespace crosstune::exchange
