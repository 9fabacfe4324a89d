/* Decides whether commas part weights or mark decimals, and refuses text that reads both ways. */
#include "kernel/text/reader.h"

#define ONE_OR_TWO \
  "is ambiguous: it may be one number or two. Write a decimal point, or a space after each comma."
#define THOUSANDS \
  "is ambiguous: its comma may mark decimals or thousands. Write a decimal point, or drop the " \
  "comma."

/* What the text shows of its use of commas and semicolons. A word is what white space and
 * semicolons part. */
typedef struct evidence {
  bool semicolon_cells; /* two lines in a row have inner semicolons, as in continental CSV */
  bool tight_semicolon; /* a word follows a semicolon at once */
  bool several_words;   /* white space alone parts two words */
  bool separators;      /* some word cannot be a number with a decimal comma */
  bool leading_zero;    /* "1,05": nobody writes the weight 5 as 05 */
  int64_t commas;
  int64_t below_one; /* of those, like "0,25" */
  int64_t thousands; /* like "1,250" */
  pc_span example;
} evidence;

static bool has_decimal_comma(const pc_weights_reader *reader, pc_span word) {
  const char *comma = pc_span_find(word, ",");
  double value = 0;
  return comma > word.begin && comma < word.end && pc_is_digit(comma[-1]) &&
         pc_is_digit(comma[1]) && !pc_span_has(word, "/") &&
         pc_weights_number(reader, word, true, &value);
}

static void weigh_word(const pc_weights_reader *reader, pc_span word, evidence *seen) {
  const char *comma = pc_span_find(word, ",");
  seen->separators |= pc_span_has(word, ".\"");
  if (comma == word.end)
    return;
  if (!has_decimal_comma(reader, word)) {
    seen->separators = true;
    return;
  }
  const pc_span whole = pc_span_trim((pc_span){word.begin, comma}, "+-");
  const bool below_one = *whole.begin == '0';
  if (seen->commas++ == 0)
    seen->example = word;
  seen->below_one += below_one;
  seen->thousands += !below_one && whole.end - whole.begin <= 3 && word.end - comma == 4;
  seen->leading_zero |= comma[1] == '0' && pc_is_digit(comma[2]);
}

static void weigh_line(const pc_weights_reader *reader, pc_span line, evidence *seen) {
  for (bool first = true; !pc_span_empty(line); first = false) {
    seen->tight_semicolon |= !first && !pc_is_one_of(*line.begin, " \t");
    pc_span part = pc_span_trim(pc_span_take(&line, ";"), " \t");
    seen->several_words |= pc_span_has(part, " \t");
    while (!pc_span_empty(part))
      weigh_word(reader, pc_span_take(&part, " \t"), seen);
  }
}

static evidence weigh_text(const pc_weights_reader *reader, pc_span text) {
  evidence seen = {0};
  bool previous_has_semicolon = false;
  while (!pc_span_empty(text)) {
    const pc_span line = pc_span_trim(pc_span_take(&text, "\n"), " \t;");
    const bool has_semicolon = pc_span_has(line, ";");
    seen.semicolon_cells |= has_semicolon && previous_has_semicolon;
    previous_has_semicolon = has_semicolon;
    weigh_line(reader, line, &seen);
  }
  return seen;
}

/* CSV quotes "1,250" for its comma, whichever that marks. */
static paraconv_status check_quoted(const pc_weights_reader *reader, pc_span text) {
  evidence seen = {0};
  while (!pc_span_empty(text)) {
    pc_span_take(&text, "\"");
    weigh_word(reader, pc_span_trim(pc_span_take(&text, "\""), " "), &seen);
  }
  if (seen.commas > 0 && seen.thousands == seen.commas)
    return pc_weights_fail_at(reader, seen.example, THOUSANDS);
  return PARACONV_OK;
}

