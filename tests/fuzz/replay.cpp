// Takes libFuzzer's place in the ordinary build: gives a target every file under some folders.
#include "system/file.hpp"
#include "tests/fuzz/target.hpp"

#include <cstdio>
#include <span>

int main(int count, char** arguments) {
    int inputs = 0;
    std::string path;
    try {
        for (const char* folder : std::span(arguments, count).subspan(1)) {
            for (const auto& entry : std::filesystem::directory_iterator(folder)) {
                path = entry.path();
                crosstune::fuzz::try_input(crosstune::read_file(path));
                ++inputs;
            }
        }
    } catch (const std::exception& error) {
        std::fprintf(stderr, "%s: %s\n", path.c_str(), error.what());
        return 1;
    }
    std::printf("%d inputs\n", inputs);
    return inputs > 0 ? 0 : 1;
}
