/* Reads the numbers of one row of weights. */
#include "kernel/text/reader.h"

#include <inttypes.h>
#include <stdlib.h>

/* Far more than the 17 digits that a double holds, or the 60 that an exact printout takes. */
enum { LONGEST_NUMBER = 400 };

static bool read_decimal(const pc_weights_reader *reader, pc_span text, bool decimal_comma,
                         double *value) {
  char number[LONGEST_NUMBER + 1];
  const ptrdiff_t length = text.end - text.begin;
  if (length <= 0 || length > LONGEST_NUMBER)
    return false;
  for (ptrdiff_t i = 0; i < length; i++) {
    number[i] = text.begin[i];
    if (decimal_comma && number[i] == ',')
      number[i] = '.';
    else if (number[i] == 'd' || number[i] == 'D') /* Fortran's exponent */
      number[i] = 'e';
    else if (number[i] == 'x' || number[i] == 'X' || number[i] <= ' ') /* strtod takes these */
      return false;
  }
  number[length] = '\0';
  char *end = NULL;
  *value = strtod_l(number, &end, reader->c_locale);
  return *end == '\0';
}

bool pc_weights_number(const pc_weights_reader *reader, pc_span text, bool decimal_comma,
                       double *value) {
  const char *slash = pc_span_find(text, "/");
  if (!read_decimal(reader, (pc_span){text.begin, slash}, decimal_comma, value))
    return false;
  double denominator = 1;
  if (slash < text.end &&
      !read_decimal(reader, (pc_span){slash + 1, text.end}, decimal_comma, &denominator))
    return false;
  *value /= denominator;
  return true;
}

/* What lies between two cells. */
typedef struct gap {
  int marks; /* commas and semicolons */
  int tabs;
  bool spaced;
  bool semicolon;
} gap;

static gap skip_gap(pc_span *row, const char *separators) {
  gap found = {0};
  for (; row->begin < row->end && pc_is_one_of(*row->begin, separators); row->begin++) {
    found.marks += *row->begin == ',' || *row->begin == ';';
    found.semicolon |= *row->begin == ';';
    found.tabs += *row->begin == '\t';
    found.spaced |= *row->begin == ' ' || *row->begin == '\n';
  }
  return found;
}

/* Takes one cell off `row`. A quoted cell may have a decimal comma in any text. */
static paraconv_status read_cell(pc_weights_reader *reader, pc_span *row, const char *separators) {
  const bool quoted = *row->begin == '"';
  row->begin += quoted;
  pc_span cell = {row->begin, pc_span_find(*row, quoted ? "\"" : separators)};
  row->begin = cell.end + (quoted && cell.end < row->end);
  cell = pc_span_trim(cell, " ");
  double value = 0;
  if (pc_weights_number(reader, cell, quoted || reader->decimal_commas, &value))
    return pc_weights_append(reader, value);
  if (cell.end - cell.begin == 3 && memcmp(cell.begin, "...", 3) == 0)
    return pc_weights_fail_at(reader, cell,
                              "stands for values that were left out: paste them all.");
  return pc_weights_fail_at(reader, cell,
                            reader->count == 0 && pc_is_letter(*cell.begin)
                                ? "is not a number. If the line is a title, start it with \"# \"."
                                : "is not a number.");
}

/* The kinds of gap that a row has shown. */
enum { SPACES = 1, TAB = 2, COMMA = 4, SPACED_COMMA = 8, SEMICOLON = 16 };

static int kind_of(gap between) {
  if (between.semicolon)
    return SEMICOLON;
  if (between.marks > 0)
    return between.spaced || between.tabs > 0 ? SPACED_COMMA : COMMA;
  return between.tabs == 0 ? SPACES : between.spaced ? 0 : TAB;
}

/* As in "0,5 1.5", "1 000<tab>2 000" or "0,5;1.5", where one kind may lie within numbers. */
static bool mixes_gaps(int kinds) {
  const int strict = kinds & (SPACES | TAB | COMMA);
  return (strict & (strict - 1)) || ((kinds & SEMICOLON) && kinds != SEMICOLON);
}

/* As in "0,05,1" or "1 000": no weight starts with 0 and a digit, unless all are padded alike. */
static bool continues_number(size_t first_digits, const char *cell) {
  return cell[0] == '0' && pc_is_digit(cell[1]) && pc_is_one_of(cell[-1], ", ") &&
         pc_is_digit(cell[-2]) && strspn(cell, DIGITS) != first_digits;
}

paraconv_status pc_weights_read_cells(pc_weights_reader *reader, pc_span row) {
  const char *separators = reader->decimal_commas ? " \t\n;" : " \t\n;,";
  const pc_span whole = row = pc_span_trim(row, " \t\n");
  const size_t first_digits = strspn(whole.begin + pc_is_one_of(*whole.begin, "+-"), DIGITS);
  int kinds = 0;
  bool named = false; /* R quotes row names, where a spreadsheet quotes all, or for a comma */
  for (bool first = true;; first = false) {
    const gap before = skip_gap(&row, separators);
    if (pc_span_empty(row))
      return pc_weights_end_row(reader);
    if (before.marks > (first ? 0 : 1) || (before.marks == 0 && before.tabs > 1))
      return pc_weights_fail(reader, "cell %" PRId64 " is empty: write 0 for a zero weight.%s",
                             reader->position[0] + 1,
                             first ? " Leave out the names of rows and columns." : "");
    kinds |= first ? 0 : kind_of(before);
    if (mixes_gaps(kinds))
      return pc_weights_fail(reader, "it is ambiguous, as it mixes spaces, commas, semicolons or "
                                     "tabs between numbers. Use one separator.");
    if (named && *row.begin != '"')
      return pc_weights_fail(reader, PC_ROW_NAMES);
    if (!first && continues_number(first_digits, row.begin))
      return pc_weights_fail_at(reader, whole,
                                "is ambiguous: a leading 0 may continue the number before it. "
                                "Write decimal points, and no marks for thousands.");
    PC_TRY(read_cell(reader, &row, separators));
    named = first && *whole.begin == '"' && !pc_span_has((pc_span){whole.begin, row.begin}, ",");
  }
}

paraconv_status pc_weights_read_rows(pc_weights_reader *reader, pc_span text, const char *ends) {
  bool skipped = false; /* ";;" is an empty cell in CSV, and another axis in Julia */
  for (const char *const start = text.begin; !pc_span_empty(text);) {
    const pc_span row = pc_span_take(&text, ends);
    if (pc_span_empty(pc_span_trim(row, " \t\n")))
      skipped |= row.begin > start && row.begin[-1] == ';' && *row.end == ';';
    else if (skipped)
      return pc_weights_fail(reader, "it is empty, between two semicolons: write 0 for a zero "
                                     "weight.");
    else
      PC_TRY(pc_weights_read_cells(reader, row));
  }
  return PARACONV_OK;
}
