#include "agent/build/compiler.hpp"
#include "agent/build/disk_room.hpp"

#include <doctest/doctest.h>

namespace crosstune {

TEST_CASE("whichever tool finds the disk full, the job is handed back, though not for ever") {
    for (const char* output :
         {"k.cpp:1:1: fatal error: error closing a.s: No space left on device\nterminated.",
          "ld: final link failed: No space left on device\ncollect2: error: ld returned 1",
          "as: can't write 9 bytes to a.o: 'Disk quota exceeded'\nclang: error: it failed"}) {
        CAPTURE(output);
        Batch failed{.end = JobState::failed};
        try {
            Finished finished;
            finished.exit.emplace().code = 1;
            finished.output = output;
            build::build_failure(finished, 1);
        } catch (const Error& error) {
            failed.error = error.what();
        }
        build::DiskRoom room;
        for (int turn = 1; turn <= 11; ++turn) {
            Batch batch = failed;
            room.excuse(batch);
            CHECK(batch.end == (turn <= 10 ? JobState::queued : JobState::failed));
        }
    }
}

} // namespace crosstune
