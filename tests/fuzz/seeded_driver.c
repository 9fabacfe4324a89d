/* Feeds the fuzz target the same mutations of good texts on every run, with any compiler. */
#include "harness.h"
#include "weights_target.h"

static const char *const TEXTS[] = {
    "1 2 1",
    "1 2; 3 4\n\n5 6; 7 8",
    "array([[[1., 2.]],\n\n [[3., 4.]]], dtype=float32) / 4",
    "K = 1/16 * [1 2 ...\n 1; 2 4 2]; % mean",
    "\ufeffa;b\r\n0,5;\u22121,25\r\n3;\"4,5\"",
    "K(:,:,1) =\n\n 1.0e-03 *\n\n 1\t2\n",
    "\"\",\"V1\"\r\r\n\"1\",0.5\r\r\n",
    "2 * [0,25, 1.250,5] * 5",
    "\u6838 w\n0\t1\u00bd\n\t1\t\U0001d7d9",
};

static const char *const PIECES[] = {
    "[",  "]",  "(",   ")",    "{",     "}",      ",",      ";",           " ",      "\n",    "\t",
    "\r", "\"", "#",   "%",    "*",     "/",      "...",    "=",           "0",      "7",     ".",
    "-",  "e",  "nan", "\xe2", "1e308", "\u00bd", "\u2212", "np.float64(", "array(", "K(:,:,"};

enum { LONGEST = 256 };

static int64_t mutate(char *text, int64_t length) {
  const int64_t at = random_int(0, length);
  const int64_t removed = one_in(2) ? 0 : random_int(0, one_in(8) ? length - at : at < length);
  const char byte[2] = {(char)random_int(1, 255), '\0'};
  const char *piece = one_in(3) ? "" : one_in(10) ? byte : RANDOM_OF(PIECES);
  const int64_t added = (int64_t)strlen(piece);
  memmove(text + at + added, text + at + removed, (size_t)(length - at - removed));
  memmove(text + at, piece, (size_t)added);
  return length - removed + added;
}

TEST_CASES(fuzz, mutated_text_gives_weights_or_a_message, 300000) {
  char text[LONGEST];
  int64_t length = snprintf(text, sizeof text, "%s", RANDOM_OF(TEXTS));
  for (int64_t edits = random_int(1, 8); edits > 0; edits--)
    length = mutate(text, length);
  LLVMFuzzerTestOneInput(memcpy(scratch(length, 1), text, (size_t)length), (size_t)length);
}
