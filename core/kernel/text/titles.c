/* Tells titles from rows of weights, and refuses tables whose rows or columns are numbered. */
#include "kernel/text/reader.h"

#include <strings.h>

/* What programs write for a value that is no number, and letters that get typed for 0 and 1. */
static bool stands_for_value(pc_span word) {
  static const char *const WORDS[] = {"NA",   "N/A",   "n.a.", "None", "null", "nil", "missing",
                                      "true", "false", "Err:", "l",    "I",    "O"};
  const char *colon = pc_span_find(word, ":");
  const size_t length = (size_t)(colon + (colon < word.end) - word.begin);
  for (size_t i = 0; i < sizeof WORDS / sizeof *WORDS; i++)
    if (length == strlen(WORDS[i]) && strncasecmp(word.begin, WORDS[i], length) == 0)
      return true;
  return false;
}

/* In UTF-8 these bytes start signs, punctuation, fractions and full-width digits. */
static bool starts_like_number(pc_span word) {
  return pc_is_one_of(*word.begin, DIGITS "+-.\xc2\xe2\xef");
}

/* Longer than a symbol such as "w1" or "pi", and not a call such as "sqrt(2)". */
static bool is_prose(pc_span word) {
  const char *at = word.begin;
  while (at < word.end && (pc_is_letter(*at) || (unsigned char)*at >= 0x80))
    at++;
  return at - word.begin >= 3 && *at != '(' && !starts_like_number(word) && !stands_for_value(word);
}

/* A line of mostly words. A row of numbers with slips in it must fail, not vanish. */
static bool is_title(const pc_weights_reader *reader, pc_span line) {
  const char *bracket = pc_span_find(line, "[{");
  if (bracket < line.end && (bracket == line.begin || !pc_is_letter(bracket[1])))
    return false;
  int64_t cells = 0, words = 0, numbers = 0, values = 0;
  bool prose = false, numeric = false, symmetric = false;
  pc_span first = {0};
  while (!pc_span_empty(line)) {
    const pc_span cell = pc_span_take(&line, " \t,;\"");
    double value = 0;
    if (pc_span_empty(cell))
      continue;
    if (pc_weights_number(reader, cell, false, &value))
      numbers++;
    else
      words += pc_is_letter(*cell.begin) || (unsigned char)*cell.begin >= 0x80;
    values += stands_for_value(cell);
    prose |= is_prose(cell);
    numeric |= numbers > 0 || starts_like_number(cell);
    /* Kernels tend to end as they begin, and names of columns do not. */
    if (cells++ == 0)
      first = cell;
    else
      symmetric = cell.end - cell.begin == first.end - first.begin &&
                  memcmp(cell.begin, first.begin, (size_t)(first.end - first.begin)) == 0;
  }
  return words > numbers &&
         (prose ? !(numeric && symmetric) : !numeric && !symmetric && values < cells);
}

pc_span pc_weights_skip_titles(const pc_weights_reader *reader, pc_span text, pc_span *heading) {
  *heading = (pc_span){text.begin, text.begin};
  text.end = pc_span_trim(text, " \t\n").end;
  for (;;) {
    pc_span rest = text;
    const pc_span line = pc_span_take(&rest, "\n");
    if (pc_span_empty(rest))
      return text;
    if (!pc_span_empty(pc_span_trim(line, " \t,;"))) {
      if (line.end[-1] == '(' || !is_title(reader, pc_span_trim(line, " \t")))
        return text;
      *heading = line;
    }
    text = rest;
  }
}

static int64_t count_names(pc_span heading) {
  const char *separators = pc_span_has(heading, "\t,;") ? "\t,;" : " ";
  int64_t count = 0;
  while (!pc_span_empty(heading))
    count += !pc_span_empty(pc_span_trim(pc_span_take(&heading, separators), " \""));
  return count;
}

/* Whether `count` weights, `stride` apart from the first, go up in ones. */
static bool counts_up(const pc_weights_reader *reader, int64_t count, int64_t stride) {
  for (int64_t i = 1; i < count; i++)
    if (reader->values[i * stride] != reader->values[0] + (double)i)
      return false;
  return true;
}

static bool has_row_names(const pc_weights_reader *reader, pc_span heading, pc_span text) {
  const int64_t columns = reader->size[0], rows = reader->size[1], names = count_names(heading);
  if (columns < 2 || names == 0 || (names != columns && names != columns - 1))
    return false;
  const bool empty_corner = pc_is_one_of(*heading.begin, ",;") ||
                            strncmp(heading.begin, "\"\"", 2) == 0 ||
                            strspn(heading.begin, "\t") > strspn(text.begin, "\t");
  if (names < columns && empty_corner)
    return true;
  /* Beside one column of weights, offsets may start anywhere. In wider tables -1, 0, 1 is Sobel's
   * kernel, and two rows that begin with 1 and 2 prove nothing. */
  const double start = reader->values[0];
  const bool enough = rows >= 3 ? start == 0 || start == 1 || names + columns == 4
                                : rows == 2 && start == 0 && names < columns;
  return enough && counts_up(reader, rows, columns);
}

paraconv_status pc_weights_check_labels(const pc_weights_reader *reader, pc_span heading,
                                        pc_span text) {
  pc_weights_reader at_start = *reader;
  at_start.position[2] = 0;
  if (has_row_names(reader, heading, text))
    return pc_weights_fail(&at_start, PC_ROW_NAMES " If they are weights, delete the heading.");
  /* pandas numbers its columns, and so gives a kernel of an odd size an even number of rows. */
  const pc_span line = pc_span_trim(pc_span_take(&text, "\n"), " \t");
  if (pc_span_empty(heading) && reader->size[0] >= 3 && reader->size[1] % 2 == 0 &&
      !pc_span_has(line, " .") && count_names(line) == reader->size[0] && reader->values[0] == 0 &&
      counts_up(reader, reader->size[0], 1))
    return pc_weights_fail_at(&at_start, line,
                              "is ambiguous: it may number the columns. Delete it, or part the "
                              "weights with spaces.");
  return PARACONV_OK;
}
