#include "server/store/database/database.hpp"
#include "server/store/database/migration.hpp"
#include "tests/server/scripted_site.hpp"

#include <sys/resource.h>
#include <sys/vfs.h>

#include <atomic>

using namespace crosstune;
using namespace crosstune::testing;
namespace fs = std::filesystem;
using Mode = service::ServiceOptions::Mode;

namespace {

void check_refused_untouched(const fs::path& file, const std::string& reason) {
    const std::string before = read_file(file);
    for (const Mode mode : {Mode::reading, Mode::embedded, Mode::serving}) {
        CHECK_REFUSED(service::Service({.database = file, .mode = mode}), reason);
        CHECK(sha256(read_file(file)) == sha256(before));
    }
    CHECK_FALSE(fs::exists(file.string() + ".token"));
}

std::int64_t read_integer(store::Database& database, const char* sql) {
    std::int64_t value = 0;
    database.read([&](store::Connection& db) { value = db.integer(sql); });
    return value;
}

/// While it lives, this process can open no file.
class NoDescriptors {
public:
    NoDescriptors() {
        ::getrlimit(RLIMIT_NOFILE, &before_);
        const rlimit none{0, before_.rlim_max};
        ::setrlimit(RLIMIT_NOFILE, &none);
    }
    NoDescriptors(const NoDescriptors&) = delete;
    NoDescriptors& operator=(const NoDescriptors&) = delete;
    ~NoDescriptors() { ::setrlimit(RLIMIT_NOFILE, &before_); }

private:
    rlimit before_{};
};

} // namespace

TEST_CASE("writes from many threads all land, and a failing one takes back only its own") {
    const TemporaryFolder folder;
    store::Database database(folder.path() / "results.db", store::Connection::Mode::write);
    database.write(
        [](store::Connection& db) { db.script("CREATE TABLE numbers (n INTEGER UNIQUE)"); });
    std::atomic<int> refused = 0;
    std::atomic<int> visible = 0;
    const auto write = [&](std::int64_t n) {
        try {
            database.write([n](store::Connection& db) {
                db.run("INSERT INTO numbers VALUES (?)", n);
                if (n % 10 == 0) {
                    throw Conflict("not this one");
                }
                if (n % 10 == 5) {
                    db.run("INSERT INTO numbers VALUES (?)", n);
                }
            });
            database.read([&](store::Connection& db) {
                visible += static_cast<int>(db.integer("SELECT 1 FROM numbers WHERE n = ?", n));
            });
        } catch (const Error&) {
            ++refused;
        }
    };
    std::vector<std::jthread> threads;
    for (int thread = 0; thread < 32; ++thread) {
        threads.emplace_back([&write, thread] {
            for (int i = 0; i < 10; ++i) {
                write(thread + 32 * i);
            }
        });
    }
    threads.clear();
    CHECK(refused == 64);
    CHECK(visible == 256);
    CHECK(read_integer(database, "SELECT count(*) FROM numbers") == 256);
    CHECK(read_integer(database, "SELECT count(*) FROM numbers WHERE n % 5 = 0") == 0);
}

TEST_CASE("a write whose commit fails is not acknowledged, and the next one works") {
    const TemporaryFolder folder;
    store::Database database(folder.path() / "results.db", store::Connection::Mode::write);
    const store::Database::Work dangling = [](store::Connection& db) {
        db.script("PRAGMA defer_foreign_keys = ON; INSERT INTO batches VALUES ('no lease', 1)");
    };
    CHECK_THROWS_AS(database.write(dangling), Error);
    database.write([](store::Connection& db) { db.run("INSERT INTO contexts VALUES (1, '{}')"); });
    CHECK(read_integer(database, "SELECT count(*) FROM batches") == 0);
    CHECK(read_integer(database, "SELECT count(*) FROM contexts") == 1);
}

TEST_CASE("the writer uses WAL, where that is safe, and flushes every commit") {
    const TemporaryFolder folder;
    store::Database database(folder.path() / "results.db", store::Connection::Mode::write);
    struct statfs system{};
    REQUIRE(::statfs(folder.path().c_str(), &system) == 0);
    std::string journal;
    std::int64_t synchronous = 0;
    database.write([&](store::Connection& db) {
        store::Rows row = db.query("SELECT * FROM pragma_journal_mode, pragma_synchronous");
        row.next();
        journal = row.text(0);
        synchronous = row.integer(1);
    });
    CHECK(journal == (store::is_network_file_system(system.f_type) ? "truncate" : "wal"));
    CHECK(synchronous == 2); // FULL
    CHECK(store::is_network_file_system(0x6969));
    CHECK_FALSE(store::is_network_file_system(0xEF53));
}

