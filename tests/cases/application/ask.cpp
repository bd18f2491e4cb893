// As ask.c.
#include <crosstune/client.hpp>

#include <cstdio>
#include <cstdlib>

int main(int, char** words) {
    crosstune_prepare(words[1]);
    crosstune_wait(std::atof(words[3]));
    const crosstune::answer answer = crosstune::look_up(words[1], {{"n", std::atol(words[2])}});
    std::printf("%s|%s|%ld|%s|%s\n", answer->match, answer->platform, answer.integer("P", -1),
                answer.text("Q", "?"), answer->note);
}