/* Like "1.250,5" or "1,250.5". */
static bool has_groups(pc_span word) {
  word = pc_span_trim(word, "+-");
  const char *at = word.begin + strspn(word.begin, DIGITS);
  const char mark = *at;
  if (at == word.begin || at - word.begin > 3 || *word.begin == '0' || !pc_is_one_of(mark, ".,"))
    return false;
  while (at < word.end && *at == mark && strspn(at + 1, DIGITS) == 3)
    at += 4;
  return *at == (mark == '.' ? ',' : '.') && at + 1 + strspn(at + 1, DIGITS) == word.end;
}

/* The most digits of a fraction if `word` is like "0,25" or "0,25,0,5", and else 0. */
static ptrdiff_t zero_pairs(pc_span word) {
  ptrdiff_t most = 0;
  while (!pc_span_empty(word)) {
    const pc_span whole = pc_span_trim(pc_span_take(&word, ","), "+-");
    const pc_span fraction = pc_span_take(&word, ",");
    if (whole.end - whole.begin != 1 || *whole.begin != '0' ||
        pc_span_empty(pc_span_trim(fraction, "0")) ||
        !pc_span_empty(pc_span_trim(fraction, DIGITS)))
      return 0;
    most = fraction.end - fraction.begin > most ? fraction.end - fraction.begin : most;
  }
  return most;
}

paraconv_status pc_weights_check_commas(const pc_weights_reader *reader, pc_span text,
                                        bool in_brackets) {
  pc_span doubt = {text.begin, text.begin}, pairs = doubt;
  bool some_comma_parts = false, only_pairs = true;
  while (!pc_span_empty(text)) {
    pc_span row = pc_span_trim(pc_span_take(&text, "\n;[](){}"), " \t,");
    const bool several_words = pc_span_has(row, " \t");
    while (!pc_span_empty(row)) {
      const pc_span word = pc_span_trim(pc_span_take(&row, " \t"), ",");
      const ptrdiff_t digits = zero_pairs(word);
      only_pairs &= digits > 0 || !pc_span_has(word, DIGITS);
      if (pc_span_empty(pairs) && digits > in_brackets) /* [0,1] is plain code */
        pairs = word;
      if (!pc_span_has(word, ","))
        continue;
      const bool groups = has_groups(word);
      if (!groups && !has_decimal_comma(reader, word))
        some_comma_parts = true;
      else if (pc_span_empty(doubt) && (groups || several_words))
        doubt = word;
    }
  }
  if (only_pairs && !pc_span_empty(pairs))
    return pc_weights_fail_at(reader, pairs,
                              "is ambiguous: \"0,\" may begin a decimal. Write a decimal point, or "
                              "a space after each comma.");
  if (some_comma_parts || pc_span_empty(doubt))
    return PARACONV_OK;
  return pc_weights_fail_at(reader, doubt,
                            has_groups(doubt)
                                ? "is ambiguous: it may be one number with a mark for "
                                  "thousands. Drop that mark, or write a space after "
                                  "the comma."
                                : ONE_OR_TWO);
}

paraconv_status pc_weights_choose_commas(pc_weights_reader *reader, pc_span text,
                                         bool *semicolon_cells) {
  const evidence seen = weigh_text(reader, text);
  *semicolon_cells = seen.semicolon_cells;
  PC_TRY(check_quoted(reader, text));
  if (seen.commas == 0 || seen.separators)
    return pc_weights_check_commas(reader, text, false);
  reader->decimal_commas = seen.several_words || seen.semicolon_cells || seen.leading_zero;
  if (!reader->decimal_commas)
    return seen.tight_semicolon || seen.below_one == seen.commas
               ? pc_weights_fail_at(reader, seen.example, ONE_OR_TWO)
               : PARACONV_OK;
  *semicolon_cells |= seen.tight_semicolon && !seen.several_words;
  return seen.thousands == seen.commas ? pc_weights_fail_at(reader, seen.example, THOUSANDS)
                                       : PARACONV_OK;
}