TEST_CASE("a file that this release cannot use is refused untouched") {
    const TemporaryFolder folder;
    const fs::path file = folder.path() / "results.db";
    const std::string newer =
        "PRAGMA user_version = " + std::to_string(store::current_format() + 1);
    SUBCASE("from a newer release") {
        static_cast<void>(store::Database(file, store::Connection::Mode::write));
        store::Connection(file, store::Connection::Mode::write).script(newer);
        check_refused_untouched(file, "newer crosstune");
        CHECK_FALSE(fs::exists(file.string() + "-wal"));
    }
    SUBCASE("from a newer release that was killed") {
        const fs::path live = folder.path() / "live.db";
        static_cast<void>(store::Database(live, store::Connection::Mode::write));
        store::Connection db(live, store::Connection::Mode::write);
        db.script("PRAGMA journal_mode = WAL; " + newer);
        fs::copy_file(live, file);
        fs::copy_file(live.string() + "-wal", file.string() + "-wal");
        check_refused_untouched(file, "newer crosstune");
    }
    SUBCASE("from before the first release") {
        static_cast<void>(store::Database(file, store::Connection::Mode::write));
        store::Connection(file, store::Connection::Mode::write).script("PRAGMA user_version = 10");
        check_refused_untouched(file, "format 10, from before the first release");
    }
    SUBCASE("another program's") {
        store::Connection(file, store::Connection::Mode::write)
            .script("CREATE TABLE recipes (name)");
        check_refused_untouched(file, "not a crosstune database");
    }
    SUBCASE("another program's, with no tables yet") {
        store::Connection(file, store::Connection::Mode::write).script("PRAGMA application_id = 7");
        check_refused_untouched(file, "not a crosstune database");
    }
    SUBCASE("not SQLite") {
        write_file(file, std::string(2000, 'x'));
        check_refused_untouched(file, "not a database");
    }
}

TEST_CASE("reading a database that does not exist finds nothing and creates nothing") {
    const TemporaryFolder folder;
    service::Service service({.database = folder.path() / "results.db"});
    CHECK(decode<KernelsReport>(service.call({"GET", "/v1/kernels"})).kernels.empty());
    CHECK(fs::is_empty(folder.path()));
}

TEST_CASE("running out of descriptors is not blamed on the request") {
    const TemporaryFolder folder;
    store::Database database(folder.path() / "results.db", store::Connection::Mode::write);
    const auto read_without_descriptors = [&] {
        const NoDescriptors shortage;
        read_integer(database, "SELECT count(*) FROM identity");
    };
    CHECK_THROWS_AS(read_without_descriptors(), Unavailable);
    CHECK(read_integer(database, "SELECT count(*) FROM identity") == 1);
}

TEST_CASE_FIXTURE(Site, "a measurement cannot be updated") {
    join("a");
    submit();
    tune("a", {{1, 100}});
    CHECK_THROWS_WITH(open_file().run("UPDATE measurements SET time_ns = 1"),
                      doctest::Contains("never changed"));
    CHECK(best("a").time_ns == 100);
}

TEST_CASE_FIXTURE(Site, "a served file refuses other writers, naming the URL, but not readers") {
    service->announce("http://127.0.0.1:7878");
    CHECK_REFUSED(service::Service(options(Mode::embedded)), "use --server http://127.0.0.1:7878");
    CHECK_REFUSED(service::Service(options(Mode::serving)), "http://127.0.0.1:7878");
    CHECK(service::Service(options(Mode::reading)).answer({"GET", "/v1/status"}).response.status ==
          200);
    restart();
    CHECK_REFUSED(service::Service(options(Mode::embedded)), "a server is starting");
}

TEST_CASE_FIXTURE(Site, "commands share a file, and one that is killed has its sweep cancelled") {
    restart(Mode::embedded);
    join("a");
    submit();
    const Job job = take("a");
    CHECK_REFUSED(service::Service(options(Mode::serving)), "a sweep is writing");
    static_cast<void>(service::Service(options(Mode::embedded)));
    CHECK(renew("a", job));
    restart(Mode::embedded);
    CHECK(sweep().state == SweepState::cancelled);
    CHECK(status().agents.empty());
}
