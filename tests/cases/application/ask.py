"""As ask.c."""

import sys

import crosstune

kernel, n, seconds = sys.argv[1:]
crosstune.prepare(kernel)
crosstune.wait(float(seconds))
answer = crosstune.look_up(kernel, {"n": int(n)})
settings = answer.settings.get("P", -1), answer.settings.get("Q", "?")
print(answer.match, answer.platform, *settings, answer.note or "", sep="|")
