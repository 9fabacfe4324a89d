/* The interface of the weights parser: checks the arguments and picks the reader. */
#include "kernel/text/reader.h"

#include <inttypes.h>
#include <stdlib.h>

/* A line of mostly words. A row of numbers with a slip in it must fail, not vanish. */
static bool is_title(const pc_weights_reader *reader, pc_span line) {
  int64_t words = 0;
  int64_t numbers = 0;
  const char *bracket = pc_span_find(line, "[{");
  if (bracket < line.end && (bracket == line.begin || !pc_is_letter(bracket[1])))
    return false;
  while (!pc_span_empty(line)) {
    const pc_span cell = pc_span_take(&line, " \t,;\"");
    double value = 0;
    if (pc_span_empty(cell))
      continue;
    const bool word = pc_is_letter(*cell.begin) || (unsigned char)*cell.begin >= 0x80;
    if (pc_weights_number(reader, cell, false, &value))
      numbers++;
    else
      words += word;
  }
  return words > numbers;
}

static pc_span without_titles(const pc_weights_reader *reader, pc_span text) {
  for (;;) {
    text = pc_span_trim(text, " \t\n");
    pc_span rest = text;
    const pc_span line = pc_span_take(&rest, "\n");
    if (pc_span_empty(rest) || line.end[-1] == '(')
      return text;
    if (!pc_span_empty(pc_span_trim(line, " \t,;")) && !is_title(reader, line))
      return text;
    text = rest;
  }
}

static bool ends_in_bracket(pc_span text) {
  const char *last_line = memrchr(text.begin, '\n', (size_t)(text.end - text.begin));
  return pc_span_has((pc_span){last_line ? last_line : text.begin, text.end}, "])}");
}

/* Joins the lines that MATLAB's "..." continues. NumPy's, for rows left out, stands alone. */
static void join_continued_lines(char *text) {
  bool line_has_text = false;
  for (char *at = text; *at; at++) {
    if (line_has_text && *at == '.' && strncmp(at, "...", 3) == 0) {
      const size_t length = 3 + strspn(at + 3, " ");
      if (at[length] == '\n')
        memset(at, ' ', length + 1);
    }
    line_has_text = *at != '\n' && (line_has_text || *at != ' ');
  }
}

static paraconv_status read_text(pc_weights_reader *reader, char *clean) {
  join_continued_lines(clean);
  const pc_span text = without_titles(reader, (pc_span){clean, clean + strlen(clean)});
  if (pc_is_one_of(*text.begin, "[({") || ends_in_bracket(text)) {
    for (char *tab = strchr(clean, '\t'); tab; tab = strchr(tab, '\t'))
      *tab = ' '; /* in source code, tabs align and do not mark cells */
    PC_TRY(pc_weights_read_brackets(reader, text));
  } else {
    PC_TRY(pc_weights_read_lines(reader, text));
  }
  if (reader->count == 0)
    return PC_FAIL(reader->error, PARACONV_INVALID,
                   "The weights are empty: give numbers such as \"1 2 1\".");
  return PARACONV_OK;
}

paraconv_status paraconv_weights_parse(const char *text, int64_t length, paraconv_weights *weights,
                                       paraconv_error *error) {
  pc_clear_message(error);
  if (!weights)
    return PC_FAIL(error, PARACONV_INVALID, "The place for the weights is NULL.");
  *weights = (paraconv_weights){0};
  if (!text || length < 0)
    return PC_FAIL(error, PARACONV_INVALID, "The weights text is NULL or its length is negative.");
  if (length > PARACONV_MAX_WEIGHTS_TEXT)
    return PC_FAIL(error, PARACONV_LIMIT,
                   "The weights text has %" PRId64 " bytes; the limit is %" PRId64 " MiB.", length,
                   PARACONV_MAX_WEIGHTS_TEXT >> 20);

  pc_weights_reader reader = {.factor = 1, .error = error};
  reader.c_locale = newlocale(LC_NUMERIC_MASK, "C", (locale_t)0);
  char *clean = malloc(PC_CLEAN_SIZE((size_t)length));
  paraconv_status status = clean && reader.c_locale
                               ? pc_weights_clean(text, (size_t)length, clean, error)
                               : PC_NO_MEMORY(error, "the weights text");
  if (status == PARACONV_OK)
    status = read_text(&reader, clean);
  if (status == PARACONV_OK)
    *weights = (paraconv_weights){
        reader.values, {reader.size[0], reader.size[1], reader.position[2]}, reader.levels};
  else
    free(reader.values);
  free(clean);
  if (reader.c_locale)
    freelocale(reader.c_locale);
  return status;
}

void paraconv_weights_free(paraconv_weights *weights) {
  if (!weights)
    return;
  free((void *)weights->values);
  *weights = (paraconv_weights){0};
}
