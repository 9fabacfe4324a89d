/* Reads weights in brackets: Python lists, NumPy's print and repr, and MATLAB matrices. */
#include "kernel/text/reader.h"

#include <math.h>

#define SPACE " \t\n"
#define REPEATS \
  "is ambiguous: it repeats a list in Python, and scales it in MATLAB. Write out the weights, or " \
  "give the factor a decimal point."
static const char OPENING[] = "[({";
static const char CLOSING[] = "])}";

/* NumPy breaks a row before it passes this column. */
enum { NUMPY_LINE_WIDTH = 75, MOST_LEVELS = 3 };

static bool take_character(pc_span *text, char c) {
  *text = pc_span_trim(*text, SPACE);
  const bool found = !pc_span_empty(*text) && *text->begin == c;
  text->begin += found;
  return found;
}

/* Whether print() would have broken one long row into just these lines. */
static bool wrapped_by_numpy(pc_span body) {
  for (pc_span line = pc_span_take(&body, "\n"); !pc_span_empty(body);
       line = pc_span_take(&body, "\n")) {
    pc_span next = pc_span_trim(body, " ");
    next.end = pc_span_find(next, " \n");
    const ptrdiff_t length = line.end - line.begin;
    const ptrdiff_t word = next.end - next.begin;
    /* The slack stands for the padding of columns, which depends on the other values. */
    if (*body.begin != ' ' || length > NUMPY_LINE_WIDTH || length + word + 12 < NUMPY_LINE_WIDTH)
      return false;
  }
  return true;
}

static int64_t count_words(pc_span line) {
  int64_t count = 0;
  while (!pc_span_empty(line))
    count += !pc_span_empty(pc_span_take(&line, " \t"));
  return count;
}

/* Within a single pair of brackets a line end parts MATLAB's rows, but only wraps Python's. */
static paraconv_status lines_are_rows(const pc_weights_reader *reader, pc_span body, bool *rows) {
  pc_span rest = pc_span_trim(body, SPACE);
  const pc_span first = pc_span_trim(pc_span_take(&rest, "\n"), SPACE);
  *rows = !pc_span_empty(rest) && first.end[-1] != ',';
  if (!*rows || pc_span_has(body, ",;") || !wrapped_by_numpy(body))
    return PARACONV_OK;
  pc_span last = first;
  while (!pc_span_empty(rest))
    last = pc_span_take(&rest, "\n");
  *rows = false;
  if (count_words(last) < count_words(first))
    return PARACONV_OK;
  return pc_weights_fail(reader, "it is ambiguous whether the line's end also ends the row. Put "
                                 "a semicolon after each row, or the one row on one line.");
}

static paraconv_status read_matrix(pc_weights_reader *reader, pc_span body) {
  bool rows = false;
  PC_TRY(lines_are_rows(reader, body, &rows));
  PC_TRY(pc_weights_read_rows(reader, body, rows ? ";\n" : ";"));
  reader->levels = reader->position[1] > 1 ? 2 : 1;
  return PARACONV_OK;
}

static paraconv_status read_innermost(pc_weights_reader *reader, pc_span *text, int level) {
  const pc_span body = {text->begin, pc_span_find(*text, "[](){}")};
  text->begin = body.end;
  if (pc_span_empty(pc_span_trim(body, SPACE ",;")))
    return pc_weights_fail(reader, "its brackets hold no weight.");
  if (reader->levels == 0)
    reader->levels = level;
  if (level != reader->levels || (text->begin < text->end && pc_is_one_of(*text->begin, OPENING)))
    return pc_weights_fail(reader, "its brackets are not nested as deep as the others.");
  if (level == 1)
    return read_matrix(reader, body);
  if (pc_span_has(body, ";"))
    return pc_weights_fail(reader, "a semicolon within nested brackets is ambiguous.");
  return pc_weights_read_cells(reader, body);
}

static bool at_opening(pc_span *text) {
  *text = pc_span_trim(*text, SPACE);
  return !pc_span_empty(*text) && pc_is_one_of(*text->begin, OPENING);
}

/* Reads the list that `text` opens with. Recurses at most MOST_LEVELS deep. */
// NOLINTNEXTLINE(misc-no-recursion)
static paraconv_status read_list(pc_weights_reader *reader, pc_span *text, int level) {
  if (level > MOST_LEVELS)
    return pc_weights_fail(reader, "the brackets are nested more than three deep.");
  const char closing = CLOSING[strchr(OPENING, *text->begin++) - OPENING];
  pc_span ahead = *text;
  if (!at_opening(&ahead)) {
    PC_TRY(read_innermost(reader, text, level));
  } else {
    while (at_opening(text)) {
      PC_TRY(read_list(reader, text, level + 1));
      if (!take_character(text, ','))
        take_character(text, ';');
    }
  }
  if (take_character(text, closing))
    return level == reader->levels - 1 ? pc_weights_end_slice(reader) : PARACONV_OK;
  if (pc_span_empty(*text))
    return pc_weights_fail(reader, "the closing %c is missing.", closing);
  return pc_weights_fail_at(reader, *text,
                            *text->begin == '*' ? REPEATS : "stands where a bracket should.");
}

