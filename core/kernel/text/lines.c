/* Reads weights without brackets: typed rows, CSV, spreadsheet cells and MATLAB's display. */
#include "kernel/text/reader.h"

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

static void weigh_word(const pc_weights_reader *reader, pc_span word, evidence *seen) {
  const char *comma = pc_span_find(word, ",");
  seen->separators |= pc_span_has(word, ".\"");
  if (comma == word.end)
    return;
  double value = 0;
  if (comma == word.begin || !pc_is_digit(comma[-1]) || !pc_is_digit(comma[1]) ||
      pc_span_has(word, "/") || !pc_weights_number(reader, word, true, &value)) {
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

/* Decides whether commas are decimal marks, and refuses text that reads well both ways. */
static paraconv_status choose_commas(pc_weights_reader *reader, evidence *seen) {
  if (seen->commas == 0 || seen->separators)
    return PARACONV_OK;
  const bool in_cells = seen->several_words || seen->semicolon_cells;
  if (seen->thousands == seen->commas && (in_cells || seen->leading_zero))
    return pc_weights_fail_at(reader, seen->example,
                              "is ambiguous: its comma may mark decimals or thousands. Write a "
                              "decimal point, or drop the comma.");
  reader->decimal_commas = in_cells || seen->leading_zero;
  if (reader->decimal_commas)
    seen->semicolon_cells |= seen->tight_semicolon && !seen->several_words;
  else if (seen->tight_semicolon || seen->below_one == seen->commas)
    return pc_weights_fail_at(reader, seen->example,
                              "is ambiguous: it may be one number or two. Write a decimal point, "
                              "or a space after each comma.");
  return PARACONV_OK;
}

/* MATLAB prints a factor common to a slice above it, as "1.0e-03 *". */
static bool read_common_factor(pc_weights_reader *reader, pc_span line) {
  double factor = 0;
  if (line.end[-1] != '*' || reader->position[1] > 0 ||
      !pc_weights_number(reader, pc_span_trim(line, " *"), false, &factor))
    return false;
  reader->factor = factor;
  return true;
}

paraconv_status pc_weights_read_lines(pc_weights_reader *reader, pc_span text) {
  evidence seen = weigh_text(reader, text);
  PC_TRY(choose_commas(reader, &seen));
  while (!pc_span_empty(text)) {
    pc_span line = pc_span_trim(pc_span_take(&text, "\n"), " \t");
    /* CSV writes a blank row as its separators alone. */
    if (pc_span_empty(pc_span_trim(line, " \t,;"))) {
      if (reader->position[1] > 0)
        reader->factor = 1;
      PC_TRY(pc_weights_end_slice(reader));
    } else if (!read_common_factor(reader, line)) {
      while (!pc_span_empty(line))
        PC_TRY(pc_weights_read_cells(reader, pc_span_take(&line, seen.semicolon_cells ? "" : ";")));
    }
  }
  PC_TRY(pc_weights_end_slice(reader));
  reader->levels = reader->position[2] > 1 ? 3 : reader->size[1] > 1 ? 2 : 1;
  return PARACONV_OK;
}
