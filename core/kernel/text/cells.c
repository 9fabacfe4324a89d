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
} gap;

static gap skip_gap(pc_span *row, const char *separators) {
  gap found = {0};
  for (; row->begin < row->end && pc_is_one_of(*row->begin, separators); row->begin++) {
    found.marks += *row->begin == ',' || *row->begin == ';';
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
  return pc_weights_fail_at(reader, cell, "is not a number.");
}

paraconv_status pc_weights_read_cells(pc_weights_reader *reader, pc_span row) {
  const char *separators = reader->decimal_commas ? " \t\n;" : " \t\n;,";
  bool by_spaces = false;
  bool by_others = false;
  row = pc_span_trim(row, " \t\n");
  for (bool first = true;; first = false) {
    const gap before = skip_gap(&row, separators);
    if (pc_span_empty(row))
      return pc_weights_end_row(reader);
    if (before.marks > (first ? 0 : 1) || (before.marks == 0 && before.tabs > 1))
      return pc_weights_fail(reader, "cell %" PRId64 " is empty: write 0 for a zero weight.",
                             reader->position[0] + 1);
    by_spaces |= before.spaced && before.marks + before.tabs == 0;
    by_others |= !before.spaced && before.marks + before.tabs > 0;
    if (by_spaces && by_others) /* "0,5 1.5" or "1 000<tab>2 000" */
      return pc_weights_fail(reader, "it is ambiguous, as spaces part some numbers and commas, "
                                     "semicolons or tabs part others. Use one separator.");
    PC_TRY(read_cell(reader, &row, separators));
  }
}
