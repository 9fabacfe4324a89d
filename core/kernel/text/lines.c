/* Reads weights without brackets: typed rows, CSV, spreadsheet cells and MATLAB's display. */
#include "kernel/text/reader.h"

/* MATLAB prints a factor common to a slice above it, as "1.0e-03 *". */
static bool read_common_factor(pc_weights_reader *reader, pc_span line) {
  double factor = 0;
  if (line.end[-1] != '*' || reader->position[1] > 0 ||
      !pc_weights_number(reader, pc_span_trim(line, " *"), false, &factor))
    return false;
  reader->factor = factor;
  return true;
}

/* A tab after a cell shows that tabs part cells here, and do not just indent. */
static bool has_tab_cells(pc_span text) {
  for (const char *at = text.begin; at < text.end; at++)
    if (at[1] == '\t' && !pc_is_one_of(*at, " \t\n"))
      return true;
  return false;
}

/* Every row must start in the same column. `indent` is negative before the first. */
static paraconv_status check_indent(const pc_weights_reader *reader, pc_span line,
                                    int64_t *indent) {
  int64_t tabs = 0;
  for (const char *at = line.begin; *at == ' ' || *at == '\t'; at++)
    tabs += *at == '\t';
  if (*indent >= 0 && tabs != *indent)
    return pc_weights_fail(reader, "it starts in another column than the first row, so a cell is "
                                   "empty: write 0 for a zero weight.");
  *indent = tabs;
  return PARACONV_OK;
}

paraconv_status pc_weights_read_lines(pc_weights_reader *reader, pc_span text) {
  bool semicolon_cells = false;
  PC_TRY(pc_weights_choose_commas(reader, text, &semicolon_cells));
  const bool tab_cells = has_tab_cells(text);
  const bool spreadsheet = tab_cells || pc_span_has(text, ",;");
  for (int64_t indent = -1; !pc_span_empty(text);) {
    const pc_span whole = pc_span_take(&text, "\n");
    const pc_span line = pc_span_trim(whole, " \t");
    /* CSV writes a blank row as its separators alone. */
    if (pc_span_empty(pc_span_trim(line, " \t,;"))) {
      if (reader->position[1] > 0)
        reader->factor = 1;
      PC_TRY(pc_weights_end_slice(reader));
    } else if (!read_common_factor(reader, line)) {
      if (tab_cells)
        PC_TRY(check_indent(reader, whole, &indent));
      PC_TRY(pc_weights_read_rows(reader, line, semicolon_cells ? "" : ";"));
    }
  }
  PC_TRY(pc_weights_end_slice(reader));
  if (spreadsheet && reader->size[0] > 1 && reader->size[1] == 1 && reader->position[2] > 1)
    return PC_FAIL(reader->error, PARACONV_INVALID,
                   "The weights are ambiguous: a blank line lies between all rows. Delete those "
                   "lines, or give z slices in brackets, as in [[[1, 2]], [[3, 4]]].");
  reader->levels = reader->position[2] > 1 ? 3 : reader->size[1] > 1 ? 2 : 1;
  return PARACONV_OK;
}
