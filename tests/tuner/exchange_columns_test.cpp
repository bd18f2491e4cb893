// Which column of a table is taken for what. The figures are made up.
#include "tests/tuner/exchange_examples.hpp"
#include "tuner/exchange/spelling.hpp"

using namespace crosstune;
using namespace crosstune::testing;

namespace {

/// Those that are not left out, as `--column` would say them.
std::string roles_in(const std::string& text, const std::string& choices = "") {
    std::vector<std::string> roles;
    for (const ColumnUse& column : import_with(text, choices).columns) {
        if (column.role != ColumnRole::ignore) {
            roles.push_back(column.name + "=" + to_text(column.role));
        }
    }
    return join(roles, ",");
}

} // namespace

TEST_CASE("the time is found among other times, spreads and clocks") {
    for (const std::string other :
         {"compile_time_ms", "time_std_ms", "stddev", "elapsed_s", "total_time_ms", "min_time_ms",
          "max_ms", "Build time (s)", "time", "wall_s", "p99_ms", "h2d_us"}) {
        CHECK(roles_in("tile," + other + ",time_ms\n8,7.5,3\n16,2.25,1\n32,4.75,2\n") ==
              "tile=parameter,time_ms=time_ms");
    }
    CHECK(roles_in("tile,mean_us,median_us,std_us\n8,3,4,1\n") ==
          "tile=parameter,median_us=time_us");
    CHECK(roles_in("tile,elapsed_ms\n8,1\n16,2\n32,3\n") == "tile=parameter,elapsed_ms=time_ms");
    CHECK(roles_in("tile,time/ms\n8,1\n") == "tile=parameter,time/ms=time_ms");
    CHECK(roles_in("time_steps,time_ms\n8,1\n") == "time_steps=parameter,time_ms=time_ms");
    const Imported units = import_text("tile,time,unit\n8,2,ms\n16,900,us\n");
    CHECK(units.all.at(0).time_ns == 2e6);
    CHECK(units.all.at(1).time_ns == 9e5);
}

TEST_CASE("a search's clock is never taken for the time") {
    const std::string rows = "\n8,0.90,1.5\n16,0.20,3.1\n32,0.50,4.6\n";
    for (const std::string result : {"objective", "cost", "y", "gflops"}) {
        CHECK_REFUSED(import_text("B," + result + ",elapsed_sec" + rows),
                      "which column is the time");
    }
    CHECK_REFUSED(import_text("B,runtime,elapsed_sec" + rows), "--column runtime=time_ms");
    const std::string search = "B,objective,elapsed_sec" + rows;
    CHECK(roles_in(search, "objective=time_s") == "B=parameter,objective=time_s");
    CHECK(roles_in(search, "objective=highest") == "B=parameter,objective=highest");
    CHECK_REFUSED(import_text("a,time_ms,kernel_time_ms\n1,2,1\n"),
                  R"("time_ms" or "kernel_time_ms")");
}

TEST_CASE("a tuner's marks say which columns are parameters") {
    const std::string optuna =
        ",number,value,datetime_start,datetime_complete,duration,params_tile,user_attrs_x,state\n"
        "0,0,2.5,2024-01-01 10:00:00,2024-01-01 10:00:03,0 days 00:00:03,8.0,1,COMPLETE\n"
        "1,1,0.1,2024-01-01 10:00:03,2024-01-01 10:00:04,0 days 00:00:01,16.0,2,PRUNED\n"
        "2,2,,2024-01-01 10:00:04,2024-01-01 10:00:05,0 days 00:00:01,32.0,3,FAIL\n";
    CHECK_REFUSED(import_text(optuna), "--column value=time_s");
    const Imported trials = import_with(optuna, "value=time_ms");
    REQUIRE(trials.rows == 2);
    CHECK(trials.all[0].settings == Settings{{"tile", integer(8)}});
    CHECK(trials.all[0].time_ns == 2.5e6);
    CHECK(trials.all[1].status == Status::crash);

    const Imported negated = import_with("p:x,objective,job_id,job_status,m:timestamp_submit\n"
                                         "1,-0.5,0,DONE,0.1\n2,F,1,DONE,0.2\n3,-0.2,2,DONE,0.3\n",
                                         "objective=highest");
    REQUIRE(negated.rows == 3);
    CHECK(negated.all[1].status == Status::crash);
    CHECK(negated.all[2].cost() < negated.all[0].cost());
    CHECK(roles_in("task_parameter.m,tuning_parameter.mb,evaluation_result.r,time.tm_sec,uid\n"
                   "500,8,0.25,31,a1\n",
                   "r=time_s") ==
          "task_parameter.m=size,tuning_parameter.mb=parameter,evaluation_result.r=time_s");
}

