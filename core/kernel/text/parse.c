/* The interface of the weights parser: checks the arguments and picks the reader. */
#include "kernel/text/reader.h"

#include <inttypes.h>
#include <stdlib.h>

static bool is_bracketed(pc_span text) {
  if (pc_is_one_of(*text.begin, "[({"))
    return true;
  if (pc_is_one_of(*text.begin, DIGITS "+-.") && !pc_span_has(text, "*["))
    return false; /* a spreadsheet's "(3)" is a bad cell */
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
  pc_span heading;
  const pc_span text = pc_weights_skip_titles(reader, (pc_span){clean, strchr(clean, 0)}, &heading);
  const pc_span trimmed = pc_span_trim(text, " \t");
  if (is_bracketed(trimmed)) {
    for (char *tab = strchr(clean, '\t'); tab; tab = strchr(tab, '\t'))
      *tab = ' '; /* in source code, tabs align and do not mark cells */
    PC_TRY(pc_weights_read_brackets(reader, trimmed));
  } else {
    PC_TRY(pc_weights_read_lines(reader, text));
    PC_TRY(pc_weights_check_labels(reader, heading, text));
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

  pc_weights_reader reader = {.typed = {text, text + length}, .factor = 1, .error = error};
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
