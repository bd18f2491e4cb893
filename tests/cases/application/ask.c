/* ask KERNEL N SECONDS: waits so long for a refresh, then prints the answer. */
#include <crosstune/client.h>
#include <stdio.h>
#include <stdlib.h>

int main(int count, char** words) {
    const crosstune_size sizes[] = {{"n", count == 4 ? atol(words[2]) : 0}};
    const crosstune_answer* answer;
    crosstune_prepare(words[1]);
    crosstune_wait(atof(words[3]));
    answer = crosstune_look_up(words[1], sizes, 1);
    printf("%s|%s|%ld|%s|%s\n", answer->match, answer->platform, crosstune_integer(answer, "P", -1),
           crosstune_text(answer, "Q", "?"), answer->note);
    return 0;
}