/* Takes "1/16 *" or "(1/16) *" off the front. */
static double take_leading_factor(const pc_weights_reader *reader, pc_span *text) {
  pc_span rest = *text;
  double factor = 1;
  if (!pc_weights_number(reader, pc_span_trim(pc_span_take(&rest, "*"), " ()"), false, &factor) ||
      pc_span_empty(rest))
    return 1;
  *text = rest;
  return factor;
}

/* Takes "np.array(" and its like off the front. Other functions would change the values. */
static bool take_call(pc_span *text) {
  static const char *const ENDINGS[] = {"array", "Array", "tensor", "matrix"};
  pc_span rest = pc_span_trim(*text, SPACE);
  const pc_span name = pc_span_take(&rest, "(");
  for (size_t i = 0; i < sizeof ENDINGS / sizeof *ENDINGS; i++) {
    const ptrdiff_t length = (ptrdiff_t)strlen(ENDINGS[i]);
    if (name.end - name.begin >= length && pc_is_letter(*name.begin) &&
        !pc_span_has(name, SPACE "[{*") &&
        memcmp(name.end - length, ENDINGS[i], (size_t)length) == 0) {
      *text = rest;
      return true;
    }
  }
  return false;
}

/* Takes the rest of that call, such as ", dtype=float32)". */
static paraconv_status end_call(const pc_weights_reader *reader, pc_span *text) {
  if (take_character(text, ',')) {
    for (int depth = 0; text->begin < text->end && (depth > 0 || *text->begin != ')');
         text->begin++)
      depth += (*text->begin == '(') - (*text->begin == ')');
  }
  if (take_character(text, ')'))
    return PARACONV_OK;
  if (!pc_span_empty(*text))
    return pc_weights_fail_at(reader, *text,
                              *text->begin == '*' ? REPEATS : "stands where the closing ) should.");
  return pc_weights_fail(reader, "the closing ) is missing.");
}

/* Applies what follows the brackets: nothing, "/ 16" or "* 0.5". */
static paraconv_status apply_trailing_factor(pc_weights_reader *reader, pc_span text) {
  text = pc_span_trim(text, SPACE ";");
  if (pc_span_empty(text))
    return PARACONV_OK;
  pc_span rest = text;
  take_character(&rest, '.');
  const bool divide = take_character(&rest, '/');
  double factor = 1;
  if ((!divide && !take_character(&rest, '*')) || (divide && pc_span_has(rest, "/")) ||
      !pc_weights_number(reader, pc_span_trim(rest, SPACE), false, &factor))
    return pc_weights_fail_at(reader, text, "follows the last bracket and is not a factor.");
  for (int64_t i = 0; i < reader->count; i++) {
    reader->values[i] = divide ? reader->values[i] / factor : reader->values[i] * factor;
    if (!isfinite(reader->values[i]))
      return pc_weights_fail_at(reader, text, "gives weights that are not finite.");
  }
  return PARACONV_OK;
}

/* Whether `factor`, what stands before or after a list, is like "5 *" or "* 5". */
static bool is_count(pc_span factor) {
  const pc_span number = pc_span_trim(factor, SPACE "*()");
  return pc_span_has(factor, "*") && pc_span_empty(pc_span_trim(number, DIGITS)) &&
         !pc_span_empty(number) && !(number.end - number.begin == 1 && *number.begin == '1');
}

/* Refuses "[0.2] * 5" and "5 * [0.2]" if Python could read the list too. */
static paraconv_status check_repeats(const pc_weights_reader *reader, pc_span before, pc_span list,
                                     pc_span after) {
  if (pc_span_has(list, ";") || (reader->count > 1 && !pc_span_has(list, ",")))
    return PARACONV_OK;
  if (is_count(before) && (reader->count == 1 || !pc_span_has(after, "/.")))
    return pc_weights_fail_at(reader, pc_span_trim(before, SPACE), REPEATS);
  if (is_count(after) && (reader->count == 1 || !pc_span_has(before, "/.")))
    return pc_weights_fail_at(reader, after, REPEATS);
  return PARACONV_OK;
}

paraconv_status pc_weights_read_brackets(pc_weights_reader *reader, pc_span text) {
  const char *const start = text.begin;
  PC_TRY(pc_weights_check_commas(reader, text, true));
  reader->factor = take_leading_factor(reader, &text);
  const bool call = take_call(&text);
  if (!at_opening(&text))
    return pc_weights_fail_at(reader, text, "stands where an opening bracket should.");
  const char *const list = text.begin;
  PC_TRY(read_list(reader, &text, 1));
  PC_TRY(pc_weights_end_slice(reader));
  /* What follows belongs to the last row, and errors in it should say so. */
  pc_weights_reader at_last_row = *reader;
  at_last_row.position[1] = reader->size[1] - 1;
  at_last_row.position[2]--;
  if (call)
    PC_TRY(end_call(&at_last_row, &text));
  else
    PC_TRY(check_repeats(&at_last_row, (pc_span){start, list}, (pc_span){list, text.begin},
                         pc_span_trim(text, SPACE ";")));
  return apply_trailing_factor(&at_last_row, text);
}