TEST_CASE("a measured column is no parameter, by its name or by its values") {
    for (const std::string name :
         {"gflops", "GB/s", "energy_j", "Power (W)", "speedup", "registers", "L2 hit %", "run",
          "Unnamed: 0", "max_error", "dram__bytes.sum", "score"}) {
        CHECK(roles_in(name + ",tile,time_ms\n31,8,1\n47,16,2\n") ==
              "tile=parameter,time_ms=time_ms");
    }
    CHECK(roles_in("tile,time_ms,q\n8,1,20.5\n16,2,10.25\n32,3,6.83\n") ==
          "tile=parameter,time_ms=time_ms");
    for (const char* text :
         {"tile,time_ms,q\n8,1,61.3\n16,2,58.9\n", "tile,q,time_ms\n8,0.613,1\n16,0.589,2\n",
          "tile,time_ms,q\n8,1,18343\n16,2,9921\n", "tile,time_ms,q\n8,1,2000\n16,2,3100\n",
          "tile,power,time_ms\n8,150,3\n8,200,2\n16,150,5\n16,200,4\n"}) {
        CHECK_REFUSED(import_text(text), "is a parameter or something measured");
    }
    for (const char* text :
         {"tile,q,time_ms\n8,0.5,1\n16,0.25,7\n", "tile,time_ms,q\n8,1,1\n16,7,2\n",
          "tile,time_ms,q\n8,1,0.1\n8,5,0.3\n16,2,0.1\n16,3,0.3\n",
          "q,time_ms\n0.613,1\n0.589,2\n"}) {
        CHECK(roles_in(text).find("q=parameter") != std::string::npos);
    }
}

TEST_CASE("devices, sizes and kernels in columns keep their rows apart") {
    CHECK(roles_in("gpu,host,tile,time_ms\nA100,n1,8,1\nA100,n2,8,2\n") ==
          "gpu=platform,tile=parameter,time_ms=time_ms");
    CHECK(import_text("platform,device,a,time_ms\nNVIDIA CUDA,A100,1,1\n").all.at(0).platform ==
          "A100");
    CHECK(import_text("platform,device,a,time_ms\nA100,0,1,1\n").all.at(0).platform == "A100");
    CHECK(import_text("platform,device,a,time_ms\nS,A100,1,1\nS,V100,1,1\n").all.at(1).platform ==
          "V100");
    const std::string both = "platform,device,a,time_ms\nS,A100,1,1\n";
    CHECK_REFUSED(import_text(both), "which column names the platform");
    CHECK(import_with(both, "platform=platform,device=platform").all.at(0).platform == "S A100");

    const Imported sized = import_text("benchmark,M,N,tile,time_ms\nmm,4,9,8,1\nmm,4,9,16,2\n");
    CHECK(sized.all.at(0).kernel == "mm");
    CHECK(to_text(sized.all.at(0).problem) == "M=4,N=9");
    const Imported grouped = import_text("n;tile;time_ms\n4.096;1.024;0,5\n4.096;1.048.576;1,5\n");
    CHECK(to_text(grouped.all.at(0).problem) == "n=4096");
    CHECK(grouped.all.at(0).settings == Settings{{"tile", integer(1024)}});
    CHECK_REFUSED(import_text("n,tile,time_ms\n5,8,1\n7,16,2\n"), "--column n=size");
}

TEST_CASE("a row that a column calls wrong or failed is no success") {
    const Imported file = import_text("a,valid,exit_code,error,time_ms\n1,True,0,,3\n2,False,0,,1\n"
                                      "3,1,139,,1\n4,yes,0,out of memory,1\n");
    REQUIRE(file.rows == 4);
    CHECK(file.all[0].status == Status::ok);
    CHECK(file.all[0].settings == Settings{{"a", integer(1)}});
    CHECK(file.all[1].status == Status::wrong_result);
    CHECK(file.all[2].status == Status::crash);
    CHECK(file.all[3].status == Status::crash);
    CHECK(import_text("tile,time_ms\n8,2\n16,3\nMin,2\n").rows == 2);
}

TEST_CASE("a choice of columns is checked") {
    const std::string text = "\"a, b\",time_ms\n1,2\n";
    CHECK(roles_in(text, "a, b=size") == "a, b=size,time_ms=time_ms");
    CHECK_REFUSED(import_with(text, "time_sm=time_s"), "no column is headed");
    CHECK_REFUSED(import_with(text, "time_ms"), "HEADING=ROLE");
    CHECK_REFUSED(import_with(text, "time_ms=fast"), "unknown value");
    CHECK_REFUSED(import_with(text, "a=time_s,b=time_s"), "only one");
    CHECK_REFUSED(import_with("a,loss\n1,2\n2,-1\n", "loss=lowest"), "must be above 0");
}

TEST_CASE("spellings that look alike are one name or one value") {
    for (const char* name : {"Caf\u00e9\u00a0One", "Cafe\u0301 One",
                             "\ufeffCaf\u00e9\u2009 O\u200bne ", "Caf\u00e9\u3000O\u00adne"}) {
        CHECK(exchange::plain_name(name) == "Caf\u00e9 One");
    }
    CHECK(exchange::name_key("CAF\u00c9\u2011\uff11") == exchange::name_key("caf\u00e9-1"));
    for (const auto& [a, b] : std::vector<std::pair<Value, Value>>{{integer(16), 16.0},
                                                                   {integer(16), "16"},
                                                                   {true, "TRUE"},
                                                                   {true, integer(1)},
                                                                   {0.1, static_cast<double>(0.1F)},
                                                                   {0.3, 0.1 + 0.2},
                                                                   {"(1, 2)", "[1,2]"}}) {
        CHECK(exchange::value_key(a) == exchange::value_key(b));
    }
    CHECK(exchange::value_key("-O3") != exchange::value_key("-o3"));
    CHECK(exchange::value_key(0.1) != exchange::value_key(0.1000001));
}
